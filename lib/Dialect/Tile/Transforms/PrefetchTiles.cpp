//===- PrefetchTiles.cpp - Loading tiles a step ahead ---------------------===//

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

static ViewOp getView(LoadOp load) {
  return load.getView().getDefiningOp<ViewOp>();
}

/// Whether `load` feeds a ring in the same step of `loop`, and depends on the
/// step only through the counter.
static bool canRunAhead(LoadOp load, scf::ForOp loop) {
  return getView(load) &&
         llvm::all_of(getView(load)->getOperands(),
                      [&](Value operand) {
                        return operand == loop.getInductionVar() ||
                               loop.isDefinedOutsideOfLoop(operand);
                      }) &&
         llvm::all_of(load->getUsers(), [&](Operation *user) {
           return isa<ProduceOp>(user) && user->getParentOp() == loop;
         });
}

/// Whether each step of `loop` loads the next encoded tile along the same rows.
static bool goesAlongBlocks(LoadOp load, scf::ForOp loop) {
  ViewOp view = getView(load);
  Value counter = loop.getInductionVar();
  return view.getMatrix().getDefiningOp<gemm::DecodeOp>() &&
         view.getIndices().back() == counter &&
         llvm::count(view->getOperands(), counter) == 1 &&
         getConstantIntValue(loop.getStep()) ==
             view.getType().getShape().back();
}

/// Builds `loads` as they are in the step of `loop` at `start`. If there is no
/// such step, nothing is read and the tiles are undefined.
static SmallVector<Value> loadStep(KernelBuilder &b, ArrayRef<LoadOp> loads,
                                   scf::ForOp loop, Index start) {
  auto build = [&] {
    IRMapping mapping;
    mapping.map(loop.getInductionVar(), Value(start));
    return llvm::map_to_vector(loads, [&](LoadOp load) -> Value {
      b.clone(*getView(load), mapping);
      return b.clone(*load, mapping)->getResult(0);
    });
  };
  Value exists = start < b.index(loop.getUpperBound());
  if (!exists)
    return build();

  auto types = llvm::map_to_vector(
      loads, [](LoadOp op) -> Type { return op.getType(); });
  auto branch = scf::IfOp::create(b, types, exists, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(b, build());
  b.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(b, llvm::map_to_vector(types, [&](Type type) -> Value {
                         return ub::PoisonOp::create(b, type);
                       }));
  return branch.getResults();
}

static void prefetch(scf::ForOp loop) {
  auto loads = llvm::to_vector(loop.getOps<LoadOp>());
  llvm::erase_if(loads, [&](LoadOp load) { return !canRunAhead(load, loop); });
  llvm::erase_if(loads, [](LoadOp load) { return !load->hasOneUse(); });
  if (loads.empty())
    return;

  KernelBuilder b(loop);
  b.setInsertionPoint(findStartOfLoads(loop));
  SmallVector<Value> next,
      first = loadStep(b, loads, loop, b.index(loop.getLowerBound()));
  setComment(first.front().getDefiningOp(), "Load the first tiles.");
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
      Index start = b.index(loop.getInductionVar()) + b.index(loop.getStep());
      next.append(loadStep(b, together, loop, start.named("k1")));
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
