//===- PTXOps.td - NVIDIA's own instructions ------------------------------===//

#ifndef MCEMM_PTX_OPS
#define MCEMM_PTX_OPS

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def PTX_Dialect : Dialect {
  let name = "ptx";
  let cppNamespace = "::mcemm::ptx";
  let summary = "The instructions that only NVIDIA's GPUs have";
  let description = [{
    Internal: it may change in any release. `--partition-warps` builds these ops
    among those of `simt`. They stay as they are beside those of `msl`, and each
    prints as a call to a small function of inline PTX. As in PTX, an address in
    shared memory is a 32-bit number, here an `index`, and one in global memory
    is an `i64`.

    Upstream's `nvgpu` has no `mma.sync` for bf16 and no `wgmma` for i8, and
    `nvvm` leads to LLVM IR, not to source.
  }];
  let useDefaultTypePrinterParser = 1;
}

def PTX_TensorMapType : TypeDef<PTX_Dialect, "TensorMap"> {
  let mnemonic = "tensor_map";
  let summary = "What tells the tensor memory accelerator (TMA) about a tensor";
}

class PTX_Op<string mnemonic, list<Trait> traits = []>
    : Op<PTX_Dialect, mnemonic, traits>;

// An instruction with no operand and no result.
class PTX_PlainOp<string mnemonic, string what> : PTX_Op<mnemonic> {
  let summary = what;
  let assemblyFormat = "attr-dict";
}

// An instruction that takes one constant.
class PTX_CountedOp<string mnemonic, string what> : PTX_Op<mnemonic> {
  let summary = what;
  let arguments = (ins ConfinedAttr<I64Attr, [IntNonNegative]>:$count);
  let assemblyFormat = "$count attr-dict";
}

def PTX_Words : FixedVectorOfLengthAndType<[4], [I32]>;
def PTX_Sums : FixedVectorOfLengthAndType<[4], [F32, I32]>;

// What a tensor core multiplies. f32 stands for tf32, its first 19 bits.
def PTX_FactorAttr
    : TypeAttrOf<AnyTypeOf<[F16, BF16, F32, I8, F8E4M3FN, F8E5M2]>>;

def PTX_SwizzleAttr : ConfinedAttr<I64Attr, [
  AttrConstraint<CPred<"::llvm::is_contained({16, 32, 64, 128}, "
                       "::llvm::cast<::mlir::IntegerAttr>($_self).getInt())">,
                 "whose value is 16, 32, 64 or 128">]>;

def PTX_AddressOp : PTX_Op<"address", [Pure]> {
  let summary = "The address in a pointer of the msl dialect";
  let arguments = (ins AnyType:$pointer);
  let results = (outs AnyTypeOf<[Index, I64]>:$result);
  let assemblyFormat = "$pointer attr-dict `:` type($pointer) `->` type($result)";
}

//===----------------------------------------------------------------------===//
// Ampere
//===----------------------------------------------------------------------===//

def PTX_CopyOp : PTX_Op<"cp_async"> {
  let summary = "Starts to copy 16 bytes from global to shared memory";
  let description = [{
    Only the first `bytes` are read. Zeros take the place of the rest.
  }];
  let arguments = (ins Index:$to, I64:$from, Index:$bytes);
  let assemblyFormat = "$to `,` $from `,` $bytes attr-dict";
}

def PTX_CommitCopiesOp : PTX_PlainOp<"cp_async_commit",
    "Makes a group of the copies that this thread has started">;
def PTX_WaitCopiesOp : PTX_CountedOp<"cp_async_wait",
    "Waits for all but the last `count` groups of this thread's copies">;

def PTX_LoadMatricesOp : PTX_Op<"ldmatrix", [MemoryEffects<[MemRead]>]> {
  let summary = "Loads four matrices of 8 rows by 16 bytes into a warp";
  let description = [{
    Lane `l` gives the address of row `l % 8` of matrix `l / 8`. From each matrix
    it gets word `l % 4` of row `l / 4`. With `transposed`, each matrix is first
    transposed as 8x8 elements of 16 bits.
  }];
  let arguments = (ins Index:$address, UnitAttr:$transposed);
  let results = (outs PTX_Words:$result);
  let assemblyFormat =
      "$address (`transposed` $transposed^)? attr-dict `:` type($result)";
}

