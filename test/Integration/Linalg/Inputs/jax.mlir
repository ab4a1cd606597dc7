// Made by export_jax.py with jax 0.10.2 and iree-base-compiler 3.14.0.

func.func @norm_linear(%arg0: tensor<2x12x32xf32>, %arg1: tensor<32xf32>, %arg2: tensor<32x40xf32>) -> tensor<2x12x40xf32> {
  %cst = arith.constant 9.99999997E-7 : f32
  %cst_0 = arith.constant 3.200000e+01 : f32
  %cst_1 = arith.constant 0.000000e+00 : f32
  %0 = tensor.empty() : tensor<2x12x32xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0 : tensor<2x12x32xf32>) outs(%0 : tensor<2x12x32xf32>) {
  ^bb0(%in: f32, %out: f32):
    %22 = arith.mulf %in, %in : f32
    linalg.yield %22 : f32
  } -> tensor<2x12x32xf32>
  %2 = tensor.empty() : tensor<2x12xf32>
  %3 = linalg.fill ins(%cst_1 : f32) outs(%2 : tensor<2x12xf32>) -> tensor<2x12xf32>
  %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%1 : tensor<2x12x32xf32>) outs(%3 : tensor<2x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    %22 = arith.addf %out, %in : f32
    linalg.yield %22 : f32
  } -> tensor<2x12xf32>
  %expanded = tensor.expand_shape %4 [[0], [1, 2]] output_shape [2, 12, 1] : tensor<2x12xf32> into tensor<2x12x1xf32>
  %5 = tensor.empty() : tensor<2x12x1xf32>
  %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded : tensor<2x12x1xf32>) outs(%5 : tensor<2x12x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %22 = arith.divf %in, %cst_0 : f32
    linalg.yield %22 : f32
  } -> tensor<2x12x1xf32>
  %7 = tensor.empty() : tensor<2x12x1xf32>
  %8 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%6 : tensor<2x12x1xf32>) outs(%7 : tensor<2x12x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %22 = arith.addf %in, %cst : f32
    linalg.yield %22 : f32
  } -> tensor<2x12x1xf32>
  %9 = tensor.empty() : tensor<2x12x1xf32>
  %10 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%8 : tensor<2x12x1xf32>) outs(%9 : tensor<2x12x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %22 = math.rsqrt %in : f32
    linalg.yield %22 : f32
  } -> tensor<2x12x1xf32>
  %11 = tensor.empty() : tensor<2x12x32xf32>
  %12 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, 0)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%10 : tensor<2x12x1xf32>) outs(%11 : tensor<2x12x32xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x12x32xf32>
  %13 = tensor.empty() : tensor<2x12x32xf32>
  %14 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0, %12 : tensor<2x12x32xf32>, tensor<2x12x32xf32>) outs(%13 : tensor<2x12x32xf32>) {
  ^bb0(%in: f32, %in_3: f32, %out: f32):
    %22 = arith.mulf %in, %in_3 : f32
    linalg.yield %22 : f32
  } -> tensor<2x12x32xf32>
  %15 = tensor.empty() : tensor<2x12x32xf32>
  %16 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg1 : tensor<32xf32>) outs(%15 : tensor<2x12x32xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x12x32xf32>
  %17 = tensor.empty() : tensor<2x12x32xf32>
  %18 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%14, %16 : tensor<2x12x32xf32>, tensor<2x12x32xf32>) outs(%17 : tensor<2x12x32xf32>) {
  ^bb0(%in: f32, %in_3: f32, %out: f32):
    %22 = arith.mulf %in, %in_3 : f32
    linalg.yield %22 : f32
  } -> tensor<2x12x32xf32>
  %collapsed = tensor.collapse_shape %18 [[0, 1], [2]] : tensor<2x12x32xf32> into tensor<24x32xf32>
  %19 = tensor.empty() : tensor<24x40xf32>
  %20 = linalg.fill ins(%cst_1 : f32) outs(%19 : tensor<24x40xf32>) -> tensor<24x40xf32>
  %21 = linalg.matmul ins(%collapsed, %arg2 : tensor<24x32xf32>, tensor<32x40xf32>) outs(%20 : tensor<24x40xf32>) -> tensor<24x40xf32>
  %expanded_2 = tensor.expand_shape %21 [[0, 1], [2]] output_shape [2, 12, 40] : tensor<24x40xf32> into tensor<2x12x40xf32>
  return %expanded_2 : tensor<2x12x40xf32>
}

func.func @layer_norm_linear(%arg0: tensor<2x12x32xf32>, %arg1: tensor<32xf32>, %arg2: tensor<32xf32>, %arg3: tensor<32x40xf32>) -> tensor<2x12x40xf32> {
  %cst = arith.constant 9.99999974E-6 : f32
  %cst_0 = arith.constant 0x7FC00000 : f32
  %cst_1 = arith.constant 3.200000e+01 : f32
  %cst_2 = arith.constant 0.000000e+00 : f32
  %0 = tensor.empty() : tensor<2x12xf32>
  %1 = linalg.fill ins(%cst_2 : f32) outs(%0 : tensor<2x12xf32>) -> tensor<2x12xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0 : tensor<2x12x32xf32>) outs(%1 : tensor<2x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    %45 = arith.addf %out, %in : f32
    linalg.yield %45 : f32
  } -> tensor<2x12xf32>
  %expanded = tensor.expand_shape %2 [[0], [1, 2]] output_shape [2, 12, 1] : tensor<2x12xf32> into tensor<2x12x1xf32>
  %3 = tensor.empty() : tensor<2x12x1xf32>
  %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded : tensor<2x12x1xf32>) outs(%3 : tensor<2x12x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %45 = arith.divf %in, %cst_1 : f32
    linalg.yield %45 : f32
  } -> tensor<2x12x1xf32>
  %5 = tensor.empty() : tensor<2x12x32xf32>
  %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, 0)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%4 : tensor<2x12x1xf32>) outs(%5 : tensor<2x12x32xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x12x32xf32>
  %7 = tensor.empty() : tensor<2x12x32xf32>
  %8 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0, %6 : tensor<2x12x32xf32>, tensor<2x12x32xf32>) outs(%7 : tensor<2x12x32xf32>) {
  ^bb0(%in: f32, %in_5: f32, %out: f32):
    %45 = arith.subf %in, %in_5 : f32
    linalg.yield %45 : f32
  } -> tensor<2x12x32xf32>
  %9 = tensor.empty() : tensor<2x12x32xf32>
  %10 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%8 : tensor<2x12x32xf32>) outs(%9 : tensor<2x12x32xf32>) {
  ^bb0(%in: f32, %out: f32):
    %45 = arith.mulf %in, %in : f32
    linalg.yield %45 : f32
  } -> tensor<2x12x32xf32>
  %11 = tensor.empty() : tensor<f32>
  %12 = linalg.generic {indexing_maps = [affine_map<() -> ()>], iterator_types = []} outs(%11 : tensor<f32>) {
  ^bb0(%out: f32):
    linalg.yield %cst_2 : f32
  } -> tensor<f32>
  %13 = tensor.empty() : tensor<f32>
  %14 = linalg.generic {indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>], iterator_types = []} ins(%12 : tensor<f32>) outs(%13 : tensor<f32>) {
  ^bb0(%in: f32, %out: f32):
    %45 = arith.subf %cst_1, %in : f32
    linalg.yield %45 : f32
  } -> tensor<f32>
  %15 = tensor.empty() : tensor<2x12xf32>
  %16 = linalg.fill ins(%cst_2 : f32) outs(%15 : tensor<2x12xf32>) -> tensor<2x12xf32>
  %17 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%10 : tensor<2x12x32xf32>) outs(%16 : tensor<2x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    %45 = arith.addf %out, %in : f32
    linalg.yield %45 : f32
  } -> tensor<2x12xf32>
  %expanded_3 = tensor.expand_shape %17 [[0], [1, 2]] output_shape [2, 12, 1] : tensor<2x12xf32> into tensor<2x12x1xf32>
  %18 = tensor.empty() : tensor<2x12x1xf32>
  %19 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> ()>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%14 : tensor<f32>) outs(%18 : tensor<2x12x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x12x1xf32>
  %20 = tensor.empty() : tensor<2x12x1xf32>
  %21 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_3, %19 : tensor<2x12x1xf32>, tensor<2x12x1xf32>) outs(%20 : tensor<2x12x1xf32>) {
  ^bb0(%in: f32, %in_5: f32, %out: f32):
    %45 = arith.divf %in, %in_5 : f32
    linalg.yield %45 : f32
  } -> tensor<2x12x1xf32>
  %22 = tensor.empty() : tensor<i1>
  %23 = linalg.generic {indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>], iterator_types = []} ins(%14 : tensor<f32>) outs(%22 : tensor<i1>) {
  ^bb0(%in: f32, %out: i1):
    %45 = arith.cmpf ogt, %in, %cst_2 : f32
    linalg.yield %45 : i1
  } -> tensor<i1>
  %24 = tensor.empty() : tensor<2x12x1xf32>
  %extracted = tensor.extract %23[] : tensor<i1>
  %25 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%21 : tensor<2x12x1xf32>) outs(%24 : tensor<2x12x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %45 = arith.select %extracted, %in, %cst_0 : f32
    linalg.yield %45 : f32
  } -> tensor<2x12x1xf32>
  %26 = tensor.empty() : tensor<2x12x1xf32>
  %27 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%25 : tensor<2x12x1xf32>) outs(%26 : tensor<2x12x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %45 = arith.addf %in, %cst : f32
    linalg.yield %45 : f32
  } -> tensor<2x12x1xf32>
  %28 = tensor.empty() : tensor<2x12x1xf32>
  %29 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%27 : tensor<2x12x1xf32>) outs(%28 : tensor<2x12x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %45 = math.sqrt %in : f32
    linalg.yield %45 : f32
  } -> tensor<2x12x1xf32>
  %30 = tensor.empty() : tensor<2x12x32xf32>
  %31 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, 0)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%29 : tensor<2x12x1xf32>) outs(%30 : tensor<2x12x32xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x12x32xf32>
  %32 = tensor.empty() : tensor<2x12x32xf32>
  %33 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%8, %31 : tensor<2x12x32xf32>, tensor<2x12x32xf32>) outs(%32 : tensor<2x12x32xf32>) {
  ^bb0(%in: f32, %in_5: f32, %out: f32):
    %45 = arith.divf %in, %in_5 : f32
    linalg.yield %45 : f32
  } -> tensor<2x12x32xf32>
  %34 = tensor.empty() : tensor<2x12x32xf32>
  %35 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg1 : tensor<32xf32>) outs(%34 : tensor<2x12x32xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x12x32xf32>
  %36 = tensor.empty() : tensor<2x12x32xf32>
  %37 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%33, %35 : tensor<2x12x32xf32>, tensor<2x12x32xf32>) outs(%36 : tensor<2x12x32xf32>) {
  ^bb0(%in: f32, %in_5: f32, %out: f32):
    %45 = arith.mulf %in, %in_5 : f32
    linalg.yield %45 : f32
  } -> tensor<2x12x32xf32>
  %38 = tensor.empty() : tensor<2x12x32xf32>
  %39 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg2 : tensor<32xf32>) outs(%38 : tensor<2x12x32xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x12x32xf32>
  %40 = tensor.empty() : tensor<2x12x32xf32>
  %41 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%37, %39 : tensor<2x12x32xf32>, tensor<2x12x32xf32>) outs(%40 : tensor<2x12x32xf32>) {
  ^bb0(%in: f32, %in_5: f32, %out: f32):
    %45 = arith.addf %in, %in_5 : f32
    linalg.yield %45 : f32
  } -> tensor<2x12x32xf32>
  %collapsed = tensor.collapse_shape %41 [[0, 1], [2]] : tensor<2x12x32xf32> into tensor<24x32xf32>
  %42 = tensor.empty() : tensor<24x40xf32>
  %43 = linalg.fill ins(%cst_2 : f32) outs(%42 : tensor<24x40xf32>) -> tensor<24x40xf32>
  %44 = linalg.matmul ins(%collapsed, %arg3 : tensor<24x32xf32>, tensor<32x40xf32>) outs(%43 : tensor<24x40xf32>) -> tensor<24x40xf32>
  %expanded_4 = tensor.expand_shape %44 [[0, 1], [2]] output_shape [2, 12, 40] : tensor<24x40xf32> into tensor<2x12x40xf32>
  return %expanded_4 : tensor<2x12x40xf32>
}

func.func @log_softmax(%arg0: tensor<5x70xf32>) -> tensor<5x70xf32> {
  %cst = arith.constant 0.000000e+00 : f32
  %cst_0 = arith.constant 0xFF800000 : f32
  %0 = tensor.empty() : tensor<5xf32>
  %1 = linalg.fill ins(%cst_0 : f32) outs(%0 : tensor<5xf32>) -> tensor<5xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%arg0 : tensor<5x70xf32>) outs(%1 : tensor<5xf32>) {
  ^bb0(%in: f32, %out: f32):
    %18 = arith.maximumf %out, %in : f32
    linalg.yield %18 : f32
  } -> tensor<5xf32>
  %3 = tensor.empty() : tensor<5x70xf32>
  %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%2 : tensor<5xf32>) outs(%3 : tensor<5x70xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<5x70xf32>
  %5 = tensor.empty() : tensor<5x70xf32>
  %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0, %4 : tensor<5x70xf32>, tensor<5x70xf32>) outs(%5 : tensor<5x70xf32>) {
  ^bb0(%in: f32, %in_1: f32, %out: f32):
    %18 = arith.subf %in, %in_1 : f32
    linalg.yield %18 : f32
  } -> tensor<5x70xf32>
  %7 = tensor.empty() : tensor<5x70xf32>
  %8 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%6 : tensor<5x70xf32>) outs(%7 : tensor<5x70xf32>) {
  ^bb0(%in: f32, %out: f32):
    %18 = math.exp %in : f32
    linalg.yield %18 : f32
  } -> tensor<5x70xf32>
  %9 = tensor.empty() : tensor<5xf32>
  %10 = linalg.fill ins(%cst : f32) outs(%9 : tensor<5xf32>) -> tensor<5xf32>
  %11 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%8 : tensor<5x70xf32>) outs(%10 : tensor<5xf32>) {
  ^bb0(%in: f32, %out: f32):
    %18 = arith.addf %out, %in : f32
    linalg.yield %18 : f32
  } -> tensor<5xf32>
  %12 = tensor.empty() : tensor<5xf32>
  %13 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%11 : tensor<5xf32>) outs(%12 : tensor<5xf32>) {
  ^bb0(%in: f32, %out: f32):
    %18 = math.log %in : f32
    linalg.yield %18 : f32
  } -> tensor<5xf32>
  %expanded = tensor.expand_shape %13 [[0, 1]] output_shape [5, 1] : tensor<5xf32> into tensor<5x1xf32>
  %14 = tensor.empty() : tensor<5x70xf32>
  %15 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, 0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%expanded : tensor<5x1xf32>) outs(%14 : tensor<5x70xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<5x70xf32>
  %16 = tensor.empty() : tensor<5x70xf32>
  %17 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%6, %15 : tensor<5x70xf32>, tensor<5x70xf32>) outs(%16 : tensor<5x70xf32>) {
  ^bb0(%in: f32, %in_1: f32, %out: f32):
    %18 = arith.subf %in, %in_1 : f32
    linalg.yield %18 : f32
  } -> tensor<5x70xf32>
  return %17 : tensor<5x70xf32>
}

