//===- PeelEdges.cpp - A path without bounds for interior tiles -----------===//

#include "Steps.h"
#include "mcemm/Conversion/TileToSimt/Partition.h"
#include "mcemm/Dialect/Tile/Transforms/Passes.h"
#include "mcemm/Schedule/UnitModel.h"
#include "mcemm/Support/Hints.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/IRMapping.h"

namespace mcemm::tile {
#define GEN_PASS_DEF_PEELEDGESPASS
#include "mcemm/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace mcemm::tile

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;
using namespace mcemm::tile;

static bool isSame(const TileBound &a, const TileBound &b) {
  return std::tie(a.start, a.extent, a.end) ==
         std::tie(b.start, b.extent, b.end);
}

static bool contains(ArrayRef<TileBound> bounds, const TileBound &bound) {
  return llvm::any_of(bounds,
                      [&](auto &other) { return isSame(other, bound); });
}

/// Clears the bounds under `root` that `holds` vouches for. If `isInterior`, no
/// part of a tile is worth skipping either.
static void dropBounds(Operation *root, bool isInterior,
                       function_ref<bool(const TileBound &)> holds) {
  root->walk([&](BoundedOpInterface op) { dropBounds(op, holds); });
  if (isInterior)
    root->walk([](MmaOp op) {
      op.getLiveRowsMutable().clear();
      op.getLiveColumnsMutable().clear();
    });
}

namespace {
/// The test of whether a threadgroup's tile lies within the results.
struct Interior {
  SmallVector<TileBound> bounds;
  /// Null if it always does.
  Value condition;
};
} // namespace

static Interior testInterior(KernelBuilder &b, ArrayRef<TileBound> bounds) {
  Interior interior{llvm::to_vector(bounds), nullptr};
  for (const TileBound &bound : bounds)
    interior.condition =
        b.both(interior.condition,
               b.index(bound.start) + bound.extent <= b.index(bound.end));
  if (interior.condition)
    named(interior.condition, "interior");
  return interior;
}

/// Runs `ops`, or for an interior tile a copy of them without its bounds.
/// Returns the block of the copy.
static Block *branch(ArrayRef<Operation *> ops, const Interior &interior) {
  KernelBuilder b(ops.front());
  auto choice =
      scf::IfOp::create(b, interior.condition, /*withElseRegion=*/true);
  if (Attribute comment = ops.front()->removeAttr(kCommentHint))
    choice->setAttr(kCommentHint, comment);
  b.setInsertionPointToStart(choice.thenBlock());
  IRMapping mapping;
  for (Operation *op : ops)
    dropBounds(b.clone(*op, mapping), /*isInterior=*/true,
               [&](auto &bound) { return contains(interior.bounds, bound); });
  for (Operation *op : ops)
    op->moveBefore(choice.elseYield());
  return choice.thenBlock();
}

/// Puts before `loop` a copy without bounds, which takes the whole steps of an
/// interior tile. `loop` takes what is left. Returns false if there are none.
static bool splitLoop(scf::ForOp loop, const Interior &interior) {
  std::optional<TileBound> alongK = findBoundAlongK(loop);
  if (alongK ? !canBeWithin(*alongK) : !interior.condition)
    return false;

  KernelBuilder b(loop);
  Index end =
      alongK ? buildEndOfWholeSteps(b, loop) : b.index(loop.getUpperBound());
  if (interior.condition) {
    Value whole = end, none = loop.getLowerBound();
    end = b.index(arith::SelectOp::create(b, interior.condition, whole, none));
  }
  Value middle = end.named("k_whole");
  auto fast = cast<scf::ForOp>(b.clone(*loop));
  dropBounds(fast, bool(interior.condition), [&](const TileBound &bound) {
    return contains(interior.bounds, bound);
  });
  dropBoundsAlongK(fast);
  fast.setUpperBound(middle);
  loop.setLowerBound(middle);
  loop.getInitArgsMutable().assign(fast.getResults());
  setComment(fast, "Steps that lie within the matrices need no checks.");
  setComment(loop, interior.condition ? "Tiles on an edge, and the end of K."
                                      : "The end of K.");
  return true;
}

/// Builds the step of `loop` from `start`, under the condition that it comes
/// before `end`, and returns the sums after it.
static Value buildLastStep(KernelBuilder &b, scf::ForOp loop, Index start,
                           Value end) {
  Value before = loop.getInitArgs().front();
  auto buildStep = [&] {
    IRMapping mapping;
    mapping.map(loop.getInductionVar(), Value(start));
    mapping.map(loop.getRegionIterArg(0), before);
    for (Operation &op : loop.getBody()->without_terminator())
      b.clone(op, mapping);
    return mapping.lookup(loop.getYieldedValues().front());
  };
  return b.choose(start < b.index(end), buildStep, [&] { return before; });
}

/// Turns `loop`, which takes only the end of K, into a branch. NVIDIA's
/// compiler cannot tell that it has one step at most, and may spill its
/// pointers.
static void replaceWithBranch(scf::ForOp loop) {
  KernelBuilder b(loop);
  Value sums = buildLastStep(b, loop, b.index(loop.getLowerBound()),
                             loop.getUpperBound());
  setComment(sums.getDefiningOp(), "The end of K.");
  loop.getResult(0).replaceAllUsesWith(sums);
  loop.erase();
}

/// Takes a step that the end of K cuts short out of `loop`, and does it first.
/// So little work is not worth a second version that skips fragments.
static void peelShortStep(scf::ForOp loop) {
  std::optional<TileBound> alongK = findBoundAlongK(loop);
  if (!alongK || !canBeWithin(*alongK) || prefetchesShortStep(loop))
    return;
  KernelBuilder b(loop);
  Index whole = buildEndOfWholeSteps(b, loop).named("k_whole");
  Value sums = buildLastStep(b, loop, whole, alongK->end);
  dropBounds(sums.getDefiningOp(), /*isInterior=*/true,
             [](auto &) { return false; });
  setComment(sums.getDefiningOp(), kShortStepComment);
  loop.getInitArgsMutable().assign(sums);
  dropBoundsAlongK(loop);
  loop.setUpperBound(whole);
}

/// The loop over K that gives the sums of `store`, if it has the form that
/// --tile-gemm gives: it carries nothing else, and they start as zeros.
static scf::ForOp findLoop(StoreOp store) {
  auto loop = store.getTile().getDefiningOp<scf::ForOp>();
  return loop && loop->hasOneUse() && loop.getNumResults() == 1 &&
                 loop->getBlock() == store->getBlock() &&
                 loop.getInitArgs().front().getDefiningOp<ZeroOp>() &&
                 collect<MmaOp>(loop).size() == 1
             ? loop
             : nullptr;
}

static void peelEdges(GridOp grid) {
  SmallVector<StoreOp> stores = collect<StoreOp>(grid);
  scf::ForOp loop = stores.size() == 1 ? findLoop(stores.front()) : nullptr;
  if (!loop || !grid.getSchedule())
    return;
  StoreOp store = stores.front();
  // Each path gets zeros of its own.
  Operation *sums = loop.getInitArgs().front().getDefiningOp();
  KernelBuilder b(loop);
  loop.getInitArgsMutable().assign(b.clone(*sums)->getResults());
  if (sums->use_empty())
    sums->erase();
  sums = loop->getPrevNode();
  SmallVector<TileBound> bounds = store.getTileBounds();
  DominanceInfo order;
  if (!llvm::all_of(bounds, [&](const TileBound &bound) {
        return order.properlyDominates(bound.start, sums) &&
               order.properlyDominates(bound.end, sums);
      }))
    return;

  b.setInsertionPoint(sums);
  bool hasInterior = llvm::all_of(bounds, canBeWithin);
  Interior interior = hasInterior ? testInterior(b, bounds) : Interior();
  Schedule s = grid.getChoices();
  const UnitModel &unit = getUnitModel(s.unit);
  if (unit.sumTypeDependsOnBounds()) {
    if (interior.condition) {
      sums->moveBefore(store);
      loop->moveBefore(store);
      loop =
          *branch({sums, loop, store}, interior)->getOps<scf::ForOp>().begin();
    }
    if (hasInterior && s.stages > 0)
      splitLoop(loop, {});
    return;
  }
  if (unit.hasCheapBounds()) {
    MmaOp mma = collect<MmaOp>(loop).front();
    if (!mma.getA().getDefiningOp<ViewOp>() ||
        !mma.getB().getDefiningOp<ViewOp>())
      return;
    UnitModel::Bounds costly =
        unit.getCostlyBounds(s, describeFactors(mma), getTarget(grid));
    ValueRange start = store.getIndices().take_back(2);
    llvm::erase_if(bounds, [&](const TileBound &bound) {
      return !(costly.rows && bound.start == start[0]) &&
             !(costly.columns && bound.start == start[1]);
    });
    if (!costly.depth || !llvm::all_of(bounds, canBeWithin))
      return;
    interior = testInterior(b, bounds);
    if (splitLoop(loop, interior) && !interior.condition &&
        getTarget(loop).language == Language::CUDA)
      replaceWithBranch(loop);
    return;
  }
  if (unit.separatesEdgeTiles()) {
    peelShortStep(loop);
    if (interior.condition) {
      loop->moveBefore(store);
      setComment(loop, "Only tiles on an edge check their rows and columns.");
      branch({loop, store}, interior);
    }
    return;
  }
  if (hasInterior)
    splitLoop(loop, interior);
  if (interior.condition)
    branch({store}, interior);
}

namespace {
struct PeelEdges : mcemm::tile::impl::PeelEdgesPassBase<PeelEdges> {
  void runOnOperation() override { getOperation().walk(peelEdges); }
};
} // namespace
