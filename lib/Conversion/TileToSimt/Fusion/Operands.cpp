//===- Operands.cpp - Computing a product's operands as they are loaded ---===//

#include "Fusion.h"
#include "Rows.h"

#include "mcemm/Schedule/Layout.h"
#include "mcemm/Schedule/UnitModel.h"
#include "mcemm/Support/Hints.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <numeric>

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;
using simt::ReadOp;
using tile::GridOp;

/// So many elements take about as long to compute as a dispatch takes to start.
constexpr double kMaxRepeatedElements = 1 << 19;

/// Of neighbours that start at a multiple of their number.
static int64_t getAlignment(Type type) {
  return std::gcd(countElements(type) * getElementBytes(type), kMaxAccessBytes);
}

/// Gives what `op` would have loaded. `read` gives a scalar or a whole vector.
static Value replaceRead(KernelBuilder &b, ReadOp op,
                         function_ref<Value(Type, const Position &)> read) {
  Position at;
  for (Value index : op.getIndices())
    at.push_back(b.index(index));
  Type element = getElementTypeOrSelf(op.getType());
  auto whole = [&] { return read(op.getType(), at); };
  auto oneByOne = [&] {
    return assemble(b, op.getType(), [&](Index e) {
      Position one = at;
      one.back() = one.back() + e;
      return b.choose(
          b.index(op.getFirst()) + e < b.index(op.getEnd()),
          [&] { return read(element, one); }, [&] { return b.zero(element); });
    });
  };
  auto inside = [&] {
    if (!op.getEnd())
      return whole();
    return b.choose(b.index(op.getFirst()) + countElements(op.getType()) <=
                        b.index(op.getEnd()),
                    whole, oneByOne);
  };
  return b.choose(op.getCondition(), inside,
                  [&] { return b.zero(op.getType()); });
}

namespace {
/// One grid's use of one marked tensor.
class OperandUse {
public:
  OperandUse(GridOp grid, Value tensor, const RowPlan &plan);

  bool shouldFuse(const FusedWork &work);
  void fuse();
  /// The fewest rows of the tensor for which the grid has any threadgroups.
  int64_t getLeastRows();
  /// The longest rows that can be fused, if the tensor's may be longer.
  std::optional<int64_t> getLongest() const {
    bool isOpen =
        ShapedType::isDynamic(getShapedType(tensor).getShape().back());
    return stagedLength > 0 && isOpen ? std::optional(stagedLength)
                                      : std::nullopt;
  }

private:
  bool decodes();
  int64_t chooseStagedLength(int64_t otherBytes);
  /// Leaves longer rows than that to a copy of the grid, which loads them.
  void divideByLength();
  bool isWorthRepeating();
  /// Computes the tile's one row into threadgroup memory, and returns that.
  Value stageRow(KernelBuilder &b);
  /// Moves `b` to where all threads pass before the first read.
  void goToStart(KernelBuilder &b);
  /// The number in the tensor of row `r` of the tile, or of its last row.
  Index getNumber(Evaluator &evaluator, Index r);
  /// Computes the plan for each row of the tile, and returns a way to get, for
  /// one of them, the value of each of its `broadcast`.
  std::function<SmallVector<Value>(Index row)> buildPrologue(KernelBuilder &b);

  GridOp grid;
  Value tensor;
  const RowPlan &plan;
  SmallVector<Operation *> views, accesses;
  std::optional<TilePlace> place;
  /// The room for a row in threadgroup memory; 0 if it is not staged.
  int64_t stagedLength = 0;
};
} // namespace

OperandUse::OperandUse(GridOp grid, Value tensor, const RowPlan &plan)
    : grid(grid), tensor(tensor), plan(plan) {
  grid.walk([&](Operation *op) {
    if (llvm::is_contained(op->getOperands(), tensor))
      (isa<tile::ViewOp>(op) ? views : accesses).push_back(op);
  });
  // Any further operand of a view, such as a table, would change its rows.
  auto isPlain = [](Operation *op) {
    auto view = cast<tile::ViewOp>(op);
    return op->getNumOperands() == 1 + view.getIndices().size() +
                                       bool(view.getRowBound()) +
                                       bool(view.getColumnBound());
  };
  if (llvm::all_of(views, isPlain))
    place = TilePlace::get(views);
}

bool OperandUse::shouldFuse(const FusedWork &work) {
  ShapedType type = getShapedType(tensor);
  if (!llvm::all_of(accesses, [&](Operation *op) {
        auto read = dyn_cast<ReadOp>(op);
        return read &&
               getElementTypeOrSelf(read.getType()) == type.getElementType();
      }))
    return false;
  int64_t bytes = 0;
  if (!plan.steps.empty()) {
    if (!place)
      return false;
    for (Value step : plan.steps) {
      bytes += place->rows * getElementBytes(step.getType()) + kMaxAccessBytes;
      if (auto op = step.getDefiningOp<ReduceOp>())
        bytes += Team::countBytes(op, int64_t(grid.getThreads()));
    }
    if (!hasRoom(grid, bytes))
      return false;
  }
  if (work.isLight())
    return true;
  stagedLength = chooseStagedLength(bytes);
  return stagedLength > 0 || isWorthRepeating();
}

