//===- TileAttention.cpp - Dividing attention among threadgroups ----------===//
//
// If the tiles of rows fill a GPU by themselves, each goes straight to the
// output. If not, their keys are cut into slices. Each range of rows has grids
// for both ways:
//
//     %partials = tile.compute {  a grid for slices of the keys        }
//     %output   = tile.compute {  one for whole keys; one that merges  }
//
// A `tile.compute` has results of one shape. So if the logarithms of the totals
// are wanted, all rows go by way of the partial sums, and a third op takes the
// logarithms from those.
//
//===----------------------------------------------------------------------===//

#include "Attention.h"

#include "mcemm/Conversion/TileToSimt/Runs.h"
#include "mcemm/Dialect/Gemm/Transforms/Epilogue.h"
#include "mcemm/Dialect/Gemm/Transforms/Preparation.h"
#include "mcemm/Dialect/Gemm/Transforms/Sizes.h"
#include "mcemm/Schedule/UnitModel.h"
#include "mcemm/Support/Hints.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;
using tile::ComputeOp;
using tile::GridOp;

/// A slice has at least so many keys, and so many for each row of its tile.
constexpr int64_t kLeastKeys = 64, kLeastKeysPerRow = 4;
/// For the rows that no range serves, whose merge is more work.
constexpr int64_t kMostSlicesOfManyRows = 16;

namespace {
/// The rows that one schedule serves.
struct RowRange {
  Schedule schedule;
  int64_t least;
  std::optional<int64_t> most;
  /// The most slices that its keys are cut into, and how many they are.
  int64_t mostSlices;
  Value slices = nullptr;
};

/// The two ways from the rows to the output.
enum class Way { Whole, InSlices };
} // namespace

/// Also requires the operands' sizes to agree.
static AttentionSizes findSizes(AttentionOp op) {
  KernelBuilder b(op);
  auto agree = [&](ArrayRef<std::pair<Value, unsigned>> places) {
    SmallVector<Index> found;
    for (auto [tensor, dim] : places)
      if (tensor)
        found.push_back(getSize(b, tensor, dim));
    return unify(b, found);
  };
  Value q = op.getQuery(), k = op.getKey(), v = op.getValue(),
        o = op.getOutput(), lse = op.getLse(), table = op.getPageTable();
  Index batch = agree({{q, 0},
                       {o, 0},
                       {lse, 0},
                       {op.getLengths(), 0},
                       {table ? table : k, 0},
                       {table ? table : v, 0}});
  Index heads = agree({{q, 1}, {o, 1}, {lse, 1}, {op.getSinks(), 0}});
  Index queries = agree({{q, 2}, {o, 2}, {lse, 2}});
  Index kvHeads = agree({{k, 1}, {v, 1}}), keys = agree({{k, 2}, {v, 2}});
  Index one = b.index(1), mostKeys = keys;
  if (table) {
    int64_t pageSize = *keys.getConstant();
    keys = b.index(op.getKeys());
    Index columns = unify(b, {keys.ceilDiv(pageSize), getSize(b, table, 1)});
    simt::requireAtLeast(b, agree({{k, 0}, {v, 0}}), keys.min(one));
    // A launcher that has only the table to go by takes the least Lk for it.
    mostKeys = columns * pageSize;
  }
  for (ElementOp read : op.getScore().getOps<ElementOp>()) {
    for (auto [dim, index] : llvm::enumerate(read.getIndices())) {
      std::optional<unsigned> along = getPositionDim(index);
      if (along)
        unify(b, {std::array{batch, heads, queries, keys}[*along],
                  getSize(b, read.getTensor(), dim)});
      if (along == 3U)
        mostKeys = keys;
    }
  }
  for (Value cache : {k, v})
    if (auto decode = cache.getDefiningOp<DecodeOp>())
      requireParts(b, decode);

  simt::requireAtLeast(b, kvHeads, heads.min(one));
  simt::requireEqual(b, heads % kvHeads.max(one), b.index(0));
  Index group = (heads / kvHeads.max(one)).named("group_size");
  return {batch,
          heads,
          kvHeads,
          queries,
          keys,
          group,
          (queries * group).named("rows"),
          mostKeys};
}

