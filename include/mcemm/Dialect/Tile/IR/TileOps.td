//===- TileOps.td - What a whole threadgroup does -------------------------===//

#ifndef MCEMM_TILE_OPS
#define MCEMM_TILE_OPS

include "mcemm/Dialect/Gemm/IR/GemmBase.td"
include "mcemm/Dialect/Gemm/IR/GemmInterfaces.td"
include "mcemm/Dialect/Tile/IR/TileBase.td"
include "mcemm/Dialect/Tile/IR/TileInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

//===----------------------------------------------------------------------===//
// Grids
//===----------------------------------------------------------------------===//

def Tile_ComputeOp : Tile_Op<"compute", [
    NoMemoryEffect, Gemm_EpilogueOpInterface,
    DeclareOpInterfaceMethods<ReifyRankedShapedTypeOpInterface,
                              ["reifyResultShapes"]>]> {
  let summary = "Computes tensors tile by tile";
  let description = [{
    The body holds a `tile.grid` for each way to do so. Whatever the sizes, just
    one of them has any threadgroups. Its sums pass through the epilogue into
    the results, whose shape is `sizes`.

    ```mlir
    %d = tile.compute sizes [%m, %n] -> tensor<?x?xf32> {
      tile.grid [%columns, %rows, %c1] threads 128 body(%x: index, ...) { ... }
      tile.yield
    } epilogue(%sum: f32, %i: index, %j: index) {
      gemm.yield %sum : f32
    }
    ```

    `scf.forall` would need a tensor for each tile, and so has no way to say
    that an epilogue runs on registers.
  }];
  let arguments = (ins Variadic<Index>:$sizes);
  let results = (outs Variadic<Gemm_Tensor>:$results);
  let regions = (region SizedRegion<1>:$grids, SizedRegion<1>:$epilogue);
  let assemblyFormat = [{
    `sizes` `[` $sizes `]` attr-dict `->` type($results) $grids
    `` custom<Epilogue>($epilogue)
  }];
  let hasRegionVerifier = 1;
}

def Tile_GridOp : Tile_Op<"grid", [HasParent<"ComputeOp">,
                                   AutomaticAllocationScope]> {
  let summary = "A kernel's threadgroups";
  let description = [{
    Runs the body once for each point of a three-dimensional grid. The body
    hands sums to `tile.store` or `simt.store`. Its kernel's name ends in
    `suffix`, unless it is the first. A `schedule` tells the optimisations what
    is wanted of them; without one they leave the grid alone. If it has a
    `cluster`, so many threadgroups run for each point, and `gpu.cluster_block_id`
    tells them apart.

    It is `uneven` if the work of a point falls steadily along x.

    With `order`, what the body stores at row r goes to the row `order[0, r]`, and
    that is the row that the epilogue sees.
  }];
  let arguments = (ins Index:$countX, Index:$countY, Index:$countZ,
                       Optional<2DTensorOf<[I32]>>:$order,
                       ConfinedAttr<I64Attr, [IntPositive]>:$threads,
                       OptionalAttr<Gemm_ScheduleAttr>:$schedule,
                       OptionalAttr<StrAttr>:$suffix, UnitAttr:$uneven);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = [{
    ($suffix^)? ` ` `[` $countX `,` $countY `,` $countZ `]` `threads` $threads
    (`uneven` $uneven^)?
    (`order` `(` $order^ `:` type($order) `)`)?
    (`schedule` `` $schedule^)? attr-dict `body` ``
    custom<RegionWithArguments>($body)
  }];
  let builders = [
    OpBuilder<(ins "::mlir::Value":$x, "::mlir::Value":$y, "::mlir::Value":$z,
                   "uint64_t":$threads, "gemm::ScheduleAttr":$schedule,
                   "::mlir::StringAttr":$suffix), [{
      build($_builder, $_state, x, y, z, /*order=*/::mlir::Value(), threads,
            schedule, suffix);
    }]>
  ];
  let extraClassDeclaration = [{
    /// The schedule, or one that asks for nothing.
    gemm::Schedule getChoices() {
      return getSchedule() ? *getSchedule()->getRequest().getIfComplete()
                           : gemm::Schedule();
    }
  }];
  let hasRegionVerifier = 1;
}

