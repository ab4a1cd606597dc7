// RUN: mcemm-opt %s --tile-gemm --peel-edges | FileCheck %s
// RUN: mcemm-opt %s --tile-gemm --peel-edges --peel-edges | FileCheck %s

#schedule = #gemm.schedule<unit = matrix, tile = [16, 16, 8], stages = 1>
!x = tensor<?x?xf32>

// The multiply is in the kernel once.
// CHECK-LABEL: func.func @any_size
// CHECK:       %[[INTERIOR:.+]] = arith.andi
// CHECK:       scf.for
// CHECK:         %[[WHOLE:.+]] = arith.andi %[[INTERIOR]]
// CHECK-NEXT:    scf.if %[[WHOLE]] {
// CHECK-NEXT:      gemm.load_tile %arg0[{{[^]]*}}] into
// CHECK-NEXT:      gemm.load_tile %arg1[{{[^]]*}}] into
// CHECK-NEXT:    } else {
// CHECK-NEXT:      gemm.load_tile %arg0[{{.*}}] rows %{{.+}} columns
// CHECK-NEXT:      gemm.load_tile %arg1[{{.*}}] rows %{{.+}} columns
// CHECK:         gemm.multiply_tiles
// CHECK-NOT:     gemm.multiply_tiles
// CHECK:       scf.if %[[INTERIOR]] {
// CHECK-NOT:     rows
// CHECK:       } else {
// CHECK-NEXT:    gemm.store_tile {{.*}} rows %{{.+}} columns
func.func @any_size(%a: !x, %b: !x) -> !x {
  %d = gemm.matmul %a, %b schedule #schedule : !x, !x -> !x
  return %d : !x
}

// CHECK-LABEL: func.func @no_edge
// CHECK-NOT:   scf.if
func.func @no_edge(%a: tensor<32x32xf32>) -> tensor<32x32xf32> {
  %d = gemm.matmul %a, %a schedule #schedule : tensor<32x32xf32>, tensor<32x32xf32> -> tensor<32x32xf32>
  return %d : tensor<32x32xf32>
}

// CHECK-LABEL: func.func @no_interior
// CHECK-NOT:   scf.if
func.func @no_interior(%a: tensor<5x5xf32>) -> tensor<5x5xf32> {
  %d = gemm.matmul %a, %a schedule #schedule : tensor<5x5xf32>, tensor<5x5xf32> -> tensor<5x5xf32>
  return %d : tensor<5x5xf32>
}
