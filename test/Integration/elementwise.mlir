// RUN: mcemm %s -o %t.metal && mcemm-run %t.metal
// RUN: %python %S/Inputs/dispatches.py %t.manifest.json | FileCheck %s

// CHECK: @rank0: 1 dispatches, 0 scratch
func.func @rank0(%x: tensor<f32>, %gain: f32) -> tensor<f32> {
  %d = gemm.elementwise() -> tensor<f32> {
    %v = gemm.element %x[] : tensor<f32>
    %y = arith.mulf %v, %gain : f32
    gemm.yield %y : f32
  }
  return %d : tensor<f32>
}

// CHECK: @rank1: 1 dispatches, 0 scratch
func.func @rank1(%count: index, %step: i32) -> tensor<?xi32> {
  %d = gemm.elementwise(%i) sizes [%count] -> tensor<?xi32> {
    %number = arith.index_cast %i : index to i32
    %y = arith.muli %number, %step : i32
    gemm.yield %y : i32
  }
  return %d : tensor<?xi32>
}

// CHECK: @rank2: 1 dispatches, 0 scratch
func.func @rank2(%x: tensor<?x?xbf16>, %row: tensor<1x?xbf16>) -> tensor<?x?xbf16> {
  %d = gemm.elementwise(%i, %j) -> tensor<?x?xbf16> {
    %zero = arith.constant 0 : index
    %v = gemm.element %x[%j, %i] : tensor<?x?xbf16>
    %r = gemm.element %row[%zero, %j] : tensor<1x?xbf16>
    %y = arith.addf %v, %r : bf16
    gemm.yield %y : bf16
  }
  return %d : tensor<?x?xbf16>
}

// CHECK: @rank3: 1 dispatches, 0 scratch
func.func @rank3(%x: tensor<3x5x5xf16>, %y: tensor<300xf16>) -> tensor<3x5x300xf16> {
  %d = gemm.elementwise(%b, %i, %j) -> tensor<3x5x300xf16> {
    %diagonal = gemm.element %x[%b, %i, %i] : tensor<3x5x5xf16>
    %v = gemm.element %y[%j] : tensor<300xf16>
    %product = arith.mulf %diagonal, %v : f16
    gemm.yield %product : f16
  }
  return %d : tensor<3x5x300xf16>
}

// CHECK: @rank5: 1 dispatches, 0 scratch
func.func @rank5(%x: tensor<2x3x4x7x5xi64>) -> tensor<4x2x7x5x3xi64> {
  %d = gemm.elementwise(%c, %a, %n, %e, %b) -> tensor<4x2x7x5x3xi64> {
    %v = gemm.element %x[%a, %b, %c, %n, %e] : tensor<2x3x4x7x5xi64>
    gemm.yield %v : i64
  }
  return %d : tensor<4x2x7x5x3xi64>
}

// CHECK: @empty: 1 dispatches, 0 scratch
func.func @empty(%x: tensor<2x0x3x4xf32>) -> tensor<2x0x3x4xf32> {
  %d = gemm.elementwise(%a, %b, %i, %j) -> tensor<2x0x3x4xf32> {
    %v = gemm.element %x[%a, %b, %i, %j] : tensor<2x0x3x4xf32>
    gemm.yield %v : f32
  }
  return %d : tensor<2x0x3x4xf32>
}

// The size outlasts the read that gives it.
// CHECK: @size_from_unused_read: 1 dispatches, 0 scratch
func.func @size_from_unused_read(%like: tensor<?xf32>) -> tensor<?xf32> {
  %d = gemm.elementwise(%i) -> tensor<?xf32> {
    %unused = gemm.element %like[%i] : tensor<?xf32>
    %one = arith.constant 1.0 : f32
    gemm.yield %one : f32
  }
  return %d : tensor<?xf32>
}

// And the tensor that gives it, once that is computed where it is read.
// CHECK: @size_from_inlined_input: 1 dispatches, 0 scratch
func.func @size_from_inlined_input(%value: f32) -> tensor<?x2xf32> {
  %filled = gemm.elementwise(%i) -> tensor<7xf32> {
    gemm.yield %value : f32
  }
  %d = gemm.elementwise(%i, %j) -> tensor<?x2xf32> {
    %v = gemm.element %filled[%i] : tensor<7xf32>
    gemm.yield %v : f32
  }
  return %d : tensor<?x2xf32>
}
