//===- Inlining.cpp - Which values are written where they are used --------===//
//
// One walk forward learns what each op is. One walk backward then decides on
// each op when all of its users are settled.
//
//===----------------------------------------------------------------------===//

#include "Inlining.h"

#include "mcemm/Dialect/PTX/IR/PTX.h"
#include "mcemm/Support/Hints.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::msl;

/// Deeper expressions are hard to read, and the printer recurses into them.
constexpr unsigned kMaxDepth = 16;
constexpr unsigned kMaxOpsInTernaryArm = 10;

//===----------------------------------------------------------------------===//
// What the printed form of an op is like
//===----------------------------------------------------------------------===//

OpOperand *mcemm::msl::getUpdatedOperand(Operation *op) {
  return TypeSwitch<Operation *, OpOperand *>(op)
      .Case([](vector::InsertOp insert) { return &insert.getDestMutable(); })
      .Case([](MatrixSetOp set) { return &set.getMatrixMutable(); })
      .Case([](MatrixMmaOp mma) { return &mma.getAccMutable(); })
      .Default(nullptr);
}

bool mcemm::msl::declaresObject(Operation *op) {
  return isa<ArrayOp, ThreadgroupArrayOp, TensorOp, Matmul2dOp,
             CooperativeTensorOp>(op);
}

static bool setsOneElement(Operation *op) {
  return isa<vector::InsertOp, MatrixSetOp>(op);
}

/// Whether each operand may appear more than once, as in `a - a / b * b`.
static bool repeatsOperands(Operation *op) {
  using namespace arith;
  if (auto compare = dyn_cast<CmpFOp>(op))
    return llvm::is_contained({CmpFPredicate::ONE, CmpFPredicate::UEQ,
                               CmpFPredicate::UGT, CmpFPredicate::UGE,
                               CmpFPredicate::ULT, CmpFPredicate::ULE},
                              compare.getPredicate());
  if (isa<MaximumFOp, MinimumFOp>(op))
    return !bitEnumContainsAll(
        cast<ArithFastMathInterface>(op).getFastMathFlagsAttr().getValue(),
        FastMathFlags::nnan);
  return isa<RemSIOp, CeilDivSIOp, CeilDivUIOp, FloorDivSIOp, math::IsNormalOp>(
      op);
}

static bool maySkipOperands(Operation *op) {
  if (isa<arith::AndIOp, arith::OrIOp>(op))
    return op->getResult(0).getType().isInteger(1);
  return isa<arith::SelectOp, arith::CmpFOp>(op);
}

static bool needsAllLanes(Operation *op) {
  return isa<SimdSumOp, SimdShuffleOp, SimdShuffleXorOp, MatrixFillOp,
             MatrixLoadOp, MatrixMmaOp, ptx::LoadMatricesOp, ptx::MmaOp,
             ptx::SparseMmaOp>(op);
}

/// Whether `op` costs too much to be inlined into a loop that it stands outside
/// of.
static bool isCostly(Operation *op) {
  using namespace arith;
  if (isa<DivSIOp, DivUIOp, RemSIOp, RemUIOp>(op))
    return !matchPattern(op->getOperand(1), m_Constant());
  return isa<DivFOp, RemFOp, func::CallOp, scf::IfOp>(op) ||
         isa<math::MathDialect>(op->getDialect());
}

static bool isNamed(Operation *op) {
  return !getNameHint(op->getResult(0)).empty();
}

/// The arrays and pointers that `op` may read or write through.
static SmallVector<Value, 2> getAccessed(Operation *op) {
  if (!isa<ArrayLoadOp, ArrayStoreOp, LoadOp, StoreOp, MatrixLoadOp,
           MatrixStoreOp, SlotLoadOp, SlotStoreOp, Matmul2dRunOp, func::CallOp,
           ptx::WgmmaOp, ptx::FenceWgmmaOp, ptx::WaitWgmmaOp>(op))
    return {};
  return llvm::filter_to_vector<2>(
      ValueRange(op->getOperands()), [](Value operand) {
        return isa<ArrayType, CooperativeType, PointerType>(operand.getType());
      });
}

