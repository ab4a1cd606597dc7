// RUN: mcemm %s -o %t.metal && mcemm-run %t.metal
// RUN: %python %S/Inputs/dispatches.py %t.manifest.json | FileCheck %s

!t = tensor<?x?xf32>
!rows = memref<?x?xf32, strided<[?, 1], offset: ?>>

// CHECK: @accumulates_in_place: 1 dispatches, 0 scratch
func.func @accumulates_in_place(%a: !t, %b: !t, %d: !rows) {
  %old = bufferization.to_tensor %d restrict : !rows to !t
  %new = gemm.matmul %a, %b : !t, !t -> !t epilogue(%sum: f32, %m: index, %n: index) {
    %c = gemm.element %old[%m, %n] : !t
    %y = arith.addf %sum, %c : f32
    gemm.yield %y : f32
  }
  bufferization.materialize_in_destination %new in writable %d : (!t, !rows) -> ()
  return
}

// CHECK: @in_place_through_reshapes: 1 dispatches, 0 scratch
func.func @in_place_through_reshapes(%a: tensor<6x5xf32>, %b: tensor<5x4xf32>, %d: memref<2x3x4xf32>) {
  %old = bufferization.to_tensor %d restrict : memref<2x3x4xf32> to tensor<2x3x4xf32>
  %flat = tensor.collapse_shape %old [[0, 1], [2]] : tensor<2x3x4xf32> into tensor<6x4xf32>
  %p = gemm.matmul %a, %b : tensor<6x5xf32>, tensor<5x4xf32> -> tensor<6x4xf32>
      epilogue(%sum: f32, %m: index, %n: index) {
    %c = gemm.element %flat[%m, %n] : tensor<6x4xf32>
    %y = arith.addf %sum, %c : f32
    gemm.yield %y : f32
  }
  %new = tensor.expand_shape %p [[0, 1], [2]] output_shape [2, 3, 4] : tensor<6x4xf32> into tensor<2x3x4xf32>
  bufferization.materialize_in_destination %new in writable %d : (tensor<2x3x4xf32>, memref<2x3x4xf32>) -> ()
  return
}

!square = tensor<70x70xf32>
!square_buffer = memref<70x70xf32>

// CHECK: @squares_in_place: 2 dispatches, 1 scratch
func.func @squares_in_place(%x: !square_buffer) {
  %old = bufferization.to_tensor %x restrict : !square_buffer to !square
  %new = gemm.matmul %old, %old : !square, !square -> !square
  bufferization.materialize_in_destination %new in writable %x : (!square, !square_buffer) -> ()
  return
}

// CHECK: @transposes_in_place: 2 dispatches, 1 scratch
func.func @transposes_in_place(%x: !square_buffer) {
  %old = bufferization.to_tensor %x restrict : !square_buffer to !square
  %new = gemm.elementwise(%i, %j) -> !square {
    %v = gemm.element %old[%j, %i] : !square
    gemm.yield %v : f32
  }
  bufferization.materialize_in_destination %new in writable %x : (!square, !square_buffer) -> ()
  return
}

!odd = tensor<9x9xf32>
!padded = memref<9x9xf32, strided<[12, 1]>>

// The product reads a dense copy of %x, whose rows are not aligned as those of %x are.
// CHECK: @copy_loses_alignment: 3 dispatches, 1 scratch
func.func @copy_loses_alignment(%x: !padded {gemm.align = 16}, %y: !odd) -> !odd {
  %old = bufferization.to_tensor %x restrict : !padded to !odd
  bufferization.materialize_in_destination %y in writable %x : (!odd, !padded) -> ()
  %d = gemm.matmul %old, %y schedule<tile = [16, 16, 8], stages = 1> : !odd, !odd -> !odd
  return %d : !odd
}

// Likewise where the copy lies in a result that promises nothing.
// CHECK: @copy_lies_in_result: 2 dispatches, 0 scratch
func.func @copy_lies_in_result(%x: tensor<2x8x8xf32> {gemm.strides = ["far", "near"], gemm.align = 16},
                               %w: tensor<8x8xf32>) -> (tensor<16x8xf32>, tensor<16x8xf32>) {
  %rows = tensor.collapse_shape %x [[0, 1], [2]] : tensor<2x8x8xf32> into tensor<16x8xf32>
  %d = gemm.matmul %rows, %w schedule<tile = [16, 8, 8], stages = 1>
      : tensor<16x8xf32>, tensor<8x8xf32> -> tensor<16x8xf32>
  return %rows, %d : tensor<16x8xf32>, tensor<16x8xf32>
}

!columns = memref<?x?xf32, strided<[1, ?]>>

// CHECK: @column_major: 1 dispatches, 0 scratch
func.func @column_major(%x: !columns, %y: !columns, %d: !columns) {
  %a = bufferization.to_tensor %x restrict : !columns to !t
  %b = bufferization.to_tensor %y restrict : !columns to !t
  %p = gemm.matmul %a, %b transposed : !t, !t -> !t
  bufferization.materialize_in_destination %p in writable %d : (!t, !columns) -> ()
  return
}

!spaced = memref<13xf32, strided<[3], offset: 2>>

// A dimension of size 1 comes and goes with no copy, whatever the strides.
// CHECK: @spaced_vectors: 1 dispatches, 0 scratch
func.func @spaced_vectors(%a: tensor<13x13xf32>, %x: !spaced, %y: !spaced) {
  %vector = bufferization.to_tensor %x restrict : !spaced to tensor<13xf32>
  %column = tensor.expand_shape %vector [[0, 1]] output_shape [13, 1] : tensor<13xf32> into tensor<13x1xf32>
  %p = gemm.matmul %a, %column : tensor<13x13xf32>, tensor<13x1xf32> -> tensor<13x1xf32>
  %flat = tensor.collapse_shape %p [[0, 1]] : tensor<13x1xf32> into tensor<13xf32>
  bufferization.materialize_in_destination %flat in writable %y : (tensor<13xf32>, !spaced) -> ()
  return
}
