// The product that docs/architecture.md follows through every level.

func.func @linear(%a: tensor<64x256xf16>, %b: tensor<256x64xf16>, %bias: tensor<64xf32>) -> tensor<64x64xf32> {
  %p = gemm.matmul %a, %b schedule<tile = [32, 32, 16], warp = [16, 16], stages = 1, prefetch = false>
      : tensor<64x256xf16>, tensor<256x64xf16> -> tensor<64x64xf32>
  %d = gemm.elementwise(%m, %n) -> tensor<64x64xf32> {
    %sum = gemm.element %p[%m, %n] : tensor<64x64xf32>
    %x = gemm.element %bias[%n] : tensor<64xf32>
    %y = arith.addf %sum, %x : f32
    gemm.yield %y : f32
  }
  return %d : tensor<64x64xf32>
}
