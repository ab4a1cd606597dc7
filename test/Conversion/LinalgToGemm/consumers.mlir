// RUN: mcemm-opt %s --convert-linalg-to-gemm=strict --split-input-file | FileCheck %s --implicit-check-not=linalg.

// CHECK-LABEL: @accumulator_is_added_in_f32
// CHECK-SAME:  %[[C:[^:]+]]: tensor<8x8xf16>)
// CHECK:       %[[P:.+]] = gemm.matmul {{.*}} -> tensor<8x8xf32>
// CHECK:       gemm.elementwise(%[[M:.+]], %[[N:.+]]) -> tensor<8x8xf16>
// CHECK:         %[[SUM:.+]] = gemm.element %[[P]][%[[M]], %[[N]]]
// CHECK:         %[[START:.+]] = gemm.element %[[C]][%[[M]], %[[N]]]
// CHECK:         %[[WIDE:.+]] = arith.extf %[[START]]
// CHECK:         %[[TOTAL:.+]] = arith.addf %[[SUM]], %[[WIDE]] : f32
// CHECK:         arith.truncf %[[TOTAL]]
func.func @accumulator_is_added_in_f32(%a: tensor<8x8xf16>, %c: tensor<8x8xf16>) -> tensor<8x8xf16> {
  %d = linalg.matmul ins(%a, %a : tensor<8x8xf16>, tensor<8x8xf16>) outs(%c : tensor<8x8xf16>) -> tensor<8x8xf16>
  return %d : tensor<8x8xf16>
}

// -----

// CHECK-LABEL: @reshape_sinks_below_consumer
// CHECK-SAME:  %[[R:[^:]+]]: tensor<2x3x4xf32>)
// CHECK:       %[[P:.+]] = gemm.matmul
// CHECK:       %[[FLAT:.+]] = tensor.collapse_shape %[[R]]
// CHECK:       %[[D:.+]] = gemm.elementwise(%[[M:.+]], %[[N:.+]]) -> tensor<6x4xf32>
// CHECK:         gemm.element %[[P]][%[[M]], %[[N]]]
// CHECK:         gemm.element %[[FLAT]][%[[M]], %[[N]]]
// CHECK:       tensor.expand_shape %[[D]]
func.func @reshape_sinks_below_consumer(%x: tensor<6x4xf32>, %w: tensor<4x4xf32>, %r: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %zeros = arith.constant dense<0.0> : tensor<6x4xf32>
  %p = linalg.matmul ins(%x, %w : tensor<6x4xf32>, tensor<4x4xf32>) outs(%zeros : tensor<6x4xf32>) -> tensor<6x4xf32>
  %p3 = tensor.expand_shape %p [[0, 1], [2]] output_shape [2, 3, 4] : tensor<6x4xf32> into tensor<2x3x4xf32>
  %d = arith.addf %p3, %r : tensor<2x3x4xf32>
  return %d : tensor<2x3x4xf32>
}

// -----

