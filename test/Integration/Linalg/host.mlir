// RUN: %python %S/Inputs/second_opinion.py %s %t --host

// Functions that mcemm can take only parts of still compute what they did.

// CASE @around_a_reduction(7x6)
func.func @around_a_reduction(%x: tensor<?x6xf32>, %w: tensor<6x6xf32>) -> (tensor<?x6xf32>, tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %rows = tensor.dim %x, %c0 : tensor<?x6xf32>
  %e = tensor.empty(%rows) : tensor<?x6xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%e : tensor<?x6xf32>) -> tensor<?x6xf32>
  %p = linalg.matmul ins(%x, %w : tensor<?x6xf32>, tensor<6x6xf32>) outs(%zeros : tensor<?x6xf32>) -> tensor<?x6xf32>
  %again = tensor.dim %p, %c0 : tensor<?x6xf32>
  %e1 = tensor.empty(%again) : tensor<?xf32>
  %start = linalg.fill ins(%zero : f32) outs(%e1 : tensor<?xf32>) -> tensor<?xf32>
  %h = math.absf %p : tensor<?x6xf32>
  %sums = linalg.reduce { arith.addf } ins(%h : tensor<?x6xf32>) outs(%start : tensor<?xf32>) dimensions = [1]
  %spread = linalg.broadcast ins(%sums : tensor<?xf32>) outs(%e : tensor<?x6xf32>) dimensions = [1]
  %q = linalg.matmul ins(%h, %w : tensor<?x6xf32>, tensor<6x6xf32>) outs(%zeros : tensor<?x6xf32>) -> tensor<?x6xf32>
  %d = arith.subf %q, %spread : tensor<?x6xf32>
  return %d, %sums : tensor<?x6xf32>, tensor<?xf32>
}

// CASE @in_a_loop()
func.func @in_a_loop(%x: tensor<5x2xf32>) -> tensor<5x2xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %w = arith.constant dense<[[1.0, 2.0], [-1.0, 0.5]]> : tensor<2x2xf32>
  %d = scf.for %i = %c0 to %c3 step %c1 iter_args(%h = %x) -> tensor<5x2xf32> {
    %e = tensor.empty() : tensor<5x2xf32>
    %start = linalg.copy ins(%x : tensor<5x2xf32>) outs(%e : tensor<5x2xf32>) -> tensor<5x2xf32>
    %p = linalg.matmul ins(%h, %w : tensor<5x2xf32>, tensor<2x2xf32>) outs(%start : tensor<5x2xf32>) -> tensor<5x2xf32>
    %next = bufferization.materialize_in_destination %p in %h : (tensor<5x2xf32>, tensor<5x2xf32>) -> tensor<5x2xf32>
    scf.yield %next : tensor<5x2xf32>
  }
  return %d : tensor<5x2xf32>
}

!top = memref<4x4xf32, strided<[4, 1]>>
!middle = memref<4x4xf32, strided<[4, 1], offset: 8>>

// The second product reads half of what the first writes, under another name.
// CASE @overlapping_views()
func.func @overlapping_views(%a: memref<4x4xf32>, %big: memref<6x4xf32>, %d: memref<4x4xf32>) {
  %top = memref.subview %big[0, 0] [4, 4] [1, 1] : memref<6x4xf32> to !top
  %middle = memref.subview %big[2, 0] [4, 4] [1, 1] : memref<6x4xf32> to !middle
  linalg.matmul ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%top : !top)
  linalg.matmul ins(%middle, %a : !middle, memref<4x4xf32>) outs(%d : memref<4x4xf32>)
  return
}

// CASE @store_between()
func.func @store_between(%a: memref<4x4xf32>, %d: memref<4x4xf32>) {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %seven = arith.constant 7.0 : f32
  %t = memref.alloc() : memref<4x4xf32>
  linalg.fill ins(%zero : f32) outs(%t : memref<4x4xf32>)
  linalg.matmul ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%t : memref<4x4xf32>)
  linalg.abs ins(%t : memref<4x4xf32>) outs(%d : memref<4x4xf32>)
  memref.store %seven, %a[%c1, %c1] : memref<4x4xf32>
  memref.dealloc %t : memref<4x4xf32>
  linalg.matmul ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%d : memref<4x4xf32>)
  return
}