func.func @argmax(%arg0: tensor<3x32xf32>, %arg1: tensor<32x200xf32>) -> tensor<3xi32> {
  %c0_i32 = arith.constant 0 : i32
  %cst = arith.constant 0xFF800000 : f32
  %cst_0 = arith.constant 0.000000e+00 : f32
  %0 = tensor.empty() : tensor<3x200xf32>
  %1 = linalg.fill ins(%cst_0 : f32) outs(%0 : tensor<3x200xf32>) -> tensor<3x200xf32>
  %2 = linalg.matmul ins(%arg0, %arg1 : tensor<3x32xf32>, tensor<32x200xf32>) outs(%1 : tensor<3x200xf32>) -> tensor<3x200xf32>
  %3 = tensor.empty() : tensor<3x200xi32>
  %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} outs(%3 : tensor<3x200xi32>) {
  ^bb0(%out: i32):
    %10 = linalg.index 1 : index
    %11 = arith.index_cast %10 : index to i32
    linalg.yield %11 : i32
  } -> tensor<3x200xi32>
  %5 = tensor.empty() : tensor<3xf32>
  %6 = linalg.fill ins(%cst : f32) outs(%5 : tensor<3xf32>) -> tensor<3xf32>
  %7 = tensor.empty() : tensor<3xi32>
  %8 = linalg.fill ins(%c0_i32 : i32) outs(%7 : tensor<3xi32>) -> tensor<3xi32>
  %9:2 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%2, %4 : tensor<3x200xf32>, tensor<3x200xi32>) outs(%6, %8 : tensor<3xf32>, tensor<3xi32>) {
  ^bb0(%in: f32, %in_1: i32, %out: f32, %out_2: i32):
    %10 = arith.cmpf ogt, %out, %in : f32
    %11 = arith.cmpf une, %out, %out : f32
    %12 = arith.ori %10, %11 : i1
    %13 = arith.cmpf oeq, %out, %in : f32
    %14 = arith.cmpi slt, %out_2, %in_1 : i32
    %15 = arith.andi %13, %14 : i1
    %16 = arith.ori %12, %15 : i1
    %17 = arith.select %12, %out, %in : f32
    %18 = arith.select %16, %out_2, %in_1 : i32
    linalg.yield %17, %18 : f32, i32
  } -> (tensor<3xf32>, tensor<3xi32>)
  return %9#1 : tensor<3xi32>
}

func.func @embedding(%arg0: tensor<50x32xf32>, %arg1: tensor<2x9xi32>) -> tensor<2x9x32xf32> {
  %c50_i32 = arith.constant 50 : i32
  %c0_i32 = arith.constant 0 : i32
  %0 = tensor.empty() : tensor<2x9xi1>
  %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg1 : tensor<2x9xi32>) outs(%0 : tensor<2x9xi1>) {
  ^bb0(%in: i32, %out: i1):
    %8 = arith.cmpi slt, %in, %c0_i32 : i32
    linalg.yield %8 : i1
  } -> tensor<2x9xi1>
  %2 = tensor.empty() : tensor<2x9xi32>
  %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg1 : tensor<2x9xi32>) outs(%2 : tensor<2x9xi32>) {
  ^bb0(%in: i32, %out: i32):
    %8 = arith.addi %in, %c50_i32 : i32
    linalg.yield %8 : i32
  } -> tensor<2x9xi32>
  %4 = tensor.empty() : tensor<2x9xi32>
  %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%1, %3, %arg1 : tensor<2x9xi1>, tensor<2x9xi32>, tensor<2x9xi32>) outs(%4 : tensor<2x9xi32>) {
  ^bb0(%in: i1, %in_0: i32, %in_1: i32, %out: i32):
    %8 = arith.select %in, %in_0, %in_1 : i32
    linalg.yield %8 : i32
  } -> tensor<2x9xi32>
  %expanded = tensor.expand_shape %5 [[0], [1, 2]] output_shape [2, 9, 1] : tensor<2x9xi32> into tensor<2x9x1xi32>
  %6 = tensor.empty() : tensor<2x9x1x32xf32>
  %7 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded : tensor<2x9x1xi32>) outs(%6 : tensor<2x9x1x32xf32>) {
  ^bb0(%in: i32, %out: f32):
    %8 = arith.index_cast %in : i32 to index
    %9 = linalg.index 3 : index
    %extracted = tensor.extract %arg0[%8, %9] : tensor<50x32xf32>
    linalg.yield %extracted : f32
  } -> tensor<2x9x1x32xf32>
  %collapsed = tensor.collapse_shape %7 [[0], [1], [2, 3]] : tensor<2x9x1x32xf32> into tensor<2x9x32xf32>
  return %collapsed : tensor<2x9x32xf32>
}

func.func @rope(%arg0: tensor<2x9x16xf32>, %arg1: tensor<9x8xf32>, %arg2: tensor<9x8xf32>) -> tensor<2x9x16xf32> {
  %extracted_slice = tensor.extract_slice %arg0[0, 0, 0] [2, 9, 8] [1, 1, 2] : tensor<2x9x16xf32> to tensor<2x9x8xf32>
  %extracted_slice_0 = tensor.extract_slice %arg0[0, 0, 1] [2, 9, 8] [1, 1, 2] : tensor<2x9x16xf32> to tensor<2x9x8xf32>
  %0 = tensor.empty() : tensor<2x9x8xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg1 : tensor<9x8xf32>) outs(%0 : tensor<2x9x8xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x9x8xf32>
  %2 = tensor.empty() : tensor<2x9x8xf32>
  %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%extracted_slice, %1 : tensor<2x9x8xf32>, tensor<2x9x8xf32>) outs(%2 : tensor<2x9x8xf32>) {
  ^bb0(%in: f32, %in_3: f32, %out: f32):
    %17 = arith.mulf %in, %in_3 : f32
    linalg.yield %17 : f32
  } -> tensor<2x9x8xf32>
  %4 = tensor.empty() : tensor<2x9x8xf32>
  %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg2 : tensor<9x8xf32>) outs(%4 : tensor<2x9x8xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x9x8xf32>
  %6 = tensor.empty() : tensor<2x9x8xf32>
  %7 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%extracted_slice_0, %5 : tensor<2x9x8xf32>, tensor<2x9x8xf32>) outs(%6 : tensor<2x9x8xf32>) {
  ^bb0(%in: f32, %in_3: f32, %out: f32):
    %17 = arith.mulf %in, %in_3 : f32
    linalg.yield %17 : f32
  } -> tensor<2x9x8xf32>
  %8 = tensor.empty() : tensor<2x9x8xf32>
  %9 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%3, %7 : tensor<2x9x8xf32>, tensor<2x9x8xf32>) outs(%8 : tensor<2x9x8xf32>) {
  ^bb0(%in: f32, %in_3: f32, %out: f32):
    %17 = arith.subf %in, %in_3 : f32
    linalg.yield %17 : f32
  } -> tensor<2x9x8xf32>
  %10 = tensor.empty() : tensor<2x9x8xf32>
  %11 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%extracted_slice, %5 : tensor<2x9x8xf32>, tensor<2x9x8xf32>) outs(%10 : tensor<2x9x8xf32>) {
  ^bb0(%in: f32, %in_3: f32, %out: f32):
    %17 = arith.mulf %in, %in_3 : f32
    linalg.yield %17 : f32
  } -> tensor<2x9x8xf32>
  %12 = tensor.empty() : tensor<2x9x8xf32>
  %13 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%extracted_slice_0, %1 : tensor<2x9x8xf32>, tensor<2x9x8xf32>) outs(%12 : tensor<2x9x8xf32>) {
  ^bb0(%in: f32, %in_3: f32, %out: f32):
    %17 = arith.mulf %in, %in_3 : f32
    linalg.yield %17 : f32
  } -> tensor<2x9x8xf32>
  %14 = tensor.empty() : tensor<2x9x8xf32>
  %15 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%11, %13 : tensor<2x9x8xf32>, tensor<2x9x8xf32>) outs(%14 : tensor<2x9x8xf32>) {
  ^bb0(%in: f32, %in_3: f32, %out: f32):
    %17 = arith.addf %in, %in_3 : f32
    linalg.yield %17 : f32
  } -> tensor<2x9x8xf32>
  %expanded = tensor.expand_shape %9 [[0], [1], [2, 3]] output_shape [2, 9, 8, 1] : tensor<2x9x8xf32> into tensor<2x9x8x1xf32>
  %expanded_1 = tensor.expand_shape %15 [[0], [1], [2, 3]] output_shape [2, 9, 8, 1] : tensor<2x9x8xf32> into tensor<2x9x8x1xf32>
  %16 = tensor.empty() : tensor<2x9x8x2xf32>
  %inserted_slice = tensor.insert_slice %expanded into %16[0, 0, 0, 0] [2, 9, 8, 1] [1, 1, 1, 1] : tensor<2x9x8x1xf32> into tensor<2x9x8x2xf32>
  %inserted_slice_2 = tensor.insert_slice %expanded_1 into %inserted_slice[0, 0, 0, 1] [2, 9, 8, 1] [1, 1, 1, 1] : tensor<2x9x8x1xf32> into tensor<2x9x8x2xf32>
  %collapsed = tensor.collapse_shape %inserted_slice_2 [[0], [1], [2, 3]] : tensor<2x9x8x2xf32> into tensor<2x9x16xf32>
  return %collapsed : tensor<2x9x16xf32>
}

func.func @swiglu(%arg0: tensor<2x12x32xf32>, %arg1: tensor<32x48xf32>) -> tensor<2x12x24xf32> {
  %cst = arith.constant 1.000000e+00 : f32
  %cst_0 = arith.constant 0.000000e+00 : f32
  %collapsed = tensor.collapse_shape %arg0 [[0, 1], [2]] : tensor<2x12x32xf32> into tensor<24x32xf32>
  %0 = tensor.empty() : tensor<24x48xf32>
  %1 = linalg.fill ins(%cst_0 : f32) outs(%0 : tensor<24x48xf32>) -> tensor<24x48xf32>
  %2 = linalg.matmul ins(%collapsed, %arg1 : tensor<24x32xf32>, tensor<32x48xf32>) outs(%1 : tensor<24x48xf32>) -> tensor<24x48xf32>
  %expanded = tensor.expand_shape %2 [[0, 1], [2]] output_shape [2, 12, 48] : tensor<24x48xf32> into tensor<2x12x48xf32>
  %extracted_slice = tensor.extract_slice %expanded[0, 0, 0] [2, 12, 24] [1, 1, 1] : tensor<2x12x48xf32> to tensor<2x12x24xf32>
  %extracted_slice_1 = tensor.extract_slice %expanded[0, 0, 24] [2, 12, 24] [1, 1, 1] : tensor<2x12x48xf32> to tensor<2x12x24xf32>
  %3 = tensor.empty() : tensor<2x12x24xf32>
  %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%extracted_slice : tensor<2x12x24xf32>) outs(%3 : tensor<2x12x24xf32>) {
  ^bb0(%in: f32, %out: f32):
    %15 = arith.negf %in : f32
    linalg.yield %15 : f32
  } -> tensor<2x12x24xf32>
  %5 = tensor.empty() : tensor<2x12x24xf32>
  %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%4 : tensor<2x12x24xf32>) outs(%5 : tensor<2x12x24xf32>) {
  ^bb0(%in: f32, %out: f32):
    %15 = math.exp %in : f32
    linalg.yield %15 : f32
  } -> tensor<2x12x24xf32>
  %7 = tensor.empty() : tensor<2x12x24xf32>
  %8 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%6 : tensor<2x12x24xf32>) outs(%7 : tensor<2x12x24xf32>) {
  ^bb0(%in: f32, %out: f32):
    %15 = arith.addf %in, %cst : f32
    linalg.yield %15 : f32
  } -> tensor<2x12x24xf32>
  %9 = tensor.empty() : tensor<2x12x24xf32>
  %10 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%8 : tensor<2x12x24xf32>) outs(%9 : tensor<2x12x24xf32>) {
  ^bb0(%in: f32, %out: f32):
    %15 = arith.divf %cst, %in : f32
    linalg.yield %15 : f32
  } -> tensor<2x12x24xf32>
  %11 = tensor.empty() : tensor<2x12x24xf32>
  %12 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%extracted_slice, %10 : tensor<2x12x24xf32>, tensor<2x12x24xf32>) outs(%11 : tensor<2x12x24xf32>) {
  ^bb0(%in: f32, %in_2: f32, %out: f32):
    %15 = arith.mulf %in, %in_2 : f32
    linalg.yield %15 : f32
  } -> tensor<2x12x24xf32>
  %13 = tensor.empty() : tensor<2x12x24xf32>
  %14 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%12, %extracted_slice_1 : tensor<2x12x24xf32>, tensor<2x12x24xf32>) outs(%13 : tensor<2x12x24xf32>) {
  ^bb0(%in: f32, %in_2: f32, %out: f32):
    %15 = arith.mulf %in, %in_2 : f32
    linalg.yield %15 : f32
  } -> tensor<2x12x24xf32>
  return %14 : tensor<2x12x24xf32>
}

func.func @int8(%arg0: tensor<1x64xf32>, %arg1: tensor<40x64xi8>, %arg2: tensor<40xf32>) -> tensor<1x40xf32> {
  %cst = arith.constant 0.000000e+00 : f32
  %0 = tensor.empty() : tensor<40x64xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg1 : tensor<40x64xi8>) outs(%0 : tensor<40x64xf32>) {
  ^bb0(%in: i8, %out: f32):
    %11 = arith.sitofp %in : i8 to f32
    linalg.yield %11 : f32
  } -> tensor<40x64xf32>
  %2 = tensor.empty() : tensor<40x64xf32>
  %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg2 : tensor<40xf32>) outs(%2 : tensor<40x64xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<40x64xf32>
  %4 = tensor.empty() : tensor<40x64xf32>
  %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%1, %3 : tensor<40x64xf32>, tensor<40x64xf32>) outs(%4 : tensor<40x64xf32>) {
  ^bb0(%in: f32, %in_0: f32, %out: f32):
    %11 = arith.mulf %in, %in_0 : f32
    linalg.yield %11 : f32
  } -> tensor<40x64xf32>
  %6 = tensor.empty() : tensor<64x40xf32>
  %7 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%5 : tensor<40x64xf32>) outs(%6 : tensor<64x40xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<64x40xf32>
  %collapsed = tensor.collapse_shape %arg0 [[0, 1]] : tensor<1x64xf32> into tensor<64xf32>
  %8 = tensor.empty() : tensor<40xf32>
  %9 = linalg.fill ins(%cst : f32) outs(%8 : tensor<40xf32>) -> tensor<40xf32>
  %10 = linalg.vecmat ins(%collapsed, %7 : tensor<64xf32>, tensor<64x40xf32>) outs(%9 : tensor<40xf32>) -> tensor<40xf32>
  %expanded = tensor.expand_shape %10 [[0, 1]] output_shape [1, 40] : tensor<40xf32> into tensor<1x40xf32>
  return %expanded : tensor<1x40xf32>
}