// The consumer can run only after the second product, so it takes that shape.
// CHECK-LABEL: @later_product_decides
// CHECK:       gemm.matmul {{.*}} -> tensor<6x4xf32>
// CHECK:       %[[LATER:.+]] = gemm.matmul {{.*}} -> tensor<2x3x4xf32>
// CHECK:       gemm.elementwise({{.*}}) -> tensor<2x3x4xf32>
// CHECK:         gemm.element %[[LATER]]
func.func @later_product_decides(%x: tensor<6x4xf32>, %w: tensor<4x4xf32>, %a: tensor<2x3x4xf32>, %b: tensor<2x4x4xf32>) -> tensor<6x4xf32> {
  %zeros2 = arith.constant dense<0.0> : tensor<6x4xf32>
  %zeros3 = arith.constant dense<0.0> : tensor<2x3x4xf32>
  %p = linalg.matmul ins(%x, %w : tensor<6x4xf32>, tensor<4x4xf32>) outs(%zeros2 : tensor<6x4xf32>) -> tensor<6x4xf32>
  %q = linalg.batch_matmul ins(%a, %b : tensor<2x3x4xf32>, tensor<2x4x4xf32>) outs(%zeros3 : tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  %flat = tensor.collapse_shape %q [[0, 1], [2]] : tensor<2x3x4xf32> into tensor<6x4xf32>
  %d = arith.mulf %p, %flat : tensor<6x4xf32>
  return %d : tensor<6x4xf32>
}

// -----

// CHECK-LABEL: @literals_and_powers
// CHECK-NOT:   f64
// CHECK:       %[[X:.+]] = gemm.element %
// CHECK-NEXT:  %[[SQUARE:.+]] = arith.mulf %[[X]], %[[X]]
// CHECK-NEXT:  %[[CUBE:.+]] = arith.mulf %[[SQUARE]], %[[X]]
// CHECK-NEXT:  arith.mulf %[[CUBE]], %{{.+}} : f32
func.func @literals_and_powers(%x: tensor<?xf32>) -> tensor<?xf32> {
  %three = arith.constant 3 : i64
  %literal = arith.constant 0.044715 : f64
  %d = linalg.map ins(%x : tensor<?xf32>) outs(%x : tensor<?xf32>) (%e: f32, %unused: f32) {
    %cube = math.fpowi %e, %three : f32, i64
    %factor = arith.truncf %literal : f64 to f32
    %y = arith.mulf %cube, %factor : f32
    linalg.yield %y : f32
  }
  return %d : tensor<?xf32>
}

// -----

// CHECK-LABEL: @fill_keeps_its_size
// CHECK-SAME:  (%[[SIZE:.+]]: index, %[[X:.+]]: f32)
// CHECK-NEXT:  gemm.elementwise({{.*}}) sizes [%[[SIZE]]] -> tensor<?x4xf32>
// CHECK-NEXT:    gemm.yield %[[X]]
func.func @fill_keeps_its_size(%size: index, %x: f32) -> tensor<?x4xf32> {
  %e = tensor.empty(%size) : tensor<?x4xf32>
  %d = linalg.fill ins(%x : f32) outs(%e : tensor<?x4xf32>) -> tensor<?x4xf32>
  return %d : tensor<?x4xf32>
}

// -----

// As bufferization leaves a function.
// CHECK-LABEL: @returned_memrefs
// CHECK-SAME:  %[[D:[^:]+]]: memref<4x4xf32>) -> tensor<4x4xf32>
// CHECK:       bufferization.materialize_in_destination %{{.+}} in writable %[[D]]
func.func @returned_memrefs(%a: memref<4x4xf32>, %d: memref<4x4xf32>) -> (memref<4x4xf32>, memref<4x4xf32>) {
  %t = memref.alloc() : memref<4x4xf32>
  linalg.matmul ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%d : memref<4x4xf32>)
  linalg.exp ins(%d : memref<4x4xf32>) outs(%t : memref<4x4xf32>)
  return %d, %t : memref<4x4xf32>, memref<4x4xf32>
}

// -----

// CHECK-LABEL: @cast_does_not_block_sinking
// CHECK:       %[[P:.+]] = gemm.matmul
// CHECK:       gemm.element %[[P]]
// CHECK-NEXT:  math.exp
func.func @cast_does_not_block_sinking(%x: tensor<?x4xf32>, %w: tensor<4x4xf32>, %batch: index, %seq: index) -> tensor<?x1x4xf32> {
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %x, %c0 : tensor<?x4xf32>
  %start = bufferization.alloc_tensor(%rows) : tensor<?x4xf32>
  %p = linalg.matmul ins(%x, %w : tensor<?x4xf32>, tensor<4x4xf32>) outs(%start : tensor<?x4xf32>) -> tensor<?x4xf32>
  %p3 = tensor.expand_shape %p [[0, 1], [2]] output_shape [%batch, %seq, 4] : tensor<?x4xf32> into tensor<?x?x4xf32>
  %one_token = tensor.cast %p3 : tensor<?x?x4xf32> to tensor<?x1x4xf32>
  %d = math.exp %one_token : tensor<?x1x4xf32>
  return %d : tensor<?x1x4xf32>
}

// -----

!m = tensor<4x4xf32>

// The last product needs the one before it, so those two cannot be a pair.
// CHECK-LABEL: @gated_pair
// CHECK-SAME:  (%[[X:.+]]: tensor<4x4xf32>, %[[W1:.+]]: tensor<4x4xf32>, %[[W2:.+]]: tensor<4x4xf32>)
// CHECK:       gemm.matmul %[[X]], %[[W1]] and %[[W2]] :
// CHECK:       %[[P:.+]] = gemm.matmul %[[H:.+]], %[[W1]] :
// CHECK:       gemm.matmul %[[H]], %[[P]] :
func.func @gated_pair(%x: !m, %w1: !m, %w2: !m) -> !m {
  %zeros = arith.constant dense<0.0> : !m
  %gate = linalg.matmul ins(%x, %w1 : !m, !m) outs(%zeros : !m) -> !m
  %open = math.tanh %gate : !m
  %up = linalg.matmul ins(%x, %w2 : !m, !m) outs(%zeros : !m) -> !m
  %h = arith.mulf %up, %open : !m
  %p = linalg.matmul ins(%h, %w1 : !m, !m) outs(%zeros : !m) -> !m
  %d = linalg.matmul ins(%h, %p : !m, !m) outs(%p : !m) -> !m
  return %d : !m
}