def Tile_YieldOp : Tile_Op<"yield", [
    Pure, Terminator,
    ParentOneOf<["ComputeOp", "GridOp", "ConsumeOp", "MapOp", "ReduceOp",
                 "ScatterOp"]>]> {
  let summary = "Ends a region of a tile op";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

class Tile_BoundedOp<string mnemonic, list<Trait> traits>
    : Tile_Op<mnemonic, traits # [
    AttrSizedOperandSegments,
    DeclareOpInterfaceMethods<Tile_BoundedOpInterface>]> {
  let hasVerifier = 1;
  let hasCanonicalizeMethod = 1;
}

def Tile_ViewOp : Tile_BoundedOp<"view", [Pure]> {
  let summary = "Says where a tile lies in a matrix";
  let description = [{
    The tile's first element is at the indices, in a column that is a multiple
    of the tile's width. Rows and columns from a bound on
    are not read, and count as zero. If it is `clamped`, the last row stands in
    for those after it. `codes` leaves out the scales of a `gemm.decode`. The
    matrix is a memref only once rings have been lowered. If that is `swizzled`,
    it holds the tile's panels one below the other.

    ```mlir
    %v = tile.view %a[%row0, %k0] rows %m columns %k : tensor<?x?xf16> -> <64x16xf16>
    ```

    With `pages`, the matrix is cut into pages of so many rows as its type has,
    and its first dimension counts pages. The first index then picks a row of
    the table, which lists a matrix's pages in order.

    With `interleaving %n`, it takes its rows from n matrices in turn: its row r
    is row `r / n` of the matrix that is `r % n` after the one at the indices.
  }];
  let arguments = (ins AnyTypeOf<[AnyRankedTensor, AnyStaticShapeMemRef]>:$matrix,
                       Variadic<Index>:$indices, Optional<Index>:$rowBound,
                       Optional<Index>:$columnBound,
                       Optional<2DTensorOf<[I32]>>:$pageTable,
                       Optional<Index>:$interleaving, UnitAttr:$codes,
                       UnitAttr:$clamped, UnitAttr:$swizzled);
  let results = (outs Tile_ViewType:$view);
  let assemblyFormat = [{
    (`codes` $codes^)? $matrix `[` $indices `]` (`rows` $rowBound^)?
    (`clamped` $clamped^)? (`columns` $columnBound^)?
    (`pages` `(` $pageTable^ `:` type($pageTable) `)`)?
    (`interleaving` $interleaving^)?
    attr-dict `:` type($matrix) `->` type($view)
  }];
  let builders = [
    OpBuilder<(ins "::mlir::Type":$type, "::mlir::Value":$matrix,
                   "::mlir::ValueRange":$indices, "::mlir::Value":$rowBound,
                   "::mlir::Value":$columnBound, CArg<"bool", "false">:$codes,
                   CArg<"bool", "false">:$clamped), [{
      build($_builder, $_state, type, matrix, indices, rowBound, columnBound,
            /*pageTable=*/{}, /*interleaving=*/{}, codes, clamped);
    }]>
  ];
}

def Tile_LoadOp : Tile_Op<"load", [MemoryEffects<[MemRead]>]> {
  let summary = "Loads a tile into registers";
  let description = [{
    When a load happens is a choice of the schedule. So it claims fresh
    registers, which keeps other passes from merging or moving it.

    ```mlir
    %t = tile.load %v : <64x16xf16> -> <64x16xf16>
    ```

    `follows` promises that the result replaces the tile to its left, as a value
    that a loop carries. What two tiles of an encoded matrix share, such as a
    block's scale, then need not be loaded again.
  }];
  let arguments = (ins Tile_ViewType:$view, UnitAttr:$follows);
  let results = (outs Res<Tile_TileType, "", [MemAlloc]>:$tile);
  let assemblyFormat = [{
    $view (`follows` $follows^)? attr-dict `:` type($view) `->` type($tile)
  }];
  let builders = [
    // Into a tile without a layout.
    OpBuilder<(ins "::mlir::Value":$view), [{
      auto type = ::mlir::cast<ViewType>(view.getType());
      build($_builder, $_state,
            TileType::get(type.getContext(), type.getShape(),
                          type.getElementType(), LayoutAttr()), view);
    }]>
  ];
  let hasVerifier = 1;
}

