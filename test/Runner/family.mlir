// The interpreter on complex, paired, grouped and quantized products, against kernels and
// against values that were worked out on paper.

// RUN: rm -rf %t && mkdir %t && cd %t && mcemm %s -o out.metal
// RUN: mcemm-run out.metal | FileCheck %s
// CHECK: 3 passed

// (1 + 2i) * conj(3 + 4i) = 11 + 2i, which times i is -2 + 11i.
// RUN: mcemm-run out.metal --kernel rotated --shape 1x1x1 --set arg0=1,2 --set arg1=3,4 \
// RUN:   --param arg2=0 --param arg2Imag=1 --expect result0=-2,11
func.func @rotated(%a: tensor<?x?xcomplex<f32>>, %b: tensor<?x?xcomplex<f32>>, %by: complex<f32>)
    -> tensor<?x?xcomplex<f32>> {
  %d = gemm.matmul %a, %b transposed conjugated schedule<tile = [16, 16, 8]>
      : tensor<?x?xcomplex<f32>>, tensor<?x?xcomplex<f32>> -> tensor<?x?xcomplex<f32>>
      epilogue(%sum: complex<f32>, %m: index, %n: index) {
    %y = complex.mul %sum, %by : complex<f32>
    gemm.yield %y : complex<f32>
  }
  return %d : tensor<?x?xcomplex<f32>>
}

// RUN: mcemm-run out.metal --kernel experts --shape 3x1x2 --set arg0=1 --set arg1=i0+1 --set arg2=10 \
// RUN:   --set arg3=0,1,1,3 --expect result0=2,6,6 --expect result1=20
func.func @experts(%x: tensor<?x?xf16>, %w1: tensor<3x?x?xf16>, %w2: tensor<3x?x?xf16>, %offsets: tensor<4xi32>)
    -> (tensor<?x?xf32>, tensor<?x?xf32>) {
  %gate, %up = gemm.matmul %x, %w1 and %w2 groups(%offsets : tensor<4xi32>) schedule<tile = [16, 16, 8]>
      : tensor<?x?xf16>, tensor<3x?x?xf16> -> tensor<?x?xf32>, tensor<?x?xf32>
  return %gate, %up : tensor<?x?xf32>, tensor<?x?xf32>
}

// Each block is a scale of 2 (0x4000) and 32 codes of 1.
// RUN: mcemm-run out.metal --kernel quantized --shape 1x1x64 --set arg0=1 \
// RUN:   --set 'arg1=min(i1%34,1)+63*(1-min((i1+33)%34,1))' --expect result0=128
func.func @quantized(%x: tensor<?x?xf16>, %blocks: tensor<?x?xi8>) -> tensor<?x?xf32> {
  %one = arith.constant 1 : index
  %k = tensor.dim %x, %one : tensor<?x?xf16>
  %w = gemm.decode <q8_0> %blocks columns %k : tensor<?x?xi8> -> tensor<?x?xf16>
  %d = gemm.matmul %x, %w transposed schedule<tile = [16, 16, 32]>
      : tensor<?x?xf16>, tensor<?x?xf16> -> tensor<?x?xf32>
  return %d : tensor<?x?xf32>
}
