// RUN: mcemm-opt %s --convert-linalg-to-gemm --split-input-file | FileCheck %s --implicit-check-not=linalg. --implicit-check-not=gemm.elementwise

// CHECK-LABEL: @transpose_cast_and_fill_fold
// CHECK-SAME:  (%[[X:.+]]: tensor<8x4xf16>, %[[W:.+]]: tensor<6x4xbf16>)
// CHECK-NEXT:  %[[D:.+]] = gemm.matmul %[[X]], %[[W]] transposed : tensor<8x4xf16>, tensor<6x4xbf16> -> tensor<8x6xf32>
// CHECK-NEXT:  return %[[D]]
func.func @transpose_cast_and_fill_fold(%x: tensor<8x4xf16>, %w: tensor<6x4xbf16>) -> tensor<8x6xf32> {
  %zero = arith.constant 0.0 : f32
  %e0 = tensor.empty() : tensor<4x6xbf16>
  %wt = linalg.transpose ins(%w : tensor<6x4xbf16>) outs(%e0 : tensor<4x6xbf16>) permutation = [1, 0]
  %wide = arith.extf %wt : tensor<4x6xbf16> to tensor<4x6xf32>
  %e1 = tensor.empty() : tensor<8x6xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%e1 : tensor<8x6xf32>) -> tensor<8x6xf32>
  %d = linalg.matmul ins(%x, %wide : tensor<8x4xf16>, tensor<4x6xf32>) outs(%zeros : tensor<8x6xf32>) -> tensor<8x6xf32>
  return %d : tensor<8x6xf32>
}

// -----

// CHECK-LABEL: @transposed_result_swaps_operands
// CHECK-SAME:  (%[[A:.+]]: tensor<8x4xf32>, %[[B:.+]]: tensor<4x6xf32>)
// CHECK-NEXT:  gemm.matmul %[[B]] transposed, %[[A]] transposed {{.*}} -> tensor<6x8xf32>
func.func @transposed_result_swaps_operands(%a: tensor<8x4xf32>, %b: tensor<4x6xf32>) -> tensor<6x8xf32> {
  %zeros = arith.constant dense<0.0> : tensor<8x6xf32>
  %p = linalg.matmul ins(%a, %b : tensor<8x4xf32>, tensor<4x6xf32>) outs(%zeros : tensor<8x6xf32>) -> tensor<8x6xf32>
  %e = tensor.empty() : tensor<6x8xf32>
  %d = linalg.transpose ins(%p : tensor<8x6xf32>) outs(%e : tensor<6x8xf32>) permutation = [1, 0]
  return %d : tensor<6x8xf32>
}

// -----

// CHECK-LABEL: @broadcast_operand_is_shared
// CHECK-NEXT:  gemm.matmul {{.*}} : tensor<3x8x4xf32>, tensor<4x6xf32> -> tensor<3x8x6xf32>
func.func @broadcast_operand_is_shared(%a: tensor<3x8x4xf32>, %w: tensor<4x6xf32>) -> tensor<3x8x6xf32> {
  %zeros = arith.constant dense<0.0> : tensor<3x8x6xf32>
  %e = tensor.empty() : tensor<3x4x6xf32>
  %ws = linalg.broadcast ins(%w : tensor<4x6xf32>) outs(%e : tensor<3x4x6xf32>) dimensions = [0]
  %d = linalg.batch_matmul ins(%a, %ws : tensor<3x8x4xf32>, tensor<3x4x6xf32>) outs(%zeros : tensor<3x8x6xf32>) -> tensor<3x8x6xf32>
  return %d : tensor<3x8x6xf32>
}

// -----