/// The ranges that `rows` can be in, in ascending order.
static SmallVector<RowRange> listRanges(const Choice &choice, Value rows) {
  int64_t split = choice.schedule.splitK, least = 0;
  SmallVector<RowRange> ranges;
  for (const Choice &range : choice.ranges)
    ranges.push_back({range.schedule, std::exchange(least, range.end.most + 1),
                      range.end.most, split});
  ranges.push_back(
      {choice.schedule, least, std::nullopt,
       ranges.empty() ? split : std::min(split, kMostSlicesOfManyRows)});
  if (std::optional<int64_t> fixed = getConstantIntValue(rows))
    llvm::erase_if(ranges, [&](const RowRange &range) {
      return fixed < range.least || fixed > range.most.value_or(*fixed);
    });
  return ranges;
}

/// How many slices the keys of `range` are cut into: an even number, which is 0
/// if they are best left whole.
static Index countSlices(KernelBuilder &b, AttentionOp op,
                         const AttentionSizes &sizes, const RowRange &range) {
  Index keys = b.index(sizes.keys);
  if (std::optional<uint64_t> window = op.getWindow())
    keys = keys.min(b.index(sizes.queries) +
                    int64_t(*window) * (op.getCausal() ? 1 : 2));
  const Schedule &s = range.schedule;
  int64_t least =
      std::max({kLeastKeys, kLeastKeysPerRow * s.tileM, getSliceMultiple(s)});
  Index pairs =
      ((keys + (least - 1)) / (2 * least)).min(b.index(range.mostSlices / 2));
  if (range.mostSlices == 1 || pairs.getConstant() == 0)
    return b.index(0);
  int64_t cores =
      op.getSchedule()->getRequest().cores.value_or(getTarget(op).cores);
  int64_t wanted =
      cores *
      llvm::divideCeilSigned(
          getUnitModel(s.unit).getAttentionTraits(s).rowsPerCore, s.tileM);
  Index tiles = b.index(sizes.batch) * b.index(sizes.kvHeads) *
                b.index(sizes.rows).ceilDiv(s.tileM);
  // With nearly half as many tiles as are wanted, a merge costs more than it
  // gains.
  return pairs.min(b.index(wanted * 15 / 32) / tiles.max(b.index(1))) * 2;
}

/// Whether the rows of `range` ever go that way.
static bool canGo(Way way, AttentionOp op, const RowRange &range) {
  if (op.getLse())
    return way == Way::InSlices;
  std::optional<int64_t> slices = getConstantIntValue(range.slices);
  return !slices || (slices > 0) == (way == Way::InSlices);
}

/// An op with no grids yet, whose f32 sums are rounded to the type of `result`.
static ComputeOp buildCompute(KernelBuilder &b, Type result, ValueRange sizes) {
  auto op = ComputeOp::create(b, result, sizes);
  OpBuilder::InsertionGuard guard(b);
  b.createBlock(&op.getGrids());
  tile::YieldOp::create(b, ValueRange());
  Block *epilogue = b.createBlock(&op.getEpilogue());
  Value sum = epilogue->addArgument(b.getF32Type(), b.getLoc());
  for (size_t dim = 0; dim < sizes.size(); ++dim)
    epilogue->addArgument(b.getIndexType(), b.getLoc());
  YieldOp::create(b, b.convert(sum, getElementTypeOrSelf(result)));
  return op;
}

/// Gives `grid` to the rows of `range`, when they go that way. The last range's
/// grid goes first, so that its kernel bears the plain name.
static void assign(GridOp grid, AttentionOp op, const RowRange &range, Way way,
                   Value rows, StringRef role) {
  if (range.least > 0 || range.most)
    gate(grid, rows, range.least, range.most,
         /*isAdvisory=*/way == Way::Whole && !range.most);
  if (canGo(Way::Whole, op, range) && canGo(Way::InSlices, op, range))
    way == Way::Whole
        ? gate(grid, range.slices, 0, 0, /*isAdvisory=*/!range.most)
        : gate(grid, range.slices, 1, std::nullopt);
  if (range.most)
    grid.setSuffix((role + "_to_" + Twine(*range.most) + "_rows").str());
  else if (!role.empty())
    grid.setSuffix(role);
  else
    grid->moveBefore(&grid->getBlock()->front());
}