def Tile_StoreOp : Tile_BoundedOp<"store", [MemoryEffects<[MemWrite]>]> {
  let summary = "Passes a tile through the epilogue into the results";
  let description = [{
    Rows and columns from a bound on are left out. If it is `transposed`, the
    tile's rows are columns of the results.

    ```mlir
    tile.store %sums at [%row0, %col0] rows %m columns %n : <64x64xf32, #layout>
    ```
  }];
  let arguments = (ins Tile_Sums:$tile, Variadic<Index>:$indices,
                       Optional<Index>:$rowBound, Optional<Index>:$columnBound,
                       UnitAttr:$transposed);
  let assemblyFormat = [{
    $tile (`transposed` $transposed^)? `at` ` ` `[` $indices `]` (`rows` $rowBound^)?
    (`columns` $columnBound^)? attr-dict `:` type($tile)
  }];
}

def Tile_ScatterOp : Tile_Op<"scatter", [MemoryEffects<[MemWrite]>]> {
  let summary = "As `tile.store`, for rows that are not neighbours";
  let description = [{
    The body takes a row of the tile, and gives all of its indices in the
    results but the last. Only the first `rows` rows are stored, each to the
    columns from `begin` to `end`.

    ```mlir
    tile.scatter %sums rows %live columns 0 to 72 : !sums body(%row: index) {
      tile.yield %batch, %head, %query : index, index, index
    }
    ```
  }];
  let arguments = (ins Tile_Numbers:$tile, Index:$rows,
                       ConfinedAttr<I64Attr, [IntNonNegative]>:$begin,
                       I64Attr:$end);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = [{
    $tile `rows` $rows `columns` $begin `to` $end attr-dict `:` type($tile)
    `body` `` custom<RegionWithArguments>($body)
  }];
  let hasRegionVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Rings
//===----------------------------------------------------------------------===//

def Tile_RingOp : Tile_Op<"ring"> {
  let summary = "Sets threadgroup memory aside, for threads to share tiles";
  let description = [{
    Each slot has room for all the `parts`, whose rows are followed by so many
    elements of `padding`. Slots are used in turn. Their number changes only how
    often threads wait for each other.

    | Flag | Meaning |
    |---|---|
    | `swizzled` | In place of padding, a part is cut into panels whose rows have up to 128 bytes. Each row has its pieces of 16 bytes in another order. |
    | `async` | Views are copied as they are, without passing through registers. Their rows must be aligned to 16 bytes. |
    | `producer` | The grid's last 128 threads do nothing but fill the ring, from views. TMA copies each that it can, whose bounds must then be the ends of its matrix, unless it has pages or a bound on rows that its grid computes. If it is clamped, it must start at a multiple of its height. Those threads decode or convert the others. |

    With a `producer`, the parts whose numbers are in `multicast` are the same in
    every threadgroup of a cluster, and each loads a share of them for all.

    ```mlir
    %ring = tile.ring slots 2 of [!tile.view<64x16xf16>, !tile.view<16x64xf16>]
        padding [8, 8] names ["a", "b"]
    ```
  }];
  let arguments = (ins ConfinedAttr<I64Attr, [IntPositive]>:$slots,
                       TypeArrayAttr:$parts,
                       ConfinedAttr<DenseI64ArrayAttr,
                                    [DenseArrayNonNegative<DenseI64ArrayAttr>]>:$padding,
                       StrArrayAttr:$names, UnitAttr:$swizzled, UnitAttr:$async,
                       UnitAttr:$producer,
                       DefaultValuedAttr<DenseI64ArrayAttr, "{}">:$multicast);
  let results = (outs Res<Tile_RingType, "", [MemAlloc]>:$ring);
  let assemblyFormat = [{
    `slots` $slots `of` $parts `padding` $padding `names` $names
    (`swizzled` $swizzled^)? (`async` $async^)? (`producer` $producer^)?
    (`multicast` $multicast^)? attr-dict
  }];
  let extraClassDeclaration = [{
    ::llvm::SmallVector<::mlir::Type, 3> getPartTypes() {
      return ::llvm::to_vector<3>(getParts().getAsValueRange<::mlir::TypeAttr>());
    }
  }];
  let hasVerifier = 1;
}

def Tile_ProduceOp : Tile_Op<"produce"> {
  let summary = "Fills the next slot of a ring";
  let description = [{
    Copies a tile or a view into each part, converting its elements and
    transposing it if need be. The next op on the ring must be a `tile.consume`
    in the same block, or in the body of another one there.

    ```mlir
    tile.produce %ring with %a, %b transposed [false, false]
        : !tile.value<64x16xf16>, !tile.value<16x64xf16>
    ```
  }];
  let arguments = (ins Arg<Tile_RingType, "", [MemWrite]>:$ring,
                       Variadic<Tile_TileOrView>:$sources,
                       DenseBoolArrayAttr:$transposed);
  let assemblyFormat = [{
    $ring `with` $sources `transposed` $transposed attr-dict `:` type($sources)
  }];
  let hasVerifier = 1;
}

def Tile_ConsumeOp : Tile_Op<"consume"> {
  let summary = "Uses the slot of a ring that was filled last";
  let description = [{
    The body gets a view of each part, and gives the results. After it the slot
    may be filled again.

    ```mlir
    %new = tile.consume %ring -> !tile.value<64x64xf32, #layout>
        body(%a: !tile.view<64x16xf16>, %b: !tile.view<16x64xf16>) {
      %sums = tile.mma %a, %b into %old : ...
      tile.yield %sums : !tile.value<64x64xf32, #layout>
    }
    ```
  }];
  let arguments = (ins Tile_RingType:$ring);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = [{
    $ring (`->` type($results)^)? attr-dict `body` ``
    custom<RegionWithArguments>($body)
  }];
  let hasRegionVerifier = 1;
}

def Tile_CopyOp : Tile_Op<"copy", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Writes a tile to threadgroup memory, and waits for nobody";
  let description = [{
    What is left of one part of a `tile.produce` once its barriers are placed.
  }];
  let arguments = (ins Tile_TileOrView:$source, Tile_ViewType:$destination,
                       UnitAttr:$transposed);
  let assemblyFormat = [{
    $source `into` $destination (`transposed` $transposed^)? attr-dict `:`
    type($source) `,` type($destination)
  }];
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

def Tile_ZeroOp : Tile_Op<"zero", [Pure]> {
  let summary = "A tile of zeros";
  let results = (outs Tile_TileWhere<"bool(t.getLayout())", "tile with a layout">:$tile);
  let assemblyFormat = "attr-dict `:` type($tile)";
}

def Tile_MmaOp : Tile_Op<"mma", [NoMemoryEffect, AttrSizedOperandSegments,
                                 AllTypesMatch<["accumulator", "result"]>]> {
  let summary = "Adds a product to a tile";
  let description = [{
    Gives `accumulator + a * b`; with a second B, that for each of a pair. A may
    be a tile, such as an earlier product. A view must start within its bounds.

    A row of the result may hold anything if it is past a bound of A, or from
    `live_rows` on; likewise a column. If an operand holds `codes`, `scale_a` or
    `scale_b` is the view that they came from, and this product is multiplied by
    the scales there before it is added. Codes of 8 bits may be as they are
    stored, in a view of i8.

    With `positions`, A has two numbers of each four along K, and so half as many
    columns. A byte of `positions` has two bits for each of four of them.

    ```mlir
    %new = tile.mma %a, %b transposed into %old
        : !tile.view<64x16xf16>, <64x16xf16>, <64x64xf32, #layout>
    ```
  }];
  let arguments = (ins Tile_Sums:$accumulator, Tile_TileOrView:$a,
                       Tile_ViewType:$b, Optional<Tile_ViewType>:$secondB,
                       Optional<Index>:$liveRows, Optional<Index>:$liveColumns,
                       Optional<Tile_ViewType>:$scaleA,
                       Variadic<Tile_ViewType>:$scalesB,
                       Optional<Tile_ViewType>:$positions,
                       UnitAttr:$transposeA, UnitAttr:$transposeB,
                       UnitAttr:$conjugateA, UnitAttr:$conjugateB);
  let results = (outs Tile_Sums:$result);
  let assemblyFormat = [{
    $a (`transposed` $transposeA^)? (`conjugated` $conjugateA^)? `,`
    $b (`and` $secondB^)? (`transposed` $transposeB^)?
    (`conjugated` $conjugateB^)? `into` $accumulator
    (`live_rows` $liveRows^)? (`live_columns` $liveColumns^)?
    (`scale_a` `(` $scaleA^ `:` type($scaleA) `)`)?
    (`scale_b` `(` $scalesB^ `:` type($scalesB) `)`)?
    (`positions` `(` $positions^ `:` type($positions) `)`)?
    attr-dict `:` type($a) `,` type($b)
    `` custom<SameType>(ref($secondB), ref(type($b)), type($secondB)) `,`
    type($accumulator)
  }];
  let builders = [
    // The optional operands and flags are set afterwards.
    OpBuilder<(ins "::mlir::ValueRange":$factors, "::mlir::Value":$accumulator), [{
      build($_builder, $_state, accumulator, factors[0], factors[1],
            factors.size() > 2 ? factors[2] : ::mlir::Value(), {}, {}, {}, {}, {});
    }]>
  ];
  let extraClassDeclaration = [{
    /// The extent along K.
    int64_t getDepth() { return getB().getType().getShape()[getTransposeB()]; }
  }];
  let hasVerifier = 1;
}

def Tile_MapOp : Tile_Op<"map", [RecursiveMemoryEffects, RecursivelySpeculatable]> {
  let summary = "Computes each element of a tile from those of others";
  let description = [{
    The inputs have the result's layout, and either its shape or a number for
    each row. The body takes an element of each, and then may take the element's
    row and column within the tile. It may read elements of tensors.

    ```mlir
    %p = tile.map %scores, %most : !scores, !rows -> !scores
        body(%s: f32, %m: f32) {
      %difference = arith.subf %s, %m : f32
      %power = math.exp %difference : f32
      tile.yield %power : f32
    }
    ```
  }];
  let arguments = (ins Variadic<Tile_Numbers>:$inputs);
  let results = (outs Tile_Numbers:$result);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = [{
    ($inputs^ `:` type($inputs))? `->` type($result) attr-dict `body` ``
    custom<RegionWithArguments>($body)
  }];
  let hasRegionVerifier = 1;
  let hasFolder = 1;
}

def Tile_ReduceOp : Tile_Op<"reduce", [RecursiveMemoryEffects]> {
  let summary = "Combines the elements of each row";
  let description = [{
    The body combines two numbers, and must not care which is which. The order
    of the steps depends on the layout alone.

    ```mlir
    %most = tile.reduce %scores : !scores -> !rows body(%x: f32, %y: f32) {
      %greater = arith.maxnumf %x, %y : f32
      tile.yield %greater : f32
    }
    ```
  }];
  let arguments = (ins Tile_Numbers:$input);
  let results = (outs Tile_Numbers:$result);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = [{
    $input `:` type($input) `->` type($result) attr-dict `body` ``
    custom<RegionWithArguments>($body)
  }];
  let hasRegionVerifier = 1;
}

#endif // MCEMM_TILE_OPS