static std::pair<Value, AddressSpace> getMemory(Value accessed) {
  if (auto pointer = dyn_cast<PointerType>(accessed.getType()))
    return {Value(), pointer.getAddressSpace()};
  return {accessed, AddressSpace()};
}

//===----------------------------------------------------------------------===//
// The walk forward
//===----------------------------------------------------------------------===//

Inlining::Inlining(FunctionOpInterface function, const ModulePlan &module)
    : module(module) {
  survey(function.front());
  reads.reserve(numOps);
  decide(function.front());
}

void Inlining::survey(Block &block) {
  for (Operation &op : block) {
    OpInfo info{};
    info.begin = numOps++;
    info.loopsBefore = numLoops;
    numLoops += isa<scf::ForOp>(op);
    for (Region &region : op.getRegions())
      for (Block &nested : region)
        survey(nested);
    info.end = numOps - 1;
    info.kind = classify(&op);
    measure(&op, info);
    noteWrites(&op, info);
    ops[&op] = info;
  }
}

bool Inlining::isTernaryArm(Block &block) const {
  // A branch that passes on a loop's variable unchanged reads better as `if (c)
  // sum += x`.
  Operation *yield = block.getTerminator();
  if (auto kept = dyn_cast<BlockArgument>(yield->getOperand(0));
      kept && isa<scf::ForOp>(kept.getOwner()->getParentOp()))
    return false;
  return llvm::hasNItemsOrLess(block, kMaxOpsInTernaryArm) &&
         llvm::all_of(block, [&](Operation &op) {
           if (op.getDiscardableAttr(kCommentHint))
             return false;
           const OpInfo &info = get(&op);
           return &op == yield || info.kind == Kind::Leaf ||
                  (info.kind == Kind::Expression &&
                   (op.hasOneUse() || info.isCheap) && !isNamed(&op) &&
                   !repeatsOperands(&op) && !needsAllLanes(&op));
         });
}

Inlining::Kind Inlining::classify(Operation *op) const {
  if (op->getNumResults() != 1 || isa<scf::ForOp>(op) || declaresObject(op))
    return Kind::Statement;
  if (isa<IdOp, ParamOp>(op) || op->hasTrait<OpTrait::ConstantLike>())
    return Kind::Leaf;
  if (isa<MatrixLoadOp>(op) || getUpdatedOperand(op))
    return Kind::Update;
  if (auto call = dyn_cast<func::CallOp>(op))
    return module.getCallee(call).isExpression ? Kind::Expression
                                               : Kind::Statement;
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return isTernaryArm(*branch.thenBlock()) &&
                   isTernaryArm(*branch.elseBlock())
               ? Kind::Ternary
               : Kind::Statement;
  return Kind::Expression;
}

void Inlining::measure(Operation *op, OpInfo &info) const {
  using namespace arith;
  if (info.kind == Kind::Leaf || info.kind == Kind::Statement || isNamed(op))
    return;
  Size largest = Size::Name;
  for (Value operand : op->getOperands())
    if (Operation *source = operand.getDefiningOp())
      largest = std::max(largest, get(source).size);

  if (isa<CastOpInterface, ArrayLoadOp, SlotCountOp, SlotLoadOp, MatrixGetOp,
          vector::ExtractOp>(op)) {
    info.isCheap = largest != Size::Long;
    info.size = largest;
  } else if (isa<AddIOp, SubIOp, MulIOp, DivUIOp, RemUIOp, ShLIOp, ShRUIOp,
                 AndIOp, CmpIOp, PtrAddOp>(op)) {
    info.isCheap = largest == Size::Name && !isCostly(op);
    info.size = Size::Short;
  }
  if (!info.isCheap)
    info.size = op->hasOneUse() ? Size::Long : Size::Name;
}

