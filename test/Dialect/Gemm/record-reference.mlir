// RUN: mcemm-opt %s --record-reference | FileCheck %s
// RUN: mcemm-opt %s --record-reference --tile-gemm --record-reference | FileCheck %s

!x = tensor<8x8xf32>

// CHECK-LABEL: func.func @product
// CHECK-SAME:  gemm.reference = "func.func @product({{[^"]*}}gemm.matmul %arg0, %arg0 :
func.func @product(%a: !x) -> !x {
  %d = gemm.matmul %a, %a : !x, !x -> !x
  return %d : !x
}

// CHECK-LABEL: func.func @from_a_config
// CHECK-NOT:   gemm.reference
func.func @from_a_config(%a: !x) -> !x attributes {gemm.config = "{}"} {
  %d = gemm.matmul %a, %a : !x, !x -> !x
  return %d : !x
}

// CHECK-LABEL: func.func @not_ours
// CHECK-NOT:   gemm.reference
func.func @not_ours(%a: !x) -> !x {
  return %a : !x
}
