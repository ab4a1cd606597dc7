//===- HoistAddresses.cpp - Indices become pointers -----------------------===//

#include "mcemm/Dialect/Simt/Transforms/Passes.h"
#include "mcemm/Support/Hints.h"
#include "mcemm/Support/KernelBuilder.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mcemm::simt {
#define GEN_PASS_DEF_HOISTADDRESSESPASS
#include "mcemm/Dialect/Simt/Transforms/Passes.h.inc"
} // namespace mcemm::simt

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;
using namespace mcemm::simt;

namespace {

/// How often a value changes: never, at each step of a rolled loop, or between
/// the copies of an unrolled one.
enum Phase { Invariant, EachStep, Unrolled, kPhases };

/// A sum of multiples of values, and a constant.
struct LinearIndex {
  SmallVector<std::pair<Value, int64_t>, 2> terms;
  int64_t constant = 0;

  bool operator==(const LinearIndex &other) const {
    return terms == other.terms && constant == other.constant;
  }
};

/// One index for each dimension of a matrix.
using Displacement = SmallVector<LinearIndex, 3>;

/// A matrix, as a flat buffer and strides.
struct Layout {
  Value buffer;
  SmallVector<OpFoldResult> strides;
  bool inDeviceMemory;
  /// In device memory, the strides as i64.
  SmallVector<Value> wideStrides;
};

class AddressHoister {
public:
  LogicalResult rewrite(AccessOpInterface access);

private:
  void decompose(Value index, int64_t scale, unsigned dim,
                 MutableArrayRef<Displacement> phases);
  Value getProgress(scf::ForOp loop);
  FailureOr<Layout> getLayout(Value matrix);
  Value hoist(Value base, const Displacement &by, const Layout &layout,
              Operation *access);

  struct Pointer {
    Value base;
    Displacement displacement;
    SmallVector<OpFoldResult> strides;
    Value result;
  };
  std::vector<Pointer> pointers;
  DenseMap<Value, Layout> layouts;
  DenseMap<Operation *, Value> progress;
};

} // namespace

static Phase getPhase(Value value) {
  Phase phase = Invariant;
  for (Operation *op = value.getParentRegion()->getParentOp();
       !isa<gpu::GPUFuncOp>(op); op = op->getParentOp())
    if (isa<scf::ForOp>(op))
      phase = std::max(phase, op->hasAttr(kUnrollHint) ? Unrolled : EachStep);
  return phase;
}

static bool isNegative(Value value) {
  return getConstantIntValue(value).value_or(0) < 0;
}

/// Whether `value` is known before `loop`, or is index arithmetic that could
/// be.
static bool isInvariant(Value value, scf::ForOp loop) {
  Operation *op = value.getDefiningOp();
  return loop.isDefinedOutsideOfLoop(value) ||
         (isa_and_present<arith::AddIOp, arith::SubIOp, arith::MinUIOp>(op) &&
          llvm::all_of(op->getOperands(), [&](Value operand) {
            return isInvariant(operand, loop);
          }));
}

static void moveOut(Value value, scf::ForOp loop) {
  if (loop.isDefinedOutsideOfLoop(value))
    return;
  for (Value operand : value.getDefiningOp()->getOperands())
    moveOut(operand, loop);
  value.getDefiningOp()->moveBefore(loop);
}

/// How far the counter of `loop` is from where it began.
Value AddressHoister::getProgress(scf::ForOp loop) {
  Value &distance = progress[loop];
  if (!distance) {
    KernelBuilder b(&loop.getBody()->front());
    distance = b.index(loop.getInductionVar()) - b.index(loop.getLowerBound());
  }
  return distance;
}