void Inlining::noteWrites(Operation *op, const OpInfo &info) {
  if (info.kind != Kind::Statement)
    return;
  for (Value accessed : getAccessed(op))
    writes[getMemory(accessed)].push_back(info.begin);
  // A helper may hold a barrier.
  if (isa<BarrierOp, func::CallOp>(op) || ptx::isInstruction(op))
    for (AddressSpace space : {AddressSpace::Device, AddressSpace::Threadgroup})
      writes[{Value(), space}].push_back(info.begin);
}

//===----------------------------------------------------------------------===//
// The walk backward
//===----------------------------------------------------------------------===//

void Inlining::decide(Block &block) {
  for (Operation &op : llvm::reverse(block)) {
    OpInfo &info = ops[&op];
    // Threadgroup arrays count towards a kernel's memory, used or not.
    if (info.kind != Kind::Statement ||
        (declaresObject(&op) && !isa<ThreadgroupArrayOp>(op))) {
      auto uses = reads.find(op.getResult(0));
      if (uses == reads.end())
        continue;
      if (canInline(&op, uses->second)) {
        // A copy, since reading the operands moves the entries.
        readOperands(&op, Reads(uses->second));
        continue;
      }
    }
    info.isStatement = true;
    readOperands(&op, {{&op}});
    if (info.kind == Kind::Statement)
      for (Region &region : op.getRegions())
        for (Block &nested : region)
          decide(nested);
  }
}

void Inlining::readOperands(Operation *op, const Reads &where) {
  bool isConditional = where.isConditional || maySkipOperands(op);
  auto read = [&](Value value, ArrayRef<Operation *> statements) {
    Reads &uses = reads[value];
    llvm::append_range(uses.statements, statements);
    uses.depth = std::max(uses.depth, where.depth + 1);
    uses.isConditional |= isConditional;
  };

  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    // The limit and the step are evaluated on every trip.
    read(loop.getUpperBound(), loop.getBody()->getTerminator());
    read(loop.getStep(), loop.getBody()->getTerminator());
    read(loop.getLowerBound(), op);
    for (Value initial : loop.getInitArgs())
      read(initial, op);
    return;
  }

  // In `a[i].x = y` the old `a[i]` is not printed, so it does not count as
  // read.
  OpOperand *inPlace =
      !isStatement(op) && setsOneElement(op) ? getUpdatedOperand(op) : nullptr;
  for (OpOperand &operand : op->getOpOperands())
    if (&operand != inPlace)
      for (int times = repeatsOperands(op) ? 2 : 1; times > 0; --times)
        read(operand.get(), where.statements);

  if (!isTernary(op))
    return;
  Reads inArm{where.statements, where.depth + 1, /*isConditional=*/true};
  for (Region &arm : op->getRegions()) {
    readOperands(arm.front().getTerminator(), inArm);
    for (Operation &inner : llvm::reverse(arm.front().without_terminator()))
      if (auto uses = reads.find(inner.getResult(0)); uses != reads.end())
        readOperands(&inner, Reads(uses->second));
  }
}

bool Inlining::canInline(Operation *op, const Reads &uses) const {
  const OpInfo &info = get(op);
  if (info.kind == Kind::Leaf || info.kind == Kind::Statement)
    return info.kind == Kind::Leaf;
  if (info.kind == Kind::Update)
    return canFuseWithStore(op);

  // A yielded value is assigned to a variable in any case.
  Operation *user = op->hasOneUse() ? *op->user_begin() : nullptr;
  bool isOnlyYielded =
      isa_and_present<scf::YieldOp>(user) && user->getBlock() == op->getBlock();
  if ((isNamed(op) && !isOnlyYielded) || uses.depth > kMaxDepth ||
      (uses.statements.size() > 1 && !info.isCheap) ||
      (uses.isConditional && needsAllLanes(op)))
    return false;
  // Shipping code never hands a temporary to a matrix function.
  if (isa<MatrixType>(op->getResult(0).getType()) && !isa<ArrayLoadOp>(op) &&
      !isa_and_present<ArrayStoreOp, scf::ForOp, scf::YieldOp>(user))
    return false;
  return llvm::all_of(uses.statements, [&](Operation *statement) {
    return canRunAt(op, statement);
  });
}

