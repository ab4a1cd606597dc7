//===- TileGemm.cpp - Dividing a product among threadgroups ---------------===//

#include "PadOperands.h"
#include "ProductGrid.h"
#include "Tiling.h"
#include "mcemm/Conversion/GemmToTile/Passes.h"
#include "mcemm/Conversion/TileToSimt/Runs.h"
#include "mcemm/Dialect/Gemm/Transforms/Epilogue.h"
#include "mcemm/Dialect/Gemm/Transforms/Preparation.h"
#include "mcemm/Dialect/Gemm/Transforms/Sizes.h"
#include "mcemm/Schedule/Layout.h"
#include "mcemm/Schedule/UnitModel.h"
#include "mcemm/Support/Hints.h"

#include "mlir/Dialect/Math/IR/Math.h"

namespace mcemm {
#define GEN_PASS_DEF_TILEGEMMPASS
#include "mcemm/Conversion/GemmToTile/Passes.h.inc"
} // namespace mcemm

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;
using namespace mcemm::simt;
using tile::ComputeOp;
using tile::GridOp;

Index gemm::unify(KernelBuilder &b, ArrayRef<Index> sizes) {
  const Index *fixed =
      llvm::find_if(sizes, [](Index i) { return i.getConstant(); });
  Index chosen = fixed == sizes.end() ? sizes.front() : *fixed;
  for (const Index &size : sizes)
    requireEqual(b, chosen, size);
  return chosen;
}

/// Also requires the operands' sizes to agree.
static ProductSizes findSizes(MatmulOp op) {
  KernelBuilder b(op);
  Index k = unify(b, {getSize(b, op.getA(), op.getDimKOfA()),
                      getSize(b, op.getB(), op.getDimKOfB())});
  Index groups = b.index(1);
  SmallVector<Value> shape;
  ArrayRef<int64_t> declared = cast<ShapedType>(op.getType(0)).getShape();
  SmallVector<SmallVector<Index, 3>, 3> sources(declared.size());
  Index rows = getSize(b, op.getA(), op.getDimMOfA());
  Value topK;
  if (op.isRouted()) {
    unify(b, {rows, getSize(b, op.getGroups(), 0)});
    topK = getSize(b, op.getGroups(), 1);
    rows = rows * b.index(topK);
  }
  sources.end()[-2].push_back(rows);
  sources.back().push_back(getSize(b, op.getB(), op.getDimNOfB()));
  for (TypedValue<RankedTensorType> operand : {op.getA(), op.getB()})
    if (operand.getType().getRank() == 3 && !op.getGroups())
      sources.front().push_back(getSize(b, operand, 0));
  if (Value second = op.getSecondB())
    for (auto [dim, size] : llvm::enumerate(getSizes(b, op.getB())))
      unify(b, {size, getSize(b, second, dim)});
  if (op.getGroups())
    groups = getSize(b, op.getB(), 0);
  if (op.getGroups() && !topK)
    unify(b, {groups + 1, getSize(b, op.getGroups(), 0)});
  // With no group, no row would be written.
  if (groups.getConstant().value_or(0) == 0)
    requireAtLeast(b, groups, rows.min(b.index(1)));
  for (Value operand : op.getOperands())
    if (auto decode = operand.getDefiningOp<DecodeOp>())
      requireParts(b, decode);
  for (auto [sizes, size] : llvm::zip_equal(sources, declared)) {
    if (!ShapedType::isDynamic(size))
      sizes.push_back(b.index(size));
    shape.push_back(unify(b, sizes));
  }
  if (!op.getGroups())
    return {shape, k};
  Value list = op.getGroups();
  if (topK) {
    list = tensor::CollapseShapeOp::create(b, list, ReassociationIndices{0, 1});
    // No thread divides by this unless there are rows.
    topK = isZeroInteger(topK) ? b.index(1) : b.index(topK);
  }
  return {shape, k, GroupedRows{list, shape.front(), groups, topK}};
}

void gemm::gate(GridOp grid, Value size, int64_t least,
                std::optional<int64_t> most, bool isAdvisory) {
  KernelBuilder b(grid->getParentOp());
  grid.getCountZMutable().set(b.createOrFold<GateOp>(
      grid.getCountZ(), size, least,
      most ? b.getI64IntegerAttr(*most) : nullptr, isAdvisory));
}