def PTX_AndOrOp : PTX_Op<"and_or", [Pure]> {
  let summary = "`word & mask | bits`";
  let description = [{
    NVIDIA's compiler spends two instructions on that expression if `mask` and
    `bits` are both constants.
  }];
  let arguments = (ins Index:$word, Index:$mask, Index:$bits);
  let results = (outs Index:$result);
  let assemblyFormat = "operands attr-dict";
}

def PTX_FmaPairOp : PTX_Op<"fma_pair", [Pure]> {
  let summary = "`a * b + c` in each half of a word, rounded once";
  let arguments = (ins TypeAttrOf<AnyTypeOf<[F16, BF16]>>:$element, Index:$a,
                       Index:$b, Index:$c);
  let results = (outs Index:$result);
  let assemblyFormat = "$element $a `,` $b `,` $c attr-dict";
}

// It reads memory only so that no pass moves it where some lanes do not go.
def PTX_MmaOp : PTX_Op<"mma", [MemoryEffects<[MemRead]>,
                               AllTypesMatch<["sums", "result"]>]> {
  let summary = "Adds a product of 16 rows, 8 columns and 32 bytes of K";
  let description = [{
    Sum `e` of lane `l` is in row `l / 4 + e / 2 * 8` and column
    `l % 4 * 2 + e % 2`.

    ```mlir
    %new = ptx.mma f16 %a, %b0, %b1 into %old : vector<4xi32>, vector<4xf32>
    ```
  }];
  let arguments = (ins PTX_FactorAttr:$factor, PTX_Words:$a, I32:$firstB,
                       I32:$secondB, PTX_Sums:$sums);
  let results = (outs PTX_Sums:$result);
  let assemblyFormat = [{
    $factor $a `,` $firstB `,` $secondB `into` $sums attr-dict `:` type($a) `,`
    type($sums)
  }];
}

def PTX_SparseMmaOp : PTX_Op<"mma_sp", [MemoryEffects<[MemRead]>,
                                        AllTypesMatch<["sums", "result"]>]> {
  let summary = "As `ptx.mma`, for an A that keeps half of twice as much of K";
  let description = [{
    Lanes `2 * selector` and the next, of each four, give the `positions` for 16
    of K each: for their row in the low half, and for the row 8 below in the high.
  }];
  let arguments = (ins PTX_FactorAttr:$factor, PTX_Words:$a, PTX_Words:$b,
                       Index:$positions, PTX_Sums:$sums, I64Attr:$selector);
  let results = (outs PTX_Sums:$result);
  let assemblyFormat = [{
    $factor $a `,` $b `positions` $positions `selector` $selector `into` $sums
    attr-dict `:` type($a) `,` type($b) `,` type($sums)
  }];
}

def PTX_SyncWarpOp : PTX_PlainOp<"sync_warp", "Waits for the warp's other lanes">;
def PTX_SyncFirstOp : PTX_CountedOp<"sync_first",
    "A barrier for the first `count` threads of the block">;

//===----------------------------------------------------------------------===//
// Hopper: barriers in memory
//===----------------------------------------------------------------------===//

def PTX_InitOp : PTX_Op<"mbarrier_init"> {
  let summary = "Sets up a barrier whose phase ends after so many arrivals";
  let arguments = (ins Index:$barrier, Index:$arrivals);
  let assemblyFormat = "$barrier `,` $arrivals attr-dict";
}

def PTX_ArriveOp : PTX_Op<"mbarrier_arrive"> {
  let summary = "Arrives at a barrier, or at its like in a block of the cluster";
  let arguments = (ins Index:$barrier, Optional<Index>:$block);
  let assemblyFormat = "$barrier (`in` $block^)? attr-dict";
}

def PTX_ExpectOp : PTX_Op<"mbarrier_expect"> {
  let summary = "Arrives, and keeps the phase open until so many bytes land";
  let arguments = (ins Index:$barrier, Index:$bytes);
  let assemblyFormat = "$barrier `,` $bytes attr-dict";
}

def PTX_WaitOp : PTX_Op<"mbarrier_wait"> {
  let summary = "Waits until the last phase to have ended has this parity";
  let description = [{ A new barrier is as if an odd phase had just ended. }];
  let arguments = (ins Index:$barrier, Index:$parity);
  let assemblyFormat = "$barrier `,` $parity attr-dict";
}

