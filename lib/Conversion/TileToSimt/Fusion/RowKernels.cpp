//===- RowKernels.cpp - Grids for reductions, norms and softmax -----------===//

#include "Fusion.h"
#include "Rows.h"

#include "mcemm/Dialect/Gemm/Transforms/Epilogue.h"
#include "mcemm/Schedule/UnitModel.h"
#include "mcemm/Support/Hints.h"

#include "llvm/Support/FormatVariadic.h"

#include <numeric>

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;
using tile::GridOp;

constexpr int64_t kThreads = 256;
/// The chunks of a row that each thread should get, so that its loads overlap.
constexpr int64_t kChunksPerThread = 4;

namespace {
class RowKernel {
public:
  explicit RowKernel(Operation *op);
  void build(std::optional<RowsNeeded> gate);

private:
  int64_t chooseTeamSize() const;
  Value buildGate(const RowsNeeded &gate);
  void store(const Position &at, int64_t width);
  void buildBody(GridOp grid, int64_t teamSize, Index rows);

  Operation *op;
  Value result;
  /// Whether each row gives a row of the results, or else one element.
  bool givesRows;
  RowPlan plan;
  /// The dimensions of the results that number the rows.
  unsigned rank;
  KernelBuilder b;
  RowEvaluator evaluator;
};
} // namespace

static bool givesWholeRows(Operation *op) {
  Value result = op->getResult(0);
  return isa<ElementwiseOp>(op) && getShapedType(result).getRank() > 0 &&
         RowPlan(result, RowPlan::OneElement).steps.empty();
}

/// A reduction must compute itself, even if others before it cannot be.
static RowPlan planFor(Operation *op, bool givesRows) {
  RowPlan plan(op->getResult(0),
               givesRows ? RowPlan::Row : RowPlan::OneElement);
  if (isa<ReduceOp>(op))
    plan.steps.insert(op->getResult(0));
  return plan;
}

RowKernel::RowKernel(Operation *op)
    : op(op), result(op->getResult(0)), givesRows(givesWholeRows(op)),
      plan(planFor(op, givesRows)),
      rank(getShapedType(result).getRank() - givesRows), b(op),
      evaluator(b, op) {}

int64_t RowKernel::chooseTeamSize() const {
  int64_t longest = 1;
  auto include = [&](Value tensor) {
    int64_t length = getShapedType(tensor).getShape().back();
    longest = std::max(longest,
                       ShapedType::isDynamic(length) ? kUsualLength : length);
  };
  if (givesRows)
    include(result);
  for (Value step : plan.steps)
    if (auto reduce = step.getDefiningOp<ReduceOp>())
      include(reduce.getInputs().front());
  int64_t each = kRowChunk * (plan.steps.empty() ? 1 : kChunksPerThread);
  return std::min<int64_t>(
      kThreads,
      llvm::bit_ceil<uint64_t>(llvm::divideCeilSigned(longest, each)));
}

void RowKernel::store(const Position &at, int64_t width) {
  SmallVector<Value> values;
  if (isa<ReduceOp>(op)) {
    for (Value tensor : op->getResults())
      values.push_back(evaluator.known.at(tensor));
  } else if (Chunks chunks =
                 evaluator.compute(op->getRegion(0).front(), {}, at, width);
             width == 1 || llvm::any_of(op->getResultTypes(), [](Type type) {
               return getElementTypeOrSelf(type).isInteger(1);
             })) {
    // There are no arrays of booleans.
    for (int64_t e : llvm::seq(width))
      values.append(chunks(b.index(e)));
  } else {
    SmallVector<Registers, 2> arrays;
    for (Type type : op->getResultTypes())
      arrays.emplace_back(b, "y", width, getElementTypeOrSelf(type));
    b.unrolled("e", width, [&](Index e) {
      for (auto [array, value] : llvm::zip_equal(arrays, chunks(e)))
        array.store(b, value, e);
    });
    for (int64_t e : llvm::seq(width))
      for (const Registers &array : arrays)
        values.push_back(array.load(b, b.index(e)));
  }
  simt::StoreOp::create(b, values, llvm::to_vector_of<Value>(at));
}

/// Without a reduction, each thread takes one chunk, and y goes along the row.
static int64_t getChunkWidth(Value result) {
  int64_t length = getShapedType(result).getShape().back();
  return ShapedType::isDynamic(length) ? 1 : std::gcd(length, kRowChunk);
}

