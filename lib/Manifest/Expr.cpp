//===- Expr.cpp - Building, evaluating and printing size expressions ------===//

#include "mcemm/Manifest/Expr.h"

using namespace llvm;
using Kind = mcemm::manifest::Expr::Kind;

/// Nothing on division by zero.
static std::optional<uint64_t> applyOperator(Kind kind, uint64_t lhs,
                                             uint64_t rhs) {
  switch (kind) {
  case Kind::Add:
    return lhs + rhs;
  case Kind::Sub:
    return lhs - rhs;
  case Kind::Mul:
    return lhs * rhs;
  case Kind::Div:
    return rhs ? std::optional(lhs / rhs) : std::nullopt;
  case Kind::Rem:
    return rhs ? std::optional(lhs % rhs) : std::nullopt;
  case Kind::Min:
    return std::min(lhs, rhs);
  case Kind::Max:
    return std::max(lhs, rhs);
  case Kind::Constant:
  case Kind::Param:
    break;
  }
  llvm_unreachable("not an operator");
}

static int getPrecedence(Kind kind) {
  if (kind == Kind::Add || kind == Kind::Sub)
    return 0;
  return kind == Kind::Mul || kind == Kind::Div || kind == Kind::Rem ? 1 : 2;
}

namespace mcemm::manifest {

struct Expr::Node {
  Kind kind;
  std::string name;
  Expr lhs, rhs;
};

Expr::Expr(uint64_t value) : value(value) {}

Expr Expr::param(StringRef name) {
  return Expr(std::make_shared<Node>(Node{Kind::Param, name.str(), {}, {}}));
}

Expr Expr::binary(Kind kind, const Expr &lhs, const Expr &rhs) {
  std::optional<uint64_t> left = lhs.getConstant(), right = rhs.getConstant();
  if (left && right)
    if (std::optional<uint64_t> folded = applyOperator(kind, *left, *right))
      return *folded;
  if (kind == Kind::Mul && (left == 0U || right == 0U))
    return {};
  if ((kind == Kind::Add && left == 0U) || (kind == Kind::Mul && left == 1U))
    return rhs;
  if (((kind == Kind::Add || kind == Kind::Sub) && right == 0U) ||
      ((kind == Kind::Mul || kind == Kind::Div) && right == 1U))
    return lhs;
  return Expr(std::make_shared<Node>(Node{kind, "", lhs, rhs}));
}

Kind Expr::getKind() const { return node ? node->kind : Kind::Constant; }

std::optional<uint64_t> Expr::getConstant() const {
  return node ? std::nullopt : std::optional(value);
}

StringRef Expr::getParam() const {
  return node ? StringRef(node->name) : StringRef();
}

const Expr &Expr::getLhs() const { return node->lhs; }
const Expr &Expr::getRhs() const { return node->rhs; }

void Expr::forEachParam(function_ref<void(StringRef)> visit) const {
  if (!node)
    return;
  if (node->kind == Kind::Param)
    visit(node->name);
  node->lhs.forEachParam(visit);
  node->rhs.forEachParam(visit);
}

Expected<uint64_t> Expr::evaluate(const Sizes &sizes) const {
  if (!node)
    return value;
  if (node->kind == Kind::Param) {
    auto found = sizes.find(node->name);
    if (found == sizes.end())
      return createStringError("'" + node->name + "' has no value");
    return found->second;
  }
  uint64_t lhs = 0, rhs = 0;
  if (Error error = node->lhs.evaluate(sizes).moveInto(lhs))
    return error;
  if (Error error = node->rhs.evaluate(sizes).moveInto(rhs))
    return error;
  if (std::optional<uint64_t> result = applyOperator(node->kind, lhs, rhs))
    return *result;
  return createStringError("'" + str() + "' divides by zero");
}

std::string Expr::str(const Spelling &spelling) const {
  Kind kind = getKind();
  if (kind == Kind::Constant)
    return spelling.constant ? spelling.constant(value) : std::to_string(value);
  if (kind == Kind::Param)
    return spelling.param ? spelling.param(node->name) : node->name;

  std::string lhs = node->lhs.str(spelling), rhs = node->rhs.str(spelling);
  if (kind == Kind::Min || kind == Kind::Max)
    return (kind == Kind::Min ? spelling.min : spelling.max).str() + "(" + lhs +
           ", " + rhs + ")";
  if (getPrecedence(node->lhs.getKind()) < getPrecedence(kind))
    lhs = "(" + lhs + ")";
  if (getPrecedence(node->rhs.getKind()) <= getPrecedence(kind))
    rhs = "(" + rhs + ")";
  StringRef symbol = kind == Kind::Add   ? "+"
                     : kind == Kind::Sub ? "-"
                     : kind == Kind::Mul ? "*"
                     : kind == Kind::Rem ? "%"
                                         : spelling.divide;
  return lhs + " " + symbol.str() + " " + rhs;
}

bool Expr::operator==(const Expr &other) const {
  if (!node || !other.node)
    return getConstant() == other.getConstant();
  return node->kind == other.node->kind && node->name == other.node->name &&
         node->lhs == other.node->lhs && node->rhs == other.node->rhs;
}

Expr operator+(const Expr &lhs, const Expr &rhs) {
  return Expr::binary(Kind::Add, lhs, rhs);
}
Expr operator-(const Expr &lhs, const Expr &rhs) {
  return Expr::binary(Kind::Sub, lhs, rhs);
}
Expr operator*(const Expr &lhs, const Expr &rhs) {
  return Expr::binary(Kind::Mul, lhs, rhs);
}
Expr operator/(const Expr &lhs, const Expr &rhs) {
  return Expr::binary(Kind::Div, lhs, rhs);
}
Expr operator%(const Expr &lhs, const Expr &rhs) {
  return Expr::binary(Kind::Rem, lhs, rhs);
}
Expr min(const Expr &lhs, const Expr &rhs) {
  return Expr::binary(Kind::Min, lhs, rhs);
}
Expr max(const Expr &lhs, const Expr &rhs) {
  return Expr::binary(Kind::Max, lhs, rhs);
}

Expected<bool> Requirement::holds(const Sizes &sizes) const {
  uint64_t left = 0, right = 0;
  if (Error error = lhs.evaluate(sizes).moveInto(left))
    return error;
  if (Error error = rhs.evaluate(sizes).moveInto(right))
    return error;
  return relation == Relation::Equal    ? left == right
         : relation == Relation::AtMost ? left <= right
                                        : left >= right;
}

std::string Requirement::str(const Spelling &spelling) const {
  const char *symbol = relation == Relation::Equal    ? " == "
                       : relation == Relation::AtMost ? " <= "
                                                      : " >= ";
  return lhs.str(spelling) + symbol + rhs.str(spelling);
}

} // namespace mcemm::manifest
