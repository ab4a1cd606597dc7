//===- PrefetchTiles.cpp - Loading tiles a step ahead ---------------------===//

#include "Steps.h"
#include "mcemm/Dialect/Tile/Transforms/Passes.h"
#include "mcemm/Support/Hints.h"
#include "mcemm/Support/KernelBuilder.h"

#include "mlir/IR/IRMapping.h"

namespace mcemm::tile {
#define GEN_PASS_DEF_PREFETCHTILESPASS
#include "mcemm/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace mcemm::tile

using namespace mlir;
using namespace mcemm;
using namespace mcemm::tile;

using Tiles = SmallVector<Value>;

/// Whether each step of `loop` loads the next encoded tile along the same rows.
static bool goesAlongBlocks(LoadOp load, scf::ForOp loop) {
  auto view = load.getView().getDefiningOp<ViewOp>();
  Value counter = loop.getInductionVar();
  return view.getMatrix().getDefiningOp<gemm::DecodeOp>() &&
         view.getIndices().back() == counter &&
         llvm::count(view->getOperands(), counter) == 1 &&
         getConstantIntValue(loop.getStep()) ==
             view.getType().getShape().back();
}

/// Builds `loads` as they are in the step of `loop` at `start`.
static Tiles loadStep(KernelBuilder &b, ArrayRef<LoadOp> loads, scf::ForOp loop,
                      Index start) {
  IRMapping mapping;
  mapping.map(loop.getInductionVar(), Value(start));
  return llvm::map_to_vector(loads, [&](LoadOp load) -> Value {
    b.clone(*load.getView().getDefiningOp(), mapping);
    return b.clone(*load, mapping)->getResult(0);
  });
}

/// Builds a branch that gives a tile for each of `loads`. Without `ifFalse`,
/// nothing is read there and the tiles are undefined.
static Tiles choose(KernelBuilder &b, ArrayRef<LoadOp> loads, Value condition,
                    function_ref<Tiles()> ifTrue,
                    function_ref<Tiles()> ifFalse = nullptr) {
  if (!condition)
    return ifTrue();
  auto types = llvm::map_to_vector(
      loads, [](LoadOp op) -> Type { return op.getType(); });
  auto branch = scf::IfOp::create(b, types, condition, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(b, ifTrue());
  b.setInsertionPointToStart(branch.elseBlock());
  auto undefined = [&](Type type) -> Value {
    return ub::PoisonOp::create(b, type);
  };
  Tiles others = ifFalse ? ifFalse() : llvm::map_to_vector(types, undefined);
  scf::YieldOp::create(b, others);
  return branch.getResults();
}

static Tiles loadFirstStep(KernelBuilder &b, ArrayRef<LoadOp> loads,
                           scf::ForOp loop) {
  Index begin = b.index(loop.getLowerBound());
  return choose(b, loads, begin < b.index(loop.getUpperBound()),
                [&] { return loadStep(b, loads, loop, begin); });
}

/// Loads the short step of `loop` if it has one, and else its first, and takes
/// the checks of K out of `loads`. Sets how far `ahead` of the counter the next
/// step then is.
static Tiles loadShortStep(KernelBuilder &b, ArrayRef<LoadOp> loads,
                           scf::ForOp loop, Index &ahead) {
  Index whole = b.index(0);
  Value isShort;
  b.commented(kShortStepComment, [&] {
    whole = buildEndOfWholeSteps(b, loop).named("k_whole");
    isShort = whole < b.index(loop.getUpperBound());
    Value none = b.index(0);
    ahead = !isShort ? b.index(0)
                     : b.index(arith::SelectOp::create(
                                   b, named(isShort, "ragged"), none, ahead))
                           .named("k_ahead");
  });
  return choose(
      b, loads, isShort,
      [&] {
        Tiles tiles = loadStep(b, loads, loop, whole);
        dropBoundsAlongK(loop);
        return tiles;
      },
      [&] { return loadFirstStep(b, loads, loop); });
}

static void prefetch(scf::ForOp loop) {
  auto loads = llvm::to_vector(loop.getOps<LoadOp>());
  llvm::erase_if(loads, [&](LoadOp load) { return !canRunAhead(load, loop); });
  if (loads.empty())
    return;

  KernelBuilder b(loop);
  b.setInsertionPoint(findStartOfLoads(loop));
  bool startsShort = prefetchesShortStep(loop);
  Index step = b.index(loop.getStep()), ahead = step;
  Tiles next, first = startsShort ? loadShortStep(b, loads, loop, ahead)
                                  : loadFirstStep(b, loads, loop);
  setComment(first.front().getDefiningOp(), "Load the first tiles.");
  // A field is kept only where steps divide its block, so then none is short.
  for (LoadOp load : loads)
    load.setFollows(goesAlongBlocks(load, loop));
  // A tile's registers are free as soon as it is in its ring.
  auto getFill = [](LoadOp load) { return *load->user_begin(); };
  for (ArrayRef<LoadOp> rest = loads; !rest.empty();) {
    ArrayRef<LoadOp> together = rest.take_while(
        [&](LoadOp load) { return getFill(load) == getFill(rest.front()); });
    rest = rest.drop_front(together.size());
    b.setInsertionPointAfter(getFill(together.front()));
    b.commented("Load the next tiles while these are multiplied.", [&] {
      Index k0 = b.index(loop.getInductionVar()), k1 = (k0 + step).named("k1");
      Index start = startsShort ? k0 + ahead : k1;
      next.append(choose(b, together, k1 < b.index(loop.getUpperBound()),
                         [&] { return loadStep(b, together, loop, start); }));
    });
  }

  IRRewriter rewriter(loop);
  (void)loop.replaceWithAdditionalYields(
      rewriter, first, /*replaceInitOperandUsesInLoop=*/false,
      [&](OpBuilder &, Location, ArrayRef<BlockArgument> carried) {
        for (auto [load, tile] : llvm::zip_equal(loads, carried))
          rewriter.replaceOp(load, tile);
        return next;
      });
}

namespace {
struct PrefetchTiles : mcemm::tile::impl::PrefetchTilesPassBase<PrefetchTiles> {
  void runOnOperation() override {
    getOperation().walk([](GridOp grid) {
      if (!grid.getChoices().prefetch)
        return;
      llvm::for_each(collect<scf::ForOp>(grid), prefetch);
      eraseDeadOps(grid);
    });
  }
};
} // namespace
