//===- ScalarOps.cpp - The meaning of scalar arith and math ops -----------===//

#include "ScalarOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <cmath>

using namespace mlir;
using namespace mcemm::runner;
using mcemm::manifest::ElementType;
using Args = ArrayRef<Approx>;
using RealFunction = std::function<Approx(Args)>;

std::optional<ElementType> mcemm::runner::getElementType(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type)) {
    if (complex.getElementType().isF32())
      return ElementType::Complex64;
    return complex.getElementType().isF64()
               ? std::optional(ElementType::Complex128)
               : std::nullopt;
  }
  if (type.isIndex())
    return ElementType::I64;
  if (type.isInteger(1))
    return ElementType::Bool;
  std::string name;
  llvm::raw_string_ostream(name) << type;
  return manifest::parseElementType(name);
}

static double toDouble(const APInt &value) {
  return value.getBitWidth() == 1 ? value.getBoolValue() : value.getSExtValue();
}

Number mcemm::runner::getConstantValue(Attribute constant) {
  if (auto parts = dyn_cast<ArrayAttr>(constant))
    return {getConstantValue(parts[0]).re, getConstantValue(parts[1]).re};
  if (auto number = dyn_cast<FloatAttr>(constant))
    return {{number.getValueAsDouble()}};
  return {{toDouble(cast<IntegerAttr>(constant).getValue())}};
}

static unsigned getWidth(Type type) {
  return type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
}

static APInt toInteger(Approx x, unsigned width) {
  return APInt(64, static_cast<int64_t>(roundTo(ElementType::I64, x.value)))
      .trunc(width);
}

/// What a library function adds to the error that its argument brings.
static Approx afterCall(Approx result, double scale, ElementType type) {
  result.error += getFunctionError(type) * scale;
  return mayRound(result, type, std::abs(result.value));
}

namespace {
struct UnaryFunction {
  StringLiteral name;
  double (*function)(double);
  enum Kind {
    /// Monotonic, and computed without error.
    Exact,
    /// Monotonic, with an error relative to the result.
    Relative,
    /// The same, but the error grows with the argument.
    Exponential,
    /// Monotonic, with an error that does not vanish with the result.
    Absolute,
    /// At most 1 in slope; the error grows with the argument.
    Wave,
  } kind;

  Approx apply(Approx x, ElementType type) const {
    if (kind == Wave)
      return afterCall({function(x.value), x.error}, 1 + std::abs(x.value),
                       type);
    Approx result = applyMonotonic(x, function);
    double size = std::abs(result.value);
    if (kind == Exact)
      return result;
    return afterCall(result,
                     kind == Relative   ? size
                     : kind == Absolute ? size + 1
                                        : size * (1 + std::abs(x.value) / 4),
                     type);
  }
};
} // namespace

static constexpr UnaryFunction kUnaryFunctions[] = {
    {"arith.negf", [](double x) { return -x; }, UnaryFunction::Exact},
    {"math.floor", ::floor, UnaryFunction::Exact},
    {"math.ceil", ::ceil, UnaryFunction::Exact},
    {"math.trunc", ::trunc, UnaryFunction::Exact},
    {"math.round", ::round, UnaryFunction::Exact},
    {"math.roundeven", ::nearbyint, UnaryFunction::Exact},
    {"math.sqrt", ::sqrt, UnaryFunction::Relative},
    {"math.cbrt", ::cbrt, UnaryFunction::Relative},
    {"math.rsqrt", [](double x) { return 1 / std::sqrt(x); },
     UnaryFunction::Relative},
    {"math.exp", ::exp, UnaryFunction::Exponential},
    {"math.exp2", ::exp2, UnaryFunction::Exponential},
    {"math.expm1", ::expm1, UnaryFunction::Absolute},
    {"math.log", ::log, UnaryFunction::Absolute},
    {"math.log2", ::log2, UnaryFunction::Absolute},
    {"math.log10", ::log10, UnaryFunction::Absolute},
    {"math.log1p", ::log1p, UnaryFunction::Absolute},
    {"math.tanh", ::tanh, UnaryFunction::Absolute},
    {"math.sinh", ::sinh, UnaryFunction::Absolute},
    {"math.erf", ::erf, UnaryFunction::Absolute},
    {"math.erfc", ::erfc, UnaryFunction::Absolute},
    {"math.asin", ::asin, UnaryFunction::Absolute},
    {"math.acos", ::acos, UnaryFunction::Absolute},
    {"math.atan", ::atan, UnaryFunction::Absolute},
    {"math.asinh", ::asinh, UnaryFunction::Absolute},
    {"math.acosh", ::acosh, UnaryFunction::Absolute},
    {"math.atanh", ::atanh, UnaryFunction::Absolute},
    {"math.sin", ::sin, UnaryFunction::Wave},
    {"math.cos", ::cos, UnaryFunction::Wave},
};

static Approx call(StringRef name, Approx x, ElementType type) {
  return llvm::find_if(kUnaryFunctions,
                       [&](const UnaryFunction &function) {
                         return function.name == name;
                       })
      ->apply(x, type);
}

