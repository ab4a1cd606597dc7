// A two-layer MLP with a residual: two dispatches, and a scratch buffer for %hidden.
//
//   mcemm mlp.mlir -o mlp.metal

func.func @mlp(%x: tensor<?x64xf32>, %w1: tensor<64x256xf32>, %b1: tensor<256xf32>,
               %w2: tensor<256x64xf32>, %b2: tensor<64xf32>) -> tensor<?x64xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %rows = tensor.dim %x, %c0 : tensor<?x64xf32>

  %wide = tensor.empty(%rows) : tensor<?x256xf32>
  %start1 = linalg.broadcast ins(%b1 : tensor<256xf32>) outs(%wide : tensor<?x256xf32>)
      dimensions = [0]
  %layer1 = linalg.matmul ins(%x, %w1 : tensor<?x64xf32>, tensor<64x256xf32>)
      outs(%start1 : tensor<?x256xf32>) -> tensor<?x256xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%wide : tensor<?x256xf32>) -> tensor<?x256xf32>
  %hidden = linalg.max ins(%layer1, %zeros : tensor<?x256xf32>, tensor<?x256xf32>)
      outs(%wide : tensor<?x256xf32>) -> tensor<?x256xf32>

  %narrow = tensor.empty(%rows) : tensor<?x64xf32>
  %start2 = linalg.broadcast ins(%b2 : tensor<64xf32>) outs(%narrow : tensor<?x64xf32>)
      dimensions = [0]
  %layer2 = linalg.matmul ins(%hidden, %w2 : tensor<?x256xf32>, tensor<256x64xf32>)
      outs(%start2 : tensor<?x64xf32>) -> tensor<?x64xf32>
  %y = linalg.add ins(%layer2, %x : tensor<?x64xf32>, tensor<?x64xf32>)
      outs(%narrow : tensor<?x64xf32>) -> tensor<?x64xf32>
  return %y : tensor<?x64xf32>
}
