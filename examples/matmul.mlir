// A linear layer, max(x * w^T + bias, 0), for any sizes.
//
//   mcemm examples/matmul.mlir
//   mcemm-opt --tile-gemm examples/matmul.mlir

func.func @linear_relu(%x: tensor<?x?xf16>, %w: tensor<?x?xf16>, %bias: tensor<?xf16>)
    -> tensor<?x?xf16> {
  %product = gemm.matmul %x, %w transposed : tensor<?x?xf16>, tensor<?x?xf16> -> tensor<?x?xf32>
  %y = gemm.elementwise(%m, %n) -> tensor<?x?xf16> {
    %sum = gemm.element %product[%m, %n] : tensor<?x?xf32>
    %b = gemm.element %bias[%n] : tensor<?xf16>
    %wide = arith.extf %b : f16 to f32
    %biased = arith.addf %sum, %wide : f32
    %zero = arith.constant 0.0 : f32
    %positive = arith.maximumf %biased, %zero : f32
    %narrow = arith.truncf %positive : f32 to f16
    gemm.yield %narrow : f16
  }
  return %y : tensor<?x?xf16>
}
