// Made by export_torch.py with torch 2.13.0 and torch-mlir 20261001.

func.func @mlp(%arg0: tensor<2x9x24xf32>, %arg1: tensor<40x24xf32>, %arg2: tensor<40xf32>, %arg3: tensor<24x40xf32>, %arg4: tensor<24xf32>) -> tensor<2x9x24xf32> {
  %cst = arith.constant 0.000000e+00 : f32
  %cst_0 = arith.constant 1.000000e+00 : f32
  %cst_1 = arith.constant 5.000000e-01 : f32
  %cst_2 = arith.constant 1.41421354 : f32
  %collapsed = tensor.collapse_shape %arg0 [[0, 1], [2]] : tensor<2x9x24xf32> into tensor<18x24xf32>
  %0 = tensor.empty() : tensor<24x40xf32>
  %transposed = linalg.transpose ins(%arg1 : tensor<40x24xf32>) outs(%0 : tensor<24x40xf32>) permutation = [1, 0]
  %1 = tensor.empty() : tensor<18x40xf32>
  %2 = linalg.fill ins(%cst : f32) outs(%1 : tensor<18x40xf32>) -> tensor<18x40xf32>
  %3 = linalg.matmul ins(%collapsed, %transposed : tensor<18x24xf32>, tensor<24x40xf32>) outs(%2 : tensor<18x40xf32>) -> tensor<18x40xf32>
  %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%3, %arg2 : tensor<18x40xf32>, tensor<40xf32>) outs(%1 : tensor<18x40xf32>) {
  ^bb0(%in: f32, %in_6: f32, %out: f32):
    %14 = arith.addf %in, %in_6 : f32
    linalg.yield %14 : f32
  } -> tensor<18x40xf32>
  %expanded = tensor.expand_shape %4 [[0, 1], [2]] output_shape [2, 9, 40] : tensor<18x40xf32> into tensor<2x9x40xf32>
  %5 = tensor.empty() : tensor<2x9x40xf32>
  %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded : tensor<2x9x40xf32>) outs(%5 : tensor<2x9x40xf32>) {
  ^bb0(%in: f32, %out: f32):
    %14 = arith.divf %in, %cst_2 : f32
    %15 = math.erf %14 : f32
    %16 = arith.addf %15, %cst_0 : f32
    %17 = arith.mulf %16, %cst_1 : f32
    %18 = arith.mulf %in, %17 : f32
    linalg.yield %18 : f32
  } -> tensor<2x9x40xf32>
  %collapsed_3 = tensor.collapse_shape %6 [[0, 1], [2]] : tensor<2x9x40xf32> into tensor<18x40xf32>
  %7 = tensor.empty() : tensor<40x24xf32>
  %transposed_4 = linalg.transpose ins(%arg3 : tensor<24x40xf32>) outs(%7 : tensor<40x24xf32>) permutation = [1, 0]
  %8 = tensor.empty() : tensor<18x24xf32>
  %9 = linalg.fill ins(%cst : f32) outs(%8 : tensor<18x24xf32>) -> tensor<18x24xf32>
  %10 = linalg.matmul ins(%collapsed_3, %transposed_4 : tensor<18x40xf32>, tensor<40x24xf32>) outs(%9 : tensor<18x24xf32>) -> tensor<18x24xf32>
  %11 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%10, %arg4 : tensor<18x24xf32>, tensor<24xf32>) outs(%8 : tensor<18x24xf32>) {
  ^bb0(%in: f32, %in_6: f32, %out: f32):
    %14 = arith.addf %in, %in_6 : f32
    linalg.yield %14 : f32
  } -> tensor<18x24xf32>
  %expanded_5 = tensor.expand_shape %11 [[0, 1], [2]] output_shape [2, 9, 24] : tensor<18x24xf32> into tensor<2x9x24xf32>
  %12 = tensor.empty() : tensor<2x9x24xf32>
  %13 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0, %expanded_5 : tensor<2x9x24xf32>, tensor<2x9x24xf32>) outs(%12 : tensor<2x9x24xf32>) {
  ^bb0(%in: f32, %in_6: f32, %out: f32):
    %14 = arith.addf %in, %in_6 : f32
    linalg.yield %14 : f32
  } -> tensor<2x9x24xf32>
  return %13 : tensor<2x9x24xf32>
}