func.func @four_bits(%arg0: tensor<12x64xf32>, %arg1: tensor<40x32xi8>, %arg2: tensor<40xf32>) -> tensor<12x40xf32> {
  %cst = arith.constant 0.000000e+00 : f32
  %cst_0 = arith.constant 8.000000e+00 : f32
  %c4_i8 = arith.constant 4 : i8
  %c15_i8 = arith.constant 15 : i8
  %0 = tensor.empty() : tensor<40x32xi8>
  %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg1 : tensor<40x32xi8>) outs(%0 : tensor<40x32xi8>) {
  ^bb0(%in: i8, %out: i8):
    %18 = arith.andi %in, %c15_i8 : i8
    linalg.yield %18 : i8
  } -> tensor<40x32xi8>
  %2 = tensor.empty() : tensor<40x32xi8>
  %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg1 : tensor<40x32xi8>) outs(%2 : tensor<40x32xi8>) {
  ^bb0(%in: i8, %out: i8):
    %18 = arith.shrsi %in, %c4_i8 : i8
    linalg.yield %18 : i8
  } -> tensor<40x32xi8>
  %expanded = tensor.expand_shape %1 [[0], [1, 2]] output_shape [40, 32, 1] : tensor<40x32xi8> into tensor<40x32x1xi8>
  %expanded_1 = tensor.expand_shape %3 [[0], [1, 2]] output_shape [40, 32, 1] : tensor<40x32xi8> into tensor<40x32x1xi8>
  %4 = tensor.empty() : tensor<40x32x2xi8>
  %inserted_slice = tensor.insert_slice %expanded into %4[0, 0, 0] [40, 32, 1] [1, 1, 1] : tensor<40x32x1xi8> into tensor<40x32x2xi8>
  %inserted_slice_2 = tensor.insert_slice %expanded_1 into %inserted_slice[0, 0, 1] [40, 32, 1] [1, 1, 1] : tensor<40x32x1xi8> into tensor<40x32x2xi8>
  %5 = tensor.empty() : tensor<40x32x2xf32>
  %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%inserted_slice_2 : tensor<40x32x2xi8>) outs(%5 : tensor<40x32x2xf32>) {
  ^bb0(%in: i8, %out: f32):
    %18 = arith.sitofp %in : i8 to f32
    linalg.yield %18 : f32
  } -> tensor<40x32x2xf32>
  %collapsed = tensor.collapse_shape %6 [[0], [1, 2]] : tensor<40x32x2xf32> into tensor<40x64xf32>
  %7 = tensor.empty() : tensor<40x64xf32>
  %8 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%collapsed : tensor<40x64xf32>) outs(%7 : tensor<40x64xf32>) {
  ^bb0(%in: f32, %out: f32):
    %18 = arith.subf %in, %cst_0 : f32
    linalg.yield %18 : f32
  } -> tensor<40x64xf32>
  %9 = tensor.empty() : tensor<40x64xf32>
  %10 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg2 : tensor<40xf32>) outs(%9 : tensor<40x64xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<40x64xf32>
  %11 = tensor.empty() : tensor<40x64xf32>
  %12 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%8, %10 : tensor<40x64xf32>, tensor<40x64xf32>) outs(%11 : tensor<40x64xf32>) {
  ^bb0(%in: f32, %in_3: f32, %out: f32):
    %18 = arith.mulf %in, %in_3 : f32
    linalg.yield %18 : f32
  } -> tensor<40x64xf32>
  %13 = tensor.empty() : tensor<64x40xf32>
  %14 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%12 : tensor<40x64xf32>) outs(%13 : tensor<64x40xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<64x40xf32>
  %15 = tensor.empty() : tensor<12x40xf32>
  %16 = linalg.fill ins(%cst : f32) outs(%15 : tensor<12x40xf32>) -> tensor<12x40xf32>
  %17 = linalg.matmul ins(%arg0, %14 : tensor<12x64xf32>, tensor<64x40xf32>) outs(%16 : tensor<12x40xf32>) -> tensor<12x40xf32>
  return %17 : tensor<12x40xf32>
}

func.func @scores1(%arg0: tensor<1x1x3x16xf32>, %arg1: tensor<1x40x3x16xf32>) -> tensor<1x3x1x40xf32> {
  %cst = arith.constant 0.000000e+00 : f32
  %0 = tensor.empty() : tensor<1x3x16x40xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d3, d1, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg1 : tensor<1x40x3x16xf32>) outs(%0 : tensor<1x3x16x40xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<1x3x16x40xf32>
  %collapsed = tensor.collapse_shape %arg0 [[0, 1, 2, 3]] : tensor<1x1x3x16xf32> into tensor<48xf32>
  %expanded = tensor.expand_shape %collapsed [[0, 1, 2]] output_shape [3, 1, 16] : tensor<48xf32> into tensor<3x1x16xf32>
  %collapsed_0 = tensor.collapse_shape %1 [[0, 1], [2], [3]] : tensor<1x3x16x40xf32> into tensor<3x16x40xf32>
  %2 = tensor.empty() : tensor<3x1x40xf32>
  %3 = linalg.fill ins(%cst : f32) outs(%2 : tensor<3x1x40xf32>) -> tensor<3x1x40xf32>
  %4 = linalg.batch_matmul ins(%expanded, %collapsed_0 : tensor<3x1x16xf32>, tensor<3x16x40xf32>) outs(%3 : tensor<3x1x40xf32>) -> tensor<3x1x40xf32>
  %expanded_1 = tensor.expand_shape %4 [[0, 1], [2], [3]] output_shape [1, 3, 1, 40] : tensor<3x1x40xf32> into tensor<1x3x1x40xf32>
  return %expanded_1 : tensor<1x3x1x40xf32>
}

func.func @mix1(%arg0: tensor<1x3x1x40xf32>, %arg1: tensor<1x40x3x16xf32>) -> tensor<1x1x3x16xf32> {
  %cst = arith.constant 0.000000e+00 : f32
  %0 = tensor.empty() : tensor<1x3x16x40xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d3, d1, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg1 : tensor<1x40x3x16xf32>) outs(%0 : tensor<1x3x16x40xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<1x3x16x40xf32>
  %collapsed = tensor.collapse_shape %1 [[0, 1], [2], [3]] : tensor<1x3x16x40xf32> into tensor<3x16x40xf32>
  %collapsed_0 = tensor.collapse_shape %arg0 [[0, 1, 2, 3]] : tensor<1x3x1x40xf32> into tensor<120xf32>
  %expanded = tensor.expand_shape %collapsed_0 [[0, 1, 2]] output_shape [3, 40, 1] : tensor<120xf32> into tensor<3x40x1xf32>
  %2 = tensor.empty() : tensor<3x16x1xf32>
  %3 = linalg.fill ins(%cst : f32) outs(%2 : tensor<3x16x1xf32>) -> tensor<3x16x1xf32>
  %4 = linalg.batch_matmul ins(%collapsed, %expanded : tensor<3x16x40xf32>, tensor<3x40x1xf32>) outs(%3 : tensor<3x16x1xf32>) -> tensor<3x16x1xf32>
  %collapsed_1 = tensor.collapse_shape %4 [[0, 1, 2]] : tensor<3x16x1xf32> into tensor<48xf32>
  %expanded_2 = tensor.expand_shape %collapsed_1 [[0, 1, 2, 3]] output_shape [1, 1, 3, 16] : tensor<48xf32> into tensor<1x1x3x16xf32>
  return %expanded_2 : tensor<1x1x3x16xf32>
}

func.func @scores2(%arg0: tensor<2x1x3x16xf32>, %arg1: tensor<2x40x3x16xf32>) -> tensor<2x3x1x40xf32> {
  %cst = arith.constant 0.000000e+00 : f32
  %0 = tensor.empty() : tensor<2x3x16x40xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d3, d1, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg1 : tensor<2x40x3x16xf32>) outs(%0 : tensor<2x3x16x40xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x3x16x40xf32>
  %collapsed = tensor.collapse_shape %arg0 [[0, 1, 2, 3]] : tensor<2x1x3x16xf32> into tensor<96xf32>
  %expanded = tensor.expand_shape %collapsed [[0, 1, 2]] output_shape [6, 1, 16] : tensor<96xf32> into tensor<6x1x16xf32>
  %collapsed_0 = tensor.collapse_shape %1 [[0, 1], [2], [3]] : tensor<2x3x16x40xf32> into tensor<6x16x40xf32>
  %2 = tensor.empty() : tensor<6x1x40xf32>
  %3 = linalg.fill ins(%cst : f32) outs(%2 : tensor<6x1x40xf32>) -> tensor<6x1x40xf32>
  %4 = linalg.batch_matmul ins(%expanded, %collapsed_0 : tensor<6x1x16xf32>, tensor<6x16x40xf32>) outs(%3 : tensor<6x1x40xf32>) -> tensor<6x1x40xf32>
  %expanded_1 = tensor.expand_shape %4 [[0, 1], [2], [3]] output_shape [2, 3, 1, 40] : tensor<6x1x40xf32> into tensor<2x3x1x40xf32>
  return %expanded_1 : tensor<2x3x1x40xf32>
}

func.func @mix2(%arg0: tensor<2x3x1x40xf32>, %arg1: tensor<2x40x3x16xf32>) -> tensor<2x1x3x16xf32> {
  %cst = arith.constant 0.000000e+00 : f32
  %0 = tensor.empty() : tensor<2x3x16x40xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d3, d1, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg1 : tensor<2x40x3x16xf32>) outs(%0 : tensor<2x3x16x40xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x3x16x40xf32>
  %collapsed = tensor.collapse_shape %1 [[0, 1], [2], [3]] : tensor<2x3x16x40xf32> into tensor<6x16x40xf32>
  %collapsed_0 = tensor.collapse_shape %arg0 [[0, 1, 2, 3]] : tensor<2x3x1x40xf32> into tensor<240xf32>
  %expanded = tensor.expand_shape %collapsed_0 [[0, 1, 2]] output_shape [6, 40, 1] : tensor<240xf32> into tensor<6x40x1xf32>
  %2 = tensor.empty() : tensor<6x16x1xf32>
  %3 = linalg.fill ins(%cst : f32) outs(%2 : tensor<6x16x1xf32>) -> tensor<6x16x1xf32>
  %4 = linalg.batch_matmul ins(%collapsed, %expanded : tensor<6x16x40xf32>, tensor<6x40x1xf32>) outs(%3 : tensor<6x16x1xf32>) -> tensor<6x16x1xf32>
  %collapsed_1 = tensor.collapse_shape %4 [[0, 1, 2]] : tensor<6x16x1xf32> into tensor<96xf32>
  %expanded_2 = tensor.expand_shape %collapsed_1 [[0, 1, 2, 3]] output_shape [2, 1, 3, 16] : tensor<96xf32> into tensor<2x1x3x16xf32>
  return %expanded_2 : tensor<2x1x3x16xf32>
}

