//===- MSLSimdOps.td - What the lanes of a SIMD-group do together ---------===//
//
// An op that needs every lane counts as reading memory. If it had no effect,
// `--control-flow-sink` would move it into a branch that only some lanes take.
//
//===----------------------------------------------------------------------===//

defvar MSL_NeedsAllLanes = MemoryEffects<[MemRead]>;

def MSL_MatrixFillOp : MSL_Op<"matrix_fill", [
    MSL_NeedsAllLanes, MSL_ElementOf<"result", "MatrixType", "value">]> {
  let summary = "A matrix whose 64 elements have one value";
  let description = [{
    Prints as `make_filled_simdgroup_matrix`.

    ```mlir
    %zeros = msl.matrix_fill %zero : !msl.matrix<f32>
    ```
  }];
  let arguments = (ins AnyFloat:$value);
  let results = (outs MSL_MatrixType:$result);
  let builders = [
    OpBuilder<(ins "::mlir::Value":$value), [{
      build($_builder, $_state, MatrixType::get(value.getType()), value);
    }]>
  ];
  let assemblyFormat = "$value attr-dict `:` qualified(type($result))";
}

def MSL_MatrixLoadOp : MSL_Op<"matrix_load"> {
  let summary = "Reads a matrix from device or threadgroup memory";
  let description = [{
    Element (r, c) is `pointer[r * stride + c]`, or `pointer[c * stride + r]` if
    `transposed`. It neither converts nor checks bounds. All lanes must reach it
    together, with the same operands.

    ```mlir
    %a = msl.matrix_load %p, %stride transposed
        : !msl.ptr<threadgroup f16>, index -> !msl.matrix<f16>
    ```
  }];
  let arguments = (ins Arg<MSL_PointerType, "", [MemRead]>:$pointer,
                       MSL_Offset:$stride, UnitAttr:$transposed);
  let results = (outs MSL_MatrixType:$result);
  let builders = [
    OpBuilder<(ins "::mlir::Value":$pointer, "::mlir::Value":$stride,
                   "bool":$transposed), [{
      auto type = ::llvm::cast<PointerType>(pointer.getType());
      build($_builder, $_state, MatrixType::get(type.getElementType()), pointer,
            stride, transposed);
    }]>
  ];
  let assemblyFormat = [{
    $pointer `,` $stride (`transposed` $transposed^)? attr-dict `:`
    qualified(type($pointer)) `,` type($stride) `->` qualified(type($result))
  }];
  let hasVerifier = 1;
}

def MSL_MatrixStoreOp : MSL_Op<"matrix_store"> {
  let summary = "Writes a matrix to device or threadgroup memory";
  let description = [{
    The inverse of `msl.matrix_load`, under the same rules.

    ```mlir
    msl.matrix_store %d, %p, %stride
        : !msl.matrix<f32>, !msl.ptr<device f32>, index
    ```
  }];
  let arguments = (ins MSL_MatrixType:$value,
                       Arg<MSL_PointerType, "", [MemWrite]>:$pointer,
                       MSL_Offset:$stride, UnitAttr:$transposed);
  let assemblyFormat = [{
    $value `,` $pointer `,` $stride (`transposed` $transposed^)? attr-dict `:`
    qualified(type($value)) `,` qualified(type($pointer)) `,` type($stride)
  }];
  let hasVerifier = 1;
}

def MSL_MatrixMmaOp : MSL_Op<"matrix_mma", [
    MSL_NeedsAllLanes, AllTypesMatch<["lhs", "rhs"]>,
    AllTypesMatch<["acc", "result"]>]> {
  let summary = "Multiplies two matrices and adds a third";
  let description = [{
    Computes `lhs * rhs + acc` and prints as `simdgroup_multiply_accumulate`.
    The accumulator has the factors' element type or `f32`. All lanes must reach
    it together, so guard the edges of a tile per SIMD-group, never per thread.

    ```mlir
    %d = msl.matrix_mma %a, %b, %c : !msl.matrix<f16>, !msl.matrix<f32>
    ```
  }];
  let arguments = (ins MSL_MatrixType:$lhs, MSL_MatrixType:$rhs,
                       MSL_MatrixType:$acc);
  let results = (outs MSL_MatrixType:$result);
  let assemblyFormat = [{
    $lhs `,` $rhs `,` $acc attr-dict `:` qualified(type($lhs)) `,`
    qualified(type($acc))
  }];
  let hasVerifier = 1;
}

