//===- ExprPrinter.cpp - Values as expressions of the C family ------------===//

#include "ExprPrinter.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::source;

Sign source::getSign(Type type) {
  Type element = getElementTypeOrSelf(type);
  // Vectors of words mostly carry bits, which Metal code keeps in a `uint4`.
  bool isWords = isa<VectorType>(type) && element.isInteger(32);
  return element.isIndex() || isWords ? Sign::Unsigned : Sign::Signed;
}

static bool hasSign(Type type) {
  Type element = getElementTypeOrSelf(type);
  return element.isIntOrIndex() && !element.isInteger(1);
}

Expr ExprPrinter::convertSign(Expr expr, Type type, Sign from, Sign to) {
  if (from == to || !hasSign(type))
    return expr;
  return convert(type, to, expr);
}

Expr ExprPrinter::print(Value value, Sign sign, Fit fit) {
  if (const msl::Variable *variable = plan.getVariable(value))
    return convertSign({variable->name}, value.getType(),
                       getSign(value.getType()), sign);
  return printOp(value.getDefiningOp(), sign, fit);
}

Expr ExprPrinter::printOp(Operation *op, Sign sign, Fit fit) {
  Type type = op->getResult(0).getType();
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return printConstant(constant.getValue(), sign, fit);
  if (isa<ub::PoisonOp>(op))
    return printConstant(Builder(op->getContext()).getZeroAttr(type), sign,
                         fit);
  if (auto select = dyn_cast<arith::SelectOp>(op))
    return printChoice(select.getCondition(), select.getTrueValue(),
                       select.getFalseValue(), sign);
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return printChoice(branch.getCondition(), branch.thenYield().getOperand(0),
                       branch.elseYield().getOperand(0), sign);
  if (isa<arith::BitcastOp, vector::BitCastOp, msl::AsTypeOp>(op)) {
    Value source = op->getOperand(0);
    return reinterpret(type, sign, print(source, getPreferredSign(source)));
  }
  if (isa<vector::BroadcastOp, vector::FromElementsOp>(op))
    return construct(
        type, sign,
        llvm::map_to_vector<4>(op->getOperands(), [&](Value element) {
          return print(element, sign);
        }));
  if (auto extract = dyn_cast<vector::ExtractOp>(op)) {
    Value vector = extract.getSource();
    return convertSign(
        subscript(print(vector), printPosition(extract.getMixedPosition()[0])),
        type, getSign(vector.getType()), sign);
  }
  if (std::optional<Expr> expr = printIntegerOp(op, sign, fit))
    return std::move(*expr);
  if (std::optional<Expr> expr = printFloatOp(op))
    return std::move(*expr);
  return convertSign(printNaturally(op), type, getSign(type), sign);
}

/// Ops whose expression has the type that a variable for it would have.
Expr ExprPrinter::printNaturally(Operation *op) {
  return TypeSwitch<Operation *, Expr>(op)
      .Case([&](msl::PtrAddOp add) {
        return printAddress(add.getPointer(), add.getOffset());
      })
      .Case([&](msl::ArrayLoadOp load) {
        return printArrayElement(load.getArray(), load.getIndices());
      })
      .Case([&](msl::ParamOp param) -> Expr {
        msl::ParamsType type = param.getParams().getType();
        const msl::ModulePlan::Struct &fields =
            module.structs.find(type)->second;
        return {print(param.getParams()).text + "." +
                fields.fields[*type.findField(param.getField())]};
      })
      .Case([&](func::CallOp callOp) { return printCall(callOp); })
      .Default([&](Operation *other) { return printTargetOp(other); });
}

Expr ExprPrinter::printCall(func::CallOp op) {
  return call(module.getCallee(op).name,
              llvm::map_to_vector<4>(op.getOperands(), [&](Value argument) {
                return print(argument, Fit::Loose);
              }));
}

