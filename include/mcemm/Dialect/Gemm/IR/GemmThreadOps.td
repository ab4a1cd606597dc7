//===- GemmThreadOps.td - What a SIMD-group or one thread does ------------===//

def Gemm_Elements
    : AnyTypeOf<[Gemm_Scalar, FixedVectorOfRankAndType<[1], [Gemm_Scalar]>]>;

def Gemm_ReadOp
    : Gemm_Op<"read", [AttrSizedOperandSegments, Gemm_AccessOpInterface]> {
  let summary = "Reads an element, or several that are neighbours in a row";
  let description = [{
    Internal. With `if`, and a false condition, nothing is read and the result
    is zero. With `partial(%first, %end)` the elements are numbered from
    `%first`, and those from `%end` on are not read and are zero. The address is
    a multiple of `align` bytes. Complex numbers may be read as a vector of
    their parts, and bytes, unless `partial`, as wider numbers that are aligned.

    ```mlir
    %v = gemm.read %a[%row, %k] if %inside partial(%k, %end) align 16
        : tensor<?x?xf16>, vector<8xf16>
    ```

    `vector.transfer_read` knows no alignment, and takes its bounds from its
    indices, so a guard would not survive turning those into a moving pointer.
  }];
  let arguments = (ins Arg<Gemm_Matrix, "", [MemRead]>:$matrix,
                       Variadic<Index>:$indices, Optional<I1>:$condition,
                       Optional<Index>:$first, Optional<Index>:$end,
                       ConfinedAttr<I64Attr, [IntPowerOf2]>:$align);
  let results = (outs Gemm_Elements:$result);
  let assemblyFormat = [{
    $matrix `[` $indices `]` (`if` $condition^)?
    (`partial` `(` $first^ `,` $end `)`)? `align` $align attr-dict `:`
    type($matrix) `,` type($result)
  }];
  let hasVerifier = 1;
}

def Gemm_WriteOp : Gemm_Op<"write", [Gemm_AccessOpInterface]> {
  let summary = "Writes an element, or several that are neighbours in a row";
  let description = [{
    Internal. The counterpart of `gemm.read`.

    ```mlir
    gemm.write %v, %d[%row, %column] align 4 : vector<2xf16>, memref<?x?xf16>
    ```
  }];
  let arguments = (ins Gemm_Elements:$value,
                       Arg<AnyMemRef, "", [MemWrite]>:$matrix,
                       Variadic<Index>:$indices,
                       ConfinedAttr<I64Attr, [IntPowerOf2]>:$align);
  let assemblyFormat = [{
    $value `,` $matrix `[` $indices `]` `align` $align attr-dict `:`
    type($value) `,` type($matrix)
  }];
  let hasVerifier = 1;
}

def Gemm_StoreOp : Gemm_Op<"store", [AttrSizedOperandSegments,
                                     MemoryEffects<[MemWrite]>]> {
  let summary = "Passes a thread's sums through the epilogue into the results";
  let description = [{
    Internal. The sums are neighbours in a row, and the column of the first is a
    multiple of their number. If the epilogue takes two sums, each neighbour
    has two in turn.

    ```mlir
    gemm.store %x, %y at [%row, %column] : f32, f32
    ```
  }];
  let arguments = (ins Variadic<Gemm_Scalar>:$sums, Variadic<Index>:$indices);
  let assemblyFormat = "$sums `at` `[` $indices `]` attr-dict `:` type($sums)";
  let hasVerifier = 1;
}

def Gemm_OffsetOp
    : Gemm_Op<"offset", [Pure, AllTypesMatch<["base", "result"]>]> {
  let summary = "Moves the start of a flat buffer";
  let description = [{
    Internal. Pointer addition, in elements. Offsets into device memory are i64,
    since they may pass 2^32. The result may lie outside the buffer, which a
    `memref.subview` may not, as long as nothing is accessed there.

    ```mlir
    %next = gemm.offset %pointer by %step : memref<?xf16>, i64
    ```
  }];
  let arguments = (ins MemRefRankOf<[Gemm_Scalar], [1]>:$base,
                       AnyTypeOf<[Index, I64]>:$distance);
  let results = (outs MemRefRankOf<[Gemm_Scalar], [1]>:$result);
  let assemblyFormat =
      "$base `by` $distance attr-dict `:` type($base) `,` type($distance)";
}