static Approx magnitude(Approx x) { return {std::abs(x.value), x.error}; }

static Approx power(Approx x, Approx y, ElementType type) {
  Approx result{std::pow(x.value, y.value)};
  // The extremes lie at the corners, or where the base is 0.
  double nearestZero = std::abs(x.value) < x.error ? 0 : x.value;
  for (double base : {x.value - x.error, nearestZero, x.value + x.error})
    for (double exponent : {y.value - y.error, y.value + y.error}) {
      double error = std::abs(std::pow(base, exponent) - result.value);
      result.error =
          std::isnan(error) ? INFINITY : std::max(result.error, error);
    }
  double size = std::abs(result.value);
  return afterCall(result, size > 0 ? size * (1 + std::abs(std::log(size))) : 0,
                   type);
}

static Approx withSign(Approx x, Approx sign) {
  Approx result{std::copysign(x.value, sign.value), x.error};
  bool isClear = sign.error == 0 || std::abs(sign.value) > sign.error;
  return isClear ? result : either(result, negate(result));
}

static Approx remainderOf(Approx x, Approx y, ElementType type) {
  bool isKnown = x.error == 0 && y.error == 0;
  return {std::fmod(x.value, y.value),
          isKnown ? getFunctionError(type) * std::abs(x.value) : INFINITY};
}

static RealFunction getFloatFunction(StringRef name, ElementType type) {
  for (const UnaryFunction &function : kUnaryFunctions)
    if (function.name == name)
      return [&function, type](Args x) { return function.apply(x[0], type); };

  using T = ElementType;
  auto *function =
      StringSwitch<Approx (*)(Args, T)>(name)
          .Case("arith.addf", [](Args x, T t) { return add(x[0], x[1], t); })
          .Case("arith.subf",
                [](Args x, T t) { return add(x[0], negate(x[1]), t); })
          .Case("arith.mulf",
                [](Args x, T t) { return multiply(x[0], x[1], t); })
          .Case("arith.divf", [](Args x, T t) { return divide(x[0], x[1], t); })
          .Case("arith.remf",
                [](Args x, T t) { return remainderOf(x[0], x[1], t); })
          .Cases({"arith.maximumf", "arith.maxnumf"},
                 [](Args x, T) { return greater(x[0], x[1]); })
          .Cases({"arith.minimumf", "arith.minnumf"},
                 [](Args x, T) { return lesser(x[0], x[1]); })
          .Cases({"arith.extf", "arith.truncf", "arith.fptosi", "arith.fptoui"},
                 [](Args x, T t) { return mustRound(x[0], t); })
          .Case("math.absf", [](Args x, T) { return magnitude(x[0]); })
          .Case("math.copysign", [](Args x, T) { return withSign(x[0], x[1]); })
          .Case("math.clampf",
                [](Args x, T) { return lesser(greater(x[0], x[1]), x[2]); })
          .Case(
              "math.fma",
              [](Args x, T t) { return add(multiply(x[0], x[1], t), x[2], t); })
          .Cases({"math.powf", "math.fpowi"},
                 [](Args x, T t) { return power(x[0], x[1], t); })
          .Case("math.tan",
                [](Args x, T t) {
                  return divide(call("math.sin", x[0], t),
                                call("math.cos", x[0], t), t);
                })
          .Case("math.cosh",
                [](Args x, T t) {
                  return multiply(add(call("math.exp", x[0], t),
                                      call("math.exp", negate(x[0]), t), t),
                                  {0.5}, t);
                })
          .Default(nullptr);
  if (!function)
    return {};
  return [function, type](Args x) { return function(x, type); };
}

static RealFunction getIntegerFunction(StringRef name, unsigned from,
                                       unsigned to) {
  using I = const APInt &;
  auto *function =
      StringSwitch<APInt (*)(I, I)>(name)
          .Case("arith.addi", [](I x, I y) { return x + y; })
          .Case("arith.subi", [](I x, I y) { return x - y; })
          .Case("arith.muli", [](I x, I y) { return x * y; })
          .Case("arith.divsi", [](I x, I y) { return x.sdiv(y); })
          .Case("arith.divui", [](I x, I y) { return x.udiv(y); })
          .Case("arith.remsi", [](I x, I y) { return x.srem(y); })
          .Case("arith.remui", [](I x, I y) { return x.urem(y); })
          .Case("arith.andi", [](I x, I y) { return x & y; })
          .Case("arith.ori", [](I x, I y) { return x | y; })
          .Case("arith.xori", [](I x, I y) { return x ^ y; })
          .Case("arith.shli", [](I x, I y) { return x.shl(y); })
          .Case("arith.shrsi", [](I x, I y) { return x.ashr(y); })
          .Case("arith.shrui", [](I x, I y) { return x.lshr(y); })
          .Case("arith.maxsi", [](I x, I y) { return x.sgt(y) ? x : y; })
          .Case("arith.maxui", [](I x, I y) { return x.ugt(y) ? x : y; })
          .Case("arith.minsi", [](I x, I y) { return x.slt(y) ? x : y; })
          .Case("arith.minui", [](I x, I y) { return x.ult(y) ? x : y; })
          .Case("math.absi", [](I x, I) { return x.abs(); })
          .Cases({"arith.extsi", "arith.trunci", "arith.index_cast"},
                 [](I x, I) { return x.sext(64); })
          .Cases({"arith.extui", "arith.index_castui"},
                 [](I x, I) { return x.zext(64); })
          .Default(nullptr);
  if (!function)
    return {};
  bool divides = name.starts_with("arith.div") || name.starts_with("arith.rem");
  return [=](Args x) -> Approx {
    APInt lhs = toInteger(x.front(), from), rhs = toInteger(x.back(), from);
    if (x.front().error != 0 || x.back().error != 0 || (divides && rhs == 0))
      return {0, INFINITY};
    return {toDouble(function(lhs, rhs).trunc(to))};
  };
}