/// Builds a grid for the general schedule and for each range. One that cannot
/// take long strides gets a twin that can.
static void buildGrids(MatmulOp op, const ProductSizes &sizes,
                       const Choice &choice, ComputeOp parent) {
  KernelBuilder b(parent);
  unsigned axis = op.getSchedule()->getRequest().isTransposed;
  Value rows = sizes.shape.end()[int(axis) - 2], stride;
  Index results = b.index(1);
  for (Value size : sizes.shape)
    results = results * b.index(size);

  if (sizes.grouped) {
    Index groups = b.index(sizes.grouped->matrices).max(b.index(1));
    rows = (b.index(rows) + groups - b.index(1)) / groups;
  }

  OwningOpRef<MatmulOp> padded;
  Value positions;
  // The end of the last range of each kind, so far.
  int64_t rowsDone = 0, resultsDone = 0;
  std::optional<SortedRows> sorted;
  auto getGroupTiles = [&](int64_t height) -> GroupTiles {
    if (!op.isRouted() || height == 1)
      return {*sizes.grouped, nullptr, height};
    if (!sorted) {
      sorted = sortRows(b, *sizes.grouped, op.getA());
      for (GridOp grid : sorted->grids)
        gate(grid, rows, rowsDone + 1, std::nullopt);
    }
    return {*sizes.grouped, &*sorted, height};
  };
  auto build = [&](const Schedule &schedule, RangeEnd end, StringRef suffix) {
    Problem problem = describe(op);
    bool isPadded = needsPadding(schedule, problem),
         isSparse = skipsZeros(schedule, problem);
    SmallVector<GridOp> copies;
    if (isPadded && !padded)
      padded = padOperands(op, schedule, parent, findCondition(op), copies);
    if (isSparse && !positions)
      positions = padPositions(op, parent, findCondition(op), copies);
    // The ranges before this one do without.
    for (GridOp copy : rowsDone > 0 ? copies : SmallVector<GridOp>())
      gate(copy, rows, rowsDone + 1, std::nullopt, /*isAdvisory=*/true);
    GridOptions options;
    if (isSparse)
      options.positions = positions;
    bool isByRows = end.most > 0 && !end.countsResults;
    if (sizes.grouped)
      options.groups = getGroupTiles(schedule.tileM);
    else if (isByRows)
      options.range = {axis, rowsDone + 1, end.most};
    GridOp grid = buildProductGrid(isPadded ? *padded : op, sizes, schedule,
                                   options, parent);
    if (!suffix.empty())
      grid.setSuffix(suffix);
    if (isByRows)
      gate(grid, rows, rowsDone + 1, end.most);
    else if (rowsDone > 0)
      gate(grid, rows, rowsDone + 1, std::nullopt, /*isAdvisory=*/!sorted);
    if (end.countsResults)
      gate(grid, results, resultsDone > 0 ? resultsDone + 1 : 0, end.most,
           /*isAdvisory=*/true);
    else if (resultsDone > 0)
      gate(grid, results, resultsDone + 1, std::nullopt, /*isAdvisory=*/true);
    return grid;
  };
  auto buildRange = [&](const Choice &range, const std::string &suffix) {
    GridOp grid = build(range.schedule, range.end, suffix);
    std::optional<Schedule> other =
        chooseForLongStrides(range.schedule, describe(op), getTarget(op));
    if (!other)
      return grid;
    if (!stride)
      stride = RowStrideOp::create(
          b, op.getOperands().take_front(1 + op.getBs().size()));
    gate(grid, stride, 0, kMaxTensorStride);
    gate(build(*other, range.end, suffix + "_long_strides"), stride,
         kMaxTensorStride + 1, std::nullopt);
    return grid;
  };

  for (const Choice &range : choice.ranges) {
    auto [most, countsResults] = range.end;
    int64_t &done = countsResults ? resultsDone : rowsDone;
    std::string suffix = "_" + std::to_string(done + 1);
    if (most > done + 1)
      suffix += "_to_" + std::to_string(most);
    suffix += countsResults ? "_results" : most == 1 ? "_row" : "_rows";
    buildRange(range, countsResults && done == 0 ? "_few_results" : suffix);
    done = most;
  }
  // The first grid's kernel bears the function's name.
  GridOp general = buildRange(choice, "");
  general->moveBefore(&general->getBlock()->front());
}

/// Builds the op that adds up `partials` and applies the product's epilogue.
static Operation *sumSlices(MatmulOp op, ValueRange partials) {
  KernelBuilder b(op);
  auto total = ElementwiseOp::create(b, op.getResultTypes(), ValueRange());
  total.getEpilogue().takeBody(op.getEpilogue());
  Block &block = total.getEpilogue().front();
  b.setInsertionPointToStart(&block);
  for (Value slices : partials) {
    block.getArgument(0).replaceAllUsesWith(
        SumSlicesOp::create(b, op.getSumType(), named(slices, "partials"),
                            ValueRange(getPosition(block))));
    block.eraseArgument(0);
  }
  // The epilogue may not use the sums, and then their reads may be erased.
  spellOutSizes(total);
  return total;
}

static void tileProduct(MatmulOp op, const Choice &choice) {
  ProductSizes sizes = findSizes(op);
  KernelBuilder b(op);
  SmallVector<Value> shape = sizes.shape;
  SmallVector<Type> types(op.getResultTypes());
  int64_t slices = choice.schedule.splitK;
  if (slices > 1) {
    shape.insert(shape.begin(), b.index(slices));
    types.assign(op.getBs().size(),
                 RankedTensorType::get(
                     decomposeMixedValues(getAsOpFoldResult(shape)).first,
                     op.getSumType()));
  }
  auto tiled = ComputeOp::create(b, types, shape);
  b.createBlock(&tiled.getGrids());
  tile::YieldOp::create(b, ValueRange());
  spellOutEpilogue(op);
  buildGrids(op, sizes, choice, tiled);

  Operation *result = tiled;
  if (slices > 1) {
    spellOutEpilogue(tiled);
    result = sumSlices(op, tiled.getResults());
  } else {
    tiled.getEpilogue().takeBody(op.getEpilogue());
  }
  op->replaceAllUsesWith(result);
  op.erase();
}

namespace {
struct TileGemm : mcemm::impl::TileGemmPassBase<TileGemm> {
  using Base::Base;

  void runOnOperation() override {
    recordReference(getOperation());
    if (failed(tileAttention(getOperation())))
      return signalPassFailure();
    getOperation().walk([&](MatmulOp op) {
      FailureOr<Choice> choice =
          selectSchedule(op, tile, warp, /*explain=*/false);
      if (failed(choice))
        return signalPassFailure();
      tileProduct(op, *choice);
    });
  }
};
} // namespace
