// RUN: mcemm-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{name "a b" is not an identifier}}
msl.program "a b" {
  msl.require "1 == 1"
}

// -----

// expected-error @below {{can have a config or a reference, not both}}
msl.program "p" config "{}" reference "x" {
  msl.require "1 == 1"
}

// -----

// expected-error @below {{config is not JSON}}
msl.program "p" config "{" {
  msl.require "1 == 1"
}

// -----

// expected-error @below {{config must be a JSON object}}
msl.program "p" config "[]" {
  msl.require "1 == 1"
}

// -----

// expected-error @below {{config has more than 256 objects and lists}}
msl.program "p" config "[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[" {
  msl.require "1 == 1"
}

// -----

// expected-error @below {{needs at least one 'msl.dispatch'}}
msl.program "p" {
  msl.buffer "x" read "f32" shape [] strides [] bytes "4"
}

// -----

msl.program "p" {
  // expected-error @below {{cannot be in an 'msl.program'}}
  %0 = arith.constant 0 : index
}

// -----

msl.program "p" {
  msl.buffer "x" read "f32" shape [] strides [] bytes "4"
  // expected-error @below {{repeats the name "x"}}
  msl.buffer "x" read "f32" shape [] strides [] bytes "4"
}

// -----

msl.program "p" {
  // expected-error @below {{needs an identifier other than 'params'}}
  msl.buffer "params" read "f32" shape [] strides [] bytes "4"
}

// -----

msl.program "p" {
  // expected-error @below {{has type "half", but the types are f16, bf16}}
  msl.buffer "x" read "half" shape [] strides [] bytes "4"
}

// -----

msl.program "p" {
  // expected-error @below {{has 0 strides for 1 dimensions}}
  msl.buffer "x" read "f32" shape ["4"] strides [] bytes "4"
}

// -----

msl.program "p" {
  // expected-error @below {{alignment 3 is not a power of two}}
  msl.buffer "x" read "f32" shape [] strides [] bytes "4" align 3
}

// -----

msl.program "p" {
  // expected-error @below {{cannot read "4 *"}}
  msl.buffer "x" read "f32" shape [] strides [] bytes "4 *"
}

// -----

msl.program "p" {
  // expected-error @below {{uses 'n', which is not an index field of the program's params}}
  msl.buffer "x" read "f32" shape ["n"] strides ["1"] bytes "4"
}

// -----

msl.program "p" {
  // expected-error @below {{cannot read "1 < 2"}}
  msl.require "1 < 2"
}

// -----

msl.program "p" params !msl.params<"P", scale: f32> {
  // expected-error @below {{uses 'scale', which is not an index field}}
  msl.require "1 <= scale"
}

// -----

msl.program "p" {
  // expected-error @below {{with exactly 3 elements}}
  msl.dispatch @k [] threadgroups ["1"]
}

// -----

msl.program "p" {
  // expected-error @below {{uses 'n'}}
  msl.dispatch @k [] threadgroups ["n", "1", "1"]
}

// -----

msl.program "p" {
  // expected-error @below {{names @k, which is not an 'msl.kernel'}}
  msl.dispatch @k [] threadgroups ["1", "1", "1"]
}

// -----

msl.kernel @k(%x: !msl.ptr<device f16>) attributes {threads = 32} {
  msl.return
}
msl.program "p" {
  // expected-error @below {{has 0 bindings, but @k has 1 arguments}}
  msl.dispatch @k [] threadgroups ["1", "1", "1"]
}

// -----

msl.kernel @k(%x: !msl.ptr<device f16>) attributes {threads = 32} {
  msl.return
}
msl.program "p" {
  // expected-error @below {{binds "y", which is not a buffer of the program}}
  msl.dispatch @k ["y"] threadgroups ["1", "1", "1"]
}

// -----

msl.kernel @k(%x: !msl.ptr<device f16>) attributes {threads = 32} {
  msl.return
}
msl.program "p" {
  msl.buffer "x" read "f32" shape [] strides [] bytes "4"
  // expected-error @below {{and could write to it}}
  msl.dispatch @k ["x"] threadgroups ["1", "1", "1"]
}

// -----

msl.kernel @k(%p: !msl.params<"P", n: index>) attributes {threads = 32} {
  msl.return
}
msl.program "p" {
  msl.buffer "x" read "f32" shape [] strides [] bytes "4"
  // expected-error @below {{cannot bind "x" to argument 0, which is '!msl.params}}
  msl.dispatch @k ["x"] threadgroups ["1", "1", "1"]
}

// -----

msl.kernel @k(%p: !msl.params<"P", n: index>) attributes {threads = 32} {
  msl.return
}
msl.program "p" params !msl.params<"P", m: index> {
  // expected-error @below {{and not the program's params}}
  msl.dispatch @k ["params"] threadgroups ["1", "1", "1"]
}
