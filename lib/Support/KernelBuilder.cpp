//===- KernelBuilder.cpp - Index arithmetic, loops and guards -------------===//

#include "mcemm/Support/KernelBuilder.h"

#include "mcemm/Support/Hints.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Iterators.h"

using namespace mlir;
using namespace mcemm;
using arith::CmpIPredicate;

//===----------------------------------------------------------------------===//
// Index
//===----------------------------------------------------------------------===//

Index::Index(KernelBuilder &builder, Value value)
    : builder(&builder), value(value), constant(getConstantIntValue(value)) {}

Index::operator Value() const {
  return constant ? builder->constant(builder->getIndexAttr(*constant)) : value;
}

Index Index::named(const Twine &name) const {
  if (constant)
    return *this;
  if (Operation *op = value.getDefiningOp();
      isa_and_present<arith::AddIOp, arith::MulIOp, arith::DivUIOp>(op))
    op->setAttr(kWholeHint, builder->getUnitAttr());
  return {*builder, mcemm::named(value, name)};
}

template <typename Op>
Index Index::build(Index rhs) const {
  Value left = *this, right = rhs;
  Value result = builder->createOrFold<Op>(left, right);
  // Folding moves a constant to the right. Keep the order that was written.
  if (auto op = result.getDefiningOp<Op>();
      op && op.getLhs() == right && op.getRhs() == left)
    op->setOperands({left, right});
  return {*builder, result};
}

Index Index::operator+(Index rhs) const { return build<arith::AddIOp>(rhs); }
Index Index::operator-(Index rhs) const { return build<arith::SubIOp>(rhs); }
Index Index::operator*(Index rhs) const { return build<arith::MulIOp>(rhs); }
Index Index::operator&(Index rhs) const { return build<arith::AndIOp>(rhs); }
Index Index::operator|(Index rhs) const { return build<arith::OrIOp>(rhs); }
Index Index::operator<<(Index rhs) const { return build<arith::ShLIOp>(rhs); }
Index Index::operator>>(Index rhs) const { return build<arith::ShRUIOp>(rhs); }
Index Index::min(Index rhs) const { return build<arith::MinUIOp>(rhs); }
Index Index::max(Index rhs) const { return build<arith::MaxUIOp>(rhs); }

// Upstream does not simplify `x / 2 / 4` to `x / 8`, or `x % 8 % 2` to `x % 2`.
Index Index::operator/(Index rhs) const {
  if (auto inner = constant ? nullptr : value.getDefiningOp<arith::DivUIOp>())
    if (std::optional<int64_t> first = getConstantIntValue(inner.getRhs());
        first && rhs.constant > 1 && *first <= INT32_MAX / *rhs.constant &&
        !inner->hasAttr(kWholeHint))
      return Index(*builder, inner.getLhs()) / (*first * *rhs.constant);
  return build<arith::DivUIOp>(rhs);
}

Index Index::operator%(Index rhs) const {
  if (auto inner = constant ? nullptr : value.getDefiningOp<arith::RemUIOp>())
    if (rhs.constant > 1 &&
        getConstantIntValue(inner.getRhs()).value_or(1) % *rhs.constant == 0)
      return Index(*builder, inner.getLhs()) % rhs;
  return build<arith::RemUIOp>(rhs);
}

Value Index::compare(CmpIPredicate predicate, Index rhs) const {
  auto holds = [&](int64_t left, int64_t right) {
    return arith::applyCmpPredicate(predicate, APInt(64, left),
                                    APInt(64, right));
  };
  if (constant && rhs.constant ? holds(*constant, *rhs.constant)
                               : value == rhs.value && holds(0, 0))
    return nullptr;
  Value left = *this, right = rhs;
  return arith::CmpIOp::create(*builder, predicate, left, right);
}

Value Index::operator<(Index rhs) const {
  return compare(CmpIPredicate::ult, rhs);
}
Value Index::operator<=(Index rhs) const {
  return compare(CmpIPredicate::ule, rhs);
}
Value Index::atLeast(Index rhs) const {
  return compare(CmpIPredicate::uge, rhs);
}
Value Index::equals(Index rhs) const { return compare(CmpIPredicate::eq, rhs); }

//===----------------------------------------------------------------------===//
// KernelBuilder
//===----------------------------------------------------------------------===//

Value KernelBuilder::constant(TypedAttr value) {
  Block *top = getInsertionBlock();
  while (top->getParentOp()->getBlock() &&
         !top->getParentOp()->hasTrait<OpTrait::IsIsolatedFromAbove>())
    top = top->getParentOp()->getBlock();

  // Only a constant that comes before the insertion point can be reused.
  Block::iterator next = top->begin();
  for (; next != top->end() && next != getInsertionPoint(); ++next) {
    auto existing = dyn_cast<arith::ConstantOp>(*next);
    if (!existing)
      break;
    if (existing.getValue() == value)
      return existing;
  }
  OpBuilder atTop(top, next);
  return arith::ConstantOp::create(atTop, getLoc(), value);
}

