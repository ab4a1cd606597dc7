//===- HeldTiles.cpp - Declaring the registers of each tile ---------------===//

#include "ShareRegisters.h"
#include "mcemm/Conversion/TileToSimt/HeldTile.h"
#include "mcemm/Schedule/UnitModel.h"
#include "mcemm/Support/Hints.h"

#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;
using namespace mcemm::tile;

namespace {
/// A number for each of the rows that a thread has of `whole`.
class RowValues : public HeldTile, public Elements {
public:
  RowValues(const MultiplyUnit::Context &context,
            std::unique_ptr<HeldTile> whole)
      : b(context.b), name(context.name), type(context.sumType),
        whole(std::move(whole)), layout(*this->whole->getElements()) {}

  void declare() override {
    whole->declare(); // Nothing uses its registers, so they are erased.
    values = Registers(b, name, count().rows, type);
  }
  Elements *getElements() override { return this; }

  Counts count() const override { return {layout.count().rows, 1, 1}; }
  std::pair<Index, Index> locate(Slot slot) const override {
    return layout.locate(slot);
  }
  Value get(Slot slot) override { return values.load(b, slot.i); }
  void set(Slot slot, Value value) override { values.store(b, value, slot.i); }
  RowSharing shareRows() const override { return layout.shareRows(); }

private:
  KernelBuilder &b;
  StringRef name;
  Type type;
  std::unique_ptr<HeldTile> whole;
  Elements &layout;
  Registers values;
};
} // namespace

template <typename Op>
static SmallVector<Op> getSources(ArrayRef<Value> group) {
  SmallVector<Op> ops;
  for (Value value : group)
    if (auto op = value.getDefiningOp<Op>())
      ops.push_back(op);
  return ops;
}

/// Checks that tiles and views go only where the lowering can follow.
static LogicalResult checkUses(GridOp grid) {
  WalkResult walk = grid.walk([&](Operation *op) -> WalkResult {
    bool isOurs = isa<TileDialect>(op->getDialect());
    if (auto view = dyn_cast<ViewOp>(op))
      if (getConstantIntValue(view.getIndices().back()).value_or(0) %
              view.getType().getShape().back() !=
          0)
        return op->emitOpError("must start at a multiple of its width");
    bool carries =
        isa<scf::ForOp>(op) || (isa<scf::YieldOp>(op) &&
                                isa<scf::ForOp, scf::IfOp>(op->getParentOp()));
    for (Value operand : op->getOperands()) {
      if (isa<ViewType>(operand.getType()) &&
          !(isOurs && operand.getDefiningOp<ViewOp>()))
        return op->emitOpError("cannot use a view that is passed around");
      if (!isa<TileType>(operand.getType()))
        continue;
      if (!isOurs && !carries)
        return op->emitOpError("cannot use a tile");
      bool isLocal = grid.getBody().isAncestor(operand.getParentRegion());
      if (operand.getDefiningOp<ub::PoisonOp>()
              ? !carries
              : !isLocal && !operand.getDefiningOp<ZeroOp>())
        return op->emitOpError("needs a tile that its own grid computes");
    }
    return WalkResult::advance();
  });
  return failure(walk.wasInterrupted());
}

/// Checks what units without `Elements` take for granted.
static LogicalResult checkAlike(ArrayRef<MmaOp> multiplies) {
  auto describe = [](MmaOp op) {
    return std::tuple(
        llvm::map_to_vector(MmaOperand::getWindows(op),
                            [](const Window &w) { return w.matrix; }),
        op.getDepth(), op.getTransposeA(), op.getTransposeB(),
        op.getConjugateA(), op.getConjugateB());
  };
  for (MmaOp op : multiplies) {
    if (describe(op) != describe(multiplies.front()))
      return op.emitOpError("in this layout must multiply the same matrices, "
                            "in the same way, as the first product into its "
                            "tile");
    auto [start, end] = MmaOperand::getA(op).getSpan(/*alongK=*/true);
    if (auto ofB = getSpanOfK(op);
        (end || ofB.second) && ofB != std::pair(start, end))
      return op.emitOpError("in this layout needs A and B to have one bound "
                            "along K");
  }
  return success();
}