func.func @mlp_f16(%arg0: tensor<2x9x24xf16>, %arg1: tensor<40x24xf16>, %arg2: tensor<40xf16>, %arg3: tensor<24x40xf16>, %arg4: tensor<24xf16>) -> tensor<2x9x24xf16> {
  %cst = arith.constant 0.000000e+00 : f32
  %cst_0 = arith.constant 1.000000e+00 : f16
  %cst_1 = arith.constant 2.000000e+00 : f16
  %cst_2 = arith.constant 5.000000e-01 : f16
  %collapsed = tensor.collapse_shape %arg0 [[0, 1], [2]] : tensor<2x9x24xf16> into tensor<18x24xf16>
  %0 = tensor.empty() : tensor<24x40xf16>
  %transposed = linalg.transpose ins(%arg1 : tensor<40x24xf16>) outs(%0 : tensor<24x40xf16>) permutation = [1, 0]
  %1 = tensor.empty() : tensor<40xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%arg2 : tensor<40xf16>) outs(%1 : tensor<40xf32>) {
  ^bb0(%in: f16, %out: f32):
    %28 = arith.extf %in : f16 to f32
    linalg.yield %28 : f32
  } -> tensor<40xf32>
  %3 = tensor.empty() : tensor<18x24xf32>
  %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%collapsed : tensor<18x24xf16>) outs(%3 : tensor<18x24xf32>) {
  ^bb0(%in: f16, %out: f32):
    %28 = arith.extf %in : f16 to f32
    linalg.yield %28 : f32
  } -> tensor<18x24xf32>
  %5 = tensor.empty() : tensor<24x40xf32>
  %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%transposed : tensor<24x40xf16>) outs(%5 : tensor<24x40xf32>) {
  ^bb0(%in: f16, %out: f32):
    %28 = arith.extf %in : f16 to f32
    linalg.yield %28 : f32
  } -> tensor<24x40xf32>
  %7 = tensor.empty() : tensor<18x40xf32>
  %8 = linalg.fill ins(%cst : f32) outs(%7 : tensor<18x40xf32>) -> tensor<18x40xf32>
  %9 = linalg.matmul ins(%4, %6 : tensor<18x24xf32>, tensor<24x40xf32>) outs(%8 : tensor<18x40xf32>) -> tensor<18x40xf32>
  %10 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%9, %2 : tensor<18x40xf32>, tensor<40xf32>) outs(%7 : tensor<18x40xf32>) {
  ^bb0(%in: f32, %in_6: f32, %out: f32):
    %28 = arith.addf %in, %in_6 : f32
    linalg.yield %28 : f32
  } -> tensor<18x40xf32>
  %11 = tensor.empty() : tensor<18x40xf16>
  %12 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%10 : tensor<18x40xf32>) outs(%11 : tensor<18x40xf16>) {
  ^bb0(%in: f32, %out: f16):
    %28 = arith.truncf %in : f32 to f16
    linalg.yield %28 : f16
  } -> tensor<18x40xf16>
  %expanded = tensor.expand_shape %12 [[0, 1], [2]] output_shape [2, 9, 40] : tensor<18x40xf16> into tensor<2x9x40xf16>
  %13 = tensor.empty() : tensor<2x9x40xf16>
  %14 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded : tensor<2x9x40xf16>) outs(%13 : tensor<2x9x40xf16>) {
  ^bb0(%in: f16, %out: f16):
    %28 = math.sqrt %cst_1 : f16
    %29 = arith.divf %in, %28 : f16
    %30 = math.erf %29 : f16
    %31 = arith.addf %30, %cst_0 : f16
    %32 = arith.mulf %31, %cst_2 : f16
    %33 = arith.mulf %in, %32 : f16
    linalg.yield %33 : f16
  } -> tensor<2x9x40xf16>
  %collapsed_3 = tensor.collapse_shape %14 [[0, 1], [2]] : tensor<2x9x40xf16> into tensor<18x40xf16>
  %15 = tensor.empty() : tensor<40x24xf16>
  %transposed_4 = linalg.transpose ins(%arg3 : tensor<24x40xf16>) outs(%15 : tensor<40x24xf16>) permutation = [1, 0]
  %16 = tensor.empty() : tensor<24xf32>
  %17 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%arg4 : tensor<24xf16>) outs(%16 : tensor<24xf32>) {
  ^bb0(%in: f16, %out: f32):
    %28 = arith.extf %in : f16 to f32
    linalg.yield %28 : f32
  } -> tensor<24xf32>
  %18 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%collapsed_3 : tensor<18x40xf16>) outs(%7 : tensor<18x40xf32>) {
  ^bb0(%in: f16, %out: f32):
    %28 = arith.extf %in : f16 to f32
    linalg.yield %28 : f32
  } -> tensor<18x40xf32>
  %19 = tensor.empty() : tensor<40x24xf32>
  %20 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%transposed_4 : tensor<40x24xf16>) outs(%19 : tensor<40x24xf32>) {
  ^bb0(%in: f16, %out: f32):
    %28 = arith.extf %in : f16 to f32
    linalg.yield %28 : f32
  } -> tensor<40x24xf32>
  %21 = linalg.fill ins(%cst : f32) outs(%3 : tensor<18x24xf32>) -> tensor<18x24xf32>
  %22 = linalg.matmul ins(%18, %20 : tensor<18x40xf32>, tensor<40x24xf32>) outs(%21 : tensor<18x24xf32>) -> tensor<18x24xf32>
  %23 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%22, %17 : tensor<18x24xf32>, tensor<24xf32>) outs(%3 : tensor<18x24xf32>) {
  ^bb0(%in: f32, %in_6: f32, %out: f32):
    %28 = arith.addf %in, %in_6 : f32
    linalg.yield %28 : f32
  } -> tensor<18x24xf32>
  %24 = tensor.empty() : tensor<18x24xf16>
  %25 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%23 : tensor<18x24xf32>) outs(%24 : tensor<18x24xf16>) {
  ^bb0(%in: f32, %out: f16):
    %28 = arith.truncf %in : f32 to f16
    linalg.yield %28 : f16
  } -> tensor<18x24xf16>
  %expanded_5 = tensor.expand_shape %25 [[0, 1], [2]] output_shape [2, 9, 24] : tensor<18x24xf16> into tensor<2x9x24xf16>
  %26 = tensor.empty() : tensor<2x9x24xf16>
  %27 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0, %expanded_5 : tensor<2x9x24xf16>, tensor<2x9x24xf16>) outs(%26 : tensor<2x9x24xf16>) {
  ^bb0(%in: f16, %in_6: f16, %out: f16):
    %28 = arith.addf %in, %in_6 : f16
    linalg.yield %28 : f16
  } -> tensor<2x9x24xf16>
  return %27 : tensor<2x9x24xf16>
}