Value KernelBuilder::both(Value lhs, Value rhs) {
  if (!lhs || !rhs)
    return lhs ? lhs : rhs;
  return arith::AndIOp::create(*this, lhs, rhs);
}

Value KernelBuilder::below(Index value, Value end) {
  return end ? value < index(end) : nullptr;
}

void KernelBuilder::when(Value condition, function_ref<void()> body) {
  if (!condition)
    return body();
  auto branch = scf::IfOp::create(*this, condition, /*withElseRegion=*/false);
  InsertionGuard guard(*this);
  setInsertionPointToStart(branch.thenBlock());
  body();
}

void KernelBuilder::either(Value condition, function_ref<void()> ifTrue,
                           function_ref<void()> ifFalse) {
  if (!condition)
    return ifTrue();
  auto branch = scf::IfOp::create(*this, condition, /*withElseRegion=*/true);
  InsertionGuard guard(*this);
  setInsertionPointToStart(branch.thenBlock());
  ifTrue();
  setInsertionPointToStart(branch.elseBlock());
  ifFalse();
}

scf::ForOp KernelBuilder::rolled(StringRef name, int64_t end, int64_t step,
                                 function_ref<void(Index)> body) {
  if (end <= step) {
    body(index(0));
    return nullptr;
  }
  Value first = index(0), last = index(end), stride = index(step);
  auto loop = scf::ForOp::create(*this, first, last, stride);
  loop->setAttr(kNameHint, getStringAttr(name));
  InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBody());
  body(index(loop.getInductionVar()));
  return loop;
}

void KernelBuilder::unrolled(StringRef name, int64_t end, int64_t step,
                             function_ref<void(Index)> body) {
  if (scf::ForOp loop = rolled(name, end, step, body))
    loop->setAttr(kUnrollHint, getUnitAttr());
}

Value KernelBuilder::choose(Value condition, function_ref<Value()> ifTrue,
                            function_ref<Value()> ifFalse) {
  if (!condition)
    return ifTrue();
  // The op must be in place before a branch asks for a constant, so its type is
  // set afterwards.
  auto branch = scf::IfOp::create(*this, getNoneType(), condition,
                                  /*withElseRegion=*/true);
  InsertionGuard guard(*this);
  setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(*this, ifTrue());
  setInsertionPointToStart(branch.elseBlock());
  Value otherwise = ifFalse();
  scf::YieldOp::create(*this, otherwise);
  branch.getResult(0).setType(otherwise.getType());
  return branch.getResult(0);
}

static Value buildZero(KernelBuilder &b, Type type) {
  auto complex = dyn_cast<ComplexType>(type);
  if (!complex)
    return arith::ConstantOp::create(b, b.getZeroAttr(type));
  Attribute part = b.getZeroAttr(complex.getElementType());
  return complex::ConstantOp::create(b, type, b.getArrayAttr({part, part}));
}

Value KernelBuilder::variable(StringRef name, Type type) {
  Value initial = buildZero(*this, type);
  initial.getDefiningOp()->setAttr(kNameHint, getStringAttr(name));
  return initial;
}

Value KernelBuilder::reduce(StringRef counter, int64_t count, Value initial,
                            function_ref<Value(Index, Value)> step) {
  Value first = index(0), last = index(count), one = index(1);
  auto loop = scf::ForOp::create(*this, first, last, one, initial);
  loop->setAttr(kNameHint, getStringAttr(counter));
  loop->setAttr(kUnrollHint, getUnitAttr());
  InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBody());
  scf::YieldOp::create(
      *this, step(index(loop.getInductionVar()), loop.getRegionIterArg(0)));
  return loop.getResult(0);
}

Value KernelBuilder::sum(StringRef counter, int64_t count, Type type,
                         function_ref<Value(Index)> term) {
  return reduce(counter, count, variable("sum", type),
                [&](Index i, Value before) { return add(before, term(i)); });
}

Index KernelBuilder::findLast(StringRef name, Index last,
                              function_ref<Value(Index)> holds) {
  if (last.getConstant() == 0)
    return last;
  Index bits = index(llvm::bit_width<uint64_t>(last.getConstant().value_or(0)));
  if (!last.getConstant()) {
    Value zeros = math::CountLeadingZerosOp::create(
        *this, arith::IndexCastUIOp::create(*this, getI32Type(), last));
    bits = index(32) -
           index(arith::IndexCastUIOp::create(*this, getIndexType(), zeros));
  }
  Value initial = variable(name, getIndexType());
  Value first = index(0), end = bits.named("bits"), one = index(1);
  auto loop = scf::ForOp::create(*this, first, end, one, initial);
  loop.setUnsignedCmp(true);
  loop->setAttr(kNameHint, getStringAttr("i"));
  InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBody());
  Index found = index(loop.getRegionIterArg(0));
  Index step = index(1) << (bits - index(1) - index(loop.getInductionVar()));
  Index next = (found + step).min(last).named("next");
  Value better = arith::SelectOp::create(*this, holds(next), next, found);
  scf::YieldOp::create(*this, better);
  return index(loop.getResult(0));
}