func.func @attention(%arg0: tensor<2x12x32xf32>, %arg1: tensor<32x2x8xf32>, %arg2: tensor<32x2x8xf32>, %arg3: tensor<32x2x8xf32>, %arg4: tensor<2x8x32xf32>) -> tensor<2x12x32xf32> {
  %cst = arith.constant 2.82842708 : f32
  %cst_0 = arith.constant 0xFF800000 : f32
  %cst_1 = arith.constant -1.000000e+30 : f32
  %cst_2 = arith.constant 0.000000e+00 : f32
  %collapsed = tensor.collapse_shape %arg0 [[0, 1], [2]] : tensor<2x12x32xf32> into tensor<24x32xf32>
  %collapsed_3 = tensor.collapse_shape %arg1 [[0], [1, 2]] : tensor<32x2x8xf32> into tensor<32x16xf32>
  %0 = tensor.empty() : tensor<24x16xf32>
  %1 = linalg.fill ins(%cst_2 : f32) outs(%0 : tensor<24x16xf32>) -> tensor<24x16xf32>
  %2 = linalg.matmul ins(%collapsed, %collapsed_3 : tensor<24x32xf32>, tensor<32x16xf32>) outs(%1 : tensor<24x16xf32>) -> tensor<24x16xf32>
  %expanded = tensor.expand_shape %2 [[0, 1], [2, 3]] output_shape [2, 12, 2, 8] : tensor<24x16xf32> into tensor<2x12x2x8xf32>
  %collapsed_4 = tensor.collapse_shape %arg2 [[0], [1, 2]] : tensor<32x2x8xf32> into tensor<32x16xf32>
  %3 = tensor.empty() : tensor<24x16xf32>
  %4 = linalg.fill ins(%cst_2 : f32) outs(%3 : tensor<24x16xf32>) -> tensor<24x16xf32>
  %5 = linalg.matmul ins(%collapsed, %collapsed_4 : tensor<24x32xf32>, tensor<32x16xf32>) outs(%4 : tensor<24x16xf32>) -> tensor<24x16xf32>
  %expanded_5 = tensor.expand_shape %5 [[0, 1], [2, 3]] output_shape [2, 12, 2, 8] : tensor<24x16xf32> into tensor<2x12x2x8xf32>
  %collapsed_6 = tensor.collapse_shape %arg3 [[0], [1, 2]] : tensor<32x2x8xf32> into tensor<32x16xf32>
  %6 = tensor.empty() : tensor<24x16xf32>
  %7 = linalg.fill ins(%cst_2 : f32) outs(%6 : tensor<24x16xf32>) -> tensor<24x16xf32>
  %8 = linalg.matmul ins(%collapsed, %collapsed_6 : tensor<24x32xf32>, tensor<32x16xf32>) outs(%7 : tensor<24x16xf32>) -> tensor<24x16xf32>
  %expanded_7 = tensor.expand_shape %8 [[0, 1], [2, 3]] output_shape [2, 12, 2, 8] : tensor<24x16xf32> into tensor<2x12x2x8xf32>
  %9 = tensor.empty() : tensor<2x2x12x8xf32>
  %10 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d2, d1, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded : tensor<2x12x2x8xf32>) outs(%9 : tensor<2x2x12x8xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x2x12x8xf32>
  %11 = tensor.empty() : tensor<2x2x8x12xf32>
  %12 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d3, d1, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_5 : tensor<2x12x2x8xf32>) outs(%11 : tensor<2x2x8x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x2x8x12xf32>
  %collapsed_8 = tensor.collapse_shape %10 [[0, 1], [2], [3]] : tensor<2x2x12x8xf32> into tensor<4x12x8xf32>
  %collapsed_9 = tensor.collapse_shape %12 [[0, 1], [2], [3]] : tensor<2x2x8x12xf32> into tensor<4x8x12xf32>
  %13 = tensor.empty() : tensor<4x12x12xf32>
  %14 = linalg.fill ins(%cst_2 : f32) outs(%13 : tensor<4x12x12xf32>) -> tensor<4x12x12xf32>
  %15 = linalg.batch_matmul ins(%collapsed_8, %collapsed_9 : tensor<4x12x8xf32>, tensor<4x8x12xf32>) outs(%14 : tensor<4x12x12xf32>) -> tensor<4x12x12xf32>
  %expanded_10 = tensor.expand_shape %15 [[0, 1], [2], [3]] output_shape [2, 2, 12, 12] : tensor<4x12x12xf32> into tensor<2x2x12x12xf32>
  %16 = tensor.empty() : tensor<f32>
  %17 = linalg.generic {indexing_maps = [affine_map<() -> ()>], iterator_types = []} outs(%16 : tensor<f32>) {
  ^bb0(%out: f32):
    linalg.yield %cst : f32
  } -> tensor<f32>
  %18 = tensor.empty() : tensor<2x2x12x12xf32>
  %19 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> ()>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%17 : tensor<f32>) outs(%18 : tensor<2x2x12x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x2x12x12xf32>
  %20 = tensor.empty() : tensor<2x2x12x12xf32>
  %21 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_10, %19 : tensor<2x2x12x12xf32>, tensor<2x2x12x12xf32>) outs(%20 : tensor<2x2x12x12xf32>) {
  ^bb0(%in: f32, %in_17: f32, %out: f32):
    %64 = arith.divf %in, %in_17 : f32
    linalg.yield %64 : f32
  } -> tensor<2x2x12x12xf32>
  %22 = tensor.empty() : tensor<12x12xi32>
  %23 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} outs(%22 : tensor<12x12xi32>) {
  ^bb0(%out: i32):
    %64 = linalg.index 0 : index
    %65 = arith.index_cast %64 : index to i32
    linalg.yield %65 : i32
  } -> tensor<12x12xi32>
  %24 = tensor.empty() : tensor<12x12xi32>
  %25 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} outs(%24 : tensor<12x12xi32>) {
  ^bb0(%out: i32):
    %64 = linalg.index 1 : index
    %65 = arith.index_cast %64 : index to i32
    linalg.yield %65 : i32
  } -> tensor<12x12xi32>
  %26 = tensor.empty() : tensor<12x12xi1>
  %27 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%23, %25 : tensor<12x12xi32>, tensor<12x12xi32>) outs(%26 : tensor<12x12xi1>) {
  ^bb0(%in: i32, %in_17: i32, %out: i1):
    %64 = arith.cmpi sge, %in, %in_17 : i32
    linalg.yield %64 : i1
  } -> tensor<12x12xi1>
  %28 = tensor.empty() : tensor<2x2x12x12xi1>
  %29 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%27 : tensor<12x12xi1>) outs(%28 : tensor<2x2x12x12xi1>) {
  ^bb0(%in: i1, %out: i1):
    linalg.yield %in : i1
  } -> tensor<2x2x12x12xi1>
  %30 = tensor.empty() : tensor<2x2x12x12xf32>
  %31 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%29, %21 : tensor<2x2x12x12xi1>, tensor<2x2x12x12xf32>) outs(%30 : tensor<2x2x12x12xf32>) {
  ^bb0(%in: i1, %in_17: f32, %out: f32):
    %64 = arith.select %in, %in_17, %cst_1 : f32
    linalg.yield %64 : f32
  } -> tensor<2x2x12x12xf32>
  %32 = tensor.empty() : tensor<2x2x12xf32>
  %33 = linalg.fill ins(%cst_0 : f32) outs(%32 : tensor<2x2x12xf32>) -> tensor<2x2x12xf32>
  %34 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%31 : tensor<2x2x12x12xf32>) outs(%33 : tensor<2x2x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    %64 = arith.maximumf %out, %in : f32
    linalg.yield %64 : f32
  } -> tensor<2x2x12xf32>
  %35 = tensor.empty() : tensor<2x2x12x12xf32>
  %36 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%34 : tensor<2x2x12xf32>) outs(%35 : tensor<2x2x12x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x2x12x12xf32>
  %37 = tensor.empty() : tensor<2x2x12x12xf32>
  %38 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%31, %36 : tensor<2x2x12x12xf32>, tensor<2x2x12x12xf32>) outs(%37 : tensor<2x2x12x12xf32>) {
  ^bb0(%in: f32, %in_17: f32, %out: f32):
    %64 = arith.subf %in, %in_17 : f32
    linalg.yield %64 : f32
  } -> tensor<2x2x12x12xf32>
  %39 = tensor.empty() : tensor<2x2x12x12xf32>
  %40 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%38 : tensor<2x2x12x12xf32>) outs(%39 : tensor<2x2x12x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    %64 = math.exp %in : f32
    linalg.yield %64 : f32
  } -> tensor<2x2x12x12xf32>
  %41 = tensor.empty() : tensor<2x2x12xf32>
  %42 = linalg.fill ins(%cst_2 : f32) outs(%41 : tensor<2x2x12xf32>) -> tensor<2x2x12xf32>
  %43 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%40 : tensor<2x2x12x12xf32>) outs(%42 : tensor<2x2x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    %64 = arith.addf %out, %in : f32
    linalg.yield %64 : f32
  } -> tensor<2x2x12xf32>
  %44 = tensor.empty() : tensor<2x2x12x12xf32>
  %45 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%43 : tensor<2x2x12xf32>) outs(%44 : tensor<2x2x12x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x2x12x12xf32>
  %46 = tensor.empty() : tensor<2x2x12x12xf32>
  %47 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%40, %45 : tensor<2x2x12x12xf32>, tensor<2x2x12x12xf32>) outs(%46 : tensor<2x2x12x12xf32>) {
  ^bb0(%in: f32, %in_17: f32, %out: f32):
    %64 = arith.divf %in, %in_17 : f32
    linalg.yield %64 : f32
  } -> tensor<2x2x12x12xf32>
  %48 = tensor.empty() : tensor<2x2x8x12xf32>
  %49 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d3, d1, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_7 : tensor<2x12x2x8xf32>) outs(%48 : tensor<2x2x8x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x2x8x12xf32>
  %50 = tensor.empty() : tensor<2x2x12x12xf32>
  %51 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d3, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%47 : tensor<2x2x12x12xf32>) outs(%50 : tensor<2x2x12x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x2x12x12xf32>
  %collapsed_11 = tensor.collapse_shape %49 [[0, 1], [2], [3]] : tensor<2x2x8x12xf32> into tensor<4x8x12xf32>
  %collapsed_12 = tensor.collapse_shape %51 [[0, 1], [2], [3]] : tensor<2x2x12x12xf32> into tensor<4x12x12xf32>
  %52 = tensor.empty() : tensor<4x8x12xf32>
  %53 = linalg.fill ins(%cst_2 : f32) outs(%52 : tensor<4x8x12xf32>) -> tensor<4x8x12xf32>
  %54 = linalg.batch_matmul ins(%collapsed_11, %collapsed_12 : tensor<4x8x12xf32>, tensor<4x12x12xf32>) outs(%53 : tensor<4x8x12xf32>) -> tensor<4x8x12xf32>
  %expanded_13 = tensor.expand_shape %54 [[0, 1], [2], [3]] output_shape [2, 2, 8, 12] : tensor<4x8x12xf32> into tensor<2x2x8x12xf32>
  %55 = tensor.empty() : tensor<2x12x2x8xf32>
  %56 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d2, d3, d1)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_13 : tensor<2x2x8x12xf32>) outs(%55 : tensor<2x12x2x8xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x12x2x8xf32>
  %57 = tensor.empty() : tensor<2x12x8x2xf32>
  %58 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d3, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%56 : tensor<2x12x2x8xf32>) outs(%57 : tensor<2x12x8x2xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x12x8x2xf32>
  %collapsed_14 = tensor.collapse_shape %58 [[0, 1], [2, 3]] : tensor<2x12x8x2xf32> into tensor<24x16xf32>
  %59 = tensor.empty() : tensor<8x2x32xf32>
  %60 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d1, d0, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg4 : tensor<2x8x32xf32>) outs(%59 : tensor<8x2x32xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<8x2x32xf32>
  %collapsed_15 = tensor.collapse_shape %60 [[0, 1], [2]] : tensor<8x2x32xf32> into tensor<16x32xf32>
  %61 = tensor.empty() : tensor<24x32xf32>
  %62 = linalg.fill ins(%cst_2 : f32) outs(%61 : tensor<24x32xf32>) -> tensor<24x32xf32>
  %63 = linalg.matmul ins(%collapsed_14, %collapsed_15 : tensor<24x16xf32>, tensor<16x32xf32>) outs(%62 : tensor<24x32xf32>) -> tensor<24x32xf32>
  %expanded_16 = tensor.expand_shape %63 [[0, 1], [2]] output_shape [2, 12, 32] : tensor<24x32xf32> into tensor<2x12x32xf32>
  return %expanded_16 : tensor<2x12x32xf32>
}

