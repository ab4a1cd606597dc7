//===- MSLMemoryOps.td - Arrays, pointers, loads and stores ---------------===//

def MSL_ThreadgroupArrayOp : MSL_Op<"threadgroup_array", [
    HasParent<"KernelOp">]> {
  let summary = "Declares memory that a threadgroup shares";
  let description = [{
    Gives a pointer to `size` elements whose first values are undefined.
    `alignment` is in bytes, at most 16; the default is an element's. A kernel's
    arrays may take 32768 bytes in all. CUDA allows 1024 and 232448.

    ```mlir
    %tile = msl.threadgroup_array 1536 align 16 : !msl.ptr<threadgroup f16>
    ```
  }];
  let arguments = (ins ConfinedAttr<I64Attr, [IntPositive]>:$size,
                       OptionalAttr<I64Attr>:$alignment);
  let results = (outs Res<MSL_PointerType, "", [MemAlloc]>:$result);
  let builders = [
    OpBuilder<(ins "::mlir::Type":$elementType, "int64_t":$size,
                   "int64_t":$alignment), [{
      build($_builder, $_state,
            PointerType::get(elementType, AddressSpace::Threadgroup), size,
            $_builder.getI64IntegerAttr(alignment));
    }]>
  ];
  let assemblyFormat = [{
    $size (`align` $alignment^)? attr-dict `:` qualified(type($result))
  }];
  let hasVerifier = 1;
}

def MSL_ArrayOp : MSL_Op<"array"> {
  let summary = "Declares an array that belongs to one thread";
  let description = [{
    Its first values are undefined. Metal keeps it in registers when every index
    is a constant after unrolling.

    ```mlir
    %acc = msl.array : !msl.array<4x4x!msl.matrix<f32>>
    ```
  }];
  let results = (outs Res<MSL_ArrayType, "", [MemAlloc]>:$result);
  let assemblyFormat = "attr-dict `:` qualified(type($result))";
  let hasVerifier = 1;
}

def MSL_ArrayLoadOp : MSL_Op<"array_load", [
    MSL_ElementOf<"array", "ArrayType", "result">]> {
  let summary = "Reads an element of a thread array";
  let description = [{
    Takes one index for each dimension.

    ```mlir
    %x = msl.array_load %sums[%i, %j] : !msl.array<4x4xf32>
    ```
  }];
  let arguments = (ins Arg<MSL_ArrayType, "", [MemRead]>:$array,
                       Variadic<Index>:$indices);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    $array `[` $indices `]` attr-dict `:` qualified(type($array))
  }];
  let hasVerifier = 1;
}

def MSL_ArrayStoreOp : MSL_Op<"array_store", [
    MSL_ElementOf<"array", "ArrayType", "value">]> {
  let summary = "Writes an element of a thread array";
  let description = [{
    The op that computes `value` writes straight into the element where it can,
    so that a load, an addition and a store print as `sums[i][j] += x;`.

    ```mlir
    msl.array_store %x, %sums[%i, %j] : !msl.array<4x4xf32>
    ```
  }];
  let arguments = (ins AnyType:$value,
                       Arg<MSL_ArrayType, "", [MemWrite]>:$array,
                       Variadic<Index>:$indices);
  let assemblyFormat = [{
    $value `,` $array `[` $indices `]` attr-dict `:` qualified(type($array))
  }];
  let hasVerifier = 1;
}

def MSL_PtrAddOp : MSL_Op<"ptr_add", [
    Pure, AllTypesMatch<["pointer", "result"]>]> {
  let summary = "Advances a pointer by a number of elements";
  let description = [{
    An `index` offset is unsigned and 32 bits wide. Use `i64` for one that may
    be negative or pass 2^32, and widen its factors before multiplying them.

    ```mlir
    %row = msl.ptr_add %x, %offset : !msl.ptr<device f16>, i64
    ```
  }];
  let arguments = (ins MSL_PointerType:$pointer, MSL_Offset:$offset);
  let results = (outs MSL_PointerType:$result);
  let assemblyFormat = [{
    $pointer `,` $offset attr-dict `:` qualified(type($pointer)) `,`
    type($offset)
  }];
  let hasFolder = 1;
}

def MSL_PtrCastOp : MSL_Op<"ptr_cast", [Pure]> {
  let summary = "Views memory as another type";
  let description = [{
    May change the element type and add `const`. The address space stays.

    ```mlir
    %words = msl.ptr_cast %bytes
        : !msl.ptr<device i8> to !msl.ptr<const device i32>
    ```
  }];
  let arguments = (ins MSL_PointerType:$pointer);
  let results = (outs MSL_PointerType:$result);
  let assemblyFormat = [{
    $pointer attr-dict `:` qualified(type($pointer)) `to`
    qualified(type($result))
  }];
  let hasVerifier = 1;
}