bool OperandUse::decodes() {
  return llvm::any_of(collect<tile::ViewOp>(grid), [](tile::ViewOp view) {
    return view.getMatrix().getDefiningOp<DecodeOp>();
  });
}

/// Threads that decode weights have no time to spare. But where many
/// SIMD-groups read the same row, they can share out the work on it beforehand.
int64_t OperandUse::chooseStagedLength(int64_t otherBytes) {
  Schedule s = grid.getChoices();
  ShapedType type = getShapedType(tensor);
  if (!place || place->rows != 1 || !decodes() ||
      !getUnitModel(s.unit).isForThinProducts() ||
      s.getSimdGroups() < kStagingSimdGroups || s.tileN == s.warpN ||
      s.splitK > 1 || !llvm::isPowerOf2_64(grid.getThreads()))
    return 0;
  int64_t size = getElementBytes(type), most = kMostStagedRowBytes / size;
  int64_t length = ShapedType::isDynamic(type.getShape().back())
                       ? most
                       : type.getShape().back();
  return length <= most && hasRoom(grid, length * size + otherBytes) ? length
                                                                     : 0;
}

void OperandUse::divideByLength() {
  KernelBuilder host(grid->getParentOp());
  Value length = getSize(host, tensor, getShapedType(tensor).getRank() - 1);
  auto gate = [&](GridOp each, int64_t least, IntegerAttr most) {
    each.getCountZMutable().set(host.createOrFold<simt::GateOp>(
        each.getCountZ(), length, least, most, /*advisory=*/false));
  };
  auto twin = cast<GridOp>(OpBuilder(grid->getNextNode()).clone(*grid));
  twin.setSuffix((grid.getSuffix().value_or("") + "_long_rows").str());
  gate(twin, stagedLength + 1, nullptr);
  gate(grid, 0, host.getI64IntegerAttr(stagedLength));
}

/// Each threadgroup computes its part of the operand afresh. For costly work,
/// that beats a dispatch of its own only in a small product, or for one row
/// against weights whose decoding does not keep the threads busy already.
bool OperandUse::isWorthRepeating() {
  if (place && place->rows == 1 && !decodes())
    return true;
  ShapedType type = getShapedType(tensor);
  std::optional<int64_t> x = getConstantIntValue(grid.getCountX()),
                         y = getConstantIntValue(grid.getCountY());
  return type.hasStaticShape() && x && y &&
         double(type.getNumElements()) * double(std::max(*x, *y)) <=
             kMaxRepeatedElements;
}

int64_t OperandUse::getLeastRows() {
  // A tile with no bound lies wholly within the tensor.
  int64_t least = place && !place->rowBound ? place->rows : 0;
  for (auto gate = grid.getCountZ().getDefiningOp<simt::GateOp>(); gate;
       gate = gate.getCount().getDefiningOp<simt::GateOp>())
    if (place && gate.getSize() == place->rowBound)
      least = std::max(least, int64_t(gate.getLeast()));
  return least;
}

void OperandUse::goToStart(KernelBuilder &b) {
  b.setInsertionPoint(place->block->findAncestorOpInBlock(*views.front()));
  // A unit may have built its first reads ahead of the view.
  for (Operation *access : accesses)
    if (Operation *top = place->block->findAncestorOpInBlock(*access);
        top && top->isBeforeInBlock(&*b.getInsertionPoint()))
      b.setInsertionPoint(top);
}

Index OperandUse::getNumber(Evaluator &evaluator, Index r) {
  KernelBuilder &b = evaluator.b;
  Index row = b.index(place->origin.back()) + r;
  if (place->rowBound)
    row = row.min(b.index(place->rowBound) - b.index(1));
  Index number = b.index(0);
  for (auto [dim, index] : llvm::enumerate(place->origin))
    number = number * evaluator.getSize(tensor, dim) +
             (dim + 1 == place->origin.size() ? row : b.index(index));
  return number.named("row");
}

Value OperandUse::stageRow(KernelBuilder &b) {
  goToStart(b);
  Type element = getElementTypeOrSelf(tensor);
  Value array = b.allocate(getElementName(tensor) + "_row", stagedLength,
                           element, gpu::AddressSpace::Workgroup);
  b.commented("Compute the row once, for all the SIMD-groups.", [&] {
    RowEvaluator evaluator(b, grid->getParentOp());
    Team team(b, grid, int64_t(grid.getThreads()));
    Index row = getNumber(evaluator, b.index(0));
    evaluator.computeSteps(plan, team, row, /*keepsRows=*/true);
    evaluator.forEachChunk(
        tensor, team, row, [&](const Position &at, int64_t width) {
          Type type = getElementsType(element, width);
          Value values = assemble(b, type, evaluator.read(tensor, at, width));
          simt::WriteOp::create(b, values, array, Value(at.back()),
                                getAlignment(type));
        });
  });
  gpu::BarrierOp::create(b);
  return array;
}

