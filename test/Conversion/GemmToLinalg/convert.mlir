// RUN: mcemm-opt %s --convert-gemm-to-linalg --mlir-print-local-scope | FileCheck %s --implicit-check-not=gemm.

// CHECK-LABEL: @sums_in_f32
// CHECK:       %[[ZEROS:.+]] = linalg.fill {{.*}} -> tensor<?x8x?xf32>
// CHECK:       %[[SUMS:.+]] = linalg.contract indexing_maps = [
// CHECK-SAME:    (d0, d1, d2, d3) -> (d3, d1)>, {{.*}} -> (d0, d2, d3)>, {{.*}} -> (d0, d1, d2)>]
// CHECK-SAME:    outs(%[[ZEROS]] :
// CHECK:       linalg.generic {{.*}} ins(%[[SUMS]] :
// CHECK:         arith.truncf %{{.+}} : f32 to f16
func.func @sums_in_f32(%a: tensor<4x8xf16>, %b: tensor<?x?x4xbf16>) -> tensor<?x8x?xf16> {
  %d = gemm.matmul %a transposed, %b transposed schedule<tile = [32, 32]>
      : tensor<4x8xf16>, tensor<?x?x4xbf16> -> tensor<?x8x?xf16>
  return %d : tensor<?x8x?xf16>
}

// CHECK-LABEL: @epilogue
// CHECK-SAME:  %[[USE:[^:]+]]: i1)
// CHECK:       linalg.generic {indexing_maps = [{{.*}} -> (d0, d1)>, affine_map<(d0, d1) -> (0, d1)>,
// CHECK:       ^bb0(%[[SUM:.+]]: f32, %[[BIAS:.+]]: f32, %{{.+}}: f32, %{{.+}}: i32):
// CHECK:         %[[M:.+]] = linalg.index 0
// CHECK:         %[[READ:.+]] = arith.select %[[USE]], %[[BIAS]], %{{.+}}
// CHECK:         %[[Y:.+]] = arith.addf %[[SUM]], %[[READ]]
// CHECK:         %[[ROW:.+]] = arith.index_cast %[[M]]
// CHECK:         linalg.yield %[[Y]], %[[ROW]]
func.func @epilogue(%a: tensor<4x4xf32>, %bias: tensor<1x4xf32>, %use: i1) -> (tensor<4x4xf32>, tensor<4x4xi32>) {
  %c0 = arith.constant 0 : index
  %d, %rows = gemm.matmul %a, %a : tensor<4x4xf32>, tensor<4x4xf32> -> tensor<4x4xf32>, tensor<4x4xi32>
      epilogue(%sum: f32, %m: index, %n: index) {
    %b = gemm.element %bias[%c0, %n] if %use : tensor<1x4xf32>
    %y = arith.addf %sum, %b : f32
    %row = arith.index_cast %m : index to i32
    gemm.yield %y, %row : f32, i32
  }
  return %d, %rows : tensor<4x4xf32>, tensor<4x4xi32>
}

// CHECK-LABEL: @sizes_come_from_reads
// CHECK-SAME:  (%[[X:.+]]: tensor<4x?xf32>)
// CHECK:       %[[ONE:.+]] = arith.constant 1
// CHECK:       %[[SIZE:.+]] = tensor.dim %[[X]], %[[ONE]]
// CHECK:       tensor.empty(%[[SIZE]]) : tensor<?x4xf32>
func.func @sizes_come_from_reads(%x: tensor<4x?xf32>) -> tensor<?x4xf32> {
  %d = gemm.elementwise(%i, %j) -> tensor<?x4xf32> {
    %e = gemm.element %x[%j, %i] : tensor<4x?xf32>
    gemm.yield %e : f32
  }
  return %d : tensor<?x4xf32>
}