/// A comparison that could go either way has an error of 1.
static RealFunction getComparison(Operation *op) {
  if (auto compare = dyn_cast<arith::CmpFOp>(op))
    return [predicate = compare.getPredicate()](Args x) {
      double error = x[0].error + x[1].error;
      bool isClear = error == 0 || std::abs(x[0].value - x[1].value) > error;
      return Approx{double(arith::applyCmpPredicate(
                        predicate, APFloat(x[0].value), APFloat(x[1].value))),
                    double(!isClear)};
    };
  return [predicate = cast<arith::CmpIOp>(op).getPredicate(),
          width = getWidth(op->getOperand(0).getType())](Args x) {
    return Approx{
        double(arith::applyCmpPredicate(predicate, toInteger(x[0], width),
                                        toInteger(x[1], width))),
        double(x[0].error + x[1].error != 0)};
  };
}

static RealFunction getRealFunction(Operation *op, ElementType type) {
  if (isa<arith::CmpFOp, arith::CmpIOp>(op))
    return getComparison(op);
  unsigned width = getWidth(op->getOperand(0).getType());
  if (isa<arith::SIToFPOp, arith::UIToFPOp>(op))
    return [=, isSigned = isa<arith::SIToFPOp>(op)](Args x) {
      return mustRound(
          {toInteger(x[0], width).roundToDouble(isSigned), x[0].error}, type);
    };
  StringRef name = op->getName().getStringRef();
  if (RealFunction function = getFloatFunction(name, type))
    return function;
  return getIntegerFunction(name, width, getWidth(op->getResult(0).getType()));
}

static Number choose(ArrayRef<Number> x, ElementType) {
  if (x[0].re.error != 0)
    return {either(x[1].re, x[2].re), either(x[1].im, x[2].im)};
  return x[x[0].re.value != 0 ? 1 : 2];
}

/// For the ops that may take or give a complex number. `type` is a part's.
static ScalarFunction getComplexFunction(StringRef name, ElementType type) {
  using N = ArrayRef<Number>;
  using T = ElementType;
  auto *function =
      StringSwitch<Number (*)(N, T)>(name)
          .Case("arith.select", choose)
          .Case("complex.create",
                [](N x, T) { return Number{x[0].re, x[1].re}; })
          .Case("complex.re", [](N x, T) { return Number{x[0].re}; })
          .Case("complex.im", [](N x, T) { return Number{x[0].im}; })
          .Case("complex.conj",
                [](N x, T) { return Number{x[0].re, negate(x[0].im)}; })
          .Case("complex.neg",
                [](N x, T) { return Number{negate(x[0].re), negate(x[0].im)}; })
          .Case("complex.add",
                [](N x, T t) { return addNumbers(x[0], x[1], t); })
          .Case("complex.sub",
                [](N x, T t) {
                  return addNumbers(x[0], {negate(x[1].re), negate(x[1].im)},
                                    t);
                })
          .Case("complex.mul",
                [](N x, T t) { return multiplyNumbers(x[0], x[1], t); })
          .Default(nullptr);
  if (!function)
    return {};
  return [function, type](N x) { return function(x, type); };
}

ScalarFunction mcemm::runner::getScalarFunction(Operation *op) {
  auto isScalar = [](Type type) { return getElementType(type).has_value(); };
  if (op->getNumResults() != 1 ||
      !llvm::all_of(op->getOperandTypes(), isScalar) ||
      !isScalar(op->getResult(0).getType()))
    return {};
  ElementType type = *getElementType(op->getResult(0).getType());
  Attribute constant;
  if (matchPattern(op, m_Constant(&constant)) &&
      isa<ArrayAttr, FloatAttr, IntegerAttr>(constant))
    return [value = getConstantValue(constant)](ArrayRef<Number>) {
      return value;
    };
  if (ScalarFunction function = getComplexFunction(op->getName().getStringRef(),
                                                   manifest::getPartType(type)))
    return function;

  if (op->getNumOperands() == 0 || manifest::getInfo(type).isComplex() ||
      llvm::any_of(op->getOperandTypes(), llvm::IsaPred<ComplexType>))
    return {};
  RealFunction function = getRealFunction(op, type);
  if (!function)
    return {};
  return [function](ArrayRef<Number> x) {
    return Number{function(
        llvm::map_to_vector<3>(x, [](Number number) { return number.re; }))};
  };
}
