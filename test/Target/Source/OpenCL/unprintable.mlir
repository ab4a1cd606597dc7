// RUN: mcemm-translate --to-opencl %s --split-input-file --verify-diagnostics | not grep "[a-z]"

msl.kernel @k() attributes {threads = 32} {
  // expected-error @below {{has no printed form in OpenCL}}
  %0 = msl.id thread_index_in_simdgroup
  msl.return
}

// -----

msl.kernel @k() attributes {threads = 32} {
  // expected-error @below {{has no printed form in OpenCL}}
  msl.barrier simdgroup mem_none
  msl.return
}

// -----

func.func private @f(%x: f32) {
  // expected-error @below {{has no printed form in OpenCL}}
  %0 = msl.simd_sum %x : f32
  return
}

// -----

func.func private @f(%p: !msl.ptr<threadgroup f32>) {
  // expected-error @below {{can only be printed in OpenCL, for device memory}}
  msl.prefetch %p : !msl.ptr<threadgroup f32>
  return
}

// -----

func.func private @f(%x: i32) {
  // expected-error @below {{has no printed form in OpenCL}}
  %0 = math.cttz %x : i32
  return
}

// -----

func.func private @f(%x: vector<2xi32>) {
  // expected-error @below {{has no printed form in OpenCL}}
  %0 = arith.ceildivsi %x, %x : vector<2xi32>
  return
}

// -----

func.func private @f(%p: !msl.ptr<device i8>) {
  // expected-error @below {{has no printed form in OpenCL}}
  %0 = msl.load %p : !msl.ptr<device i8> -> i1
  return
}

// -----

func.func private @f(%x: f32) {
  // expected-error @below {{needs '!msl.matrix<f32>', which OpenCL does not have}}
  %0 = msl.matrix_fill %x : !msl.matrix<f32>
  return
}

// -----

func.func private @f(%x: vector<2xf32>) {
  // expected-error @below {{needs 'vector<2xi1>', which OpenCL does not have}}
  %0 = arith.cmpf olt, %x, %x : vector<2xf32>
  return
}

// -----

msl.kernel @k() attributes {threads = 32} {
  // expected-error @below {{needs '!msl.matmul2d', which OpenCL does not have}}
  %0 = msl.matmul2d [16, 16] simdgroups 1
  msl.return
}

// -----

// expected-error @below {{needs '!msl.ptr<device i1>', which OpenCL does not have}}
msl.kernel @k(%p: !msl.ptr<device i1>) attributes {threads = 1} {
  msl.return
}

// -----

// expected-error @below {{is reserved in OpenCL}}
msl.kernel @local() attributes {threads = 1} {
  msl.return
}

// -----

// expected-error @below {{is taken by OpenCL's standard library}}
msl.kernel @mad() attributes {threads = 1} {
  msl.return
}

// -----

// expected-error @below {{the module's target is apple9, whose language is Metal}}
module attributes {msl.target = "apple9"} {}