// CHECK-LABEL: @matvec_is_one_row
// CHECK-SAME:  (%[[A:.+]]: tensor<8x4xf32>, %[[X:.+]]: tensor<4xf32>)
// CHECK-NEXT:  %[[ROW:.+]] = tensor.expand_shape %[[X]] {{.*}} into tensor<1x4xf32>
// CHECK-NEXT:  %[[Y:.+]] = gemm.matmul %[[ROW]], %[[A]] transposed
// CHECK-NEXT:  tensor.collapse_shape %[[Y]]
func.func @matvec_is_one_row(%a: tensor<8x4xf32>, %x: tensor<4xf32>) -> tensor<8xf32> {
  %zeros = arith.constant dense<0.0> : tensor<8xf32>
  %y = linalg.matvec ins(%a, %x : tensor<8x4xf32>, tensor<4xf32>) outs(%zeros : tensor<8xf32>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}

// -----

// Narrowing changes the values, so it cannot fold.
// CHECK-LABEL: @narrowing_stays
// CHECK:       %[[HALF:.+]] = gemm.elementwise
// CHECK:         arith.truncf
// CHECK:       gemm.matmul %[[HALF]], %[[HALF]] : tensor<4x4xf16>, tensor<4x4xf16>
func.func @narrowing_stays(%a: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %zeros = arith.constant dense<0.0> : tensor<4x4xf32>
  %half = arith.truncf %a : tensor<4x4xf32> to tensor<4x4xf16>
  %d = linalg.matmul ins(%half, %half : tensor<4x4xf16>, tensor<4x4xf16>) outs(%zeros : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %d : tensor<4x4xf32>
}

// -----

#bmk = affine_map<(b, m, n, k) -> (b, m, k)>
#kn = affine_map<(b, m, n, k) -> (k, n)>
#bmn = affine_map<(b, m, n, k) -> (b, m, n)>
!padded = memref<2x5x4xf32, strided<[64, 8, 1]>>

// Dense rows make one tall matrix. Rows with gaps between sequences make a batch.
// CHECK-LABEL: @rows_merge_where_they_can
// CHECK:       gemm.matmul {{.*}} : tensor<10x4xf32>, tensor<4x6xf32>
// CHECK:       gemm.matmul {{.*}} : tensor<2x5x4xf32>, tensor<4x6xf32>
func.func @rows_merge_where_they_can(%dense: memref<2x5x4xf32>, %padded: !padded, %w: memref<4x6xf32>,
                                     %d: memref<2x5x6xf32>, %e: memref<2x5x6xf32>) {
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%d : memref<2x5x6xf32>)
  linalg.fill ins(%zero : f32) outs(%e : memref<2x5x6xf32>)
  linalg.contract indexing_maps = [#bmk, #kn, #bmn] ins(%dense, %w : memref<2x5x4xf32>, memref<4x6xf32>) outs(%d : memref<2x5x6xf32>)
  linalg.contract indexing_maps = [#bmk, #kn, #bmn] ins(%padded, %w : !padded, memref<4x6xf32>) outs(%e : memref<2x5x6xf32>)
  return
}

// -----

// Widening to f64 stays, since a product of f32 would sum in f32.
// CHECK-LABEL: @doubles
// CHECK:       %[[WIDE:.+]] = gemm.elementwise
// CHECK:       gemm.matmul %[[WIDE]], %{{.+}} : tensor<4x4xf64>, tensor<4x4xf64> -> tensor<4x4xf64>
module attributes {gemm.target = #gemm.target<opencl>} {
  func.func @doubles(%a: tensor<4x4xf32>, %b: tensor<4x4xf64>) -> tensor<4x4xf64> {
    %zeros = arith.constant dense<0.0> : tensor<4x4xf64>
    %d = linalg.matmul ins(%a, %b : tensor<4x4xf32>, tensor<4x4xf64>) outs(%zeros : tensor<4x4xf64>) -> tensor<4x4xf64>
    return %d : tensor<4x4xf64>
  }
}

// -----

!m = tensor<4x4xcomplex<f32>>

// CHECK-LABEL: @conjugate_folds
// CHECK:       gemm.matmul %[[A:.+]], %[[A]] transposed conjugated :
func.func @conjugate_folds(%a: !m) -> !m {
  %zeros = arith.constant dense<(0.0, 0.0)> : !m
  %conjugate = linalg.map { complex.conj } ins(%a : !m) outs(%zeros : !m)
  %adjoint = linalg.transpose ins(%conjugate : !m) outs(%zeros : !m) permutation = [1, 0]
  %d = linalg.matmul ins(%a, %adjoint : !m, !m) outs(%zeros : !m) -> !m
  return %d : !m
}