func.func @mlp_dynamic(%arg0: tensor<?x24xf32>, %arg1: tensor<40x24xf32>, %arg2: tensor<40xf32>, %arg3: tensor<24x40xf32>, %arg4: tensor<24xf32>) -> tensor<?x24xf32> {
  %c0 = arith.constant 0 : index
  %cst = arith.constant 0.000000e+00 : f32
  %cst_0 = arith.constant 1.000000e+00 : f32
  %cst_1 = arith.constant 5.000000e-01 : f32
  %cst_2 = arith.constant 1.41421354 : f32
  %0 = tensor.empty() : tensor<24x40xf32>
  %transposed = linalg.transpose ins(%arg1 : tensor<40x24xf32>) outs(%0 : tensor<24x40xf32>) permutation = [1, 0]
  %dim = tensor.dim %arg0, %c0 : tensor<?x24xf32>
  %1 = tensor.empty(%dim) : tensor<?x40xf32>
  %2 = linalg.fill ins(%cst : f32) outs(%1 : tensor<?x40xf32>) -> tensor<?x40xf32>
  %3 = linalg.matmul ins(%arg0, %transposed : tensor<?x24xf32>, tensor<24x40xf32>) outs(%2 : tensor<?x40xf32>) -> tensor<?x40xf32>
  %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%3, %arg2 : tensor<?x40xf32>, tensor<40xf32>) outs(%1 : tensor<?x40xf32>) {
  ^bb0(%in: f32, %in_4: f32, %out: f32):
    %12 = arith.addf %in, %in_4 : f32
    linalg.yield %12 : f32
  } -> tensor<?x40xf32>
  %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%4 : tensor<?x40xf32>) outs(%1 : tensor<?x40xf32>) {
  ^bb0(%in: f32, %out: f32):
    %12 = arith.divf %in, %cst_2 : f32
    %13 = math.erf %12 : f32
    %14 = arith.addf %13, %cst_0 : f32
    %15 = arith.mulf %14, %cst_1 : f32
    %16 = arith.mulf %in, %15 : f32
    linalg.yield %16 : f32
  } -> tensor<?x40xf32>
  %6 = tensor.empty() : tensor<40x24xf32>
  %transposed_3 = linalg.transpose ins(%arg3 : tensor<24x40xf32>) outs(%6 : tensor<40x24xf32>) permutation = [1, 0]
  %7 = tensor.empty(%dim) : tensor<?x24xf32>
  %8 = linalg.fill ins(%cst : f32) outs(%7 : tensor<?x24xf32>) -> tensor<?x24xf32>
  %9 = linalg.matmul ins(%5, %transposed_3 : tensor<?x40xf32>, tensor<40x24xf32>) outs(%8 : tensor<?x24xf32>) -> tensor<?x24xf32>
  %10 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%9, %arg4 : tensor<?x24xf32>, tensor<24xf32>) outs(%7 : tensor<?x24xf32>) {
  ^bb0(%in: f32, %in_4: f32, %out: f32):
    %12 = arith.addf %in, %in_4 : f32
    linalg.yield %12 : f32
  } -> tensor<?x24xf32>
  %11 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0, %10 : tensor<?x24xf32>, tensor<?x24xf32>) outs(%7 : tensor<?x24xf32>) {
  ^bb0(%in: f32, %in_4: f32, %out: f32):
    %12 = arith.addf %in, %in_4 : f32
    linalg.yield %12 : f32
  } -> tensor<?x24xf32>
  return %11 : tensor<?x24xf32>
}

