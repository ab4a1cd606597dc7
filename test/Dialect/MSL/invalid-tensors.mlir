// RUN: mcemm-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{a tensor lies in device or threadgroup memory}}
func.func private @f(!msl.tensor<constant f16>)

// -----

// expected-error @below {{a tensor holds f16, bf16, f32 or i8, not 'i32'}}
func.func private @f(!msl.tensor<device i32>)

// -----

// expected-error @below {{a cooperative tensor holds f16, bf16, f32 or i32, not 'i8'}}
func.func private @f(!msl.cooperative<i8>)

// -----

func.func @f(%p: !msl.ptr<threadgroup f16>, %n: index) {
  // expected-error @below {{cannot view '!msl.ptr<threadgroup f16>' as}}
  %0 = msl.tensor %p[%n, %n] stride %n : !msl.ptr<threadgroup f16> -> !msl.tensor<device f16>
  return
}

// -----

func.func @f() {
  // expected-error @below {{must be inside an 'msl.kernel'}}
  %m = msl.matmul2d [16, 16] simdgroups 1
  return
}

// -----

msl.kernel @k() attributes {threads = 64} {
  // expected-error @below {{is 8x8, but needs multiples of 8, one of them of 16}}
  %m = msl.matmul2d [8, 8] simdgroups 1
  msl.return
}

// -----

msl.kernel @k() attributes {threads = 64} {
  // expected-error @below {{is 16x12, but needs multiples of 8}}
  %m = msl.matmul2d [16, 12] simdgroups 1
  msl.return
}

// -----

msl.kernel @k() attributes {threads = 128} {
  // expected-error @below {{runs on 2 SIMD-groups, but needs one or all of those that 128 threads fill}}
  %m = msl.matmul2d [16, 16] simdgroups 2
  msl.return
}

// -----

func.func @f(%m: !msl.matmul2d) {
  // expected-error @below {{needs the result of an 'msl.matmul2d'}}
  %acc = msl.cooperative_tensor %m left !msl.tensor<device f16> right !msl.tensor<device f16> : !msl.cooperative<f32>
  return
}

// -----

msl.kernel @k() attributes {threads = 64} {
  %m = msl.matmul2d [16, 16] simdgroups 1
  // expected-error @below {{cannot sum products of 'bf16' and 'f16' in 'f32'}}
  %acc = msl.cooperative_tensor %m left !msl.tensor<device bf16> right !msl.tensor<device f16> : !msl.cooperative<f32>
  msl.return
}

// -----

msl.kernel @k() attributes {threads = 64} {
  %m = msl.matmul2d [16, 16] simdgroups 1
  // expected-error @below {{cannot sum products of 'f32' and 'f32' in 'f16'}}
  %acc = msl.cooperative_tensor %m left !msl.tensor<device f32> right !msl.tensor<device f32> : !msl.cooperative<f16>
  msl.return
}

// -----

msl.kernel @k() attributes {threads = 64} {
  %m = msl.matmul2d [16, 16] simdgroups 1
  // expected-error @below {{cannot sum products of 'i8' and 'i8' in 'f32'}}
  %acc = msl.cooperative_tensor %m left !msl.tensor<device i8> right !msl.tensor<device i8> : !msl.cooperative<f32>
  msl.return
}

// -----

func.func @f(%a: !msl.tensor<device f16>, %acc: !msl.cooperative<f32>) {
  // expected-error @below {{needs the result of an 'msl.cooperative_tensor'}}
  msl.matmul2d_run %a, %a into %acc : !msl.tensor<device f16>, !msl.tensor<device f16>, !msl.cooperative<f32>
  return
}

// -----

msl.kernel @k(%p: !msl.ptr<device f16>) attributes {threads = 64} {
  %m = msl.matmul2d [16, 16] simdgroups 1
  %acc = msl.cooperative_tensor %m left !msl.tensor<device f16> right !msl.tensor<device f32> : !msl.cooperative<f32>
  %n = arith.constant 16 : index
  %a = msl.tensor %p[%n, %n] stride %n : !msl.ptr<device f16> -> !msl.tensor<device f16>
  // expected-error @below {{has a destination that was made for}}
  msl.matmul2d_run %a, %a into %acc : !msl.tensor<device f16>, !msl.tensor<device f16>, !msl.cooperative<f32>
  msl.return
}

// -----

func.func @f(%acc: !msl.cooperative<f32>, %i: index) {
  // expected-error @below {{needs axis x or y}}
  %0 = msl.slot_position %acc[%i] z : !msl.cooperative<f32>
  return
}