func.func @block(%arg0: tensor<2x12x32xf32>, %arg1: tensor<32xf32>, %arg2: tensor<32x2x8xf32>, %arg3: tensor<32x2x8xf32>, %arg4: tensor<32x2x8xf32>, %arg5: tensor<2x8x32xf32>, %arg6: tensor<32xf32>, %arg7: tensor<32x48xf32>, %arg8: tensor<24x32xf32>) -> tensor<2x12x32xf32> {
  %cst = arith.constant 2.82842708 : f32
  %cst_0 = arith.constant 1.000000e+00 : f32
  %cst_1 = arith.constant 0xFF800000 : f32
  %cst_2 = arith.constant -1.000000e+30 : f32
  %cst_3 = arith.constant 9.99999997E-7 : f32
  %cst_4 = arith.constant 3.200000e+01 : f32
  %cst_5 = arith.constant 0.000000e+00 : f32
  %0 = tensor.empty() : tensor<2x12x32xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0 : tensor<2x12x32xf32>) outs(%0 : tensor<2x12x32xf32>) {
  ^bb0(%in: f32, %out: f32):
    %124 = arith.mulf %in, %in : f32
    linalg.yield %124 : f32
  } -> tensor<2x12x32xf32>
  %2 = tensor.empty() : tensor<2x12xf32>
  %3 = linalg.fill ins(%cst_5 : f32) outs(%2 : tensor<2x12xf32>) -> tensor<2x12xf32>
  %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%1 : tensor<2x12x32xf32>) outs(%3 : tensor<2x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    %124 = arith.addf %out, %in : f32
    linalg.yield %124 : f32
  } -> tensor<2x12xf32>
  %expanded = tensor.expand_shape %4 [[0], [1, 2]] output_shape [2, 12, 1] : tensor<2x12xf32> into tensor<2x12x1xf32>
  %5 = tensor.empty() : tensor<2x12x1xf32>
  %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded : tensor<2x12x1xf32>) outs(%5 : tensor<2x12x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %124 = arith.divf %in, %cst_4 : f32
    linalg.yield %124 : f32
  } -> tensor<2x12x1xf32>
  %7 = tensor.empty() : tensor<2x12x1xf32>
  %8 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%6 : tensor<2x12x1xf32>) outs(%7 : tensor<2x12x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %124 = arith.addf %in, %cst_3 : f32
    linalg.yield %124 : f32
  } -> tensor<2x12x1xf32>
  %9 = tensor.empty() : tensor<2x12x1xf32>
  %10 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%8 : tensor<2x12x1xf32>) outs(%9 : tensor<2x12x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %124 = math.rsqrt %in : f32
    linalg.yield %124 : f32
  } -> tensor<2x12x1xf32>
  %11 = tensor.empty() : tensor<2x12x32xf32>
  %12 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, 0)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%10 : tensor<2x12x1xf32>) outs(%11 : tensor<2x12x32xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x12x32xf32>
  %13 = tensor.empty() : tensor<2x12x32xf32>
  %14 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0, %12 : tensor<2x12x32xf32>, tensor<2x12x32xf32>) outs(%13 : tensor<2x12x32xf32>) {
  ^bb0(%in: f32, %in_27: f32, %out: f32):
    %124 = arith.mulf %in, %in_27 : f32
    linalg.yield %124 : f32
  } -> tensor<2x12x32xf32>
  %15 = tensor.empty() : tensor<2x12x32xf32>
  %16 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg1 : tensor<32xf32>) outs(%15 : tensor<2x12x32xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x12x32xf32>
  %17 = tensor.empty() : tensor<2x12x32xf32>
  %18 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%14, %16 : tensor<2x12x32xf32>, tensor<2x12x32xf32>) outs(%17 : tensor<2x12x32xf32>) {
  ^bb0(%in: f32, %in_27: f32, %out: f32):
    %124 = arith.mulf %in, %in_27 : f32
    linalg.yield %124 : f32
  } -> tensor<2x12x32xf32>
  %collapsed = tensor.collapse_shape %18 [[0, 1], [2]] : tensor<2x12x32xf32> into tensor<24x32xf32>
  %collapsed_6 = tensor.collapse_shape %arg2 [[0], [1, 2]] : tensor<32x2x8xf32> into tensor<32x16xf32>
  %19 = tensor.empty() : tensor<24x16xf32>
  %20 = linalg.fill ins(%cst_5 : f32) outs(%19 : tensor<24x16xf32>) -> tensor<24x16xf32>
  %21 = linalg.matmul ins(%collapsed, %collapsed_6 : tensor<24x32xf32>, tensor<32x16xf32>) outs(%20 : tensor<24x16xf32>) -> tensor<24x16xf32>
  %expanded_7 = tensor.expand_shape %21 [[0, 1], [2, 3]] output_shape [2, 12, 2, 8] : tensor<24x16xf32> into tensor<2x12x2x8xf32>
  %collapsed_8 = tensor.collapse_shape %arg3 [[0], [1, 2]] : tensor<32x2x8xf32> into tensor<32x16xf32>
  %22 = tensor.empty() : tensor<24x16xf32>
  %23 = linalg.fill ins(%cst_5 : f32) outs(%22 : tensor<24x16xf32>) -> tensor<24x16xf32>
  %24 = linalg.matmul ins(%collapsed, %collapsed_8 : tensor<24x32xf32>, tensor<32x16xf32>) outs(%23 : tensor<24x16xf32>) -> tensor<24x16xf32>
  %expanded_9 = tensor.expand_shape %24 [[0, 1], [2, 3]] output_shape [2, 12, 2, 8] : tensor<24x16xf32> into tensor<2x12x2x8xf32>
  %collapsed_10 = tensor.collapse_shape %arg4 [[0], [1, 2]] : tensor<32x2x8xf32> into tensor<32x16xf32>
  %25 = tensor.empty() : tensor<24x16xf32>
  %26 = linalg.fill ins(%cst_5 : f32) outs(%25 : tensor<24x16xf32>) -> tensor<24x16xf32>
  %27 = linalg.matmul ins(%collapsed, %collapsed_10 : tensor<24x32xf32>, tensor<32x16xf32>) outs(%26 : tensor<24x16xf32>) -> tensor<24x16xf32>
  %expanded_11 = tensor.expand_shape %27 [[0, 1], [2, 3]] output_shape [2, 12, 2, 8] : tensor<24x16xf32> into tensor<2x12x2x8xf32>
  %28 = tensor.empty() : tensor<2x2x12x8xf32>
  %29 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d2, d1, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_7 : tensor<2x12x2x8xf32>) outs(%28 : tensor<2x2x12x8xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x2x12x8xf32>
  %30 = tensor.empty() : tensor<2x2x8x12xf32>
  %31 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d3, d1, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_9 : tensor<2x12x2x8xf32>) outs(%30 : tensor<2x2x8x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x2x8x12xf32>
  %collapsed_12 = tensor.collapse_shape %29 [[0, 1], [2], [3]] : tensor<2x2x12x8xf32> into tensor<4x12x8xf32>
  %collapsed_13 = tensor.collapse_shape %31 [[0, 1], [2], [3]] : tensor<2x2x8x12xf32> into tensor<4x8x12xf32>
  %32 = tensor.empty() : tensor<4x12x12xf32>
  %33 = linalg.fill ins(%cst_5 : f32) outs(%32 : tensor<4x12x12xf32>) -> tensor<4x12x12xf32>
  %34 = linalg.batch_matmul ins(%collapsed_12, %collapsed_13 : tensor<4x12x8xf32>, tensor<4x8x12xf32>) outs(%33 : tensor<4x12x12xf32>) -> tensor<4x12x12xf32>
  %expanded_14 = tensor.expand_shape %34 [[0, 1], [2], [3]] output_shape [2, 2, 12, 12] : tensor<4x12x12xf32> into tensor<2x2x12x12xf32>
  %35 = tensor.empty() : tensor<f32>
  %36 = linalg.generic {indexing_maps = [affine_map<() -> ()>], iterator_types = []} outs(%35 : tensor<f32>) {
  ^bb0(%out: f32):
    linalg.yield %cst : f32
  } -> tensor<f32>
  %37 = tensor.empty() : tensor<2x2x12x12xf32>
  %38 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> ()>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%36 : tensor<f32>) outs(%37 : tensor<2x2x12x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x2x12x12xf32>
  %39 = tensor.empty() : tensor<2x2x12x12xf32>
  %40 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_14, %38 : tensor<2x2x12x12xf32>, tensor<2x2x12x12xf32>) outs(%39 : tensor<2x2x12x12xf32>) {
  ^bb0(%in: f32, %in_27: f32, %out: f32):
    %124 = arith.divf %in, %in_27 : f32
    linalg.yield %124 : f32
  } -> tensor<2x2x12x12xf32>
  %41 = tensor.empty() : tensor<12x12xi32>
  %42 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} outs(%41 : tensor<12x12xi32>) {
  ^bb0(%out: i32):
    %124 = linalg.index 0 : index
    %125 = arith.index_cast %124 : index to i32
    linalg.yield %125 : i32
  } -> tensor<12x12xi32>
  %43 = tensor.empty() : tensor<12x12xi32>
  %44 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} outs(%43 : tensor<12x12xi32>) {
  ^bb0(%out: i32):
    %124 = linalg.index 1 : index
    %125 = arith.index_cast %124 : index to i32
    linalg.yield %125 : i32
  } -> tensor<12x12xi32>
  %45 = tensor.empty() : tensor<12x12xi1>
  %46 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%42, %44 : tensor<12x12xi32>, tensor<12x12xi32>) outs(%45 : tensor<12x12xi1>) {
  ^bb0(%in: i32, %in_27: i32, %out: i1):
    %124 = arith.cmpi sge, %in, %in_27 : i32
    linalg.yield %124 : i1
  } -> tensor<12x12xi1>
  %47 = tensor.empty() : tensor<2x2x12x12xi1>
  %48 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%46 : tensor<12x12xi1>) outs(%47 : tensor<2x2x12x12xi1>) {
  ^bb0(%in: i1, %out: i1):
    linalg.yield %in : i1
  } -> tensor<2x2x12x12xi1>
  %49 = tensor.empty() : tensor<2x2x12x12xf32>
  %50 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%48, %40 : tensor<2x2x12x12xi1>, tensor<2x2x12x12xf32>) outs(%49 : tensor<2x2x12x12xf32>) {
  ^bb0(%in: i1, %in_27: f32, %out: f32):
    %124 = arith.select %in, %in_27, %cst_2 : f32
    linalg.yield %124 : f32
  } -> tensor<2x2x12x12xf32>
  %51 = tensor.empty() : tensor<2x2x12xf32>
  %52 = linalg.fill ins(%cst_1 : f32) outs(%51 : tensor<2x2x12xf32>) -> tensor<2x2x12xf32>
  %53 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%50 : tensor<2x2x12x12xf32>) outs(%52 : tensor<2x2x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    %124 = arith.maximumf %out, %in : f32
    linalg.yield %124 : f32
  } -> tensor<2x2x12xf32>
  %54 = tensor.empty() : tensor<2x2x12x12xf32>
  %55 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%53 : tensor<2x2x12xf32>) outs(%54 : tensor<2x2x12x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x2x12x12xf32>
  %56 = tensor.empty() : tensor<2x2x12x12xf32>
  %57 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%50, %55 : tensor<2x2x12x12xf32>, tensor<2x2x12x12xf32>) outs(%56 : tensor<2x2x12x12xf32>) {
  ^bb0(%in: f32, %in_27: f32, %out: f32):
    %124 = arith.subf %in, %in_27 : f32
    linalg.yield %124 : f32
  } -> tensor<2x2x12x12xf32>
  %58 = tensor.empty() : tensor<2x2x12x12xf32>
  %59 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%57 : tensor<2x2x12x12xf32>) outs(%58 : tensor<2x2x12x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    %124 = math.exp %in : f32
    linalg.yield %124 : f32
  } -> tensor<2x2x12x12xf32>
  %60 = tensor.empty() : tensor<2x2x12xf32>
  %61 = linalg.fill ins(%cst_5 : f32) outs(%60 : tensor<2x2x12xf32>) -> tensor<2x2x12xf32>
  %62 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%59 : tensor<2x2x12x12xf32>) outs(%61 : tensor<2x2x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    %124 = arith.addf %out, %in : f32
    linalg.yield %124 : f32
  } -> tensor<2x2x12xf32>
  %63 = tensor.empty() : tensor<2x2x12x12xf32>
  %64 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%62 : tensor<2x2x12xf32>) outs(%63 : tensor<2x2x12x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x2x12x12xf32>
  %65 = tensor.empty() : tensor<2x2x12x12xf32>
  %66 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%59, %64 : tensor<2x2x12x12xf32>, tensor<2x2x12x12xf32>) outs(%65 : tensor<2x2x12x12xf32>) {
  ^bb0(%in: f32, %in_27: f32, %out: f32):
    %124 = arith.divf %in, %in_27 : f32
    linalg.yield %124 : f32
  } -> tensor<2x2x12x12xf32>
  %67 = tensor.empty() : tensor<2x2x8x12xf32>
  %68 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d3, d1, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_11 : tensor<2x12x2x8xf32>) outs(%67 : tensor<2x2x8x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x2x8x12xf32>
  %69 = tensor.empty() : tensor<2x2x12x12xf32>
  %70 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d3, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%66 : tensor<2x2x12x12xf32>) outs(%69 : tensor<2x2x12x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x2x12x12xf32>
  %collapsed_15 = tensor.collapse_shape %68 [[0, 1], [2], [3]] : tensor<2x2x8x12xf32> into tensor<4x8x12xf32>
  %collapsed_16 = tensor.collapse_shape %70 [[0, 1], [2], [3]] : tensor<2x2x12x12xf32> into tensor<4x12x12xf32>
  %71 = tensor.empty() : tensor<4x8x12xf32>
  %72 = linalg.fill ins(%cst_5 : f32) outs(%71 : tensor<4x8x12xf32>) -> tensor<4x8x12xf32>
  %73 = linalg.batch_matmul ins(%collapsed_15, %collapsed_16 : tensor<4x8x12xf32>, tensor<4x12x12xf32>) outs(%72 : tensor<4x8x12xf32>) -> tensor<4x8x12xf32>
  %expanded_17 = tensor.expand_shape %73 [[0, 1], [2], [3]] output_shape [2, 2, 8, 12] : tensor<4x8x12xf32> into tensor<2x2x8x12xf32>
  %74 = tensor.empty() : tensor<2x12x2x8xf32>
  %75 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d2, d3, d1)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_17 : tensor<2x2x8x12xf32>) outs(%74 : tensor<2x12x2x8xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x12x2x8xf32>
  %76 = tensor.empty() : tensor<2x12x8x2xf32>
  %77 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d3, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%75 : tensor<2x12x2x8xf32>) outs(%76 : tensor<2x12x8x2xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x12x8x2xf32>
  %collapsed_18 = tensor.collapse_shape %77 [[0, 1], [2, 3]] : tensor<2x12x8x2xf32> into tensor<24x16xf32>
  %78 = tensor.empty() : tensor<8x2x32xf32>
  %79 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d1, d0, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg5 : tensor<2x8x32xf32>) outs(%78 : tensor<8x2x32xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<8x2x32xf32>
  %collapsed_19 = tensor.collapse_shape %79 [[0, 1], [2]] : tensor<8x2x32xf32> into tensor<16x32xf32>
  %80 = tensor.empty() : tensor<24x32xf32>
  %81 = linalg.fill ins(%cst_5 : f32) outs(%80 : tensor<24x32xf32>) -> tensor<24x32xf32>
  %82 = linalg.matmul ins(%collapsed_18, %collapsed_19 : tensor<24x16xf32>, tensor<16x32xf32>) outs(%81 : tensor<24x32xf32>) -> tensor<24x32xf32>
  %expanded_20 = tensor.expand_shape %82 [[0, 1], [2]] output_shape [2, 12, 32] : tensor<24x32xf32> into tensor<2x12x32xf32>
  %83 = tensor.empty() : tensor<2x12x32xf32>
  %84 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0, %expanded_20 : tensor<2x12x32xf32>, tensor<2x12x32xf32>) outs(%83 : tensor<2x12x32xf32>) {
  ^bb0(%in: f32, %in_27: f32, %out: f32):
    %124 = arith.addf %in, %in_27 : f32
    linalg.yield %124 : f32
  } -> tensor<2x12x32xf32>
  %85 = tensor.empty() : tensor<2x12x32xf32>
  %86 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%84 : tensor<2x12x32xf32>) outs(%85 : tensor<2x12x32xf32>) {
  ^bb0(%in: f32, %out: f32):
    %124 = arith.mulf %in, %in : f32
    linalg.yield %124 : f32
  } -> tensor<2x12x32xf32>
  %87 = tensor.empty() : tensor<2x12xf32>
  %88 = linalg.fill ins(%cst_5 : f32) outs(%87 : tensor<2x12xf32>) -> tensor<2x12xf32>
  %89 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%86 : tensor<2x12x32xf32>) outs(%88 : tensor<2x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    %124 = arith.addf %out, %in : f32
    linalg.yield %124 : f32
  } -> tensor<2x12xf32>
  %expanded_21 = tensor.expand_shape %89 [[0], [1, 2]] output_shape [2, 12, 1] : tensor<2x12xf32> into tensor<2x12x1xf32>
  %90 = tensor.empty() : tensor<2x12x1xf32>
  %91 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_21 : tensor<2x12x1xf32>) outs(%90 : tensor<2x12x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %124 = arith.divf %in, %cst_4 : f32
    linalg.yield %124 : f32
  } -> tensor<2x12x1xf32>
  %92 = tensor.empty() : tensor<2x12x1xf32>
  %93 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%91 : tensor<2x12x1xf32>) outs(%92 : tensor<2x12x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %124 = arith.addf %in, %cst_3 : f32
    linalg.yield %124 : f32
  } -> tensor<2x12x1xf32>
  %94 = tensor.empty() : tensor<2x12x1xf32>
  %95 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%93 : tensor<2x12x1xf32>) outs(%94 : tensor<2x12x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %124 = math.rsqrt %in : f32
    linalg.yield %124 : f32
  } -> tensor<2x12x1xf32>
  %96 = tensor.empty() : tensor<2x12x32xf32>
  %97 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, 0)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%95 : tensor<2x12x1xf32>) outs(%96 : tensor<2x12x32xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x12x32xf32>
  %98 = tensor.empty() : tensor<2x12x32xf32>
  %99 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%84, %97 : tensor<2x12x32xf32>, tensor<2x12x32xf32>) outs(%98 : tensor<2x12x32xf32>) {
  ^bb0(%in: f32, %in_27: f32, %out: f32):
    %124 = arith.mulf %in, %in_27 : f32
    linalg.yield %124 : f32
  } -> tensor<2x12x32xf32>
  %100 = tensor.empty() : tensor<2x12x32xf32>
  %101 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg6 : tensor<32xf32>) outs(%100 : tensor<2x12x32xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x12x32xf32>
  %102 = tensor.empty() : tensor<2x12x32xf32>
  %103 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%99, %101 : tensor<2x12x32xf32>, tensor<2x12x32xf32>) outs(%102 : tensor<2x12x32xf32>) {
  ^bb0(%in: f32, %in_27: f32, %out: f32):
    %124 = arith.mulf %in, %in_27 : f32
    linalg.yield %124 : f32
  } -> tensor<2x12x32xf32>
  %collapsed_22 = tensor.collapse_shape %103 [[0, 1], [2]] : tensor<2x12x32xf32> into tensor<24x32xf32>
  %104 = tensor.empty() : tensor<24x48xf32>
  %105 = linalg.fill ins(%cst_5 : f32) outs(%104 : tensor<24x48xf32>) -> tensor<24x48xf32>
  %106 = linalg.matmul ins(%collapsed_22, %arg7 : tensor<24x32xf32>, tensor<32x48xf32>) outs(%105 : tensor<24x48xf32>) -> tensor<24x48xf32>
  %expanded_23 = tensor.expand_shape %106 [[0, 1], [2]] output_shape [2, 12, 48] : tensor<24x48xf32> into tensor<2x12x48xf32>
  %extracted_slice = tensor.extract_slice %expanded_23[0, 0, 0] [2, 12, 24] [1, 1, 1] : tensor<2x12x48xf32> to tensor<2x12x24xf32>
  %extracted_slice_24 = tensor.extract_slice %expanded_23[0, 0, 24] [2, 12, 24] [1, 1, 1] : tensor<2x12x48xf32> to tensor<2x12x24xf32>
  %107 = tensor.empty() : tensor<2x12x24xf32>
  %108 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%extracted_slice : tensor<2x12x24xf32>) outs(%107 : tensor<2x12x24xf32>) {
  ^bb0(%in: f32, %out: f32):
    %124 = arith.negf %in : f32
    linalg.yield %124 : f32
  } -> tensor<2x12x24xf32>
  %109 = tensor.empty() : tensor<2x12x24xf32>
  %110 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%108 : tensor<2x12x24xf32>) outs(%109 : tensor<2x12x24xf32>) {
  ^bb0(%in: f32, %out: f32):
    %124 = math.exp %in : f32
    linalg.yield %124 : f32
  } -> tensor<2x12x24xf32>
  %111 = tensor.empty() : tensor<2x12x24xf32>
  %112 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%110 : tensor<2x12x24xf32>) outs(%111 : tensor<2x12x24xf32>) {
  ^bb0(%in: f32, %out: f32):
    %124 = arith.addf %in, %cst_0 : f32
    linalg.yield %124 : f32
  } -> tensor<2x12x24xf32>
  %113 = tensor.empty() : tensor<2x12x24xf32>
  %114 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%112 : tensor<2x12x24xf32>) outs(%113 : tensor<2x12x24xf32>) {
  ^bb0(%in: f32, %out: f32):
    %124 = arith.divf %cst_0, %in : f32
    linalg.yield %124 : f32
  } -> tensor<2x12x24xf32>
  %115 = tensor.empty() : tensor<2x12x24xf32>
  %116 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%extracted_slice, %114 : tensor<2x12x24xf32>, tensor<2x12x24xf32>) outs(%115 : tensor<2x12x24xf32>) {
  ^bb0(%in: f32, %in_27: f32, %out: f32):
    %124 = arith.mulf %in, %in_27 : f32
    linalg.yield %124 : f32
  } -> tensor<2x12x24xf32>
  %117 = tensor.empty() : tensor<2x12x24xf32>
  %118 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%116, %extracted_slice_24 : tensor<2x12x24xf32>, tensor<2x12x24xf32>) outs(%117 : tensor<2x12x24xf32>) {
  ^bb0(%in: f32, %in_27: f32, %out: f32):
    %124 = arith.mulf %in, %in_27 : f32
    linalg.yield %124 : f32
  } -> tensor<2x12x24xf32>
  %collapsed_25 = tensor.collapse_shape %118 [[0, 1], [2]] : tensor<2x12x24xf32> into tensor<24x24xf32>
  %119 = tensor.empty() : tensor<24x32xf32>
  %120 = linalg.fill ins(%cst_5 : f32) outs(%119 : tensor<24x32xf32>) -> tensor<24x32xf32>
  %121 = linalg.matmul ins(%collapsed_25, %arg8 : tensor<24x24xf32>, tensor<24x32xf32>) outs(%120 : tensor<24x32xf32>) -> tensor<24x32xf32>
  %expanded_26 = tensor.expand_shape %121 [[0, 1], [2]] output_shape [2, 12, 32] : tensor<24x32xf32> into tensor<2x12x32xf32>
  %122 = tensor.empty() : tensor<2x12x32xf32>
  %123 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%84, %expanded_26 : tensor<2x12x32xf32>, tensor<2x12x32xf32>) outs(%122 : tensor<2x12x32xf32>) {
  ^bb0(%in: f32, %in_27: f32, %out: f32):
    %124 = arith.addf %in, %in_27 : f32
    linalg.yield %124 : f32
  } -> tensor<2x12x32xf32>
  return %123 : tensor<2x12x32xf32>
}

