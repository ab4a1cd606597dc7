//===- PeelEdges.cpp - A path without bounds for interior tiles -----------===//

#include "Partition.h"
#include "mcemm/Dialect/Gemm/Schedule/Layout.h"
#include "mcemm/Dialect/Gemm/Transforms/Passes.h"
#include "mcemm/Support/Hints.h"

namespace mcemm::gemm {
#define GEN_PASS_DEF_PEELEDGESPASS
#include "mcemm/Dialect/Gemm/Transforms/Passes.h.inc"
} // namespace mcemm::gemm

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;

static bool contains(ArrayRef<TileBound> bounds, const TileBound &bound) {
  return llvm::any_of(bounds, [&](const TileBound &other) {
    return std::tie(other.start, other.extent, other.end) ==
           std::tie(bound.start, bound.extent, bound.end);
  });
}

static bool canBeWithin(const TileBound &bound) {
  return getConstantIntValue(bound.end).value_or(bound.extent) >= bound.extent;
}

/// A tensor operation takes its bounds at no cost, and so do some dot products.
static bool hasCheapBounds(MultiplyTilesOp op) {
  Schedule s = op->getParentOfType<GridOp>().getChoices();
  return s.unit == Unit::Tensor ||
         (s.unit == Unit::Dot &&
          planDot(s, describeFactors(op), getTarget(op)).handlesEdges);
}

static bool isWorthPeeling(Operation *op) {
  if (auto multiply = dyn_cast_if_present<MultiplyTilesOp>(op);
      multiply && hasCheapBounds(multiply))
    return false;
  auto bounded = dyn_cast_if_present<BoundedOpInterface>(op);
  return bounded && !bounded.getTileBounds().empty() &&
         llvm::all_of(bounded.getTileBounds(), canBeWithin);
}

static Value isWithin(KernelBuilder &b, ArrayRef<TileBound> bounds,
                      Value condition) {
  for (const TileBound &bound : bounds)
    condition = b.both(condition, b.index(bound.start) + bound.extent <=
                                      b.index(bound.end));
  return condition;
}

namespace {
/// The test of whether a threadgroup's tile lies within the results, which is
/// made once for all the ops that need it.
struct Interior {
  SmallVector<TileBound> bounds;
  Value condition;
};
} // namespace

static Interior testInterior(GridOp grid) {
  SmallVector<StoreTileOp> stores = collect<StoreTileOp>(grid);
  if (stores.size() != 1 || !isWorthPeeling(stores.front()))
    return {};
  StoreTileOp store = stores.front();
  Interior interior{store.getTileBounds(), nullptr};

  // As early as the bounds allow.
  KernelBuilder b(&store->getBlock()->front());
  for (Operation &op : *store->getBlock())
    for (const TileBound &bound : interior.bounds)
      if (bound.start.getDefiningOp() == &op ||
          bound.end.getDefiningOp() == &op)
        b.setInsertionPointAfter(&op);
  interior.condition = isWithin(b, interior.bounds, nullptr);
  if (interior.condition)
    named(interior.condition, "interior");
  return interior;
}

static void peel(ArrayRef<BoundedOpInterface> run, const Interior &interior) {
  SmallVector<TileBound> bounds;
  for (BoundedOpInterface op : run)
    for (const TileBound &bound : op.getTileBounds())
      if (!contains(bounds, bound))
        bounds.push_back(bound);

  KernelBuilder b(run.front());
  Value condition;
  if (interior.condition && llvm::all_of(interior.bounds, [&](auto &x) {
        return contains(bounds, x);
      })) {
    condition = interior.condition;
    llvm::erase_if(bounds,
                   [&](auto &x) { return contains(interior.bounds, x); });
  }
  condition = isWithin(b, bounds, condition);
  if (!condition) {
    for (BoundedOpInterface op : run)
      op.dropBounds();
    return;
  }

  auto branch = scf::IfOp::create(b, condition, /*withElseRegion=*/true);
  if (Attribute comment = run.front()->removeAttr(kCommentHint))
    branch->setAttr(kCommentHint, comment);
  b.setInsertionPointToStart(branch.thenBlock());
  for (BoundedOpInterface op : run) {
    cast<BoundedOpInterface>(b.clone(*op)).dropBounds();
    op->moveBefore(branch.elseYield());
  }
}

/// Whether `op` is where an earlier run of this pass put it.
static bool isEdgePath(Operation *op) {
  auto branch = dyn_cast<scf::IfOp>(op->getParentOp());
  return branch && op->getParentRegion() == &branch.getElseRegion();
}

static void peelEdges(GridOp grid) {
  SmallVector<SmallVector<BoundedOpInterface>> runs;
  grid.walk([&](BoundedOpInterface op) {
    if (!isWorthPeeling(op) || isEdgePath(op))
      return;
    if (!isWorthPeeling(op->getPrevNode()))
      runs.emplace_back();
    runs.back().push_back(op);
  });
  if (runs.empty())
    return;
  Interior interior = testInterior(grid);
  for (ArrayRef<BoundedOpInterface> run : runs)
    peel(run, interior);
}

namespace {
struct PeelEdges : gemm::impl::PeelEdgesPassBase<PeelEdges> {
  void runOnOperation() override { getOperation().walk(peelEdges); }
};
} // namespace