/// Whether anything but zeroing, adding products and storing is done to `tile`.
static bool needsElements(Value tile) {
  return isa_and_present<MapOp, tile::ReduceOp, LoadOp>(tile.getDefiningOp()) ||
         llvm::any_of(tile.getUsers(),
                      llvm::IsaPred<MapOp, tile::ReduceOp, ScatterOp, CopyOp>);
}

/// Gives null for tiles that are all zeros.
static FailureOr<std::unique_ptr<HeldTile>>
createWithLayout(HeldTiles &tiles, ArrayRef<Value> group, GridOp grid) {
  auto type = cast<TileType>(group.front().getType());
  UnitLowering unit = getUnitLowering(type.getLayout().getUnit());
  bool isReplaced = unit.withElements && llvm::any_of(group, needsElements);
  if (isReplaced)
    unit = *unit.withElements;
  SmallVector<MmaOp> multiplies = getSources<MmaOp>(group);
  if (!unit.hasElements) {
    if (multiplies.empty())
      return std::unique_ptr<HeldTile>();
    if (getSources<ZeroOp>(group).size() != 1)
      return multiplies.front().emitOpError(
          "in this layout must add to sums that start from one tile.zero");
    if (failed(checkAlike(multiplies)))
      return failure();
  }

  // With no product to go by, take one of f16, which every unit can do.
  Problem problem{{/*elementBytes=*/2}, {/*elementBytes=*/2}};
  problem.products = type.getProducts();
  Schedule s = type.getSchedule(
      getUnitModel(type.getLayout().getUnit()).getFragmentSide());
  ScheduleRequest request = ScheduleRequest::exactly(s);
  request.stages.reset();
  llvm::Error error = multiplies.empty()
                          ? checkFit(request, problem, getTarget(grid))
                          : llvm::Error::success();
  for (MmaOp op : llvm::reverse(multiplies)) {
    request = ScheduleRequest::exactly(s = type.getSchedule(op.getDepth()));
    request.stages.reset();
    Problem checked = problem = describeFactors(op);
    // What a format asks of a step concerns only a unit's usual lowering.
    if (isReplaced)
      checked.b.format.reset();
    if (!error)
      error = checkFit(request, checked, getTarget(grid));
  }
  Location loc = group.front().getLoc();
  if (error)
    return emitError(loc) << "in " << type << ", "
                          << llvm::toString(std::move(error));
  if (!ScheduleRequest::exactly(s).getIfComplete() ||
      s.getThreads() != int64_t(grid.getThreads()))
    return emitError(loc) << "the layout of " << type << " is not one for the "
                          << grid.getThreads() << " threads of its grid";

  StringRef name;
  for (Value value : group)
    if (Operation *op = value.getDefiningOp();
        op && isa<TileDialect>(op->getDialect()) && name.empty())
      name = getNameHint(value);
  MultiplyUnit::Context context{tiles.getBuilder(),
                                s,
                                problem,
                                getTarget(grid),
                                type.getElementType(),
                                name.empty() ? "acc" : name,
                                multiplies,
                                tiles};
  std::unique_ptr<HeldTile> held = unit.create(context);
  if (!held)
    return failure();
  if (type.isPerRow())
    held = std::make_unique<RowValues>(context, std::move(held));
  return held;
}

/// The op before which registers serve all of `group`, and no loop repeats
/// their declaration.
static Operation *findPlace(ArrayRef<Value> group) {
  Operation *place = getOutermostLoop(group.front().getDefiningOp());
  for (Value value : group)
    if (Operation *source = value.getDefiningOp())
      while (!place->getBlock()->findAncestorOpInBlock(*source))
        place = place->getParentOp();
  return place;
}