/// Adds to `parent` the grids that take the rows of `range` through their keys.
static void attend(AttentionOp op, const AttentionSizes &sizes,
                   const RowRange &range, Way way, ComputeOp parent) {
  auto build = [&](Schedule schedule) {
    schedule.splitK = way == Way::InSlices ? range.mostSlices : 1;
    GridOp grid = buildAttentionGrid(
        op, sizes, schedule, way == Way::InSlices ? range.slices : Value(),
        parent);
    assign(grid, op, range, way, sizes.rows, "");
    return grid;
  };
  std::optional<Schedule> other = chooseAttentionForLongStrides(
      range.schedule, describe(op), getTarget(op));
  if (!other) {
    build(range.schedule);
    return;
  }
  KernelBuilder b(parent);
  Value stride =
      simt::RowStrideOp::create(b, ValueRange{op.getKey(), op.getValue()});
  GridOp rare = build(*other);
  rare.setSuffix(rare.getSuffix().value_or("").str() + "_long_strides");
  gate(rare, stride, kMaxTensorStride + 1, std::nullopt);
  gate(build(range.schedule), stride, 0, kMaxTensorStride);
}

/// The partial sums of `ranges`, with no slices if the rows are in none of
/// them.
static Value buildPartials(AttentionOp op, const AttentionSizes &sizes,
                           ArrayRef<RowRange> ranges) {
  KernelBuilder b(op);
  auto reaches = [&](int64_t least) {
    return least == 0 ? b.index(1)
                      : (b.index(sizes.rows) / least).min(b.index(1));
  };
  Index count = b.index(0);
  for (const RowRange &range : ranges) {
    Index own = b.index(range.slices);
    count = count + own * (range.most
                               ? reaches(range.least) - reaches(*range.most + 1)
                               : reaches(range.least));
  }
  const Value shape[] = {count.named("live_slices"), sizes.batch, sizes.heads,
                         sizes.queries,
                         b.index(op.getHeadDimV() + kExtraColumns)};
  ComputeOp parent = buildCompute(
      b,
      RankedTensorType::get(
          decomposeMixedValues(getAsOpFoldResult(shape)).first, b.getF32Type()),
      shape);
  for (const RowRange &range : ranges)
    attend(op, sizes, range, Way::InSlices, parent);
  return named(parent.getResult(0), "partials");
}

static void tileOne(AttentionOp op, const Choice &choice) {
  AttentionSizes sizes = findSizes(op);
  KernelBuilder b(op);
  SmallVector<RowRange> ranges = listRanges(choice, sizes.rows);
  for (RowRange &range : ranges)
    range.slices = countSlices(b, op, sizes, range)
                       .max(b.index(op.getLse() ? 1 : 0))
                       .named("slices");
  auto split = llvm::filter_to_vector(ranges, [&](const RowRange &range) {
    return canGo(Way::InSlices, op, range);
  });
  Value partials = split.empty() ? Value() : buildPartials(op, sizes, split);

  const Value shape[] = {sizes.batch, sizes.heads, sizes.queries,
                         b.index(op.getHeadDimV())};
  for (Value result : op->getResults()) {
    auto type = cast<ShapedType>(result.getType());
    ComputeOp parent =
        buildCompute(b, type, ArrayRef(shape).take_front(type.getRank()));
    for (const RowRange &range : ranges) {
      if (canGo(Way::Whole, op, range))
        attend(op, sizes, range, Way::Whole, parent);
      if (canGo(Way::InSlices, op, range))
        assign(buildMergeGrid(op, sizes, partials, range.mostSlices, parent),
               op, range, Way::InSlices, sizes.rows, "_merge");
    }
    result.replaceAllUsesWith(parent.getResult(0));
  }
  op.erase();
}

LogicalResult gemm::tileAttention(func::FuncOp function) {
  SmallVector<AttentionOp> ops = collect<AttentionOp>(function);
  // A score region is about to become part of a kernel, whose indices are
  // short.
  if (llvm::any_of(ops, [](AttentionOp op) { return !op.getScore().empty(); }))
    widenIndices(function.front());
  for (AttentionOp op : ops) {
    FailureOr<Choice> choice = selectSchedule(op, /*explain=*/false);
    if (failed(choice))
      return failure();
    tileOne(op, *choice);
  }
  return success();
}
