// RUN: mcemm-translate --to-manifest %s --split-input-file --verify-diagnostics | not grep "[a-z]"

// expected-error @below {{needs an 'msl.program' that says how to launch it}}
msl.kernel @k() attributes {threads = 32} {
  msl.return
}

// -----

msl.kernel @k() attributes {threads = 32} {
  msl.return
}
msl.program "p" {
  msl.dispatch @k [] threadgroups ["1", "1", "1"]
}
// expected-error @below {{repeats the name "p"}}
msl.program "p" {
  msl.dispatch @k [] threadgroups ["1", "1", "1"]
}