void tile::dropTiles(Operation *op) {
  llvm::BitVector drops;
  for (Type type : op->getResultTypes())
    drops.push_back(isa<TileType>(type));
  if (drops.none())
    return;
  auto isKept = [](Value value) { return !isa<TileType>(value.getType()); };
  auto operands = llvm::filter_to_vector(op->getOperands(), isKept);
  auto results = llvm::filter_to_vector(ValueRange(op->getResults()), isKept);
  OperationState state(op->getLoc(), op->getName(), operands,
                       ValueRange(results).getTypes(),
                       op->getAttrDictionary().getValue());
  for (Region &region : op->getRegions()) {
    Block &block = region.front();
    block.getTerminator()->eraseOperands(drops);
    block.eraseArguments(std::not_fn(isKept));
    Region *rebuilt = state.addRegion();
    bool isIdleElse = region.getRegionNumber() == 1 && results.empty() &&
                      block.without_terminator().empty();
    if (!isIdleElse)
      rebuilt->takeBody(region);
  }
  Operation *rebuilt = OpBuilder(op).create(state);
  for (auto [old, result] : llvm::zip_equal(results, rebuilt->getResults()))
    old.replaceAllUsesWith(result);
  op->erase();
}

LogicalResult HeldTiles::assign(GridOp grid) {
  if (failed(checkUses(grid)))
    return failure();
  FailureOr<SmallVector<TileGroup>> groups = shareRegisters(grid);
  if (failed(groups))
    return failure();

  for (const TileGroup &group : *groups) {
    auto type = cast<TileType>(group.front().getType());
    b.setLoc(group.front().getLoc());
    b.setInsertionPoint(findPlace(group));
    std::unique_ptr<HeldTile> registers;
    if (type.getLayout()) {
      auto created = createWithLayout(*this, group, grid);
      if (failed(created))
        return failure();
      registers = std::move(*created);
    } else {
      registers = createTileInTransit(b, getSources<LoadOp>(group),
                                      countConsumers(grid));
      if (!registers)
        return failure();
    }
    Operation *next = &*b.getInsertionPoint(), *before = next->getPrevNode();
    if (registers)
      registers->declare();
    if (type.getLayout())
      declarations.push_back(llvm::to_vector(llvm::make_pointer_range(
          llvm::make_range(before ? std::next(before->getIterator())
                                  : next->getBlock()->begin(),
                           next->getIterator()))));

    // All uses take a stand-in for the registers, which goes when they have.
    Value handle =
        UnrealizedConversionCastOp::create(b, type, ValueRange()).getResult(0);
    for (Value value : group) {
      for (Operation *user : value.getUsers())
        if (isa<StoreOp>(user) && registers && !registers->getElements() &&
            isLiveAt(value, user->getNextNode()))
          return user->emitOpError(
              "in this layout must be its tile's last use");
      value.replaceAllUsesWith(handle);
      held[value] = registers.get();
    }
    held[handle] = registers.get();
    all.push_back(std::move(registers));
  }
  grid.walk([](Operation *op) {
    if (isa<scf::ForOp, scf::IfOp>(op))
      dropTiles(op);
  });
  return success();
}

void HeldTiles::mergeDeclarations() {
  SmallVector<Operation *> kept;
  for (ArrayRef<Operation *> ops : std::exchange(declarations, {})) {
    size_t earlier = kept.size();
    for (Operation *op : ops) {
      if (!isPure(op))
        continue;
      auto others = ArrayRef(kept).take_front(earlier);
      const auto *same = llvm::find_if(others, [&](Operation *other) {
        Operation *user = other->getBlock()->findAncestorOpInBlock(*op);
        return user && other->isBeforeInBlock(user) &&
               other->getName() == op->getName() &&
               other->getPropertiesAsAttribute() ==
                   op->getPropertiesAsAttribute() &&
               llvm::equal(other->getOperands(), op->getOperands());
      });
      if (same == others.end())
        kept.push_back(op);
      else
        op->replaceAllUsesWith(*same);
    }
  }
}