func.func @block_of_one_token(%arg0: tensor<1x1x32xf32>, %arg1: tensor<32xf32>, %arg2: tensor<32x2x8xf32>, %arg3: tensor<32x2x8xf32>, %arg4: tensor<32x2x8xf32>, %arg5: tensor<2x8x32xf32>, %arg6: tensor<32xf32>, %arg7: tensor<32x48xf32>, %arg8: tensor<24x32xf32>) -> tensor<1x1x32xf32> {
  %c0_i32 = arith.constant 0 : i32
  %cst = arith.constant 2.82842708 : f32
  %cst_0 = arith.constant 1.000000e+00 : f32
  %cst_1 = arith.constant 0xFF800000 : f32
  %cst_2 = arith.constant -1.000000e+30 : f32
  %cst_3 = arith.constant 9.99999997E-7 : f32
  %cst_4 = arith.constant 3.200000e+01 : f32
  %cst_5 = arith.constant 0.000000e+00 : f32
  %0 = tensor.empty() : tensor<1x1x32xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0 : tensor<1x1x32xf32>) outs(%0 : tensor<1x1x32xf32>) {
  ^bb0(%in: f32, %out: f32):
    %111 = arith.mulf %in, %in : f32
    linalg.yield %111 : f32
  } -> tensor<1x1x32xf32>
  %2 = tensor.empty() : tensor<1x1xf32>
  %3 = linalg.fill ins(%cst_5 : f32) outs(%2 : tensor<1x1xf32>) -> tensor<1x1xf32>
  %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%1 : tensor<1x1x32xf32>) outs(%3 : tensor<1x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %111 = arith.addf %out, %in : f32
    linalg.yield %111 : f32
  } -> tensor<1x1xf32>
  %expanded = tensor.expand_shape %4 [[0], [1, 2]] output_shape [1, 1, 1] : tensor<1x1xf32> into tensor<1x1x1xf32>
  %5 = tensor.empty() : tensor<1x1x1xf32>
  %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded : tensor<1x1x1xf32>) outs(%5 : tensor<1x1x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %111 = arith.divf %in, %cst_4 : f32
    linalg.yield %111 : f32
  } -> tensor<1x1x1xf32>
  %7 = tensor.empty() : tensor<1x1x1xf32>
  %8 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%6 : tensor<1x1x1xf32>) outs(%7 : tensor<1x1x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %111 = arith.addf %in, %cst_3 : f32
    linalg.yield %111 : f32
  } -> tensor<1x1x1xf32>
  %9 = tensor.empty() : tensor<1x1x1xf32>
  %10 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%8 : tensor<1x1x1xf32>) outs(%9 : tensor<1x1x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %111 = math.rsqrt %in : f32
    linalg.yield %111 : f32
  } -> tensor<1x1x1xf32>
  %11 = tensor.empty() : tensor<1x1x32xf32>
  %12 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, 0)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%10 : tensor<1x1x1xf32>) outs(%11 : tensor<1x1x32xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<1x1x32xf32>
  %13 = tensor.empty() : tensor<1x1x32xf32>
  %14 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0, %12 : tensor<1x1x32xf32>, tensor<1x1x32xf32>) outs(%13 : tensor<1x1x32xf32>) {
  ^bb0(%in: f32, %in_27: f32, %out: f32):
    %111 = arith.mulf %in, %in_27 : f32
    linalg.yield %111 : f32
  } -> tensor<1x1x32xf32>
  %15 = tensor.empty() : tensor<1x1x32xf32>
  %16 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg1 : tensor<32xf32>) outs(%15 : tensor<1x1x32xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<1x1x32xf32>
  %17 = tensor.empty() : tensor<1x1x32xf32>
  %18 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%14, %16 : tensor<1x1x32xf32>, tensor<1x1x32xf32>) outs(%17 : tensor<1x1x32xf32>) {
  ^bb0(%in: f32, %in_27: f32, %out: f32):
    %111 = arith.mulf %in, %in_27 : f32
    linalg.yield %111 : f32
  } -> tensor<1x1x32xf32>
  %collapsed = tensor.collapse_shape %arg2 [[0], [1, 2]] : tensor<32x2x8xf32> into tensor<32x16xf32>
  %collapsed_6 = tensor.collapse_shape %18 [[0, 1, 2]] : tensor<1x1x32xf32> into tensor<32xf32>
  %19 = tensor.empty() : tensor<16xf32>
  %20 = linalg.fill ins(%cst_5 : f32) outs(%19 : tensor<16xf32>) -> tensor<16xf32>
  %21 = linalg.vecmat ins(%collapsed_6, %collapsed : tensor<32xf32>, tensor<32x16xf32>) outs(%20 : tensor<16xf32>) -> tensor<16xf32>
  %collapsed_7 = tensor.collapse_shape %arg3 [[0], [1, 2]] : tensor<32x2x8xf32> into tensor<32x16xf32>
  %22 = tensor.empty() : tensor<16xf32>
  %23 = linalg.fill ins(%cst_5 : f32) outs(%22 : tensor<16xf32>) -> tensor<16xf32>
  %24 = linalg.vecmat ins(%collapsed_6, %collapsed_7 : tensor<32xf32>, tensor<32x16xf32>) outs(%23 : tensor<16xf32>) -> tensor<16xf32>
  %collapsed_8 = tensor.collapse_shape %arg4 [[0], [1, 2]] : tensor<32x2x8xf32> into tensor<32x16xf32>
  %25 = tensor.empty() : tensor<16xf32>
  %26 = linalg.fill ins(%cst_5 : f32) outs(%25 : tensor<16xf32>) -> tensor<16xf32>
  %27 = linalg.vecmat ins(%collapsed_6, %collapsed_8 : tensor<32xf32>, tensor<32x16xf32>) outs(%26 : tensor<16xf32>) -> tensor<16xf32>
  %expanded_9 = tensor.expand_shape %21 [[0, 1, 2]] output_shape [2, 1, 8] : tensor<16xf32> into tensor<2x1x8xf32>
  %expanded_10 = tensor.expand_shape %24 [[0, 1, 2]] output_shape [2, 8, 1] : tensor<16xf32> into tensor<2x8x1xf32>
  %28 = tensor.empty() : tensor<2x1x1xf32>
  %29 = linalg.fill ins(%cst_5 : f32) outs(%28 : tensor<2x1x1xf32>) -> tensor<2x1x1xf32>
  %30 = linalg.batch_matmul ins(%expanded_9, %expanded_10 : tensor<2x1x8xf32>, tensor<2x8x1xf32>) outs(%29 : tensor<2x1x1xf32>) -> tensor<2x1x1xf32>
  %expanded_11 = tensor.expand_shape %30 [[0, 1], [2], [3]] output_shape [1, 2, 1, 1] : tensor<2x1x1xf32> into tensor<1x2x1x1xf32>
  %31 = tensor.empty() : tensor<f32>
  %32 = linalg.generic {indexing_maps = [affine_map<() -> ()>], iterator_types = []} outs(%31 : tensor<f32>) {
  ^bb0(%out: f32):
    linalg.yield %cst : f32
  } -> tensor<f32>
  %33 = tensor.empty() : tensor<1x2x1x1xf32>
  %34 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> ()>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%32 : tensor<f32>) outs(%33 : tensor<1x2x1x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<1x2x1x1xf32>
  %35 = tensor.empty() : tensor<1x2x1x1xf32>
  %36 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_11, %34 : tensor<1x2x1x1xf32>, tensor<1x2x1x1xf32>) outs(%35 : tensor<1x2x1x1xf32>) {
  ^bb0(%in: f32, %in_27: f32, %out: f32):
    %111 = arith.divf %in, %in_27 : f32
    linalg.yield %111 : f32
  } -> tensor<1x2x1x1xf32>
  %37 = tensor.empty() : tensor<1x1xi32>
  %38 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} outs(%37 : tensor<1x1xi32>) {
  ^bb0(%out: i32):
    linalg.yield %c0_i32 : i32
  } -> tensor<1x1xi32>
  %39 = tensor.empty() : tensor<1x1xi32>
  %40 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} outs(%39 : tensor<1x1xi32>) {
  ^bb0(%out: i32):
    linalg.yield %c0_i32 : i32
  } -> tensor<1x1xi32>
  %41 = tensor.empty() : tensor<1x1xi1>
  %42 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%38, %40 : tensor<1x1xi32>, tensor<1x1xi32>) outs(%41 : tensor<1x1xi1>) {
  ^bb0(%in: i32, %in_27: i32, %out: i1):
    %111 = arith.cmpi sge, %in, %in_27 : i32
    linalg.yield %111 : i1
  } -> tensor<1x1xi1>
  %43 = tensor.empty() : tensor<1x2x1x1xi1>
  %44 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%42 : tensor<1x1xi1>) outs(%43 : tensor<1x2x1x1xi1>) {
  ^bb0(%in: i1, %out: i1):
    linalg.yield %in : i1
  } -> tensor<1x2x1x1xi1>
  %45 = tensor.empty() : tensor<1x2x1x1xf32>
  %46 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%44, %36 : tensor<1x2x1x1xi1>, tensor<1x2x1x1xf32>) outs(%45 : tensor<1x2x1x1xf32>) {
  ^bb0(%in: i1, %in_27: f32, %out: f32):
    %111 = arith.select %in, %in_27, %cst_2 : f32
    linalg.yield %111 : f32
  } -> tensor<1x2x1x1xf32>
  %47 = tensor.empty() : tensor<1x2x1xf32>
  %48 = linalg.fill ins(%cst_1 : f32) outs(%47 : tensor<1x2x1xf32>) -> tensor<1x2x1xf32>
  %49 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%46 : tensor<1x2x1x1xf32>) outs(%48 : tensor<1x2x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %111 = arith.maximumf %out, %in : f32
    linalg.yield %111 : f32
  } -> tensor<1x2x1xf32>
  %expanded_12 = tensor.expand_shape %49 [[0], [1], [2, 3]] output_shape [1, 2, 1, 1] : tensor<1x2x1xf32> into tensor<1x2x1x1xf32>
  %50 = tensor.empty() : tensor<1x2x1x1xf32>
  %51 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%46, %expanded_12 : tensor<1x2x1x1xf32>, tensor<1x2x1x1xf32>) outs(%50 : tensor<1x2x1x1xf32>) {
  ^bb0(%in: f32, %in_27: f32, %out: f32):
    %111 = arith.subf %in, %in_27 : f32
    linalg.yield %111 : f32
  } -> tensor<1x2x1x1xf32>
  %52 = tensor.empty() : tensor<1x2x1x1xf32>
  %53 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%51 : tensor<1x2x1x1xf32>) outs(%52 : tensor<1x2x1x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %111 = math.exp %in : f32
    linalg.yield %111 : f32
  } -> tensor<1x2x1x1xf32>
  %54 = tensor.empty() : tensor<1x2x1xf32>
  %55 = linalg.fill ins(%cst_5 : f32) outs(%54 : tensor<1x2x1xf32>) -> tensor<1x2x1xf32>
  %56 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%53 : tensor<1x2x1x1xf32>) outs(%55 : tensor<1x2x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %111 = arith.addf %out, %in : f32
    linalg.yield %111 : f32
  } -> tensor<1x2x1xf32>
  %expanded_13 = tensor.expand_shape %56 [[0], [1], [2, 3]] output_shape [1, 2, 1, 1] : tensor<1x2x1xf32> into tensor<1x2x1x1xf32>
  %57 = tensor.empty() : tensor<1x2x1x1xf32>
  %58 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%53, %expanded_13 : tensor<1x2x1x1xf32>, tensor<1x2x1x1xf32>) outs(%57 : tensor<1x2x1x1xf32>) {
  ^bb0(%in: f32, %in_27: f32, %out: f32):
    %111 = arith.divf %in, %in_27 : f32
    linalg.yield %111 : f32
  } -> tensor<1x2x1x1xf32>
  %expanded_14 = tensor.expand_shape %27 [[0, 1, 2, 3]] output_shape [1, 2, 8, 1] : tensor<16xf32> into tensor<1x2x8x1xf32>
  %collapsed_15 = tensor.collapse_shape %58 [[0], [1], [2, 3]] : tensor<1x2x1x1xf32> into tensor<1x2x1xf32>
  %59 = tensor.empty() : tensor<1x2x8x1xf32>
  %60 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%collapsed_15 : tensor<1x2x1xf32>) outs(%59 : tensor<1x2x8x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<1x2x8x1xf32>
  %61 = tensor.empty() : tensor<1x2x8x1xf32>
  %62 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_14, %60 : tensor<1x2x8x1xf32>, tensor<1x2x8x1xf32>) outs(%61 : tensor<1x2x8x1xf32>) {
  ^bb0(%in: f32, %in_27: f32, %out: f32):
    %111 = arith.mulf %in, %in_27 : f32
    linalg.yield %111 : f32
  } -> tensor<1x2x8x1xf32>
  %collapsed_16 = tensor.collapse_shape %62 [[0, 1, 2, 3]] : tensor<1x2x8x1xf32> into tensor<16xf32>
  %expanded_17 = tensor.expand_shape %collapsed_16 [[0, 1, 2, 3]] output_shape [1, 1, 2, 8] : tensor<16xf32> into tensor<1x1x2x8xf32>
  %63 = tensor.empty() : tensor<1x1x8x2xf32>
  %64 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d3, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_17 : tensor<1x1x2x8xf32>) outs(%63 : tensor<1x1x8x2xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<1x1x8x2xf32>
  %65 = tensor.empty() : tensor<8x2x32xf32>
  %66 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d1, d0, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg5 : tensor<2x8x32xf32>) outs(%65 : tensor<8x2x32xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<8x2x32xf32>
  %collapsed_18 = tensor.collapse_shape %66 [[0, 1], [2]] : tensor<8x2x32xf32> into tensor<16x32xf32>
  %collapsed_19 = tensor.collapse_shape %64 [[0, 1, 2, 3]] : tensor<1x1x8x2xf32> into tensor<16xf32>
  %67 = tensor.empty() : tensor<32xf32>
  %68 = linalg.fill ins(%cst_5 : f32) outs(%67 : tensor<32xf32>) -> tensor<32xf32>
  %69 = linalg.vecmat ins(%collapsed_19, %collapsed_18 : tensor<16xf32>, tensor<16x32xf32>) outs(%68 : tensor<32xf32>) -> tensor<32xf32>
  %expanded_20 = tensor.expand_shape %69 [[0, 1, 2]] output_shape [1, 1, 32] : tensor<32xf32> into tensor<1x1x32xf32>
  %70 = tensor.empty() : tensor<1x1x32xf32>
  %71 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0, %expanded_20 : tensor<1x1x32xf32>, tensor<1x1x32xf32>) outs(%70 : tensor<1x1x32xf32>) {
  ^bb0(%in: f32, %in_27: f32, %out: f32):
    %111 = arith.addf %in, %in_27 : f32
    linalg.yield %111 : f32
  } -> tensor<1x1x32xf32>
  %72 = tensor.empty() : tensor<1x1x32xf32>
  %73 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%71 : tensor<1x1x32xf32>) outs(%72 : tensor<1x1x32xf32>) {
  ^bb0(%in: f32, %out: f32):
    %111 = arith.mulf %in, %in : f32
    linalg.yield %111 : f32
  } -> tensor<1x1x32xf32>
  %74 = tensor.empty() : tensor<1x1xf32>
  %75 = linalg.fill ins(%cst_5 : f32) outs(%74 : tensor<1x1xf32>) -> tensor<1x1xf32>
  %76 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%73 : tensor<1x1x32xf32>) outs(%75 : tensor<1x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %111 = arith.addf %out, %in : f32
    linalg.yield %111 : f32
  } -> tensor<1x1xf32>
  %expanded_21 = tensor.expand_shape %76 [[0], [1, 2]] output_shape [1, 1, 1] : tensor<1x1xf32> into tensor<1x1x1xf32>
  %77 = tensor.empty() : tensor<1x1x1xf32>
  %78 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_21 : tensor<1x1x1xf32>) outs(%77 : tensor<1x1x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %111 = arith.divf %in, %cst_4 : f32
    linalg.yield %111 : f32
  } -> tensor<1x1x1xf32>
  %79 = tensor.empty() : tensor<1x1x1xf32>
  %80 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%78 : tensor<1x1x1xf32>) outs(%79 : tensor<1x1x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %111 = arith.addf %in, %cst_3 : f32
    linalg.yield %111 : f32
  } -> tensor<1x1x1xf32>
  %81 = tensor.empty() : tensor<1x1x1xf32>
  %82 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%80 : tensor<1x1x1xf32>) outs(%81 : tensor<1x1x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %111 = math.rsqrt %in : f32
    linalg.yield %111 : f32
  } -> tensor<1x1x1xf32>
  %83 = tensor.empty() : tensor<1x1x32xf32>
  %84 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, 0)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%82 : tensor<1x1x1xf32>) outs(%83 : tensor<1x1x32xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<1x1x32xf32>
  %85 = tensor.empty() : tensor<1x1x32xf32>
  %86 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%71, %84 : tensor<1x1x32xf32>, tensor<1x1x32xf32>) outs(%85 : tensor<1x1x32xf32>) {
  ^bb0(%in: f32, %in_27: f32, %out: f32):
    %111 = arith.mulf %in, %in_27 : f32
    linalg.yield %111 : f32
  } -> tensor<1x1x32xf32>
  %87 = tensor.empty() : tensor<1x1x32xf32>
  %88 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg6 : tensor<32xf32>) outs(%87 : tensor<1x1x32xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<1x1x32xf32>
  %89 = tensor.empty() : tensor<1x1x32xf32>
  %90 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%86, %88 : tensor<1x1x32xf32>, tensor<1x1x32xf32>) outs(%89 : tensor<1x1x32xf32>) {
  ^bb0(%in: f32, %in_27: f32, %out: f32):
    %111 = arith.mulf %in, %in_27 : f32
    linalg.yield %111 : f32
  } -> tensor<1x1x32xf32>
  %collapsed_22 = tensor.collapse_shape %90 [[0, 1, 2]] : tensor<1x1x32xf32> into tensor<32xf32>
  %91 = tensor.empty() : tensor<48xf32>
  %92 = linalg.fill ins(%cst_5 : f32) outs(%91 : tensor<48xf32>) -> tensor<48xf32>
  %93 = linalg.vecmat ins(%collapsed_22, %arg7 : tensor<32xf32>, tensor<32x48xf32>) outs(%92 : tensor<48xf32>) -> tensor<48xf32>
  %expanded_23 = tensor.expand_shape %93 [[0, 1, 2]] output_shape [1, 1, 48] : tensor<48xf32> into tensor<1x1x48xf32>
  %extracted_slice = tensor.extract_slice %expanded_23[0, 0, 0] [1, 1, 24] [1, 1, 1] : tensor<1x1x48xf32> to tensor<1x1x24xf32>
  %extracted_slice_24 = tensor.extract_slice %expanded_23[0, 0, 24] [1, 1, 24] [1, 1, 1] : tensor<1x1x48xf32> to tensor<1x1x24xf32>
  %94 = tensor.empty() : tensor<1x1x24xf32>
  %95 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%extracted_slice : tensor<1x1x24xf32>) outs(%94 : tensor<1x1x24xf32>) {
  ^bb0(%in: f32, %out: f32):
    %111 = arith.negf %in : f32
    linalg.yield %111 : f32
  } -> tensor<1x1x24xf32>
  %96 = tensor.empty() : tensor<1x1x24xf32>
  %97 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%95 : tensor<1x1x24xf32>) outs(%96 : tensor<1x1x24xf32>) {
  ^bb0(%in: f32, %out: f32):
    %111 = math.exp %in : f32
    linalg.yield %111 : f32
  } -> tensor<1x1x24xf32>
  %98 = tensor.empty() : tensor<1x1x24xf32>
  %99 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%97 : tensor<1x1x24xf32>) outs(%98 : tensor<1x1x24xf32>) {
  ^bb0(%in: f32, %out: f32):
    %111 = arith.addf %in, %cst_0 : f32
    linalg.yield %111 : f32
  } -> tensor<1x1x24xf32>
  %100 = tensor.empty() : tensor<1x1x24xf32>
  %101 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%99 : tensor<1x1x24xf32>) outs(%100 : tensor<1x1x24xf32>) {
  ^bb0(%in: f32, %out: f32):
    %111 = arith.divf %cst_0, %in : f32
    linalg.yield %111 : f32
  } -> tensor<1x1x24xf32>
  %102 = tensor.empty() : tensor<1x1x24xf32>
  %103 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%extracted_slice, %101 : tensor<1x1x24xf32>, tensor<1x1x24xf32>) outs(%102 : tensor<1x1x24xf32>) {
  ^bb0(%in: f32, %in_27: f32, %out: f32):
    %111 = arith.mulf %in, %in_27 : f32
    linalg.yield %111 : f32
  } -> tensor<1x1x24xf32>
  %104 = tensor.empty() : tensor<1x1x24xf32>
  %105 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%103, %extracted_slice_24 : tensor<1x1x24xf32>, tensor<1x1x24xf32>) outs(%104 : tensor<1x1x24xf32>) {
  ^bb0(%in: f32, %in_27: f32, %out: f32):
    %111 = arith.mulf %in, %in_27 : f32
    linalg.yield %111 : f32
  } -> tensor<1x1x24xf32>
  %collapsed_25 = tensor.collapse_shape %105 [[0, 1, 2]] : tensor<1x1x24xf32> into tensor<24xf32>
  %106 = tensor.empty() : tensor<32xf32>
  %107 = linalg.fill ins(%cst_5 : f32) outs(%106 : tensor<32xf32>) -> tensor<32xf32>
  %108 = linalg.vecmat ins(%collapsed_25, %arg8 : tensor<24xf32>, tensor<24x32xf32>) outs(%107 : tensor<32xf32>) -> tensor<32xf32>
  %expanded_26 = tensor.expand_shape %108 [[0, 1, 2]] output_shape [1, 1, 32] : tensor<32xf32> into tensor<1x1x32xf32>
  %109 = tensor.empty() : tensor<1x1x32xf32>
  %110 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%71, %expanded_26 : tensor<1x1x32xf32>, tensor<1x1x32xf32>) outs(%109 : tensor<1x1x32xf32>) {
  ^bb0(%in: f32, %in_27: f32, %out: f32):
    %111 = arith.addf %in, %in_27 : f32
    linalg.yield %111 : f32
  } -> tensor<1x1x32xf32>
  return %110 : tensor<1x1x32xf32>
}

