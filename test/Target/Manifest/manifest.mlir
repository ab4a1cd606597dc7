// RUN: mcemm-translate --to-manifest %s | FileCheck %s -DSOURCE=manifest.metal
// RUN: mcemm-translate --to-manifest %s --source-file=a/b.metal | FileCheck %s -DSOURCE=a/b.metal
// RUN: mcemm-translate --to-manifest %s -o %t/out.manifest.json
// RUN: FileCheck %s -DSOURCE=out.metal < %t/out.manifest.json

// CHECK:      "source": "[[SOURCE]]",
// CHECK-NEXT: "target": "apple9",
// CHECK-NEXT: "languageVersion": "3.1",
// CHECK:      "name": "two_steps",
// CHECK-NEXT: "config": {"dtype": "bf16"},
// CHECK:        {"name": "n", "type": "u32", "offset": 0},
// CHECK-NEXT:   {"name": "shift", "type": "i32", "offset": 4},
// CHECK-NEXT:   {"name": "bias", "type": "f32", "offset": 8}
// CHECK:        {"name": "x", "type": "bf16", "access": "readwrite", "shape": ["n"],
// CHECK-SAME:    "strides": ["1"], "align": 16, "bytes": "n * 2"},
// CHECK-NEXT:   {"name": "partials", "type": "f32", "access": "scratch",
// CHECK:      "n % 8 == 0"
// CHECK:        "function": "first",
// CHECK-NEXT:   "bindings": ["x", "partials", "params"],
// CHECK-NEXT:   "threadgroups": ["(n + 31) / 32", "2", "1"],
// CHECK-NEXT:   "threadsPerThreadgroup": [32, 1, 1],
// CHECK-NEXT:   "threadgroupMemoryBytes": 48
// CHECK:        "function": "two_steps",
// CHECK-NEXT:   "bindings": ["partials"],
// CHECK:        "threadgroupMemoryBytes": 0
// CHECK:      "name": "last_step",
// CHECK-NEXT: "reference": "two\nlines",

!params = !msl.params<"P", n: index, shift: i32, bias: f32>

module attributes {msl.target = "apple9"} {
  msl.kernel @first(%x: !msl.ptr<device bf16>, %partials: !msl.ptr<device f32>, %params: !params)
      attributes {threads = 32} {
    %a = msl.threadgroup_array 9 : !msl.ptr<threadgroup f16>
    %b = msl.threadgroup_array 1 : !msl.ptr<threadgroup f32>
    msl.return
  }

  msl.kernel @two_steps(%partials: !msl.ptr<const device f32>) attributes {threads = 64} {
    msl.return
  }

  msl.program "two_steps" params !params config "{\"dtype\": \"bf16\"}" {
    msl.buffer "x" readwrite "bf16" shape ["n"] strides ["1"] bytes "n * 2" align 16
    msl.buffer "partials" scratch "f32" shape ["2"] strides ["1"] bytes "8"
    msl.require "n % 8 == 0"
    msl.dispatch @first ["x", "partials", "params"] threadgroups ["(n + 31) / 32", "2", "1"]
    msl.dispatch @two_steps ["partials"] threadgroups ["1", "1", "1"]
  }

  msl.program "last_step" reference "two\nlines" {
    msl.buffer "partials" read "f32" shape ["2"] strides ["1"] bytes "8"
    msl.dispatch @two_steps ["partials"] threadgroups ["1", "1", "1"]
  }
}
