//===- FloatExprs.cpp - Floating-point literals and operations ------------===//

#include "ExprPrinter.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

#include <charconv>

using namespace mlir;
using namespace mlir::arith;
using namespace mcemm;
using namespace mcemm::source;

//===----------------------------------------------------------------------===//
// Literals
//===----------------------------------------------------------------------===//

template <typename... Format>
static std::string toText(double value, Format... format) {
  std::array<char, 32> text;
  char *begin = text.data();
  return {begin,
          std::to_chars(begin, begin + text.size(), value, format...).ptr};
}

static APFloat round(APFloat value, const llvm::fltSemantics &semantics) {
  bool losesInfo = false;
  value.convert(semantics, APFloat::rmNearestTiesToEven, &losesInfo);
  return value;
}

/// The fewest digits that give the finite `value` once read as a `literal`.
static std::string getDigits(const APFloat &value,
                             const llvm::fltSemantics &literal) {
  double number = value.convertToDouble();
  if (value.isInteger() && std::abs(number) < 1e7)
    return toText(number, std::chars_format::fixed, 1);
  for (int precision = 1;; ++precision) {
    std::string text = toText(number, std::chars_format::general, precision);
    if (round(APFloat(literal, text), value.getSemantics())
            .bitwiseIsEqual(value))
      return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
  }
}

Expr ExprPrinter::printFloat(const APFloat &value, FloatType type) {
  auto f32 = Float32Type::get(type.getContext());
  std::optional<StringRef> suffix = getLiteralSuffix(type);
  FloatType literalType = suffix && value.isFinite() ? type : f32;

  Expr literal{value.isNaN() ? "NAN" : "INFINITY"};
  if (value.isFinite())
    literal.text =
        getDigits(llvm::abs(value), literalType.getFloatSemantics()) +
        getLiteralSuffix(literalType)->str();
  if (value.isNegative() && !value.isNaN())
    literal = unary("-", literal);
  return literalType == type ? literal : convert(type, Sign::Signed, literal);
}

//===----------------------------------------------------------------------===//
// Operations
//===----------------------------------------------------------------------===//

static Type asFloat(Type type) {
  return withElement(type, Float32Type::get(type.getContext()));
}

Expr ExprPrinter::widen(Type type, const Expr &value) {
  return convert(asFloat(type), Sign::Signed, value);
}

Type ExprPrinter::getComputeType(Type type) {
  return hasArithmetic(type) ? type : asFloat(type);
}

Expr ExprPrinter::printOperand(Value value) {
  return hasArithmetic(value.getType()) ? print(value)
                                        : widen(value.getType(), print(value));
}

Expr ExprPrinter::finishFloat(Expr expr, Type type) {
  return hasArithmetic(type) ? std::move(expr)
                             : convert(type, Sign::Signed, expr);
}

Expr ExprPrinter::printFloatCast(Operation *op, Sign source) {
  Value operand = op->getOperand(0);
  Type from = operand.getType(), to = op->getResult(0).getType();
  Expr value = isa<FloatType>(getElementTypeOrSelf(from))
                   ? printOperand(operand)
                   : print(operand, relax(source, operand));
  if (getComputeType(from) != getComputeType(to))
    value = convert(getComputeType(to), Sign::Signed, value);
  return finishFloat(std::move(value), to);
}

Expr ExprPrinter::printMathCall(StringRef name, ValueRange operands,
                                Type result) {
  // The library has nothing for bfloat, and variants for float alone.
  Type type = operands.front().getType(), element = getElementTypeOrSelf(type);
  bool widens = !hasArithmetic(type) || element.isBF16() ||
                (element.isF16() && getFunctionName(name) != name);
  Expr value =
      call(getFunctionName(name),
           llvm::map_to_vector<3>(operands, [&](Value operand) {
             return widens ? widen(type, print(operand)) : print(operand);
           }));
  return widens && result == type ? convert(type, Sign::Signed, value) : value;
}

Expr ExprPrinter::printIsNaN(Value value) {
  return printMathCall("isnan", value, /*result=*/Type());
}