func.func @finite_mask(%arg0: tensor<2x40x8xf32>, %arg1: tensor<2x3x8xf32>, %arg2: tensor<2x3x8xf32>, %arg3: tensor<40x3xi1>) -> tensor<2x40x8xf32> {
  %cst = arith.constant 0xFF800000 : f32
  %cst_0 = arith.constant -1.000000e+09 : f32
  %cst_1 = arith.constant 0.000000e+00 : f32
  %0 = tensor.empty() : tensor<2x8x3xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg1 : tensor<2x3x8xf32>) outs(%0 : tensor<2x8x3xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x8x3xf32>
  %2 = tensor.empty() : tensor<2x40x3xf32>
  %3 = linalg.fill ins(%cst_1 : f32) outs(%2 : tensor<2x40x3xf32>) -> tensor<2x40x3xf32>
  %4 = linalg.batch_matmul ins(%arg0, %1 : tensor<2x40x8xf32>, tensor<2x8x3xf32>) outs(%3 : tensor<2x40x3xf32>) -> tensor<2x40x3xf32>
  %5 = tensor.empty() : tensor<2x40x3xi1>
  %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg3 : tensor<40x3xi1>) outs(%5 : tensor<2x40x3xi1>) {
  ^bb0(%in: i1, %out: i1):
    linalg.yield %in : i1
  } -> tensor<2x40x3xi1>
  %7 = tensor.empty() : tensor<2x40x3xf32>
  %8 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%6, %4 : tensor<2x40x3xi1>, tensor<2x40x3xf32>) outs(%7 : tensor<2x40x3xf32>) {
  ^bb0(%in: i1, %in_2: f32, %out: f32):
    %28 = arith.select %in, %in_2, %cst_0 : f32
    linalg.yield %28 : f32
  } -> tensor<2x40x3xf32>
  %9 = tensor.empty() : tensor<2x40xf32>
  %10 = linalg.fill ins(%cst : f32) outs(%9 : tensor<2x40xf32>) -> tensor<2x40xf32>
  %11 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%8 : tensor<2x40x3xf32>) outs(%10 : tensor<2x40xf32>) {
  ^bb0(%in: f32, %out: f32):
    %28 = arith.maximumf %out, %in : f32
    linalg.yield %28 : f32
  } -> tensor<2x40xf32>
  %12 = tensor.empty() : tensor<2x40x3xf32>
  %13 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%11 : tensor<2x40xf32>) outs(%12 : tensor<2x40x3xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x40x3xf32>
  %14 = tensor.empty() : tensor<2x40x3xf32>
  %15 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%8, %13 : tensor<2x40x3xf32>, tensor<2x40x3xf32>) outs(%14 : tensor<2x40x3xf32>) {
  ^bb0(%in: f32, %in_2: f32, %out: f32):
    %28 = arith.subf %in, %in_2 : f32
    linalg.yield %28 : f32
  } -> tensor<2x40x3xf32>
  %16 = tensor.empty() : tensor<2x40x3xf32>
  %17 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%15 : tensor<2x40x3xf32>) outs(%16 : tensor<2x40x3xf32>) {
  ^bb0(%in: f32, %out: f32):
    %28 = math.exp %in : f32
    linalg.yield %28 : f32
  } -> tensor<2x40x3xf32>
  %18 = tensor.empty() : tensor<2x40xf32>
  %19 = linalg.fill ins(%cst_1 : f32) outs(%18 : tensor<2x40xf32>) -> tensor<2x40xf32>
  %20 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%17 : tensor<2x40x3xf32>) outs(%19 : tensor<2x40xf32>) {
  ^bb0(%in: f32, %out: f32):
    %28 = arith.addf %out, %in : f32
    linalg.yield %28 : f32
  } -> tensor<2x40xf32>
  %21 = tensor.empty() : tensor<2x40x3xf32>
  %22 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%20 : tensor<2x40xf32>) outs(%21 : tensor<2x40x3xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x40x3xf32>
  %23 = tensor.empty() : tensor<2x40x3xf32>
  %24 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%17, %22 : tensor<2x40x3xf32>, tensor<2x40x3xf32>) outs(%23 : tensor<2x40x3xf32>) {
  ^bb0(%in: f32, %in_2: f32, %out: f32):
    %28 = arith.divf %in, %in_2 : f32
    linalg.yield %28 : f32
  } -> tensor<2x40x3xf32>
  %25 = tensor.empty() : tensor<2x40x8xf32>
  %26 = linalg.fill ins(%cst_1 : f32) outs(%25 : tensor<2x40x8xf32>) -> tensor<2x40x8xf32>
  %27 = linalg.batch_matmul ins(%24, %arg2 : tensor<2x40x3xf32>, tensor<2x3x8xf32>) outs(%26 : tensor<2x40x8xf32>) -> tensor<2x40x8xf32>
  return %27 : tensor<2x40x8xf32>
}