void RowKernel::buildBody(GridOp grid, int64_t teamSize, Index rows) {
  Block &body = grid.getBody().emplaceBlock();
  for (int axis = 0; axis < 3; ++axis)
    body.addArgument(b.getIndexType(), b.getLoc());
  b.setInsertionPointToStart(&body);
  b.setInsertionPoint(tile::YieldOp::create(b, ValueRange()));

  Team team(b, grid, teamSize);
  int64_t teams = team.threads / team.size;
  Index row = (b.index(body.getArgument(0)) * teams + team.number).named("row");
  Value isInside = b.below(row, getBound(rows, teams));
  // All threads must reach the barriers, so spare ones repeat the last row.
  if (!plan.steps.empty())
    evaluator.computeSteps(
        plan, team,
        isInside ? row.min(rows - b.index(1)).named("row_or_last") : row,
        /*keepsRows=*/true);

  if (!givesRows)
    return b.when(b.both(isInside, team.isLeader()),
                  [&] { store(evaluator.locate(result, rank, row), 1); });
  b.when(isInside, [&] {
    if (!plan.steps.empty())
      return evaluator.forEachChunk(
          result, team, row,
          [&](const Position &at, int64_t width) { store(at, width); });
    int64_t width = getChunkWidth(result);
    Position at = evaluator.locate(result, rank, row);
    Index chunk = b.index(body.getArgument(1)) * team.size + team.member;
    at.push_back((chunk * width).named("col"));
    Value end = getBound(evaluator.getSize(result, rank), team.size * width);
    b.when(b.below(at.back(), end), [&] { store(at, width); });
  });
}

/// 1 if the tensor is needed, and otherwise 0.
Value RowKernel::buildGate(const RowsNeeded &gate) {
  unsigned last = getShapedType(gate.tensor).getRank() - 1;
  auto from = [&](Index size, int64_t least) {
    return b.createOrFold<simt::GateOp>(b.index(1), size, least, nullptr,
                                        /*advisory=*/true);
  };
  if (!gate.least)
    return from(evaluator.getSize(gate.tensor, last), *gate.longest + 1);
  Index rows = evaluator.getSize(gate.tensor, last - 1);
  if (gate.longest) // Rows that are too long count as enough rows.
    rows = rows + evaluator.getSize(gate.tensor, last) / (*gate.longest + 1) *
                      *gate.least;
  return from(rows, *gate.least);
}

void RowKernel::build(std::optional<RowsNeeded> gate) {
  // A processor runs a threadgroup's threads in turn, so sharing gains nothing.
  bool isAlone = getUnitModel(getMainUnit(getTarget(op))).packsTiles() &&
                 !plan.steps.empty();
  int64_t teamSize = isAlone ? 1 : chooseTeamSize();
  Index rows = evaluator.count(result, rank);
  int64_t threads = isAlone ? 1 : kThreads;
  if (std::optional<int64_t> fixed = rows.getConstant(); fixed && !isAlone)
    threads = std::clamp<int64_t>(
        teamSize * llvm::bit_ceil<uint64_t>(std::min(*fixed, kThreads)),
        kSimdWidth, kThreads);

  Value x = rows.ceilDiv(threads / teamSize), y = b.index(1), z = y;
  if (givesRows && plan.steps.empty())
    y = evaluator.getSize(result, rank)
            .ceilDiv(teamSize * getChunkWidth(result));
  if (gate)
    z = buildGate(*gate);
  auto sizes = llvm::to_vector_of<Value>(getSizes(b, result));
  auto tiled = tile::ComputeOp::create(b, op->getResultTypes(), sizes);
  copyHints(op, tiled);
  evaluator.host.setInsertionPoint(tiled);
  b.createBlock(&tiled.getGrids());
  b.setInsertionPoint(tile::YieldOp::create(b, ValueRange()));
  auto grid = GridOp::create(b, x, y, z, threads, /*schedule=*/nullptr,
                             /*suffix=*/nullptr);
  setComment(grid, plan.steps.empty() ? "Each thread computes a part of a row."
                   : teamSize == 1
                       ? "Each thread reduces a row."
                       : llvm::formatv("{0} threads share each row that is "
                                       "reduced.",
                                       teamSize)
                             .str());
  spellOutEpilogue(tiled);
  buildBody(grid, teamSize, rows);
  eraseDeadOps(tiled);
  op->replaceAllUsesWith(tiled);
}

void gemm::buildRowKernel(Operation *op, std::optional<RowsNeeded> gate) {
  RowKernel(op).build(gate);
}