func.func @linear_bf16(%arg0: tensor<1x9x24xbf16>, %arg1: tensor<40x24xbf16>, %arg2: tensor<40xbf16>, %arg3: tensor<1x9x40xbf16>) -> tensor<1x9x40xbf16> {
  %cst = arith.constant 0.000000e+00 : f32
  %c3_i64 = arith.constant 3 : i64
  %cst_0 = arith.constant 4.467770e-02 : bf16
  %cst_1 = arith.constant 7.968750e-01 : bf16
  %cst_2 = arith.constant 1.000000e+00 : bf16
  %cst_3 = arith.constant 5.000000e-01 : bf16
  %collapsed = tensor.collapse_shape %arg0 [[0, 1], [2]] : tensor<1x9x24xbf16> into tensor<9x24xbf16>
  %0 = tensor.empty() : tensor<24x40xbf16>
  %transposed = linalg.transpose ins(%arg1 : tensor<40x24xbf16>) outs(%0 : tensor<24x40xbf16>) permutation = [1, 0]
  %1 = tensor.empty() : tensor<40xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%arg2 : tensor<40xbf16>) outs(%1 : tensor<40xf32>) {
  ^bb0(%in: bf16, %out: f32):
    %16 = arith.extf %in : bf16 to f32
    linalg.yield %16 : f32
  } -> tensor<40xf32>
  %3 = tensor.empty() : tensor<9x24xf32>
  %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%collapsed : tensor<9x24xbf16>) outs(%3 : tensor<9x24xf32>) {
  ^bb0(%in: bf16, %out: f32):
    %16 = arith.extf %in : bf16 to f32
    linalg.yield %16 : f32
  } -> tensor<9x24xf32>
  %5 = tensor.empty() : tensor<24x40xf32>
  %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%transposed : tensor<24x40xbf16>) outs(%5 : tensor<24x40xf32>) {
  ^bb0(%in: bf16, %out: f32):
    %16 = arith.extf %in : bf16 to f32
    linalg.yield %16 : f32
  } -> tensor<24x40xf32>
  %7 = tensor.empty() : tensor<9x40xf32>
  %8 = linalg.fill ins(%cst : f32) outs(%7 : tensor<9x40xf32>) -> tensor<9x40xf32>
  %9 = linalg.matmul ins(%4, %6 : tensor<9x24xf32>, tensor<24x40xf32>) outs(%8 : tensor<9x40xf32>) -> tensor<9x40xf32>
  %10 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%9, %2 : tensor<9x40xf32>, tensor<40xf32>) outs(%7 : tensor<9x40xf32>) {
  ^bb0(%in: f32, %in_4: f32, %out: f32):
    %16 = arith.addf %in, %in_4 : f32
    linalg.yield %16 : f32
  } -> tensor<9x40xf32>
  %11 = tensor.empty() : tensor<9x40xbf16>
  %12 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%10 : tensor<9x40xf32>) outs(%11 : tensor<9x40xbf16>) {
  ^bb0(%in: f32, %out: bf16):
    %16 = arith.truncf %in : f32 to bf16
    linalg.yield %16 : bf16
  } -> tensor<9x40xbf16>
  %expanded = tensor.expand_shape %12 [[0, 1], [2]] output_shape [1, 9, 40] : tensor<9x40xbf16> into tensor<1x9x40xbf16>
  %13 = tensor.empty() : tensor<1x9x40xbf16>
  %14 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded : tensor<1x9x40xbf16>) outs(%13 : tensor<1x9x40xbf16>) {
  ^bb0(%in: bf16, %out: bf16):
    %16 = math.fpowi %in, %c3_i64 : bf16, i64
    %17 = arith.mulf %16, %cst_0 : bf16
    %18 = arith.addf %in, %17 : bf16
    %19 = arith.mulf %18, %cst_1 : bf16
    %20 = math.tanh %19 : bf16
    %21 = arith.addf %20, %cst_2 : bf16
    %22 = arith.mulf %21, %cst_3 : bf16
    %23 = arith.mulf %in, %22 : bf16
    linalg.yield %23 : bf16
  } -> tensor<1x9x40xbf16>
  %15 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%14, %arg3 : tensor<1x9x40xbf16>, tensor<1x9x40xbf16>) outs(%13 : tensor<1x9x40xbf16>) {
  ^bb0(%in: bf16, %in_4: bf16, %out: bf16):
    %16 = arith.addf %in, %in_4 : bf16
    linalg.yield %16 : bf16
  } -> tensor<1x9x40xbf16>
  return %15 : tensor<1x9x40xbf16>
}

