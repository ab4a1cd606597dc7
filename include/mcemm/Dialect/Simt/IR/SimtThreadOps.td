//===- SimtThreadOps.td - What a SIMD-group or one thread does ------------===//

def Simt_Elements
    : AnyTypeOf<[Gemm_Scalar, FixedVectorOfRankAndType<[1], [Gemm_Scalar]>]>;

// An op that needs every lane counts as reading memory. If it had no effect,
// `--control-flow-sink` would move it into a branch that only some lanes take.
defvar Simt_NeedsAllLanes = MemoryEffects<[MemRead]>;

def Simt_ReadOp
    : Simt_Op<"read", [AttrSizedOperandSegments, Simt_AccessOpInterface]> {
  let summary = "Reads an element, or several that are neighbours in a row";
  let description = [{
    Internal. With `if`, and a false condition, nothing is read and the result
    is zero. With `partial(%first, %end)` the elements are numbered from
    `%first`, and those from `%end` on are not read and are zero. The address is
    a multiple of `align` bytes. Complex numbers may be read as a vector of
    their parts, and bytes, unless `partial`, as wider numbers that are aligned.

    ```mlir
    %v = simt.read %a[%row, %k] if %inside partial(%k, %end) align 16
        : tensor<?x?xf16>, vector<8xf16>
    ```

    `vector.transfer_read` knows no alignment, and takes its bounds from its
    indices, so a guard would not survive turning those into a moving pointer.
  }];
  let arguments = (ins Arg<Simt_Matrix, "", [MemRead]>:$matrix,
                       Variadic<Index>:$indices, Optional<I1>:$condition,
                       Optional<Index>:$first, Optional<Index>:$end,
                       ConfinedAttr<I64Attr, [IntPowerOf2]>:$align);
  let results = (outs Simt_Elements:$result);
  let assemblyFormat = [{
    $matrix `[` $indices `]` (`if` $condition^)?
    (`partial` `(` $first^ `,` $end `)`)? `align` $align attr-dict `:`
    type($matrix) `,` type($result)
  }];
  let hasVerifier = 1;
  let hasFolder = 1;
}

def Simt_WriteOp : Simt_Op<"write", [Simt_AccessOpInterface]> {
  let summary = "Writes an element, or several that are neighbours in a row";
  let description = [{
    Internal. The counterpart of `simt.read`.

    ```mlir
    simt.write %v, %d[%row, %column] align 4 : vector<2xf16>, memref<?x?xf16>
    ```
  }];
  let arguments = (ins Simt_Elements:$value,
                       Arg<AnyMemRef, "", [MemWrite]>:$matrix,
                       Variadic<Index>:$indices,
                       ConfinedAttr<I64Attr, [IntPowerOf2]>:$align);
  let assemblyFormat = [{
    $value `,` $matrix `[` $indices `]` `align` $align attr-dict `:`
    type($value) `,` type($matrix)
  }];
  let hasVerifier = 1;
  let hasFolder = 1;
}

def Simt_StoreOp : Simt_Op<"store", [AttrSizedOperandSegments,
                                     MemoryEffects<[MemWrite]>]> {
  let summary = "Passes a thread's sums through the epilogue into the results";
  let description = [{
    Internal. The sums are neighbours in a row, and the column of the first is a
    multiple of their number. If the epilogue takes two sums, each neighbour
    has two in turn. With `into`, what the epilogue gives goes to that place in
    threadgroup memory instead, for other ops to move to the only result.

    ```mlir
    simt.store %x, %y at [%row, %column] : f32, f32
    ```
  }];
  let arguments = (ins Variadic<Gemm_Scalar>:$sums, Variadic<Index>:$indices,
                       Optional<AnyMemRef>:$buffer, Variadic<Index>:$place);
  let assemblyFormat = [{
    $sums `at` `[` $indices `]`
    (`into` $buffer^ `[` $place `]` `(` type($buffer) `)`)? attr-dict `:`
    type($sums)
  }];
  let builders = [
    OpBuilder<(ins "::mlir::ValueRange":$sums, "::mlir::ValueRange":$indices), [{
      build($_builder, $_state, sums, indices, ::mlir::Value(), {});
    }]>
  ];
  let hasVerifier = 1;
}