def MSL_MatrixGetOp : MSL_Op<"matrix_get", [
    Pure, MSL_ElementOf<"matrix", "MatrixType", "result">]> {
  let summary = "Reads one of this lane's two elements of a matrix";
  let description = [{
    Prints as `matrix.thread_elements()[e]`, where `e` is 0 or 1. With b0 to b4
    the bits of the lane's index, the element is at row `4*b4 + 2*b2 + b1` and
    column `4*b3 + 2*b0 + e`. Apple does not document this, but MLX relies on it.

    ```mlir
    %x = msl.matrix_get %m[%e] : !msl.matrix<f32>
    ```
  }];
  let arguments = (ins MSL_MatrixType:$matrix, Index:$position);
  let results = (outs AnyFloat:$result);
  let assemblyFormat = [{
    $matrix `[` $position `]` attr-dict `:` qualified(type($matrix))
  }];
  let hasVerifier = 1;
}

def MSL_MatrixSetOp : MSL_Op<"matrix_set", [
    Pure, AllTypesMatch<["matrix", "result"]>,
    MSL_ElementOf<"matrix", "MatrixType", "value">]> {
  let summary = "A matrix with one of this lane's two elements replaced";
  let description = [{
    Prints as `matrix.thread_elements()[e] = value;`, on a copy if the operand
    is still needed. See `msl.matrix_get` for where the element is.

    ```mlir
    %next = msl.matrix_set %x, %m[%e] : !msl.matrix<f32>
    ```
  }];
  let arguments = (ins AnyFloat:$value, MSL_MatrixType:$matrix,
                       Index:$position);
  let results = (outs MSL_MatrixType:$result);
  let assemblyFormat = [{
    $value `,` $matrix `[` $position `]` attr-dict `:` qualified(type($matrix))
  }];
  let hasVerifier = 1;
}

def MSL_SimdScalar : AnyTypeOf<[F16, F32, I8, I16, I32, Index]>;
def MSL_SimdData : AnyTypeOf<[MSL_SimdScalar, F64,
    FixedVectorOfLengthAndType<[2, 3, 4], [MSL_SimdScalar]>],
    "f16, f32, an integer of 8 to 32 bits, or a vector of 2 to 4 of them, or f64">;

def MSL_SimdSumOp : MSL_Op<"simd_sum", [
    MSL_NeedsAllLanes, AllTypesMatch<["value", "result"]>]> {
  let summary = "The sum of a value over the SIMD-group";
  let description = [{
    All lanes must reach it together, and each receives the sum. The order of
    the additions is unspecified.

    ```mlir
    %total = msl.simd_sum %x : f32
    ```
  }];
  let arguments = (ins MSL_SimdData:$value);
  let results = (outs MSL_SimdData:$result);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

def MSL_SimdShuffleOp : MSL_Op<"simd_shuffle", [
    MSL_NeedsAllLanes, AllTypesMatch<["value", "result"]>]> {
  let summary = "The value held by another lane";
  let description = [{
    Metal only. All lanes must reach it together, and each may name another.

    ```mlir
    %other = msl.simd_shuffle %x, %lane : f32
    ```
  }];
  let arguments = (ins MSL_SimdData:$value, Index:$lane);
  let results = (outs MSL_SimdData:$result);
  let assemblyFormat = "$value `,` $lane attr-dict `:` type($value)";
}

def MSL_SimdShuffleXorOp : MSL_Op<"simd_shuffle_xor", [
    MSL_NeedsAllLanes, AllTypesMatch<["value", "result"]>]> {
  let summary = "The value held by the lane whose index is `lane ^ mask`";
  let description = [{
    All lanes must reach it together, with the same mask.

    ```mlir
    %other = msl.simd_shuffle_xor %x, %mask : f32
    ```
  }];
  let arguments = (ins MSL_SimdData:$value, Index:$mask);
  let results = (outs MSL_SimdData:$result);
  let assemblyFormat = "$value `,` $mask attr-dict `:` type($value)";
}
