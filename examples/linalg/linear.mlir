// Linear + bias + GELU in plain linalg: one dispatch.
//
//   mcemm linear.mlir -o linear.metal

#all = affine_map<(m, n) -> (m, n)>
#per_column = affine_map<(m, n) -> (n)>

func.func @linear_gelu(%x: tensor<?x?xf16>, %w: tensor<?x?xf16>, %bias: tensor<?xf16>)
    -> tensor<?x?xf16> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %rows = tensor.dim %x, %c0 : tensor<?x?xf16>
  %columns = tensor.dim %w, %c0 : tensor<?x?xf16>

  // The weights are stored as PyTorch stores them, a row for each output.
  %wide = tensor.empty(%rows, %columns) : tensor<?x?xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%wide : tensor<?x?xf32>) -> tensor<?x?xf32>
  %sums = linalg.matmul
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
                       affine_map<(m, n, k) -> (n, k)>,
                       affine_map<(m, n, k) -> (m, n)>]
      ins(%x, %w : tensor<?x?xf16>, tensor<?x?xf16>)
      outs(%zeros : tensor<?x?xf32>) -> tensor<?x?xf32>

  %narrow = tensor.empty(%rows, %columns) : tensor<?x?xf16>
  %y = linalg.generic {indexing_maps = [#all, #per_column, #all],
                       iterator_types = ["parallel", "parallel"]}
      ins(%sums, %bias : tensor<?x?xf32>, tensor<?xf16>) outs(%narrow : tensor<?x?xf16>) {
  ^bb0(%sum: f32, %b: f16, %unused: f16):
    %half = arith.constant 0.5 : f32
    %one = arith.constant 1.0 : f32
    %cubic = arith.constant 0.044715 : f32
    %root = arith.constant 0.7978845608 : f32 // sqrt(2 / pi)
    %three = arith.constant 3 : i32
    %wide_b = arith.extf %b : f16 to f32
    %v = arith.addf %sum, %wide_b : f32
    %cube = math.fpowi %v, %three : f32, i32
    %bend = arith.mulf %cube, %cubic : f32
    %inner = arith.addf %v, %bend : f32
    %scaled = arith.mulf %inner, %root : f32
    %tanh = math.tanh %scaled : f32
    %twice_gate = arith.addf %tanh, %one : f32
    %gate = arith.mulf %twice_gate, %half : f32
    %gelu = arith.mulf %v, %gate : f32
    %rounded = arith.truncf %gelu : f32 to f16
    linalg.yield %rounded : f16
  } -> tensor<?x?xf16>
  return %y : tensor<?x?xf16>
}
