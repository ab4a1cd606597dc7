//===- Fusion.h - The last steps of --partition-warps ---------------------===//
//
// By now each product is threads' reads and stores, whatever its unit. So what
// is fused here works with every unit, and none of them knows about it:
//
// - Reorder.cpp: a kernel whose result is only transposed stores it that way.
// - Partials.cpp: a product whose rows are only reduced stores a partial result
//   for each tile.
// - Operands.cpp: a product's reads of a marked tensor compute it.
// - RowKernels.cpp: the reductions that are left get grids of their own.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_LIB_CONVERSION_TILETOSIMT_FUSION_FUSION_H
#define MCEMM_LIB_CONVERSION_TILETOSIMT_FUSION_FUSION_H

#include "mcemm/Conversion/TileToSimt/Partition.h"

namespace mcemm::gemm {

/// The tile that a threadgroup reads or stores, wherever its grid says so.
struct TilePlace {
  /// Nothing unless all of `ops`, the `tile.view`s or `tile.store`s of one
  /// grid, agree, and a threadgroup has just one such tile. A view's column may
  /// vary.
  static std::optional<TilePlace> get(llvm::ArrayRef<mlir::Operation *> ops);

  /// The indices of its first element; without the column, for views.
  llvm::SmallVector<mlir::Value, 3> origin;
  int64_t rows, columns;
  /// Null where the tile lies within its matrix.
  mlir::Value rowBound, columnBound;
  /// The outermost block in which the origin is known. All threads run it.
  mlir::Block *block;
};
using StorePlaces = llvm::DenseMap<mlir::Operation *, TilePlace>;

/// Where each grid of `function` stores its tile. Call it while there are
/// tiles.
StorePlaces findStorePlaces(mlir::Operation *function);

/// Takes all the steps. The grids must still have their `tile.view`s.
void fuseIntoKernels(mlir::Operation *function, const StorePlaces &places);

/// Whether `grid` can have so many more bytes of threadgroup memory.
bool hasRoom(tile::GridOp grid, int64_t bytes);
/// Whether the kernels of `op` can bind `more` besides their own buffers.
bool canBind(tile::ComputeOp op, size_t more);

void storeReordered(ElementwiseOp copy);
void reduceInTiles(ReduceOp op, const StorePlaces &places);

/// A tensor that is read only if it has at least so many rows, or if they are
/// longer than `longest`. At least one of the two is given.
struct RowsNeeded {
  mlir::Value tensor;
  std::optional<int64_t> least, longest;
};
using Gates = llvm::DenseMap<mlir::Operation *, RowsNeeded>;

/// Adds to `gates` each producer that only some of the grids of `op` compute.
void fuseOperands(tile::ComputeOp op, Gates &gates);

/// Replaces the uses of `op`, a `gemm.reduce` or `gemm.elementwise`, by a
/// `tile.compute` that also computes the marked ops before it.
void buildRowKernel(mlir::Operation *op, std::optional<RowsNeeded> gate);

} // namespace mcemm::gemm

#endif // MCEMM_LIB_CONVERSION_TILETOSIMT_FUSION_FUSION_H