def Gemm_ReinterpretOp : Gemm_Op<"reinterpret", [Pure]> {
  let summary = "Takes the same bytes as another type";
  let description = [{
    Internal. The first element of a vector has the lowest bits. Unlike
    `arith.bitcast` and `vector.bitcast`, it may go between a vector and a
    scalar.

    ```mlir
    %pair = gemm.reinterpret %word : i32 to vector<2xf16>
    ```
  }];
  let arguments = (ins Gemm_Elements:$value);
  let results = (outs Gemm_Elements:$result);
  let assemblyFormat = "$value attr-dict `:` type($value) `to` type($result)";
  let hasVerifier = 1;
}

def Gemm_ZeroFragmentOp : Gemm_Op<"zero_fragment", [Pure]> {
  let summary = "A fragment of zeros";
  let description = [{ Internal. }];
  let results = (outs Gemm_FragmentType:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def Gemm_LoadFragmentOp : Gemm_Op<"load_fragment", [
    AttrSizedOperandSegments, Gemm_AccessOpInterface]> {
  let summary = "Loads a fragment that lies wholly within a matrix";
  let description = [{
    Internal. All lanes must reach it together. A flat buffer has no rows, so
    with one the op has a `stride`, in elements.

    ```mlir
    %f = gemm.load_fragment %b[%n, %k] transposed : tensor<?x?xf16>, <8x8xf16>
    ```
  }];
  let arguments = (ins Arg<Gemm_Matrix, "", [MemRead]>:$matrix,
                       Variadic<Index>:$indices, Optional<Index>:$stride,
                       UnitAttr:$transposed);
  let results = (outs Gemm_FragmentType:$result);
  let assemblyFormat = [{
    $matrix `[` $indices `]` (`stride` $stride^)? (`transposed` $transposed^)?
    attr-dict `:` type($matrix) `,` type($result)
  }];
  let hasVerifier = 1;
}

def Gemm_MmaOp : Gemm_Op<"mma", [
    NoMemoryEffect, AllTypesMatch<["a", "b"]>,
    AllTypesMatch<["accumulator", "result"]>]> {
  let summary = "Multiplies two fragments and adds a third";
  let description = [{
    Internal. All lanes must reach it together.

    ```mlir
    %d = gemm.mma %a, %b, %c : <8x8xf16>, <8x8xf32>
    ```
  }];
  let arguments = (ins Gemm_FragmentType:$a, Gemm_FragmentType:$b,
                       Gemm_FragmentType:$accumulator);
  let results = (outs Gemm_FragmentType:$result);
  let assemblyFormat = [{
    $a `,` $b `,` $accumulator attr-dict `:` type($a) `,` type($accumulator)
  }];
}

def Gemm_FragmentOriginOp : Gemm_Op<"fragment_origin", [Pure]> {
  let summary = "Where this lane's elements lie in a fragment";
  let description = [{
    Internal. Element `e` of the lane, 0 or 1, is at `(row, column + e)`. The
    column is even.
  }];
  let results = (outs Index:$row, Index:$column);
  let assemblyFormat = "attr-dict";
}

class Gemm_IsElementOfFragment<string element> : TypesMatchWith<
    "the element has the fragment's element type", "fragment", element,
    "::llvm::cast<::mcemm::gemm::FragmentType>($_self).getElementType()">;

def Gemm_FragmentGetOp
    : Gemm_Op<"fragment_get", [Pure, Gemm_IsElementOfFragment<"result">]> {
  let summary = "One of this lane's elements of a fragment";
  let description = [{ Internal. }];
  let arguments = (ins Gemm_FragmentType:$fragment, Index:$position);
  let results = (outs Gemm_Float:$result);
  let assemblyFormat = "$fragment `[` $position `]` attr-dict `:` type($fragment)";
}

def Gemm_FragmentSetOp : Gemm_Op<"fragment_set", [
    Pure, Gemm_IsElementOfFragment<"value">,
    AllTypesMatch<["fragment", "result"]>]> {
  let summary = "A fragment with one of this lane's elements replaced";
  let description = [{ Internal. }];
  let arguments = (ins Gemm_Float:$value, Gemm_FragmentType:$fragment,
                       Index:$position);
  let results = (outs Gemm_FragmentType:$result);
  let assemblyFormat =
      "$value `,` $fragment `[` $position `]` attr-dict `:` type($fragment)";
}