bool Inlining::canFuseWithStore(Operation *update) const {
  auto store = dyn_cast<ArrayStoreOp>(*update->user_begin());
  if (!update->hasOneUse() || !store ||
      store->getBlock() != update->getBlock() || !canRunAt(update, store))
    return false;
  if (!setsOneElement(update))
    return true;
  auto load = getUpdatedOperand(update)->get().getDefiningOp<ArrayLoadOp>();
  return load && load.getArray() == store.getArray() &&
         llvm::equal(load.getIndices(), store.getIndices(),
                     [](Value lhs, Value rhs) {
                       return isEqualConstantIntOrValue(lhs, rhs);
                     }) &&
         canRunAt(load, store);
}

bool Inlining::canRunAt(Operation *op, Operation *statement) const {
  if (isTernary(op))
    for (Region &arm : op->getRegions())
      for (Operation &inner : arm.front().without_terminator())
        if (!getAccessed(&inner).empty() &&
            (statement->getBlock() != op->getBlock() ||
             !isUnchangedAt(&inner, statement)))
          return false;
  // A load from memory stays ahead of any loop, which hides its latency.
  bool isLoad = !isa<ArrayLoadOp, SlotLoadOp>(op) && !getAccessed(op).empty();
  if (statement->getBlock() == op->getBlock())
    return isUnchangedAt(op, statement) &&
           (!isLoad || get(op).loopsBefore == get(statement).loopsBefore);
  if (isLoad || needsAllLanes(op))
    return false;
  scf::ForOp loop = getOutermostLoop(statement, op->getBlock());
  if (!loop)
    return isUnchangedAt(op, statement);
  return !isCostly(op) && isUnchangedAt(op, loop.getBody()->getTerminator());
}

bool Inlining::isUnchangedAt(Operation *op, Operation *later) const {
  auto memories = llvm::map_to_vector<2>(getAccessed(op), getMemory);
  if (isa<ptx::LoadMatricesOp>(op))
    memories.emplace_back(Value(), AddressSpace::Threadgroup);
  return llvm::all_of(memories, [&](auto memory) {
    auto found = writes.find(memory);
    if (found == writes.end())
      return true;
    const auto *next = llvm::upper_bound(found->second, get(op).begin);
    return next == found->second.end() || *next >= get(later).begin;
  });
}

//===----------------------------------------------------------------------===//
// Liveness
//===----------------------------------------------------------------------===//

scf::ForOp Inlining::getOutermostLoop(Operation *op, Block *block) {
  scf::ForOp outermost;
  for (; op->getBlock() != block; op = op->getParentOp())
    if (auto loop = dyn_cast<scf::ForOp>(op->getParentOp()))
      outermost = loop;
  return outermost;
}

bool Inlining::isLiveAfter(Value value, Operation *op,
                           unsigned position) const {
  auto found = reads.find(value);
  if (found == reads.end())
    return false;

  // The next trip of a loop comes back to the statements before `op`.
  if (scf::ForOp loop = getOutermostLoop(op, value.getParentBlock()))
    position = get(op = loop).begin;

  // An `else` does not run after its `then`.
  SmallVector<std::pair<unsigned, unsigned>> skipped;
  for (; op->getBlock() != value.getParentBlock(); op = op->getParentOp())
    skipped.emplace_back(get(op->getBlock()->getTerminator()).begin,
                         get(op->getParentOp()).end);

  return llvm::any_of(found->second.statements, [&](Operation *statement) {
    unsigned read = get(statement).begin;
    return read > position && llvm::none_of(skipped, [&](auto range) {
             return range.first < read && read <= range.second;
           });
  });
}