/// Adds `scale * index` to dimension `dim`, each term in its own phase.
void AddressHoister::decompose(Value index, int64_t scale, unsigned dim,
                               MutableArrayRef<Displacement> phases) {
  if (std::optional<int64_t> constant = getConstantIntValue(index)) {
    phases[Unrolled][dim].constant += scale * *constant;
    return;
  }
  // A row that is clamped alike in each step belongs in the loop's pointer.
  if (auto clamp = index.getDefiningOp<arith::MinUIOp>();
      clamp && getPhase(index) == EachStep)
    if (auto loop = clamp->getParentOfType<scf::ForOp>();
        isInvariant(index, loop))
      moveOut(index, loop);
  // A value that is marked as whole is split only if it is a sum in a loop.
  // `x + -1` is never split, since the terms of an address are added as
  // unsigned.
  Phase phase = getPhase(index);
  if (Operation *op = index.getDefiningOp();
      isa_and_present<arith::AddIOp, arith::MulIOp>(op) &&
      llvm::none_of(op->getOperands(), isNegative)) {
    Value lhs = op->getOperand(0), rhs = op->getOperand(1);
    bool isWhole = op->hasAttr(kWholeHint);
    if (isa<arith::AddIOp>(op) && (!isWhole || phase != Invariant)) {
      decompose(lhs, scale, dim, phases);
      return decompose(rhs, scale, dim, phases);
    }
    if (std::optional<int64_t> factor = getConstantIntValue(rhs);
        factor && isa<arith::MulIOp>(op) && !isWhole)
      return decompose(lhs, scale * *factor, dim, phases);
  }
  if (scf::ForOp loop = scf::getForInductionVarOwner(index);
      loop && index == loop.getInductionVar() && phase == EachStep) {
    decompose(loop.getLowerBound(), scale, dim, phases);
    index = getProgress(loop);
  }
  phases[phase][dim].terms.emplace_back(index, scale);
}

/// Whether `value` is a constant in each copy of the unrolled loops around it.
static bool unrollsToConstant(Value value) {
  if (scf::ForOp loop = scf::getForInductionVarOwner(value))
    return loop->hasAttr(kUnrollHint) && value == loop.getInductionVar();
  Operation *op = value.getDefiningOp();
  return op && isa<arith::ArithDialect>(op->getDialect()) &&
         llvm::all_of(op->getOperands(), unrollsToConstant);
}

/// If the column of `by` is a variable plus something that unrolling makes a
/// constant, takes all variables out of `by` and returns them. Their 32-bit sum
/// could wrap, and then a compiler must work out each copy's address afresh.
static Displacement takeVariables(Displacement &by) {
  auto isVariable = [](auto term) { return !unrollsToConstant(term.first); };
  Displacement variables(by.size());
  if (llvm::none_of(by.back().terms, isVariable) ||
      llvm::all_of(by.back().terms, isVariable))
    return variables;
  for (auto [from, to] : llvm::zip_equal(by, variables)) {
    llvm::copy_if(from.terms, std::back_inserter(to.terms), isVariable);
    llvm::erase_if(from.terms, isVariable);
  }
  return variables;
}

/// The name of the array or argument that `pointer` points into.
static StringRef getBufferName(Value pointer) {
  while (auto offset = pointer.getDefiningOp<OffsetOp>())
    pointer = offset.getBase();
  return getNameHint(pointer);
}

/// A stride or an offset as an i64. Its sums and products are redone in i64,
/// lest they overflow.
static Value widenStride(KernelBuilder &b, Index stride) {
  if (auto sum = stride.getConstant()
                     ? nullptr
                     : Value(stride).getDefiningOp<arith::AddIOp>()) {
    Value lhs = widenStride(b, b.index(sum.getLhs()));
    return arith::AddIOp::create(b, lhs, widenStride(b, b.index(sum.getRhs())));
  }
  auto product = stride.getConstant()
                     ? nullptr
                     : Value(stride).getDefiningOp<arith::MulIOp>();
  if (!product)
    return b.toLong(stride);
  Value lhs = widenStride(b, b.index(product.getLhs()));
  Value rhs = widenStride(b, b.index(product.getRhs()));
  return arith::MulIOp::create(b, lhs, rhs, arith::IntegerOverflowFlags::nsw);
}

