// RUN: mcemm %s -o %t.metal && mcemm-run %t.metal
// RUN: %python %S/Inputs/dispatches.py %t.manifest.json | FileCheck %s

!x = tensor<?x?xf32>

// CHECK: @chain: 2 dispatches, 1 scratch
func.func @chain(%x: !x, %up: !x, %down: !x) -> !x {
  %h = gemm.matmul %x, %up transposed : !x, !x -> !x
  %active = gemm.elementwise(%m, %n) -> !x {
    %v = gemm.element %h[%m, %n] : !x
    %zero = arith.constant 0.0 : f32
    %y = arith.maximumf %v, %zero : f32
    gemm.yield %y : f32
  }
  %d = gemm.matmul %active, %down : !x, !x -> !x
  return %d : !x
}

// The second product's epilogue takes the first's result.
// CHECK: @gated: 2 dispatches, 1 scratch
func.func @gated(%x: !x, %gate: !x, %up: !x) -> !x {
  %g = gemm.matmul %x, %gate : !x, !x -> !x
  %u = gemm.matmul %x, %up : !x, !x -> !x
  %d = gemm.elementwise(%m, %n) -> !x {
    %a = gemm.element %g[%m, %n] : !x
    %b = gemm.element %u[%m, %n] : !x
    %y = arith.mulf %a, %b : f32
    gemm.yield %y : f32
  }
  return %d : !x
}

// CHECK: @two_users: 1 dispatches, 0 scratch
func.func @two_users(%a: !x, %b: !x) -> (!x, tensor<?x?xf16>, tensor<?x?xi1>) {
  %p = gemm.matmul %a, %b : !x, !x -> !x
  %narrow = gemm.elementwise(%m, %n) -> tensor<?x?xf16> {
    %v = gemm.element %p[%m, %n] : !x
    %y = arith.truncf %v : f32 to f16
    gemm.yield %y : f16
  }
  %positive = gemm.elementwise(%m, %n) -> tensor<?x?xi1> {
    %v = gemm.element %p[%m, %n] : !x
    %zero = arith.constant 0.0 : f32
    %y = arith.cmpf ogt, %v, %zero : f32
    gemm.yield %y : i1
  }
  return %p, %narrow, %positive : !x, tensor<?x?xf16>, tensor<?x?xi1>
}

// CHECK: @masked: 1 dispatches, 0 scratch
func.func @masked(%a: !x, %b: !x, %mask: tensor<?x?xi1>, %counts: tensor<?xi8>) -> !x {
  %d = gemm.matmul %a, %b : !x, !x -> !x epilogue(%sum: f32, %m: index, %n: index) {
    %keep = gemm.element %mask[%m, %n] : tensor<?x?xi1>
    %count = gemm.element %counts[%n] : tensor<?xi8>
    %other = arith.sitofp %count : i8 to f32
    %causal = arith.cmpi ule, %n, %m : index
    %both = arith.andi %keep, %causal : i1
    %y = arith.select %both, %sum, %other : f32
    gemm.yield %y : f32
  }
  return %d : !x
}

// A product that is read at another position must be finished first.
// CHECK: @symmetrized: 2 dispatches, 1 scratch
func.func @symmetrized(%a: tensor<19x7xf32>, %b: tensor<7x19xf32>) -> tensor<19x19xf32> {
  %p = gemm.matmul %a, %b : tensor<19x7xf32>, tensor<7x19xf32> -> tensor<19x19xf32>
  %d = gemm.elementwise(%m, %n) -> tensor<19x19xf32> {
    %x = gemm.element %p[%m, %n] : tensor<19x19xf32>
    %y = gemm.element %p[%n, %m] : tensor<19x19xf32>
    %sum = arith.addf %x, %y : f32
    gemm.yield %sum : f32
  }
  return %d : tensor<19x19xf32>
}

// CHECK: @batch: 1 dispatches, 0 scratch
func.func @batch(%a: tensor<3x?x?xf16>, %b: tensor<3x?x?xbf16>) -> tensor<3x?x?xf32> {
  %d = gemm.matmul %a transposed, %b transposed
      : tensor<3x?x?xf16>, tensor<3x?x?xbf16> -> tensor<3x?x?xf32>
  return %d : tensor<3x?x?xf32>
}