Expr ExprPrinter::printFloatComparison(CmpFOp op) {
  Value lhs = op.getLhs(), rhs = op.getRhs();
  auto compare = [&](StringRef symbol) {
    return binary(printOperand(lhs), symbol, printOperand(rhs));
  };
  auto differ = [&] { return binary(compare("<"), "||", compare(">")); };
  auto areUnordered = [&] {
    return lhs == rhs ? printIsNaN(lhs)
                      : binary(printIsNaN(lhs), "||", printIsNaN(rhs));
  };
  switch (op.getPredicate()) {
  case CmpFPredicate::OEQ:
    return compare("==");
  case CmpFPredicate::OGT:
    return compare(">");
  case CmpFPredicate::OGE:
    return compare(">=");
  case CmpFPredicate::OLT:
    return compare("<");
  case CmpFPredicate::OLE:
    return compare("<=");
  case CmpFPredicate::ONE:
    return differ();
  case CmpFPredicate::ORD:
    return unary("!", areUnordered());
  case CmpFPredicate::UEQ:
    return unary("!", differ());
  case CmpFPredicate::UGT:
    return unary("!", compare("<="));
  case CmpFPredicate::UGE:
    return unary("!", compare("<"));
  case CmpFPredicate::ULT:
    return unary("!", compare(">="));
  case CmpFPredicate::ULE:
    return unary("!", compare(">"));
  case CmpFPredicate::UNE:
    return compare("!=");
  case CmpFPredicate::UNO:
    return areUnordered();
  case CmpFPredicate::AlwaysFalse:
  case CmpFPredicate::AlwaysTrue:
    return convert(
        op.getType(), Sign::Signed,
        {op.getPredicate() == CmpFPredicate::AlwaysTrue ? "true" : "false"});
  }
  llvm_unreachable("all predicates are printed");
}

/// The maximum or minimum that passes NaN on, as the library's do not.
Expr ExprPrinter::printExtremum(Operation *op, bool isMaximum) {
  Value lhs = op->getOperand(0), rhs = op->getOperand(1);
  Type type = lhs.getType();
  FastMathFlags flags =
      cast<ArithFastMathInterface>(op).getFastMathFlagsAttr().getValue();
  if (bitEnumContainsAll(flags, FastMathFlags::nnan))
    return printMathCall(isMaximum ? "max" : "min", op->getOperands(), type);

  if (matchPattern(lhs, m_Constant()))
    std::swap(lhs, rhs);
  Expr a = printOperand(lhs), b = printOperand(rhs);
  if (APFloat limit(0.0);
      matchPattern(rhs, m_ConstantFloat(&limit)) && !limit.isNaN())
    return finishFloat(choose(type, binary(a, isMaximum ? "<" : ">", b), b, a),
                       type);
  Expr wins = binary(a, isMaximum ? ">" : "<", b);
  return finishFloat(choose(type, binary(wins, "||", printIsNaN(lhs)), a, b),
                     type);
}

std::optional<Expr> ExprPrinter::printFloatOp(Operation *op) {
  Type type = op->getResult(0).getType();
  auto operate = [&](StringRef symbol) {
    return finishFloat(binary(printOperand(op->getOperand(0)), symbol,
                              printOperand(op->getOperand(1))),
                       type);
  };
  auto function = [&](StringRef name) {
    return printMathCall(name, op->getOperands(), type);
  };

  return TypeSwitch<Operation *, std::optional<Expr>>(op)
      .Case([&](AddFOp) { return operate("+"); })
      .Case([&](SubFOp) { return operate("-"); })
      .Case([&](MulFOp) { return operate("*"); })
      .Case([&](DivFOp) { return operate("/"); })
      .Case([&](NegFOp negate) {
        return finishFloat(unary("-", printOperand(negate.getOperand())), type);
      })
      .Case([&](CmpFOp compare) { return printFloatComparison(compare); })
      .Case<ExtFOp, TruncFOp, SIToFPOp>(
          [&](auto) { return printFloatCast(op, Sign::Signed); })
      .Case([&](UIToFPOp) { return printFloatCast(op, Sign::Unsigned); })
      .Case([&](MaximumFOp) { return printExtremum(op, /*isMaximum=*/true); })
      .Case([&](MinimumFOp) { return printExtremum(op, /*isMaximum=*/false); })
      .Case([&](MaxNumFOp) { return function("fmax"); })
      .Case([&](MinNumFOp) { return function("fmin"); })
      .Case([&](RemFOp) { return function("fmod"); })
      .Case([&](math::AbsFOp) { return function("fabs"); })
      .Case([&](math::ClampFOp) { return function("clamp"); })
      .Case([&](math::PowFOp) { return function("pow"); })
      .Case([&](math::RoundEvenOp) { return function("rint"); })
      .Default([&](Operation *) -> std::optional<Expr> {
        // The other ops of `math` have the names of their C functions.
        if (isa<math::MathDialect>(op->getDialect()))
          return function(op->getName().stripDialect());
        return std::nullopt;
      });
}