def Simt_PrefetchOp : Simt_Op<"prefetch", [Simt_AccessOpInterface]> {
  let summary = "Asks for the cache line that holds an element";
  let description = [{
    Internal. It changes no result, and the element may lie past the matrix.
    Unlike `memref.prefetch`, it takes a tensor too.

    ```mlir
    simt.prefetch %b[%next_row, %k] : tensor<?x?xi8>
    ```
  }];
  let arguments = (ins Simt_Matrix:$matrix, Variadic<Index>:$indices);
  let assemblyFormat = "$matrix `[` $indices `]` attr-dict `:` type($matrix)";
  let hasVerifier = 1;
}

def Simt_AddressOp : Simt_Op<"address", [Pure, Simt_AccessOpInterface]> {
  let summary = "Where an element lies, for an instruction that takes a number";
  let description = [{
    Internal. An `index` in threadgroup memory, and an `i64` in device memory.

    ```mlir
    %from = simt.address %a[%row, %k] : tensor<?x?xf16> -> i64
    ```
  }];
  let arguments = (ins Simt_Matrix:$matrix, Variadic<Index>:$indices);
  let results = (outs AnyTypeOf<[Index, I64]>:$result);
  let assemblyFormat =
      "$matrix `[` $indices `]` attr-dict `:` type($matrix) `->` type($result)";
}

def Simt_OffsetOp
    : Simt_Op<"offset", [Pure, AllTypesMatch<["base", "result"]>]> {
  let summary = "Moves the start of a flat buffer";
  let description = [{
    Internal. Pointer addition, in elements. Offsets into device memory are i64,
    since they may pass 2^32. The result may lie outside the buffer, which a
    `memref.subview` may not, as long as nothing is accessed there.

    ```mlir
    %next = simt.offset %pointer by %step : memref<?xf16>, i64
    ```
  }];
  let arguments = (ins MemRefRankOf<[Gemm_Scalar], [1]>:$base,
                       AnyTypeOf<[Index, I64]>:$distance);
  let results = (outs MemRefRankOf<[Gemm_Scalar], [1]>:$result);
  let assemblyFormat =
      "$base `by` $distance attr-dict `:` type($base) `,` type($distance)";
  let hasFolder = 1;
}

def Simt_ReinterpretOp : Simt_Op<"reinterpret", [Pure]> {
  let summary = "Takes the same bytes as another type";
  let description = [{
    Internal. The first element of a vector has the lowest bits. Unlike
    `arith.bitcast` and `vector.bitcast`, it may go between a vector and a
    scalar.

    ```mlir
    %pair = simt.reinterpret %word : i32 to vector<2xf16>
    ```
  }];
  let arguments = (ins Simt_Elements:$value);
  let results = (outs Simt_Elements:$result);
  let assemblyFormat = "$value attr-dict `:` type($value) `to` type($result)";
  let hasVerifier = 1;
  let hasFolder = 1;
}

class Simt_Sixteen<Type element> : FixedVectorOfLengthAndType<[16], [element]>,
    BuildableType<"::mlir::VectorType::get(16, " # element.builderCall # ")">;

def Simt_LookUpOp : Simt_Op<"look_up", [
    Pure, AllTypesMatch<["table", "result"]>]> {
  let summary = "Picks an element of a vector for each lane of another";
  let description = [{
    Internal. Only the low 4 bits of an index count.

    ```mlir
    %levels = simt.look_up %table[%codes]
    ```
  }];
  let arguments = (ins Simt_Sixteen<F32>:$table, Simt_Sixteen<I32>:$indices);
  let results = (outs Simt_Sixteen<F32>:$result);
  let assemblyFormat = "$table `[` $indices `]` attr-dict";
}

