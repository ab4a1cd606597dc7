// A reduction written by hand in the msl dialect: the sum of each row of a matrix.
//
//   mcemm-translate --to-msl examples/row_sums.mlir -o sums.metal
//   mcemm-translate --to-manifest examples/row_sums.mlir -o sums.manifest.json
//   mcemm-run sums.manifest.json --param rows=3 --param columns=1000 --set x=i0 --print sums

!input = !msl.ptr<const device f16>
!output = !msl.ptr<device f32>
!shared = !msl.ptr<threadgroup f32>
!params = !msl.params<"SumParams", rows: index, columns: index>

msl.kernel @row_sums(%x: !input {mcemm.name = "x"},
                     %sums: !output {mcemm.name = "sums"}, %params: !params)
    attributes {threads = 128, mcemm.comment = "Sums each row of x. A threadgroup takes one row."} {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c128 = arith.constant 128 : index
  %zero = arith.constant 0.0 : f32
  %row = msl.id threadgroup_position_in_grid x
  %tid = msl.id thread_index_in_threadgroup
  %simd = msl.id simdgroup_index_in_threadgroup
  %lane = msl.id thread_index_in_simdgroup
  %columns = msl.param %params["columns"] : !params -> index
  %partials = msl.threadgroup_array 4 {mcemm.name = "partials"} : !shared

  %wide_row = arith.index_castui %row : index to i64
  %wide_columns = arith.index_castui %columns : index to i64
  %start = arith.muli %wide_row, %wide_columns overflow<nsw> : i64
  %values = msl.ptr_add %x, %start {mcemm.name = "row"} : !input, i64

  %own = scf.for %i = %tid to %columns step %c128 iter_args(%sum = %zero) -> f32 {
    %narrow = msl.load %values[%i : index] : !input -> f16
    %value = arith.extf %narrow : f16 to f32
    %next = arith.addf %sum, %value {mcemm.name = "sum"} : f32
    scf.yield %next : f32
  } {mcemm.comment = "Each thread sums every 128th element."}

  %partial = msl.simd_sum %own
      {mcemm.name = "partial", mcemm.comment = "Each SIMD-group leaves one partial sum."} : f32
  %is_first_lane = arith.cmpi eq, %lane, %c0 : index
  scf.if %is_first_lane {
    msl.store %partial, %partials[%simd : index] : f32, !shared
  }
  msl.barrier threadgroup mem_threadgroup

  %has_partial = arith.cmpi ult, %lane, %c4 {mcemm.comment = "One more sum joins those."} : index
  %mine = scf.if %has_partial -> f32 {
    %value = msl.load %partials[%lane : index] : !shared -> f32
    scf.yield %value : f32
  } else {
    scf.yield %zero : f32
  }
  %total = msl.simd_sum %mine {mcemm.name = "total"} : f32
  %is_first = arith.cmpi eq, %tid, %c0 : index
  scf.if %is_first {
    msl.store %total, %sums[%row : index] : f32, !output
  }
  msl.return
}

msl.program "row_sums" params !params {
  msl.buffer "x" read "f16" shape ["rows", "columns"] strides ["columns", "1"]
      bytes "rows * columns * 2"
  msl.buffer "sums" write "f32" shape ["rows"] strides ["1"] bytes "rows * 4"
  msl.dispatch @row_sums ["x", "sums", "params"] threadgroups ["rows", "1", "1"]
}