def PTX_FenceInitOp : PTX_PlainOp<"fence_mbarrier_init",
    "Shows this thread's new barriers to the cluster">;
def PTX_FenceProxyOp : PTX_PlainOp<"fence_proxy_async",
    "Shows this thread's writes to shared memory to TMA and `wgmma`">;
def PTX_SyncClusterOp : PTX_PlainOp<"sync_cluster",
    "Waits for every thread of the cluster">;

def PTX_AwaitKernelsOp : PTX_PlainOp<"await_kernels",
    "Waits until the stream's earlier kernels have ended">;
def PTX_StartNextOp : PTX_PlainOp<"start_next_kernel",
    "Lets the stream's next kernel start up before this one ends">;

def PTX_SetRegistersOp : PTX_Op<"setmaxnreg"> {
  let summary = "Gives registers up, or with `more` takes those of others";
  let arguments = (ins I64Attr:$count, UnitAttr:$more);
  let assemblyFormat = "(`more` $more^)? $count attr-dict";
}

//===----------------------------------------------------------------------===//
// Hopper: the tensor memory accelerator
//===----------------------------------------------------------------------===//

def PTX_MapOp : PTX_Op<"map", [Pure]> {
  let summary = "Describes a tensor, or with none the result of its grid";
  let description = [{
    A copy takes `rows` of `swizzle` bytes; rows of 16 keep their order.
    If the tensor were cut into such boxes, the `last` might have fewer rows.
    `--outline-kernels` turns the op into
    a `ptx.encode_map` on the host, and an argument of the kernel.

    ```mlir
    %map = ptx.map rows 128 swizzle 128 of %a : tensor<?x?xf16>
    ```
  }];
  let arguments = (ins Optional<AnyRankedTensor>:$tensor, I64Attr:$rows,
                       PTX_SwizzleAttr:$swizzle, UnitAttr:$last);
  let results = (outs PTX_TensorMapType:$result);
  let assemblyFormat = [{
    (`last` $last^)? `rows` $rows `swizzle` $swizzle (`of` $tensor^ `:` type($tensor))? attr-dict
  }];
}

def PTX_EncodeMapOp : PTX_Op<"encode_map", [Pure, SameVariadicOperandSize]> {
  let summary = "A `ptx.map` as the host sees it: a tensor within a buffer";
  let arguments = (ins StrAttr:$name, AnyMemRef:$buffer, Index:$offset,
                       Variadic<Index>:$sizes, Variadic<Index>:$strides,
                       I64Attr:$rows, PTX_SwizzleAttr:$swizzle, UnitAttr:$last);
  let results = (outs PTX_TensorMapType:$result);
  let assemblyFormat = [{
    $name (`last` $last^)? `rows` $rows `swizzle` $swizzle `of` $buffer `offset` $offset
    `sizes` `[` $sizes `]` `strides` `[` $strides `]` attr-dict `:` type($buffer)
  }];
}

def PTX_PrefetchMapOp : PTX_Op<"prefetch_map"> {
  let summary = "Has TMA fetch a map before its first use";
  let arguments = (ins PTX_TensorMapType:$map);
  let assemblyFormat = "$map attr-dict";
}

def PTX_LoadBoxOp : PTX_Op<"tma_load"> {
  let summary = "Starts to copy a box of a tensor to shared memory";
  let description = [{
    What lies outside the tensor is zero. The barrier counts the bytes as they
    land. They go to the same address in each of `blocks` of the cluster.
  }];
  let arguments = (ins Index:$to, Index:$barrier, PTX_TensorMapType:$map,
                       Variadic<Index>:$indices,
                       DefaultValuedAttr<I64Attr, "1">:$blocks);
  let assemblyFormat = "$to `,` $barrier `,` $map `[` $indices `]` attr-dict";
}

def PTX_StoreBoxOp : PTX_Op<"tma_store"> {
  let summary = "Starts to copy a box from shared memory to a tensor";
  let arguments = (ins Index:$from, PTX_TensorMapType:$map,
                       Variadic<Index>:$indices);
  let assemblyFormat = "$from `,` $map `[` $indices `]` attr-dict";
}

