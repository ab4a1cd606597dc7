// Attention. mcemm takes the two products, and leaves the softmax to the host.

func.func @attention(%q: tensor<40x32xf32>, %k: tensor<48x32xf32>, %v: tensor<48x32xf32>)
    -> tensor<40x32xf32> {
  %empty = tensor.empty() : tensor<32x48xf32>
  %kt = linalg.transpose ins(%k : tensor<48x32xf32>) outs(%empty : tensor<32x48xf32>)
      permutation = [1, 0]
  %zeros = arith.constant dense<0.0> : tensor<40x48xf32>
  %scores = linalg.matmul ins(%q, %kt : tensor<40x32xf32>, tensor<32x48xf32>)
      outs(%zeros : tensor<40x48xf32>) -> tensor<40x48xf32>
  %scale = arith.constant dense<0.176776695> : tensor<40x48xf32>
  %scaled = arith.mulf %scores, %scale : tensor<40x48xf32>

  %weights = linalg.softmax dimension(1) ins(%scaled : tensor<40x48xf32>)
      outs(%zeros : tensor<40x48xf32>) -> tensor<40x48xf32>

  %start = arith.constant dense<0.0> : tensor<40x32xf32>
  %mixed = linalg.matmul ins(%weights, %v : tensor<40x48xf32>, tensor<48x32xf32>)
      outs(%start : tensor<40x32xf32>) -> tensor<40x32xf32>
  return %mixed : tensor<40x32xf32>
}
