//===- Activations.cpp - The activations that a config can name -----------===//
//
// Metal's default fast math assumes that no infinity arises, so no step here
// overflows for any finite x: whatever is squared or exponentiated is clamped
// first. Nor is a small result ever the difference of two large ones, as in
// `1 + tanh(u)` or `1 + erf(u)`, which lose every digit for negative inputs.
//
// Each statement builds at most one op beside constants. C++ leaves the order
// of a call's arguments open, and the order of ops shows in the source.
//
//===----------------------------------------------------------------------===//

#include "Activations.h"

#include "mcemm/Support/Hints.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mcemm;
using Build = ImplicitLocOpBuilder;

/// Fast division needs a divisor below 2^126, which is exp(87.33).
constexpr float kExpLimit = 87;

static Value constant(Build &b, float value) {
  return arith::ConstantOp::create(b, b.getF32FloatAttr(value));
}

template <typename Op>
static Value apply(Build &b, Value lhs, Value rhs) {
  return Op::create(b, lhs, rhs);
}
template <typename Op>
static Value apply(Build &b, Value lhs, float rhs) {
  return Op::create(b, lhs, constant(b, rhs));
}
template <typename Op>
static Value apply(Build &b, float lhs, Value rhs) {
  return Op::create(b, constant(b, lhs), rhs);
}

static Value clamp(Build &b, Value x, float limit) {
  Value above = apply<arith::MaxNumFOp>(b, x, -limit);
  return named(apply<arith::MinNumFOp>(b, above, limit), "clamped");
}

/// `1 + exp(exponent)`.
static Value onePlusExp(Build &b, Value exponent) {
  return apply<arith::AddFOp>(b, 1.0f, math::ExpOp::create(b, exponent));
}

/// `x / (1 + exp(exponent))`, for an exponent that was made from x clamped to
/// `limit`. Below that the true result is under 2e-36, and this one is 0.
static Value gate(Build &b, Value x, Value exponent, float limit) {
  Value gated =
      named(apply<arith::DivFOp>(b, x, onePlusExp(b, exponent)), "gated");
  Value vanishes = arith::CmpFOp::create(b, arith::CmpFPredicate::OLT, x,
                                         constant(b, -limit));
  return arith::SelectOp::create(b, vanishes, constant(b, 0), gated);
}

static Value buildNone(Build &, Value x) { return x; }

static Value buildRelu(Build &b, Value x) {
  return apply<arith::MaximumFOp>(b, x, 0.0f);
}

static Value buildTanh(Build &b, Value x) { return math::TanhOp::create(b, x); }

static Value buildSigmoid(Build &b, Value x) {
  Value exponent = arith::NegFOp::create(b, clamp(b, x, kExpLimit));
  return apply<arith::DivFOp>(b, 1.0f, onePlusExp(b, exponent));
}

static Value buildSilu(Build &b, Value x) {
  Value exponent = arith::NegFOp::create(b, clamp(b, x, kExpLimit));
  return gate(b, x, exponent, kExpLimit);
}

static Value buildGelu(Build &b, Value x) {
  // Here the exponent reaches 87.31.
  constexpr float kLimit = 10;
  constexpr double kLinear =
      2 * llvm::numbers::sqrt2 * llvm::numbers::inv_sqrtpi;
  Value clamped = clamp(b, x, kLimit);
  Value term = apply<arith::MulFOp>(b, float(0.044715 * kLinear), clamped);
  term = apply<arith::MulFOp>(b, term, clamped);
  term = apply<arith::AddFOp>(b, float(kLinear), term);
  Value logit = named(apply<arith::MulFOp>(b, clamped, term), "logit");
  setComment(logit.getDefiningOp(),
             "(1 + tanh(u)) / 2 is the sigmoid of 2u, which cannot overflow "
             "here.");
  return gate(b, x, arith::NegFOp::create(b, logit), kLimit);
}

/// With a = |x| and Q the normal distribution's upper tail, GELU is
/// `max(x, 0) - a * Q(a)`.
static Value buildGeluErf(Build &b, Value x) {
  // The coefficients of t^8 down to t^1 in the minimax fit of
  // `Q(a) * exp(a^2 / 2)` for t = 1 / (1 + 0.3 a) and a up to 13. Its relative
  // error is 1.3e-7. Past 13, `a * Q(a)` is under 1e-37.
  static constexpr float kCoefficients[] = {
      0.036195934f, -0.15938279f, 0.21012612f, -0.057174493f,
      0.13042025f,  0.09934596f,  0.12084572f, 0.11962325f};
  Value a = math::AbsFOp::create(b, x);
  a = named(apply<arith::MinNumFOp>(b, a, 13.0f), "magnitude");
  Value t = apply<arith::AddFOp>(b, 1.0f, apply<arith::MulFOp>(b, 0.3f, a));
  t = named(apply<arith::DivFOp>(b, 1.0f, t), "t");

  Value fit = apply<arith::MulFOp>(b, t, kCoefficients[0]);
  for (auto [index, coefficient] :
       llvm::enumerate(ArrayRef(kCoefficients).drop_front())) {
    // One name on the way keeps the printed lines short.
    if (index == 3)
      named(fit, "high_terms");
    fit = apply<arith::MulFOp>(b, t, apply<arith::AddFOp>(b, coefficient, fit));
  }
  named(fit, "fit");

  Value exponent =
      apply<arith::MulFOp>(b, apply<arith::MulFOp>(b, -0.5f, a), a);
  Value tail = apply<arith::MulFOp>(b, fit, math::ExpOp::create(b, exponent));
  setComment(named(tail, "tail").getDefiningOp(),
             "erfc(magnitude / sqrt(2)) / 2; Metal has no erfc.");
  Value positive = buildRelu(b, x);
  return apply<arith::SubFOp>(b, positive, apply<arith::MulFOp>(b, a, tail));
}

ArrayRef<config::Activation> config::getActivations() {
  static constexpr Activation activations[] = {
      {"none", "x", buildNone},
      {"relu", "max(x, 0)", buildRelu},
      {"gelu", "x * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))) / 2",
       buildGelu},
      {"gelu_erf", "x * (1 + erf(x / sqrt(2))) / 2", buildGeluErf},
      {"silu", "x / (1 + exp(-x))", buildSilu},
      {"sigmoid", "1 / (1 + exp(-x))", buildSigmoid},
      {"tanh", "tanh(x)", buildTanh},
  };
  return activations;
}