def Simt_ZeroFragmentOp : Simt_Op<"zero_fragment", [Simt_NeedsAllLanes]> {
  let summary = "A fragment of zeros";
  let description = [{ Internal. }];
  let results = (outs Simt_FragmentType:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def Simt_LoadFragmentOp : Simt_Op<"load_fragment", [
    AttrSizedOperandSegments, Simt_AccessOpInterface]> {
  let summary = "Loads a fragment that lies wholly within a matrix";
  let description = [{
    Internal. All lanes must reach it together. A flat buffer has no rows, so
    with one the op has a `stride`, in elements.

    ```mlir
    %f = simt.load_fragment %b[%n, %k] transposed : tensor<?x?xf16>, <8x8xf16>
    ```
  }];
  let arguments = (ins Arg<Simt_Matrix, "", [MemRead]>:$matrix,
                       Variadic<Index>:$indices, Optional<Index>:$stride,
                       UnitAttr:$transposed);
  let results = (outs Simt_FragmentType:$result);
  let assemblyFormat = [{
    $matrix `[` $indices `]` (`stride` $stride^)? (`transposed` $transposed^)?
    attr-dict `:` type($matrix) `,` type($result)
  }];
  let hasVerifier = 1;
  let hasFolder = 1;
}

def Simt_MmaOp : Simt_Op<"mma", [
    Simt_NeedsAllLanes, AllTypesMatch<["a", "b"]>,
    AllTypesMatch<["accumulator", "result"]>]> {
  let summary = "Multiplies two fragments and adds a third";
  let description = [{
    Internal. All lanes must reach it together.

    ```mlir
    %d = simt.mma %a, %b, %c : <8x8xf16>, <8x8xf32>
    ```
  }];
  let arguments = (ins Simt_FragmentType:$a, Simt_FragmentType:$b,
                       Simt_FragmentType:$accumulator);
  let results = (outs Simt_FragmentType:$result);
  let assemblyFormat = [{
    $a `,` $b `,` $accumulator attr-dict `:` type($a) `,` type($accumulator)
  }];
}

def Simt_FragmentOriginOp : Simt_Op<"fragment_origin", [Pure]> {
  let summary = "Where this lane's elements lie in a fragment";
  let description = [{
    Internal. Element `e` of the lane, 0 or 1, is at `(row, column + e)`. The
    column is even.
  }];
  let results = (outs Index:$row, Index:$column);
  let assemblyFormat = "attr-dict";
}

class Simt_IsElementOfFragment<string element> : TypesMatchWith<
    "the element has the fragment's element type", "fragment", element,
    "::llvm::cast<::mcemm::simt::FragmentType>($_self).getElementType()">;

def Simt_FragmentGetOp
    : Simt_Op<"fragment_get", [Pure, Simt_IsElementOfFragment<"result">]> {
  let summary = "One of this lane's elements of a fragment";
  let description = [{ Internal. }];
  let arguments = (ins Simt_FragmentType:$fragment, Index:$position);
  let results = (outs Gemm_Float:$result);
  let assemblyFormat = "$fragment `[` $position `]` attr-dict `:` type($fragment)";
  let hasFolder = 1;
}

def Simt_FragmentSetOp : Simt_Op<"fragment_set", [
    Pure, Simt_IsElementOfFragment<"value">,
    AllTypesMatch<["fragment", "result"]>]> {
  let summary = "A fragment with one of this lane's elements replaced";
  let description = [{ Internal. }];
  let arguments = (ins Gemm_Float:$value, Simt_FragmentType:$fragment,
                       Index:$position);
  let results = (outs Simt_FragmentType:$result);
  let assemblyFormat =
      "$value `,` $fragment `[` $position `]` attr-dict `:` type($fragment)";
}