def MSL_LoadOp : MSL_Op<"load"> {
  let summary = "Reads a scalar or a vector through a pointer";
  let description = [{
    Reads at `pointer + offset`, where the offset counts the pointer's elements.
    The result may have any other type, in which case the pointer is cast.

    `alignment` is a promise about the address, in bytes; the default is the
    alignment of the pointer's element. It must be enough for one element of the
    result. A vector is read as a `half4` if it is enough for the whole vector,
    and otherwise as a `packed_half4`.

    ```mlir
    %x = msl.load %p[%i : index] : !msl.ptr<const device f16> -> f16
    %v = msl.load %p align 16 : !msl.ptr<const device f16> -> vector<4xi32>
    ```
  }];
  let arguments = (ins Arg<MSL_PointerType, "", [MemRead]>:$pointer,
                       Optional<MSL_Offset>:$offset,
                       OptionalAttr<I64Attr>:$alignment);
  let results = (outs MSL_Data:$result);
  let builders = [
    // Reads one element. `offset` may be null.
    OpBuilder<(ins "::mlir::Value":$pointer, "::mlir::Value":$offset), [{
      build($_builder, $_state,
            ::llvm::cast<PointerType>(pointer.getType()).getElementType(),
            pointer, offset, ::mlir::IntegerAttr());
    }]>,
    OpBuilder<(ins "::mlir::Type":$type, "::mlir::Value":$pointer,
                   "::mlir::Value":$offset, "int64_t":$alignment), [{
      build($_builder, $_state, type, pointer, offset,
            $_builder.getI64IntegerAttr(alignment));
    }]>
  ];
  let assemblyFormat = [{
    $pointer (`[` $offset^ `:` type($offset) `]`)? (`align` $alignment^)?
    attr-dict `:` qualified(type($pointer)) `->` type($result)
  }];
  let hasVerifier = 1;
}

def MSL_StoreOp : MSL_Op<"store"> {
  let summary = "Writes a scalar or a vector through a pointer";
  let description = [{
    The offset, the type and the alignment follow the rules of `msl.load`.

    ```mlir
    msl.store %v, %p[%i : index] align 8
        : vector<4xf16>, !msl.ptr<threadgroup f16>
    ```
  }];
  let arguments = (ins MSL_Data:$value,
                       Arg<MSL_PointerType, "", [MemWrite]>:$pointer,
                       Optional<MSL_Offset>:$offset,
                       OptionalAttr<I64Attr>:$alignment);
  let builders = [
    // `offset` may be null.
    OpBuilder<(ins "::mlir::Value":$value, "::mlir::Value":$pointer,
                   "::mlir::Value":$offset), [{
      build($_builder, $_state, value, pointer, offset, ::mlir::IntegerAttr());
    }]>,
    OpBuilder<(ins "::mlir::Value":$value, "::mlir::Value":$pointer,
                   "::mlir::Value":$offset, "int64_t":$alignment), [{
      build($_builder, $_state, value, pointer, offset,
            $_builder.getI64IntegerAttr(alignment));
    }]>
  ];
  let assemblyFormat = [{
    $value `,` $pointer (`[` $offset^ `:` type($offset) `]`)?
    (`align` $alignment^)? attr-dict `:` type($value) `,`
    qualified(type($pointer))
  }];
  let hasVerifier = 1;
}

def MSL_PrefetchOp : MSL_Op<"prefetch"> {
  let summary = "Asks for a line of device memory to be brought into the cache";
  let description = [{
    Only OpenCL has it. It changes no result, whatever the address.

    ```mlir
    msl.prefetch %p : !msl.ptr<const device i8>
    ```
  }];
  let arguments = (ins MSL_PointerType:$pointer);
  let assemblyFormat = "$pointer attr-dict `:` qualified(type($pointer))";
}

class MSL_Sixteen<Type element> : FixedVectorOfLengthAndType<[16], [element]>,
    BuildableType<"::mlir::VectorType::get(16, " # element.builderCall # ")">;

def MSL_LookUpOp : MSL_Op<"look_up", [
    Pure, AllTypesMatch<["table", "result"]>]> {
  let summary = "Picks an element of a vector for each lane of another";
  let description = [{
    OpenCL's `shuffle`. Only the low 4 bits of an index count.

    ```mlir
    %levels = msl.look_up %table[%codes]
    ```
  }];
  let arguments = (ins MSL_Sixteen<F32>:$table, MSL_Sixteen<I32>:$indices);
  let results = (outs MSL_Sixteen<F32>:$result);
  let assemblyFormat = "$table `[` $indices `]` attr-dict";
}

def MSL_AsTypeOp : MSL_Op<"as_type", [Pure]> {
  let summary = "Reads the bits of a value as another type of the same size";
  let description = [{
    Unlike `arith.bitcast`, it may turn a scalar into a vector and back. Element
    0 holds the lowest bits.

    ```mlir
    %pair = msl.as_type %word : i32 to vector<2xf16>
    ```
  }];
  let arguments = (ins MSL_Data:$value);
  let results = (outs MSL_Data:$result);
  let assemblyFormat = "$value attr-dict `:` type($value) `to` type($result)";
  let hasVerifier = 1;
}