void KernelBuilder::commented(const Twine &comment, function_ref<void()> body) {
  if (comment.str().empty())
    return body();
  Block *block = getInsertionBlock();
  Operation *before = getInsertionPoint() == block->begin()
                          ? nullptr
                          : &*std::prev(getInsertionPoint());
  body();
  Block::iterator first =
      before ? std::next(before->getIterator()) : block->begin();
  for (Operation &op : llvm::make_range(first, getInsertionPoint()))
    if (op.getNumResults() == 0 ||
        (op.hasAttr(kNameHint) && !op.hasTrait<OpTrait::ConstantLike>()))
      return setComment(&op, comment);
}

Value KernelBuilder::allocate(StringRef name, ArrayRef<int64_t> shape,
                              Type elementType, gpu::AddressSpace space) {
  auto type = MemRefType::get(shape, elementType, MemRefLayoutAttrInterface(),
                              gpu::AddressSpaceAttr::get(getContext(), space));
  return named(memref::AllocaOp::create(*this, type), name);
}

Index KernelBuilder::threadId() {
  return index(gpu::ThreadIdOp::create(*this, gpu::Dimension::x));
}

Index KernelBuilder::simdGroupId() {
  return index(gpu::SubgroupIdOp::create(*this, /*upper_bound=*/IntegerAttr()));
}

Index KernelBuilder::laneId() {
  return index(gpu::LaneIdOp::create(*this, /*upper_bound=*/IntegerAttr()));
}

Value KernelBuilder::extract(Value elements, Index position) {
  if (!isa<VectorType>(elements.getType()))
    return elements;
  if (std::optional<int64_t> fixed = position.getConstant())
    return vector::ExtractOp::create(*this, elements, *fixed);
  return vector::ExtractOp::create(*this, elements,
                                   OpFoldResult(Value(position)));
}

Value KernelBuilder::toLong(Index value) {
  if (std::optional<int64_t> fixed = value.getConstant())
    return constant(getI64IntegerAttr(*fixed));
  return arith::IndexCastUIOp::create(*this, getI64Type(), value);
}

Value KernelBuilder::convert(Value value, Type type) {
  Type from = value.getType();
  if (from == type)
    return value;
  if (from.isInteger())
    return type.isInteger() ? Value(arith::ExtSIOp::create(*this, type, value))
                            : arith::SIToFPOp::create(*this, type, value);
  if (type.isInteger())
    return arith::FPToSIOp::create(*this, type, value);
  if (from.getIntOrFloatBitWidth() < type.getIntOrFloatBitWidth())
    return arith::ExtFOp::create(*this, type, value);
  if (from.getIntOrFloatBitWidth() == type.getIntOrFloatBitWidth())
    value = convert(value, getF32Type());
  return arith::TruncFOp::create(*this, type, value);
}

Value KernelBuilder::zero(Type type) {
  return isa<ComplexType>(type) ? buildZero(*this, type)
                                : constant(getZeroAttr(type));
}

template <typename FloatOp, typename IntegerOp, typename ComplexOp>
static Value buildArithmetic(KernelBuilder &b, Value lhs, Value rhs) {
  if (isa<ComplexType>(lhs.getType()))
    return ComplexOp::create(b, lhs, rhs);
  if (getElementTypeOrSelf(lhs).isInteger())
    return IntegerOp::create(b, lhs, rhs);
  return FloatOp::create(b, lhs, rhs);
}

Value KernelBuilder::add(Value lhs, Value rhs) {
  return buildArithmetic<arith::AddFOp, arith::AddIOp, complex::AddOp>(
      *this, lhs, rhs);
}

Value KernelBuilder::multiply(Value lhs, Value rhs) {
  return buildArithmetic<arith::MulFOp, arith::MulIOp, complex::MulOp>(
      *this, lhs, rhs);
}

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

Type mcemm::getElementsType(Type elementType, int64_t width) {
  return width == 1 ? elementType : VectorType::get(width, elementType);
}

int64_t mcemm::countElements(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.getNumElements() : 1;
}

int64_t mcemm::getElementBytes(Type type) {
  if (auto complex = dyn_cast<ComplexType>(getElementTypeOrSelf(type)))
    return 2 * getElementBytes(complex.getElementType());
  return llvm::divideCeil(getElementTypeOrSelf(type).getIntOrFloatBitWidth(),
                          8);
}

SmallVector<Value> mcemm::expandAll(OpBuilder &b, Region &body,
                                    ValueRange arguments) {
  IRMapping mapping;
  mapping.map(body.getArguments(), arguments);
  for (Operation &op : body.front().without_terminator())
    b.clone(op, mapping);
  return llvm::map_to_vector(
      body.front().getTerminator()->getOperands(),
      [&](Value value) { return mapping.lookupOrDefault(value); });
}

bool mcemm::isInAddressSpace(Type type, gpu::AddressSpace space) {
  auto memref = dyn_cast<MemRefType>(type);
  return memref && memref.getMemorySpace() ==
                       gpu::AddressSpaceAttr::get(type.getContext(), space);
}

void mcemm::eraseDeadOps(Operation *root) {
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op != root && op->getNumResults() > 0 && isOpTriviallyDead(op))
      op->erase();
  });
}