// CHECK: @split_batch_of_b: 2 dispatches, 1 scratch
func.func @split_batch_of_b(%a: tensor<?x?xbf16>, %b: tensor<?x?x?xf32>) -> tensor<?x?x?xf16> {
  %d = gemm.matmul %a, %b schedule<tile = [16, 16, 8], split_k = 3>
      : tensor<?x?xbf16>, tensor<?x?x?xf32> -> tensor<?x?x?xf16>
  return %d : tensor<?x?x?xf16>
}

// CHECK: @heads: 1 dispatches, 0 scratch
func.func @heads(%x: tensor<2x9x20xf32>, %w: tensor<20x12xf32>) -> tensor<2x9x3x4xf32> {
  %rows = tensor.collapse_shape %x [[0, 1], [2]] : tensor<2x9x20xf32> into tensor<18x20xf32>
  %p = gemm.matmul %rows, %w : tensor<18x20xf32>, tensor<20x12xf32> -> tensor<18x12xf32>
  %d = tensor.expand_shape %p [[0, 1], [2, 3]] output_shape [2, 9, 3, 4]
      : tensor<18x12xf32> into tensor<2x9x3x4xf32>
  return %d : tensor<2x9x3x4xf32>
}

// CHECK: @returned_twice: 3 dispatches, 0 scratch
func.func @returned_twice(%a: !x, %b: !x) -> (!x, !x, !x) {
  %p = gemm.matmul %a, %b : !x, !x -> !x
  return %p, %p, %a : !x, !x, !x
}

// The user's names come first.
// CHECK: @named_like_scratch: 3 dispatches, 2 scratch
func.func @named_like_scratch(%a: tensor<9x9xf32> {gemm.name = "partials"},
                              %b: tensor<9x9xf32> {gemm.name = "scratch0"}) -> tensor<9x9xf32> {
  %p = gemm.matmul %a, %b schedule<split_k = 2> : tensor<9x9xf32>, tensor<9x9xf32> -> tensor<9x9xf32>
  %d = gemm.matmul %p, %b : tensor<9x9xf32>, tensor<9x9xf32> -> tensor<9x9xf32>
  return %d : tensor<9x9xf32>
}

// CHECK: @gated_pair: 1 dispatches, 0 scratch
func.func @gated_pair(%x: !x, %gate: !x, %up: !x) -> !x {
  %g, %u = gemm.matmul %x, %gate and %up transposed : !x, !x -> !x, !x
  %d = gemm.elementwise(%m, %n) -> !x {
    %a = gemm.element %g[%m, %n] : !x
    %b = gemm.element %u[%m, %n] : !x
    %y = arith.mulf %a, %b : f32
    gemm.yield %y : f32
  }
  return %d : !x
}

// CHECK: @experts: 1 dispatches, 0 scratch
func.func @experts(%x: !x, %w: tensor<?x?x?xf32>, %offsets: tensor<?xi32>) -> !x {
  %d = gemm.matmul %x, %w groups(%offsets : tensor<?xi32>) : !x, tensor<?x?x?xf32> -> !x
  return %d : !x
}

// CHECK: @integers: 1 dispatches, 0 scratch
func.func @integers(%a: tensor<?x?xi8>, %b: tensor<?x?xi8>) -> tensor<?x?xi32> {
  %d = gemm.matmul %a, %b : tensor<?x?xi8>, tensor<?x?xi8> -> tensor<?x?xi32>
  return %d : tensor<?x?xi32>
}

!z = tensor<?x?xcomplex<f32>>

// CHECK: @hermitian: 1 dispatches, 0 scratch
func.func @hermitian(%a: !z, %alpha: complex<f32>) -> !z {
  %d = gemm.matmul %a transposed conjugated, %a : !z, !z -> !z epilogue(%sum: complex<f32>) {
    %y = complex.mul %alpha, %sum : complex<f32>
    gemm.yield %y : complex<f32>
  }
  return %d : !z
}

// CHECK: @quantized: 1 dispatches, 0 scratch
func.func @quantized(%x: !x, %blocks: tensor<?x?xi8>) -> !x {
  %c1 = arith.constant 1 : index
  %k = tensor.dim %x, %c1 : !x
  %w = gemm.decode <q4_0> %blocks columns %k : tensor<?x?xi8> -> !x
  %d = gemm.matmul %x, %w transposed : !x, !x -> !x
  return %d : !x
}