FailureOr<Layout> AddressHoister::getLayout(Value matrix) {
  if (auto known = layouts.find(matrix); known != layouts.end())
    return known->second;
  Operation *op = matrix.getDefiningOp();
  if (auto view = dyn_cast_if_present<memref::ReinterpretCastOp>(op)) {
    Layout layout{view.getSource(), view.getMixedStrides(), true};
    KernelBuilder b(view->getNextNode());
    Value offset = getValueOrCreateConstantIndexOp(
        b, b.getLoc(), view.getMixedOffsets().front());
    if (isa_and_present<arith::AddIOp, arith::MulIOp>(offset.getDefiningOp()) ||
        getConstantIntValue(offset) > INT32_MAX)
      offset = widenStride(b, b.index(offset));
    if (!isZeroInteger(offset))
      layout.buffer = OffsetOp::create(b, layout.buffer, offset);
    for (OpFoldResult stride : layout.strides) {
      Value size = getValueOrCreateConstantIndexOp(b, b.getLoc(), stride);
      Value wide =
          layout.wideStrides.emplace_back(widenStride(b, b.index(size)));
      if (!isa<BlockArgument>(size))
        named(wide, getBufferName(layout.buffer).lower() + "_stride");
    }
    return layouts[matrix] = layout;
  }

  auto type = dyn_cast<MemRefType>(matrix.getType());
  if (!isa_and_present<memref::AllocaOp>(op) || !type.hasStaticShape() ||
      !isInAddressSpace(type, gpu::AddressSpace::Workgroup))
    return emitError(matrix.getLoc(),
                     "expected a view of a buffer, or threadgroup memory");
  KernelBuilder b(op);
  Value flat = b.allocate(getNameHint(matrix), type.getNumElements(),
                          type.getElementType(), gpu::AddressSpace::Workgroup);
  copyHints(op, flat.getDefiningOp());
  flat.getDefiningOp<memref::AllocaOp>().setAlignment(
      cast<memref::AllocaOp>(op).getAlignment());
  return layouts[matrix] = {
             flat,
             getAsIndexOpFoldResult(b.getContext(),
                                    computeStrides(type.getShape())),
             false};
}

static Index buildIndex(KernelBuilder &b, const LinearIndex &index) {
  Index sum = b.index(0);
  for (auto [value, factor] : index.terms)
    sum = sum + b.index(value) * factor;
  return sum + index.constant;
}

/// Moves `pointer` by the parts of `by` that need 64 bits. Returns the rest.
static Index displace(KernelBuilder &b, Value &pointer, const Displacement &by,
                      const Layout &layout) {
  Index rest = b.index(0);
  for (auto [dim, index] : llvm::enumerate(by)) {
    std::optional<int64_t> fixed = getConstantIntValue(layout.strides[dim]);
    if (!layout.inDeviceMemory || fixed == 1 || fixed == 0) {
      for (auto [value, factor] : index.terms)
        rest = rest + b.index(value) * (factor * *fixed);
      rest = rest + index.constant * *fixed;
    } else if (!(index == LinearIndex())) {
      Value count = b.toLong(buildIndex(b, index));
      pointer = OffsetOp::create(
          b, pointer,
          arith::MulIOp::create(b, count, layout.wideStrides[dim],
                                arith::IntegerOverflowFlags::nsw));
    }
  }
  return rest;
}

/// `base` moved by `by`. It is computed once, in the outermost region that has
/// all of its terms and strides.
Value AddressHoister::hoist(Value base, const Displacement &by,
                            const Layout &layout, Operation *access) {
  Region *home = base.getParentRegion();
  auto followInto = [&](Value value) {
    if (home->isProperAncestor(value.getParentRegion()))
      home = value.getParentRegion();
  };
  bool moves = false;
  for (const LinearIndex &index : by) {
    moves |= !index.terms.empty();
    llvm::for_each(llvm::make_first_range(index.terms), followInto);
  }
  if (!moves)
    return base;
  llvm::for_each(layout.wideStrides, followInto);
  for (Pointer &pointer : pointers)
    if (pointer.base == base && pointer.displacement == by &&
        pointer.strides == layout.strides &&
        pointer.result.getParentRegion()->isAncestor(home))
      return pointer.result;

  Operation *user = home->findAncestorOpInRegion(*access);
  KernelBuilder b(user);
  Value result = base;
  if (Index rest = displace(b, result, by, layout); rest.getConstant() != 0)
    result = OffsetOp::create(b, result, rest);
  pointers.push_back({base, by, layout.strides, result});
  return result;
}

