// RUN: mlir-opt %s -o %t.mlir --pass-pipeline='builtin.module(func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-tensor,tosa-to-arith,canonicalize))'
// RUN: %python %S/Inputs/second_opinion.py %t.mlir %t --cases %s

// What upstream's TOSA front end emits.

// CASE @layer(1x21x16) dispatches=1
func.func @layer(%x: tensor<1x?x16xf32>, %w: tensor<1x24x16xf32>, %b: tensor<24xf32>) -> tensor<1x?x24xf32> {
  %zp = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %wt = tosa.transpose %w {perms = array<i32: 0, 2, 1>} : (tensor<1x24x16xf32>) -> tensor<1x16x24xf32>
  %p = tosa.matmul %x, %wt, %zp, %zp : (tensor<1x?x16xf32>, tensor<1x16x24xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x?x24xf32>
  %shape = tosa.const_shape {values = dense<[1, 1, 24]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %b3 = tosa.reshape %b, %shape : (tensor<24xf32>, !tosa.shape<3>) -> tensor<1x1x24xf32>
  %y = tosa.add %p, %b3 : (tensor<1x?x24xf32>, tensor<1x1x24xf32>) -> tensor<1x?x24xf32>
  %s = tosa.sigmoid %y : (tensor<1x?x24xf32>) -> tensor<1x?x24xf32>
  return %s : tensor<1x?x24xf32>
}
