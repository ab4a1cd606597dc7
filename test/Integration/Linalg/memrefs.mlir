// RUN: %python %S/Inputs/second_opinion.py %s %t

// Linalg on buffers, against mlir-runner.

!rows = memref<?x?xf32, strided<[?, 1], offset: ?>>

// CASE @strided(13x9, 9x17, 13x17) dispatches=1
func.func @strided(%a: !rows, %b: !rows, %d: !rows) {
  linalg.matmul ins(%a, %b : !rows, !rows) outs(%d : !rows)
  return
}

!columns = memref<7x5xf16, strided<[1, 8]>>
!spaced = memref<5xf16, strided<[3], offset: 2>>

// CASE @column_major_matvec() dispatches=1
func.func @column_major_matvec(%a: !columns, %x: !spaced, %y: memref<7xf32, strided<[?]>>) {
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%y : memref<7xf32, strided<[?]>>)
  linalg.matvec ins(%a, %x : !columns, !spaced) outs(%y : memref<7xf32, strided<[?]>>)
  return
}

!padded = memref<2x5x6xf32, strided<[?, ?, 1]>>

// The rows of two sequences are not evenly spaced, so they make a batch.
// CASE @padded_batch() dispatches=1
func.func @padded_batch(%x: !padded, %w: memref<6x6xf32>, %d: !padded) {
  linalg.contract indexing_maps = [affine_map<(b, m, n, k) -> (b, m, k)>, affine_map<(b, m, n, k) -> (n, k)>,
                                   affine_map<(b, m, n, k) -> (b, m, n)>]
      ins(%x, %w : !padded, memref<6x6xf32>) outs(%d : !padded)
  return
}

// CASE @temporaries(2x5x6, _, 2x5x6) dispatches=2
func.func @temporaries(%x: memref<?x5x6xf32>, %w: memref<6x6xf32>, %d: memref<?x5x6xf32>) {
  %c0 = arith.constant 0 : index
  %flat = memref.collapse_shape %x [[0, 1], [2]] : memref<?x5x6xf32> into memref<?x6xf32>
  %out = memref.collapse_shape %d [[0, 1], [2]] : memref<?x5x6xf32> into memref<?x6xf32>
  %rows = memref.dim %flat, %c0 : memref<?x6xf32>
  %h = memref.alloc(%rows) : memref<?x6xf32>
  memref.copy %flat, %h : memref<?x6xf32> to memref<?x6xf32>
  linalg.matmul ins(%flat, %w : memref<?x6xf32>, memref<6x6xf32>) outs(%h : memref<?x6xf32>)
  linalg.abs ins(%h : memref<?x6xf32>) outs(%h : memref<?x6xf32>)
  linalg.matmul ins(%h, %w : memref<?x6xf32>, memref<6x6xf32>) outs(%out : memref<?x6xf32>)
  memref.dealloc %h : memref<?x6xf32>
  return
}

// The product's result replaces its own operand.
// CASE @overwrites_operand() dispatches=2
func.func @overwrites_operand(%x: memref<70x70xf32>, %w: memref<70x70xf32>) {
  %zero = arith.constant 0.0 : f32
  %t = memref.alloca() : memref<70x70xf32>
  linalg.fill ins(%zero : f32) outs(%t : memref<70x70xf32>)
  linalg.matmul ins(%x, %w : memref<70x70xf32>, memref<70x70xf32>) outs(%t : memref<70x70xf32>)
  linalg.copy ins(%t : memref<70x70xf32>) outs(%x : memref<70x70xf32>)
  return
}

// The second product needs what %d held before the first.
// CASE @reads_old_contents() dispatches=3
func.func @reads_old_contents(%a: memref<6x6xf32>, %d: memref<6x6xf32>, %e: memref<6x6xf32>) {
  %old = memref.alloca() : memref<6x6xf32>
  memref.copy %d, %old : memref<6x6xf32> to memref<6x6xf32>
  linalg.matmul ins(%a, %a : memref<6x6xf32>, memref<6x6xf32>) outs(%d : memref<6x6xf32>)
  linalg.matmul ins(%old, %d : memref<6x6xf32>, memref<6x6xf32>) outs(%e : memref<6x6xf32>)
  return
}

// CASE @swaps() dispatches=3
func.func @swaps(%x: memref<4x3xf32>, %y: memref<4x3xf32>) {
  %t = memref.alloca() : memref<4x3xf32>
  memref.copy %x, %t : memref<4x3xf32> to memref<4x3xf32>
  memref.copy %y, %x : memref<4x3xf32> to memref<4x3xf32>
  memref.copy %t, %y : memref<4x3xf32> to memref<4x3xf32>
  return
}
