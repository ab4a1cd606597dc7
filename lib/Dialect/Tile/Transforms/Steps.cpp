//===- Steps.cpp - The steps of a product's loop over K -------------------===//

#include "Steps.h"

#include "mcemm/Schedule/UnitModel.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::tile;

bool tile::canBeWithin(const TileBound &bound) {
  return getConstantIntValue(bound.end).value_or(bound.extent) >= bound.extent;
}

static bool isAlongK(const TileBound &bound, scf::ForOp loop) {
  return bound.start == loop.getInductionVar() &&
         bound.end == loop.getUpperBound() &&
         bound.extent == getConstantIntValue(loop.getStep());
}

std::optional<TileBound> tile::findBoundAlongK(scf::ForOp loop) {
  std::optional<TileBound> alongK;
  loop.walk([&](BoundedOpInterface op) {
    for (const TileBound &bound : op.getTileBounds())
      if (isAlongK(bound, loop))
        alongK.emplace(bound);
  });
  return alongK;
}

void tile::dropBoundsAlongK(scf::ForOp loop) {
  loop.walk([&](BoundedOpInterface op) {
    dropBounds(op,
               [&](const TileBound &bound) { return isAlongK(bound, loop); });
  });
}

Index tile::buildEndOfWholeSteps(KernelBuilder &b, scf::ForOp loop) {
  Index begin = b.index(loop.getLowerBound()),
        end = b.index(loop.getUpperBound()), step = b.index(loop.getStep());
  // A slice of K may start past its end.
  Index length = (begin.getConstant() == 0 ? end : end.max(begin)) - begin;
  return begin + length / step * step;
}

bool tile::canRunAhead(LoadOp load, scf::ForOp loop) {
  auto view = load.getView().getDefiningOp<ViewOp>();
  return view && load->hasOneUse() && isa<ProduceOp>(*load->user_begin()) &&
         load->user_begin()->getParentOp() == loop &&
         llvm::all_of(view->getOperands(), [&](Value operand) {
           return operand == loop.getInductionVar() ||
                  loop.isDefinedOutsideOfLoop(operand);
         });
}

bool tile::prefetchesShortStep(scf::ForOp loop) {
  gemm::Schedule s = loop->getParentOfType<GridOp>().getChoices();
  std::optional<TileBound> alongK = findBoundAlongK(loop);
  if (!s.prefetch || !gemm::getUnitModel(s.unit).separatesEdgeTiles() ||
      !alongK || !canBeWithin(*alongK))
    return false;
  // The loop must only add up products, and not know which step it is at.
  auto isLoadedAhead = [&](Operation *user) {
    auto load = dyn_cast<LoadOp>(user);
    return load && load->getParentOp() == loop && canRunAhead(load, loop);
  };
  return loop.getNumResults() == 1 && collect<MmaOp>(loop).size() == 1 &&
         collect<MapOp>(loop).empty() &&
         llvm::all_of(loop.getInductionVar().getUsers(), [&](Operation *user) {
           return isa<ViewOp>(user) &&
                  llvm::all_of(user->getUsers(), isLoadedAhead);
         });
}