std::function<SmallVector<Value>(Index)>
OperandUse::buildPrologue(KernelBuilder &b) {
  goToStart(b);
  auto threads = int64_t(grid.getThreads());
  RowEvaluator evaluator(b, grid->getParentOp());
  SmallVector<Value> values, arrays;
  b.commented("Work out what each row of the operand needs.", [&] {
    Team team(b, grid, Team::divide(threads, place->rows));
    // A team of all threads leaves its results in each of them.
    if (team.size < threads || place->rows > 1)
      for (Value step : plan.broadcast)
        arrays.push_back(b.allocate("per_row", {place->rows},
                                    getElementTypeOrSelf(step),
                                    gpu::AddressSpace::Workgroup));
    team.forEachRow(place->rows, [&](Index r, Value isInTile) {
      Index inTile = isInTile ? r.min(b.index(place->rows - 1)) : r;
      evaluator.computeSteps(plan, team, getNumber(evaluator, inTile),
                             /*keepsRows=*/false);
      for (Value step : plan.broadcast)
        values.push_back(named(evaluator.known.at(step), "of_row"));
      if (!arrays.empty())
        b.when(b.both(team.isLeader(), isInTile), [&] {
          for (auto [array, value] : llvm::zip_equal(arrays, values))
            simt::WriteOp::create(b, value, array, Value(r),
                                  getElementBytes(value.getType()));
        });
    });
  });
  if (arrays.empty())
    return [values](Index) { return values; };
  if (threads > 1)
    gpu::BarrierOp::create(b);
  return [this, &b, arrays](Index row) {
    // A row that is past the tile is never stored, whatever it gets.
    Value r = row - b.index(place->origin.back());
    return llvm::map_to_vector(arrays, [&](Value array) -> Value {
      Type type = getElementTypeOrSelf(array);
      return ReadOp::create(b, type, array, r, Value(), Value(), Value(),
                            getElementBytes(type));
    });
  };
}

void OperandUse::fuse() {
  if (accesses.empty())
    return;
  if (getLongest())
    divideByLength();
  KernelBuilder b(accesses.front());
  std::function<SmallVector<Value>(Index)> getRowValues;
  Value staged;
  if (stagedLength > 0)
    staged = stageRow(b);
  else if (!plan.steps.empty())
    getRowValues = buildPrologue(b);

  RowEvaluator evaluator(b, grid->getParentOp());
  auto read = [&](Type type, const Position &at) -> Value {
    if (!staged)
      return assemble(b, type, evaluator.read(tensor, at, countElements(type)));
    return ReadOp::create(b, type, staged, Value(at.back()), Value(), Value(),
                          Value(), getAlignment(type));
  };
  for (Operation *access : accesses) {
    auto op = cast<ReadOp>(access);
    b.setInsertionPoint(op);
    if (getRowValues)
      for (auto [step, value] : llvm::zip_equal(
               plan.broadcast,
               getRowValues(b.index(op.getIndices().drop_back().back()))))
        evaluator.known[step] = value;
    op.replaceAllUsesWith(replaceRead(b, op, read));
    op.erase();
  }
}

/// Whether the size of `tensor` can be worked out before its producer, and only
/// `reader` needs its data.
static bool canGate(Value tensor, Operation *reader) {
  Value source = tensor;
  while (isa<tensor::CollapseShapeOp, tensor::CastOp>(source.getDefiningOp()))
    source = source.getDefiningOp()->getOperand(0);
  auto producer = source.getDefiningOp<ElementwiseOp>();
  return producer && producer->getNumResults() == 1 &&
         llvm::all_of(getDataUses(source), [&](OpOperand *use) {
           return use->get() == tensor &&
                  (reader->isAncestor(use->getOwner()) ||
                   isa<simt::RowStrideOp>(use->getOwner()));
         });
}

void gemm::fuseOperands(tile::ComputeOp op, Gates &gates) {
  SetVector<Value> tensors;
  op.getGrids().walk([&](tile::ViewOp view) {
    if (getFusedProducer(view.getMatrix()))
      tensors.insert(view.getMatrix());
  });

  for (Value tensor : tensors) {
    Operation *producer = getFusedProducer(tensor);
    FusedWork work(producer);
    RowPlan plan(tensor, RowPlan::Row);
    if (!canBind(op, work.loaded.size() + work.reductions.size()))
      continue;
    SmallVector<OperandUse, 4> fused;
    std::optional<int64_t> leastRows, longest;
    for (GridOp grid : op.getGrids().getOps<GridOp>()) {
      OperandUse use(grid, tensor, plan);
      if (!use.shouldFuse(work)) {
        leastRows = std::min(leastRows.value_or(INT64_MAX), use.getLeastRows());
        continue;
      }
      fused.push_back(use);
      if (use.getLongest())
        longest = use.getLongest();
    }
    // If the tensor is stored whatever its size, all grids may as well load it.
    bool isStored = leastRows || longest;
    if (fused.empty() || (leastRows && *leastRows <= 1) ||
        (isStored && !canGate(tensor, op)))
      continue;
    if (isStored)
      gates[producer] = {tensor, leastRows, longest};
    for (OperandUse &use : fused)
      use.fuse();
  }
}