func.func @infinite_mask(%arg0: tensor<2x40x8xf32>, %arg1: tensor<2x3x8xf32>, %arg2: tensor<2x3x8xf32>, %arg3: tensor<40x3xi1>) -> tensor<2x40x8xf32> {
  %cst = arith.constant 0xFF800000 : f32
  %cst_0 = arith.constant 0.000000e+00 : f32
  %0 = tensor.empty() : tensor<2x8x3xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg1 : tensor<2x3x8xf32>) outs(%0 : tensor<2x8x3xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x8x3xf32>
  %2 = tensor.empty() : tensor<2x40x3xf32>
  %3 = linalg.fill ins(%cst_0 : f32) outs(%2 : tensor<2x40x3xf32>) -> tensor<2x40x3xf32>
  %4 = linalg.batch_matmul ins(%arg0, %1 : tensor<2x40x8xf32>, tensor<2x8x3xf32>) outs(%3 : tensor<2x40x3xf32>) -> tensor<2x40x3xf32>
  %5 = tensor.empty() : tensor<2x40x3xi1>
  %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg3 : tensor<40x3xi1>) outs(%5 : tensor<2x40x3xi1>) {
  ^bb0(%in: i1, %out: i1):
    linalg.yield %in : i1
  } -> tensor<2x40x3xi1>
  %7 = tensor.empty() : tensor<2x40x3xf32>
  %8 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%6, %4 : tensor<2x40x3xi1>, tensor<2x40x3xf32>) outs(%7 : tensor<2x40x3xf32>) {
  ^bb0(%in: i1, %in_1: f32, %out: f32):
    %28 = arith.select %in, %in_1, %cst : f32
    linalg.yield %28 : f32
  } -> tensor<2x40x3xf32>
  %9 = tensor.empty() : tensor<2x40xf32>
  %10 = linalg.fill ins(%cst : f32) outs(%9 : tensor<2x40xf32>) -> tensor<2x40xf32>
  %11 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%8 : tensor<2x40x3xf32>) outs(%10 : tensor<2x40xf32>) {
  ^bb0(%in: f32, %out: f32):
    %28 = arith.maximumf %out, %in : f32
    linalg.yield %28 : f32
  } -> tensor<2x40xf32>
  %12 = tensor.empty() : tensor<2x40x3xf32>
  %13 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%11 : tensor<2x40xf32>) outs(%12 : tensor<2x40x3xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x40x3xf32>
  %14 = tensor.empty() : tensor<2x40x3xf32>
  %15 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%8, %13 : tensor<2x40x3xf32>, tensor<2x40x3xf32>) outs(%14 : tensor<2x40x3xf32>) {
  ^bb0(%in: f32, %in_1: f32, %out: f32):
    %28 = arith.subf %in, %in_1 : f32
    linalg.yield %28 : f32
  } -> tensor<2x40x3xf32>
  %16 = tensor.empty() : tensor<2x40x3xf32>
  %17 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%15 : tensor<2x40x3xf32>) outs(%16 : tensor<2x40x3xf32>) {
  ^bb0(%in: f32, %out: f32):
    %28 = math.exp %in : f32
    linalg.yield %28 : f32
  } -> tensor<2x40x3xf32>
  %18 = tensor.empty() : tensor<2x40xf32>
  %19 = linalg.fill ins(%cst_0 : f32) outs(%18 : tensor<2x40xf32>) -> tensor<2x40xf32>
  %20 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%17 : tensor<2x40x3xf32>) outs(%19 : tensor<2x40xf32>) {
  ^bb0(%in: f32, %out: f32):
    %28 = arith.addf %out, %in : f32
    linalg.yield %28 : f32
  } -> tensor<2x40xf32>
  %21 = tensor.empty() : tensor<2x40x3xf32>
  %22 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%20 : tensor<2x40xf32>) outs(%21 : tensor<2x40x3xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x40x3xf32>
  %23 = tensor.empty() : tensor<2x40x3xf32>
  %24 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%17, %22 : tensor<2x40x3xf32>, tensor<2x40x3xf32>) outs(%23 : tensor<2x40x3xf32>) {
  ^bb0(%in: f32, %in_1: f32, %out: f32):
    %28 = arith.divf %in, %in_1 : f32
    linalg.yield %28 : f32
  } -> tensor<2x40x3xf32>
  %25 = tensor.empty() : tensor<2x40x8xf32>
  %26 = linalg.fill ins(%cst_0 : f32) outs(%25 : tensor<2x40x8xf32>) -> tensor<2x40x8xf32>
  %27 = linalg.batch_matmul ins(%24, %arg2 : tensor<2x40x3xf32>, tensor<2x3x8xf32>) outs(%26 : tensor<2x40x8xf32>) -> tensor<2x40x8xf32>
  return %27 : tensor<2x40x8xf32>
}

func.func @grouped(%arg0: tensor<2x12x4x8xf32>, %arg1: tensor<2x12x2x8xf32>, %arg2: tensor<2x12x2x8xf32>) -> tensor<2x12x4x8xf32> {
  %cst = arith.constant 0xFF800000 : f32
  %cst_0 = arith.constant -2.38197633E+38 : f32
  %cst_1 = arith.constant 0.353553385 : f32
  %cst_2 = arith.constant 0.000000e+00 : f32
  %expanded = tensor.expand_shape %arg0 [[0], [1], [2, 3], [4]] output_shape [2, 12, 2, 2, 8] : tensor<2x12x4x8xf32> into tensor<2x12x2x2x8xf32>
  %0 = tensor.empty() : tensor<2x2x12x2x8xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d0, d2, d1, d3, d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%expanded : tensor<2x12x2x2x8xf32>) outs(%0 : tensor<2x2x12x2x8xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x2x12x2x8xf32>
  %2 = tensor.empty() : tensor<2x2x8x12xf32>
  %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d3, d1, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg1 : tensor<2x12x2x8xf32>) outs(%2 : tensor<2x2x8x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x2x8x12xf32>
  %collapsed = tensor.collapse_shape %1 [[0, 1], [2, 3], [4]] : tensor<2x2x12x2x8xf32> into tensor<4x24x8xf32>
  %collapsed_3 = tensor.collapse_shape %3 [[0, 1], [2], [3]] : tensor<2x2x8x12xf32> into tensor<4x8x12xf32>
  %4 = tensor.empty() : tensor<4x24x12xf32>
  %5 = linalg.fill ins(%cst_2 : f32) outs(%4 : tensor<4x24x12xf32>) -> tensor<4x24x12xf32>
  %6 = linalg.batch_matmul ins(%collapsed, %collapsed_3 : tensor<4x24x8xf32>, tensor<4x8x12xf32>) outs(%5 : tensor<4x24x12xf32>) -> tensor<4x24x12xf32>
  %expanded_4 = tensor.expand_shape %6 [[0, 1], [2, 3], [4]] output_shape [2, 2, 12, 2, 12] : tensor<4x24x12xf32> into tensor<2x2x12x2x12xf32>
  %7 = tensor.empty() : tensor<2x2x12x2x12xf32>
  %8 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%expanded_4 : tensor<2x2x12x2x12xf32>) outs(%7 : tensor<2x2x12x2x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    %50 = arith.mulf %in, %cst_1 : f32
    linalg.yield %50 : f32
  } -> tensor<2x2x12x2x12xf32>
  %9 = tensor.empty() : tensor<12x12xi32>
  %10 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} outs(%9 : tensor<12x12xi32>) {
  ^bb0(%out: i32):
    %50 = linalg.index 0 : index
    %51 = arith.index_cast %50 : index to i32
    linalg.yield %51 : i32
  } -> tensor<12x12xi32>
  %11 = tensor.empty() : tensor<12x12xi32>
  %12 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} outs(%11 : tensor<12x12xi32>) {
  ^bb0(%out: i32):
    %50 = linalg.index 1 : index
    %51 = arith.index_cast %50 : index to i32
    linalg.yield %51 : i32
  } -> tensor<12x12xi32>
  %13 = tensor.empty() : tensor<12x12xi1>
  %14 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%10, %12 : tensor<12x12xi32>, tensor<12x12xi32>) outs(%13 : tensor<12x12xi1>) {
  ^bb0(%in: i32, %in_9: i32, %out: i1):
    %50 = arith.cmpi sge, %in, %in_9 : i32
    linalg.yield %50 : i1
  } -> tensor<12x12xi1>
  %15 = tensor.empty() : tensor<2x2x12x12xi1>
  %16 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%14 : tensor<12x12xi1>) outs(%15 : tensor<2x2x12x12xi1>) {
  ^bb0(%in: i1, %out: i1):
    linalg.yield %in : i1
  } -> tensor<2x2x12x12xi1>
  %17 = tensor.empty() : tensor<2x2x2x12x12xi1>
  %18 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d1, d2, d3, d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%16 : tensor<2x2x12x12xi1>) outs(%17 : tensor<2x2x2x12x12xi1>) {
  ^bb0(%in: i1, %out: i1):
    linalg.yield %in : i1
  } -> tensor<2x2x2x12x12xi1>
  %19 = tensor.empty() : tensor<2x2x2x12x12xf32>
  %20 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d1, d2, d3, d0, d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%8 : tensor<2x2x12x2x12xf32>) outs(%19 : tensor<2x2x2x12x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x2x2x12x12xf32>
  %21 = tensor.empty() : tensor<2x2x2x12x12xf32>
  %22 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%18, %20 : tensor<2x2x2x12x12xi1>, tensor<2x2x2x12x12xf32>) outs(%21 : tensor<2x2x2x12x12xf32>) {
  ^bb0(%in: i1, %in_9: f32, %out: f32):
    %50 = arith.select %in, %in_9, %cst_0 : f32
    linalg.yield %50 : f32
  } -> tensor<2x2x2x12x12xf32>
  %23 = tensor.empty() : tensor<2x2x2x12xf32>
  %24 = linalg.fill ins(%cst : f32) outs(%23 : tensor<2x2x2x12xf32>) -> tensor<2x2x2x12xf32>
  %25 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction"]} ins(%22 : tensor<2x2x2x12x12xf32>) outs(%24 : tensor<2x2x2x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    %50 = arith.maximumf %out, %in : f32
    linalg.yield %50 : f32
  } -> tensor<2x2x2x12xf32>
  %26 = tensor.empty() : tensor<2x2x2x12x12xf32>
  %27 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%25 : tensor<2x2x2x12xf32>) outs(%26 : tensor<2x2x2x12x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x2x2x12x12xf32>
  %28 = tensor.empty() : tensor<2x2x2x12x12xf32>
  %29 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%22, %27 : tensor<2x2x2x12x12xf32>, tensor<2x2x2x12x12xf32>) outs(%28 : tensor<2x2x2x12x12xf32>) {
  ^bb0(%in: f32, %in_9: f32, %out: f32):
    %50 = arith.subf %in, %in_9 : f32
    linalg.yield %50 : f32
  } -> tensor<2x2x2x12x12xf32>
  %30 = tensor.empty() : tensor<2x2x2x12x12xf32>
  %31 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%29 : tensor<2x2x2x12x12xf32>) outs(%30 : tensor<2x2x2x12x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    %50 = math.exp %in : f32
    linalg.yield %50 : f32
  } -> tensor<2x2x2x12x12xf32>
  %32 = tensor.empty() : tensor<2x2x2x12xf32>
  %33 = linalg.fill ins(%cst_2 : f32) outs(%32 : tensor<2x2x2x12xf32>) -> tensor<2x2x2x12xf32>
  %34 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction"]} ins(%31 : tensor<2x2x2x12x12xf32>) outs(%33 : tensor<2x2x2x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    %50 = arith.addf %out, %in : f32
    linalg.yield %50 : f32
  } -> tensor<2x2x2x12xf32>
  %35 = tensor.empty() : tensor<2x2x2x12x12xf32>
  %36 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%34 : tensor<2x2x2x12xf32>) outs(%35 : tensor<2x2x2x12x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x2x2x12x12xf32>
  %37 = tensor.empty() : tensor<2x2x2x12x12xf32>
  %38 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%31, %36 : tensor<2x2x2x12x12xf32>, tensor<2x2x2x12x12xf32>) outs(%37 : tensor<2x2x2x12x12xf32>) {
  ^bb0(%in: f32, %in_9: f32, %out: f32):
    %50 = arith.divf %in, %in_9 : f32
    linalg.yield %50 : f32
  } -> tensor<2x2x2x12x12xf32>
  %39 = tensor.empty() : tensor<2x2x8x12xf32>
  %40 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d3, d1, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg2 : tensor<2x12x2x8xf32>) outs(%39 : tensor<2x2x8x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x2x8x12xf32>
  %41 = tensor.empty() : tensor<2x2x12x2x12xf32>
  %42 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d3, d0, d1, d4, d2)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%38 : tensor<2x2x2x12x12xf32>) outs(%41 : tensor<2x2x12x2x12xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x2x12x2x12xf32>
  %collapsed_5 = tensor.collapse_shape %40 [[0, 1], [2], [3]] : tensor<2x2x8x12xf32> into tensor<4x8x12xf32>
  %collapsed_6 = tensor.collapse_shape %42 [[0, 1], [2], [3, 4]] : tensor<2x2x12x2x12xf32> into tensor<4x12x24xf32>
  %43 = tensor.empty() : tensor<4x8x24xf32>
  %44 = linalg.fill ins(%cst_2 : f32) outs(%43 : tensor<4x8x24xf32>) -> tensor<4x8x24xf32>
  %45 = linalg.batch_matmul ins(%collapsed_5, %collapsed_6 : tensor<4x8x12xf32>, tensor<4x12x24xf32>) outs(%44 : tensor<4x8x24xf32>) -> tensor<4x8x24xf32>
  %expanded_7 = tensor.expand_shape %45 [[0, 1], [2], [3, 4]] output_shape [2, 2, 8, 2, 12] : tensor<4x8x24xf32> into tensor<2x2x8x2x12xf32>
  %46 = tensor.empty() : tensor<2x2x12x2x8xf32>
  %47 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d1, d3, d4, d0, d2)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%expanded_7 : tensor<2x2x8x2x12xf32>) outs(%46 : tensor<2x2x12x2x8xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x2x12x2x8xf32>
  %48 = tensor.empty() : tensor<2x12x2x2x8xf32>
  %49 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d3, d0, d1, d2, d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%47 : tensor<2x2x12x2x8xf32>) outs(%48 : tensor<2x12x2x2x8xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x12x2x2x8xf32>
  %collapsed_8 = tensor.collapse_shape %49 [[0], [1], [2, 3], [4]] : tensor<2x12x2x2x8xf32> into tensor<2x12x4x8xf32>
  return %collapsed_8 : tensor<2x12x4x8xf32>
}