/// Names `pointer` if it serves a loop, or more accesses than this one.
static void nameIfShared(Value pointer, Operation *access,
                         const Layout &layout) {
  Operation *op = pointer.getDefiningOp<OffsetOp>();
  if (!op || (op->use_empty() && op->getParentOfType<scf::ForOp>() ==
                                     access->getParentOfType<scf::ForOp>()))
    return;
  StringRef role = layout.inDeviceMemory  ? "_ptr"
                   : isa<WriteOp>(access) ? "_dst"
                                          : "_src";
  StringRef buffer = getBufferName(pointer);
  buffer.consume_front("tile_");
  named(pointer, buffer.lower() + role);
}

/// The stride of an access to several rows.
static std::optional<MutableOperandRange> getStrideOperand(Operation *access) {
  if (auto fragment = dyn_cast<LoadFragmentOp>(access))
    return fragment.getStrideMutable();
  if (auto view = dyn_cast<ViewTileOp>(access))
    return view.getStrideMutable();
  return std::nullopt;
}

LogicalResult AddressHoister::rewrite(AccessOpInterface access) {
  Value matrix = access.getMatrixMutable().get();
  if (isa<BlockArgument>(matrix) || matrix.getDefiningOp<OffsetOp>() ||
      (matrix.getDefiningOp<memref::AllocaOp>() &&
       access.getIndicesMutable().size() == 1))
    return success();
  FailureOr<Layout> layout = getLayout(matrix);
  if (failed(layout))
    return failure();

  bool hasStride = getStrideOperand(access).has_value();
  auto isVector = llvm::IsaPred<VectorType>;
  if ((hasStride || llvm::any_of(access->getOperandTypes(), isVector) ||
       llvm::any_of(access->getResultTypes(), isVector)) &&
      !isOneInteger(layout->strides.back()))
    return access->emitOpError("needs a matrix whose rows are contiguous");

  SmallVector<Displacement, kPhases> phases(
      kPhases, Displacement(layout->strides.size()));
  for (auto [dim, index] :
       llvm::enumerate(OperandRange(access.getIndicesMutable())))
    decompose(index, 1, dim, phases);

  Value pointer = hoist(layout->buffer, phases[Invariant], *layout, access);
  nameIfShared(pointer, access, *layout);
  pointer = hoist(pointer, phases[EachStep], *layout, access);
  if (layout->inDeviceMemory && !phases[Unrolled].empty()) {
    Value shared =
        hoist(pointer, takeVariables(phases[Unrolled]), *layout, access);
    if (std::exchange(pointer, shared) != shared)
      nameIfShared(pointer, access, *layout);
  }
  KernelBuilder b(access);
  Value index = displace(b, pointer, phases[Unrolled], *layout);
  access.getMatrixMutable().set(pointer);
  access.getIndicesMutable().assign(index);
  if (hasStride)
    getStrideOperand(access)->assign(getValueOrCreateConstantIndexOp(
        b, b.getLoc(), layout->strides.end()[-2]));
  return success();
}

LogicalResult simt::hoistAddresses(gpu::GPUModuleOp module) {
  for (auto kernel : module.getOps<gpu::GPUFuncOp>()) {
    AddressHoister hoister;
    for (AccessOpInterface access : collect<AccessOpInterface>(kernel))
      if (failed(hoister.rewrite(access)))
        return failure();
    eraseDeadOps(kernel);
  }
  return success();
}

namespace {
struct HoistAddresses
    : mcemm::simt::impl::HoistAddressesPassBase<HoistAddresses> {
  void runOnOperation() override {
    if (failed(hoistAddresses(getOperation())))
      signalPassFailure();
  }
};
} // namespace
