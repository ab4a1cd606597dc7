// RUN: mcemm-opt %s --tile-gemm --swizzle-grid | FileCheck %s

!x = tensor<48x48xf32>

// Three rows of tiles take two passes of two, so the last threadgroups have no tile.
// CHECK-LABEL: func.func @uneven
// CHECK:       gemm.grid [%c6, %c2, %c1] {{.*}} body(%[[X:[^:]+]]: index, %[[Y:[^:]+]]: index
// CHECK-DAG:     %[[FIRST:.+]] = arith.muli %[[Y]], %c2
// CHECK-DAG:     %[[DOWN:.+]] = arith.remui %[[X]], %c2
// CHECK-DAG:     %[[ROW:.+]] = arith.addi %[[FIRST]], %[[DOWN]]
// CHECK-DAG:     arith.divui %[[X]], %c2
// CHECK:         %[[INSIDE:.+]] = arith.cmpi ult, %[[ROW]], %c3
// CHECK-NEXT:    scf.if %[[INSIDE]]
// CHECK:           gemm.multiply_tiles
func.func @uneven(%a: !x) -> !x {
  %d = gemm.matmul %a, %a schedule<unit = matrix, tile = [16, 16, 8], swizzle = 2> : !x, !x -> !x
  return %d : !x
}

// CHECK-LABEL: func.func @even
// CHECK:       gemm.grid [%c9, %c1, %c1]
// CHECK-NOT:     scf.if
func.func @even(%a: !x) -> !x {
  %d = gemm.matmul %a, %a schedule<unit = matrix, tile = [16, 16, 8], swizzle = 3> : !x, !x -> !x
  return %d : !x
}

// CHECK-LABEL: func.func @not_asked_for
// CHECK:       gemm.grid [%c3, %c3, %c1]
// CHECK-NOT:     arith.remui
func.func @not_asked_for(%a: !x) -> !x {
  %d = gemm.matmul %a, %a schedule<unit = matrix, tile = [16, 16, 8], swizzle = 1> : !x, !x -> !x
  return %d : !x
}