func.func @linear_dynamic(%arg0: tensor<?x9x24xf32>, %arg1: tensor<40x24xf32>, %arg2: tensor<40xf32>, %arg3: tensor<?x9x40xf32>) -> tensor<?x9x40xf32> {
  %c3_i64 = arith.constant 3 : i64
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : index
  %cst = arith.constant 0.000000e+00 : f32
  %cst_0 = arith.constant 4.471500e-02 : f32
  %cst_1 = arith.constant 7.977240e-01 : f32
  %cst_2 = arith.constant 1.000000e+00 : f32
  %cst_3 = arith.constant 5.000000e-01 : f32
  %collapsed = tensor.collapse_shape %arg0 [[0, 1], [2]] : tensor<?x9x24xf32> into tensor<?x24xf32>
  %0 = tensor.empty() : tensor<24x40xf32>
  %transposed = linalg.transpose ins(%arg1 : tensor<40x24xf32>) outs(%0 : tensor<24x40xf32>) permutation = [1, 0]
  %dim = tensor.dim %arg0, %c0 : tensor<?x9x24xf32>
  %1 = affine.apply affine_map<()[s0] -> (s0 * 9)>()[%dim]
  %2 = tensor.empty(%1) : tensor<?x40xf32>
  %3 = linalg.fill ins(%cst : f32) outs(%2 : tensor<?x40xf32>) -> tensor<?x40xf32>
  %4 = linalg.matmul ins(%collapsed, %transposed : tensor<?x24xf32>, tensor<24x40xf32>) outs(%3 : tensor<?x40xf32>) -> tensor<?x40xf32>
  %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%4, %arg2 : tensor<?x40xf32>, tensor<40xf32>) outs(%2 : tensor<?x40xf32>) {
  ^bb0(%in: f32, %in_5: f32, %out: f32):
    %11 = arith.addf %in, %in_5 : f32
    linalg.yield %11 : f32
  } -> tensor<?x40xf32>
  %6 = arith.divsi %1, %c9 : index
  %expanded = tensor.expand_shape %5 [[0, 1], [2]] output_shape [%6, 9, 40] : tensor<?x40xf32> into tensor<?x9x40xf32>
  %7 = tensor.empty(%6) : tensor<?x9x40xf32>
  %8 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded : tensor<?x9x40xf32>) outs(%7 : tensor<?x9x40xf32>) {
  ^bb0(%in: f32, %out: f32):
    %11 = math.fpowi %in, %c3_i64 : f32, i64
    %12 = arith.mulf %11, %cst_0 : f32
    %13 = arith.addf %in, %12 : f32
    %14 = arith.mulf %13, %cst_1 : f32
    %15 = math.tanh %14 : f32
    %16 = arith.addf %15, %cst_2 : f32
    %17 = arith.mulf %16, %cst_3 : f32
    %18 = arith.mulf %in, %17 : f32
    linalg.yield %18 : f32
  } -> tensor<?x9x40xf32>
  %dim_4 = tensor.dim %arg3, %c0 : tensor<?x9x40xf32>
  %9 = arith.cmpi eq, %6, %dim_4 : index
  cf.assert %9, "mismatched size for broadcast"
  %10 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%8, %arg3 : tensor<?x9x40xf32>, tensor<?x9x40xf32>) outs(%7 : tensor<?x9x40xf32>) {
  ^bb0(%in: f32, %in_5: f32, %out: f32):
    %11 = arith.addf %in, %in_5 : f32
    linalg.yield %11 : f32
  } -> tensor<?x9x40xf32>
  return %10 : tensor<?x9x40xf32>
}

