//===- Steps.h - The steps of a product's loop over K ---------------------===//
//
// Only the last step can be cut short by the end of K. A sum may be taken in
// any order, so that step can go first, and then no check outlasts it.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_LIB_DIALECT_TILE_TRANSFORMS_STEPS_H
#define MCEMM_LIB_DIALECT_TILE_TRANSFORMS_STEPS_H

#include "mcemm/Dialect/Tile/IR/Tile.h"
#include "mcemm/Support/KernelBuilder.h"

namespace mcemm::tile {

constexpr llvm::StringLiteral kShortStepComment =
    "If the last step of K is short, it goes first, so that the loop need not "
    "check K.";

/// Whether some tile is small enough not to be cut off by `bound`.
bool canBeWithin(const TileBound &bound);

/// The bound by which `loop` cuts its last step short, if it does.
std::optional<TileBound> findBoundAlongK(mlir::scf::ForOp loop);

/// Takes that bound out of all the ops in `loop`.
void dropBoundsAlongK(mlir::scf::ForOp loop);

/// Builds where the whole steps of `loop` end. It must have such a bound.
Index buildEndOfWholeSteps(KernelBuilder &b, mlir::scf::ForOp loop);

/// Whether `load` feeds a ring in the same step of `loop`, and depends on the
/// step only through the counter.
bool canRunAhead(LoadOp load, mlir::scf::ForOp loop);

/// Whether --prefetch-tiles will load the short step of `loop` first, so that
/// it needs no code of its own.
bool prefetchesShortStep(mlir::scf::ForOp loop);

} // namespace mcemm::tile

#endif // MCEMM_LIB_DIALECT_TILE_TRANSFORMS_STEPS_H
