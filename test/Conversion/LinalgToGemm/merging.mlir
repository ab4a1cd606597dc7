// Ops that become equal in the import are merged, however far back that starts,
// and nothing stays of the attribute by which they were found.

// RUN: mcemm-opt %s --convert-linalg-to-gemm=strict | FileCheck %s --implicit-check-not=origin

// CHECK-LABEL: @two_spellings
// CHECK:       %[[ONCE:.+]] = gemm.elementwise
// CHECK:         math.exp
// CHECK:       %[[TWICE:.+]] = gemm.elementwise
// CHECK:         gemm.element %[[ONCE]]
// CHECK:       %[[OTHER:.+]] = gemm.elementwise
// CHECK-NOT:   gemm.elementwise
// CHECK:       return %[[TWICE]], %[[TWICE]], %[[OTHER]]
func.func @two_spellings(%x: tensor<8xf32>, %y: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>) {
  %empty = tensor.empty() : tensor<8xf32>
  %a1 = math.exp %x : tensor<8xf32>
  %a2 = math.exp %a1 : tensor<8xf32>
  %b1 = linalg.exp ins(%x : tensor<8xf32>) outs(%empty : tensor<8xf32>) -> tensor<8xf32>
  %b2 = linalg.exp ins(%b1 : tensor<8xf32>) outs(%empty : tensor<8xf32>) -> tensor<8xf32>
  %c = math.exp %y : tensor<8xf32>
  return %a2, %b2, %c : tensor<8xf32>, tensor<8xf32>, tensor<8xf32>
}