func.func @swiglu(%arg0: tensor<2x9x24xf32>, %arg1: tensor<40x24xf32>, %arg2: tensor<40x24xf32>, %arg3: tensor<24x40xf32>) -> tensor<2x9x24xf32> {
  %cst = arith.constant 0.000000e+00 : f32
  %cst_0 = arith.constant 1.000000e+00 : f32
  %0 = tensor.empty() : tensor<24x40xf32>
  %transposed = linalg.transpose ins(%arg1 : tensor<40x24xf32>) outs(%0 : tensor<24x40xf32>) permutation = [1, 0]
  %collapsed = tensor.collapse_shape %arg0 [[0, 1], [2]] : tensor<2x9x24xf32> into tensor<18x24xf32>
  %1 = tensor.empty() : tensor<18x40xf32>
  %2 = linalg.fill ins(%cst : f32) outs(%1 : tensor<18x40xf32>) -> tensor<18x40xf32>
  %3 = linalg.matmul ins(%collapsed, %transposed : tensor<18x24xf32>, tensor<24x40xf32>) outs(%2 : tensor<18x40xf32>) -> tensor<18x40xf32>
  %expanded = tensor.expand_shape %3 [[0, 1], [2]] output_shape [2, 9, 40] : tensor<18x40xf32> into tensor<2x9x40xf32>
  %4 = tensor.empty() : tensor<2x9x40xf32>
  %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded : tensor<2x9x40xf32>) outs(%4 : tensor<2x9x40xf32>) {
  ^bb0(%in: f32, %out: f32):
    %13 = arith.negf %in : f32
    %14 = math.exp %13 : f32
    %15 = arith.addf %14, %cst_0 : f32
    %16 = arith.divf %cst_0, %15 : f32
    linalg.yield %16 : f32
  } -> tensor<2x9x40xf32>
  %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded, %5 : tensor<2x9x40xf32>, tensor<2x9x40xf32>) outs(%4 : tensor<2x9x40xf32>) {
  ^bb0(%in: f32, %in_6: f32, %out: f32):
    %13 = arith.mulf %in, %in_6 : f32
    linalg.yield %13 : f32
  } -> tensor<2x9x40xf32>
  %transposed_1 = linalg.transpose ins(%arg2 : tensor<40x24xf32>) outs(%0 : tensor<24x40xf32>) permutation = [1, 0]
  %7 = linalg.matmul ins(%collapsed, %transposed_1 : tensor<18x24xf32>, tensor<24x40xf32>) outs(%2 : tensor<18x40xf32>) -> tensor<18x40xf32>
  %expanded_2 = tensor.expand_shape %7 [[0, 1], [2]] output_shape [2, 9, 40] : tensor<18x40xf32> into tensor<2x9x40xf32>
  %8 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%6, %expanded_2 : tensor<2x9x40xf32>, tensor<2x9x40xf32>) outs(%4 : tensor<2x9x40xf32>) {
  ^bb0(%in: f32, %in_6: f32, %out: f32):
    %13 = arith.mulf %in, %in_6 : f32
    linalg.yield %13 : f32
  } -> tensor<2x9x40xf32>
  %9 = tensor.empty() : tensor<40x24xf32>
  %transposed_3 = linalg.transpose ins(%arg3 : tensor<24x40xf32>) outs(%9 : tensor<40x24xf32>) permutation = [1, 0]
  %collapsed_4 = tensor.collapse_shape %8 [[0, 1], [2]] : tensor<2x9x40xf32> into tensor<18x40xf32>
  %10 = tensor.empty() : tensor<18x24xf32>
  %11 = linalg.fill ins(%cst : f32) outs(%10 : tensor<18x24xf32>) -> tensor<18x24xf32>
  %12 = linalg.matmul ins(%collapsed_4, %transposed_3 : tensor<18x40xf32>, tensor<40x24xf32>) outs(%11 : tensor<18x24xf32>) -> tensor<18x24xf32>
  %expanded_5 = tensor.expand_shape %12 [[0, 1], [2]] output_shape [2, 9, 24] : tensor<18x24xf32> into tensor<2x9x24xf32>
  return %expanded_5 : tensor<2x9x24xf32>
}

