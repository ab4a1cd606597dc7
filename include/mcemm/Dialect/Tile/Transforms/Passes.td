//===- Passes.td - The passes of the tile dialect -------------------------===//

#ifndef MCEMM_TILETRANSFORMS_PASSES
#define MCEMM_TILETRANSFORMS_PASSES

include "mcemm/Support/PassBase.td"

class TileTransforms_Pass<string flag, string anchor = "::mlir::func::FuncOp">
    : KernelPass<flag, anchor, ["::mcemm::tile::TileDialect", "::mlir::ub::UBDialect"]>;

def SwizzleGridPass : TileTransforms_Pass<"swizzle-grid"> {
  let summary = "Makes neighbouring threadgroups share tiles of B";
  let description = [{
    Where the schedule's `swizzle` is s, each band of s rows of tiles is walked
    down first, and then across. The last band may have fewer rows.
  }];
}

def PersistGridPass : TileTransforms_Pass<"persist-grid"> {
  let summary = "Makes each threadgroup take several tiles in turn";
  let description = [{
    Where the schedule has `maxThreadgroups`, the grid gets no more than that, and
    its body becomes a loop. Rings carry on from one tile to the next, so a
    producer loads the next tile while the last is stored. Runs after
    `--swizzle-grid`.
  }];
}

def MultiBufferPass : TileTransforms_Pass<"multi-buffer"> {
  let summary = "Rotates staged tiles through several buffers";
  let description = [{
    Where the schedule has two `stages` or more, each ring gets that many slots.
    A step then never overwrites what the one before is reading, so
    `--partition-warps` gives it one barrier in place of two.
  }];
}

def PeelEdgesPass : TileTransforms_Pass<"peel-edges"> {
  let summary = "Takes the bounds checks out of tiles that need none";
  let description = [{
    Splits the loop over K in two. The first has no bounds, and takes the whole
    steps of a tile that lies within the results; the second takes the rest.
    On the `matrix` unit, a tile takes one loop or the other, and a step that the
    end of K cuts short goes before both. Runs before `--partition-warps`.
  }];
}

def PrefetchTilesPass : TileTransforms_Pass<"prefetch-tiles"> {
  let summary = "Loads the next tiles while the current ones are multiplied";
  let description = [{
    Where the schedule has `prefetch`, the first tiles are loaded before the loop
    over K, and each step loads the next step's just before it multiplies. They
    wait in registers. On the `matrix` unit, the first tiles are those of a step
    that the end of K cuts short, so that no other load checks K. Runs after `--peel-edges`.
  }];
}

#endif // MCEMM_TILETRANSFORMS_PASSES