Expr ExprPrinter::printConstant(Attribute value, Sign sign, Fit fit) {
  if (auto integer = dyn_cast<IntegerAttr>(value))
    return printInteger(integer.getValue(), integer.getType(), sign, fit);
  if (auto number = dyn_cast<FloatAttr>(value))
    return printFloat(number.getValue(), cast<FloatType>(number.getType()));

  auto vector = cast<DenseElementsAttr>(value);
  SmallVector<Expr, 4> elements;
  for (Attribute element : vector.getValues<Attribute>())
    if (elements.empty() || !vector.isSplat())
      elements.push_back(printConstant(element, sign, Fit::Loose));
  return construct(vector.getType(), sign, elements);
}

Expr ExprPrinter::choose(Type conditionType, const Expr &condition,
                         const Expr &ifTrue, const Expr &ifFalse) {
  if (isa<VectorType>(conditionType))
    return call("select", {ifFalse, ifTrue, condition});
  return conditional(condition, ifTrue, ifFalse);
}

Expr ExprPrinter::printChoice(Value condition, Value ifTrue, Value ifFalse,
                              Sign sign) {
  // A loose literal is an `int`, and would widen a narrower choice.
  Type type = ifTrue.getType();
  bool isWide = type.isIntOrIndex() && msl::getElementBits(type) >= 32;
  auto [lhs, rhs] = isWide
                        ? printPair(ifTrue, ifFalse, sign)
                        : std::pair(print(ifTrue, sign), print(ifFalse, sign));
  return choose(condition.getType(), print(condition), lhs, rhs);
}

//===----------------------------------------------------------------------===//
// Elements and addresses
//===----------------------------------------------------------------------===//

Expr ExprPrinter::printPosition(OpFoldResult position) {
  if (auto value = dyn_cast<Value>(position))
    return print(value, Fit::Loose);
  return printConstant(cast<Attribute>(position), Sign::Signed, Fit::Loose);
}

Expr ExprPrinter::printArrayElement(Value array, ValueRange indices) {
  Expr element = print(array);
  for (Value index : indices)
    element = subscript(element, print(index, Fit::Loose));
  return element;
}

static bool isZero(Value offset) {
  return !offset || matchPattern(offset, m_Zero());
}

Expr ExprPrinter::addOffset(const Expr &base, Value offset) {
  if (isZero(offset))
    return base;
  // `p + a + b` adds in 64 bits, and so differs if `a + b` wraps in 32.
  Expr term = print(offset, Fit::Loose);
  return offset.getType().isIndex() && !bounds.isNonNegative(offset)
             ? binary(base, "+", term)
             : flatSum(base, term);
}

Expr ExprPrinter::printAddress(Value pointer, Value offset) {
  return addOffset(print(pointer), offset);
}

Expr ExprPrinter::printPointee(Value pointer, Value offset) {
  // Turns `(p + a)[b]` into `p[a + b]` where that sum cannot wrap.
  SmallVector<Value> offsets;
  if (!isZero(offset))
    offsets.push_back(offset);
  Value base = pointer;
  for (; auto add = getInlined<msl::PtrAddOp>(base); base = add.getPointer())
    if (!isZero(add.getOffset()))
      offsets.push_back(add.getOffset());
  if (offsets.empty())
    return unary("*", print(base));

  uint64_t maximum = 0;
  for (Value term : offsets)
    maximum = llvm::SaturatingAdd(maximum, bounds.getMaximum(term));
  bool isSmall = cast<msl::PointerType>(base.getType()).getAddressSpace() ==
                     msl::AddressSpace::Threadgroup &&
                 llvm::all_of(offsets, [](Value term) {
                   return term.getType().isIndex();
                 });
  Value first = offsets.pop_back_val();
  if (!offsets.empty() && first.getType().isIndex() && !isSmall &&
      maximum > UINT32_MAX)
    return isZero(offset)
               ? unary("*", print(pointer))
               : subscript(print(pointer), print(offset, Fit::Loose));

  Expr index =
      print(first, offsets.empty() || isSmall ? Fit::Loose : Fit::Exact);
  for (Value term : llvm::reverse(offsets))
    index = isSmall ? flatSum(index, print(term, Fit::Loose))
                    : addOffset(index, term);
  return subscript(print(base), index);
}