func.func @scores(%arg0: tensor<2x3x9x16xf32>, %arg1: tensor<2x3x11x16xf32>) -> tensor<2x3x9x11xf32> {
  %cst = arith.constant 0.000000e+00 : f32
  %cst_0 = arith.constant 1.250000e-01 : f32
  %0 = tensor.empty() : tensor<2x3x16x11xf32>
  %transposed = linalg.transpose ins(%arg1 : tensor<2x3x11x16xf32>) outs(%0 : tensor<2x3x16x11xf32>) permutation = [0, 1, 3, 2]
  %collapsed = tensor.collapse_shape %arg0 [[0, 1], [2], [3]] : tensor<2x3x9x16xf32> into tensor<6x9x16xf32>
  %collapsed_1 = tensor.collapse_shape %transposed [[0, 1], [2], [3]] : tensor<2x3x16x11xf32> into tensor<6x16x11xf32>
  %1 = tensor.empty() : tensor<6x9x11xf32>
  %2 = linalg.fill ins(%cst : f32) outs(%1 : tensor<6x9x11xf32>) -> tensor<6x9x11xf32>
  %3 = linalg.batch_matmul ins(%collapsed, %collapsed_1 : tensor<6x9x16xf32>, tensor<6x16x11xf32>) outs(%2 : tensor<6x9x11xf32>) -> tensor<6x9x11xf32>
  %expanded = tensor.expand_shape %3 [[0, 1], [2], [3]] output_shape [2, 3, 9, 11] : tensor<6x9x11xf32> into tensor<2x3x9x11xf32>
  %4 = tensor.empty() : tensor<2x3x9x11xf32>
  %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded : tensor<2x3x9x11xf32>) outs(%4 : tensor<2x3x9x11xf32>) {
  ^bb0(%in: f32, %out: f32):
    %7 = arith.mulf %in, %cst_0 : f32
    linalg.yield %7 : f32
  } -> tensor<2x3x9x11xf32>
  %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%5 : tensor<2x3x9x11xf32>) outs(%4 : tensor<2x3x9x11xf32>) {
  ^bb0(%in: f32, %out: f32):
    %7 = arith.cmpf ugt, %in, %cst : f32
    %8 = arith.select %7, %in, %cst : f32
    linalg.yield %8 : f32
  } -> tensor<2x3x9x11xf32>
  return %6 : tensor<2x3x9x11xf32>
}