def PTX_CommitStoresOp : PTX_PlainOp<"tma_store_commit",
    "Makes a group of the stores that this thread has started">;
def PTX_WaitStoresOp : PTX_CountedOp<"tma_store_wait",
    "Waits until all but the last `count` groups have read shared memory">;

//===----------------------------------------------------------------------===//
// Hopper: products of a warpgroup
//===----------------------------------------------------------------------===//

def PTX_DescriptorOp : PTX_Op<"wgmma_descriptor", [Pure]> {
  let summary = "Says where a factor lies in shared memory";
  let description = [{
    It lies in panels whose rows have `swizzle` bytes, and which are
    `panel_bytes` apart.
  }];
  let arguments = (ins Index:$address, Index:$panelBytes,
                       PTX_SwizzleAttr:$swizzle);
  let results = (outs I64:$result);
  let assemblyFormat =
      "$address `panel_bytes` $panelBytes `swizzle` $swizzle attr-dict";
}

def PTX_WgmmaOp : PTX_Op<"wgmma", [AttrSizedOperandSegments]> {
  let summary = "Starts to add a product of 64 rows and 32 bytes of K";
  let description = [{
    Four warps take 16 rows each. The sums are `columns / 8` elements of an array
    of registers, from `indices` on, each as in `ptx.mma`. B is a descriptor, and
    A is one or else is as in `ptx.mma`. K goes along the rows of both in memory,
    or down the columns of one that is `transposed`. With `positions`, A is as in
    `ptx.mma_sp`. If it `overwrites` the sums, it does not add to them.

    ```mlir
    ptx.wgmma f16 %a, f16 %b transposed into %acc[%i, %c0] columns 256
        : i64, memref<2x32xvector<4xf32>, #gpu.address_space<private>>
    ```
  }];
  let arguments = (ins PTX_FactorAttr:$factorA, PTX_FactorAttr:$factorB, AnyType:$sums,
                       Variadic<Index>:$indices, AnyTypeOf<[I64, PTX_Words]>:$a,
                       I64:$b, Optional<Index>:$positions, I64Attr:$columns,
                       UnitAttr:$transposeA, UnitAttr:$transposeB,
                       UnitAttr:$overwrites,
                       DefaultValuedAttr<I64Attr, "0">:$selector);
  let assemblyFormat = [{
    $factorA $a (`transposed` $transposeA^)? `,` $factorB $b
    (`transposed` $transposeB^)? (`positions` $positions^)?
    `into` $sums `[` $indices `]` `columns` $columns attr-dict `:` type($a) `,`
    type($sums)
  }];
  let hasVerifier = 1;
}

def PTX_FenceWgmmaOp : PTX_Op<"wgmma_fence"> {
  let summary = "Hands an array of registers over to the `ptx.wgmma` that follow";
  let arguments = (ins AnyType:$sums);
  let assemblyFormat = "$sums attr-dict `:` type($sums)";
}

def PTX_CommitWgmmaOp : PTX_PlainOp<"wgmma_commit",
    "Makes a group of the products that this warpgroup has started">;

def PTX_WaitWgmmaOp : PTX_Op<"wgmma_wait"> {
  let summary = "Waits for all but the last `count` groups, and takes the array back";
  let arguments = (ins AnyType:$sums,
                       ConfinedAttr<I64Attr, [IntNonNegative]>:$count);
  let assemblyFormat = "$count `,` $sums attr-dict `:` type($sums)";
}

class PTX_BarrierOp<string mnemonic, string what> : PTX_Op<mnemonic> {
  let summary = what;
  let arguments = (ins Index:$barrier);
  let assemblyFormat = "$barrier attr-dict";
}

def PTX_SyncWarpgroupOp : PTX_BarrierOp<"sync_warpgroup",
    "A warpgroup's threads wait for each other, at the barrier of this number">;
def PTX_TakeTurnOp : PTX_BarrierOp<"take_turn",
    "A warpgroup waits at the barrier of this number, until one other passes it">;
def PTX_PassTurnOp : PTX_BarrierOp<"pass_turn",
    "A warpgroup arrives at the barrier of this number, and does not wait">;

#endif // MCEMM_PTX_OPS
