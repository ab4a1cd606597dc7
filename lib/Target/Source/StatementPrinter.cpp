//===- StatementPrinter.cpp - Blocks as statements of the C family --------===//

#include "StatementPrinter.h"

#include "mcemm/Support/Hints.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::source;

static bool isUpdate(Operation *op) {
  return isa<msl::MatrixLoadOp>(op) || msl::getUpdatedOperand(op);
}

/// Whether `op` is a loop or a branch long enough to be set off by empty lines.
static bool isLarge(Operation *op) {
  constexpr unsigned kLargeOps = 24;
  unsigned count = 0;
  return op
      ->walk([&](Operation *) {
        return ++count > kLargeOps ? WalkResult::interrupt()
                                   : WalkResult::advance();
      })
      .wasInterrupted();
}

std::string StatementPrinter::printBody(Block &body) {
  printBlock(body);
  return out.take();
}

std::string StatementPrinter::require(const std::string &name,
                                      std::string definition) {
  if (!llvm::is_contained(llvm::make_first_range(needs.functions), name))
    needs.functions.emplace_back(name, std::move(definition));
  return name;
}

void StatementPrinter::printBlock(Block &block) {
  for (Operation &op : block) {
    if (StringRef comment = getComment(&op); !comment.empty()) {
      out.comment(comment);
    }
    if (!plan.isStatement(&op))
      continue;
    bool standsApart = out.getDepth() == 1 && isLarge(&op);
    if (standsApart)
      out.separate();
    printStatement(&op);
    if (standsApart)
      out.separate();
  }
}

/// The statement just after the declaration of a single variable, if it gives
/// the first value. The two are then written as one.
Operation *StatementPrinter::getInitializer(msl::ArrayOp array) {
  Operation *next = array->getNextNode();
  while (next && !plan.isStatement(next))
    next = next->getNextNode();
  auto store = dyn_cast_if_present<msl::ArrayStoreOp>(next);
  if (!isSingle(array.getType()) || !store || store.getArray() != array)
    return nullptr;
  // It cannot be merged with the declaration if it updates the variable in
  // place, or reads it.
  Operation *source = getInlined(store.getValue());
  bool isFirstUse = llvm::all_of(array->getUsers(), [&](Operation *user) {
    return !array->getBlock()->findAncestorOpInBlock(*user)->isBeforeInBlock(
        store);
  });
  return isFirstUse && !(source && isUpdate(source)) ? next : nullptr;
}

void StatementPrinter::printStatement(Operation *op) {
  if (plan.isTernary(op))
    return printDefinition(op);
  TypeSwitch<Operation *>(op)
      .Case([&](scf::ForOp loop) { printLoop(loop); })
      .Case([&](scf::IfOp branch) { printBranch(branch); })
      .Case([&](scf::YieldOp yield) { printYield(yield); })
      .Case<func::ReturnOp, msl::ReturnOp>([&](auto) {
        for (Value result : op->getOperands())
          statement("return " + print(result, Fit::Loose).text);
      })
      .Case([&](msl::ArrayOp array) {
        if (getInitializer(array))
          return;
        std::string text =
            getDeclarationPrefix(array.getType().getElementType()) +
            print(array).text;
        if (!isSingle(array.getType()))
          for (int64_t size : array.getType().getShape())
            text += "[" + std::to_string(size) + "]";
        statement(text);
      })
      .Case([&](msl::ArrayStoreOp store) {
        Expr element = printArrayElement(store.getArray(), store.getIndices());
        if (Operation *source = getInlined(store.getValue());
            source && isUpdate(source))
          printUpdate(source, element);
        else if (auto array = store.getArray().getDefiningOp<msl::ArrayOp>();
                 array && getInitializer(array) == store)
          statement(getDeclarationPrefix(store.getValue().getType()) +
                    assignment(element, print(store.getValue(), Fit::Loose)));
        else
          statement(assignment(element, print(store.getValue(), Fit::Loose)));
      })
      .Default([&](Operation *) {
        if (op->getNumResults() == 1 && !msl::declaresObject(op))
          printDefinition(op);
        else if (auto callOp = dyn_cast<func::CallOp>(op))
          statement(printCall(callOp).text);
        else
          printTargetStatement(op);
      });
}

//===----------------------------------------------------------------------===//
// Variables
//===----------------------------------------------------------------------===//

std::string StatementPrinter::getDeclaration(Type type,
                                             const msl::Variable &variable) {
  // Only plain values are `const`: on a pointer it is clutter, and shipping
  // code never has a const matrix.
  bool isConst = !variable.isMutable && msl::isValueType(type);
  return (isConst ? "const " : "") + getDeclarationPrefix(type) + variable.name;
}

void StatementPrinter::declareIfNew(Value result) {
  const msl::Variable &variable = *plan.getVariable(result);
  if (variable.declaration == result)
    statement(getDeclaration(result.getType(), variable));
}

void StatementPrinter::define(Value result, const Expr &value) {
  const msl::Variable &variable = *plan.getVariable(result);
  statement(variable.declaration == result
                ? getDeclaration(result.getType(), variable) + " = " +
                      value.text
                : assignment({variable.name}, value));
}

void StatementPrinter::copy(Value result, Value source) {
  if (plan.getVariable(result) != plan.getVariable(source))
    define(result, print(source, Fit::Loose));
}

void StatementPrinter::printDefinition(Operation *op) {
  Value result = op->getResult(0);
  if (!isUpdate(op))
    return define(result, printOp(op, getSign(result.getType()), Fit::Loose));
  if (isa<vector::InsertOp, msl::MatrixSetOp>(op))
    copy(result, msl::getUpdatedOperand(op)->get());
  else
    declareIfNew(result);
  printUpdate(op, print(result));
}

void StatementPrinter::printUpdate(Operation *op, const Expr &target) {
  auto insert = dyn_cast<vector::InsertOp>(op);
  if (!insert)
    return printMatrixUpdate(op, target);
  statement(assignment(
      printElement(insert.getType(), target, insert.getMixedPosition()[0],
                   /*isTarget=*/true),
      print(insert.getValueToStore(), getSign(insert.getType()), Fit::Loose)));
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

void StatementPrinter::printYield(scf::YieldOp yield) {
  for (OpOperand &operand : yield->getOpOperands())
    if (const msl::Variable *temporary = plan.getTemporary(operand))
      statement(getDeclaration(operand.get().getType(), *temporary) + " = " +
                print(operand.get(), Fit::Loose).text);

  for (auto [operand, result] :
       llvm::zip(yield->getOpOperands(), yield->getParentOp()->getResults())) {
    if (const msl::Variable *temporary = plan.getTemporary(operand))
      statement(assignment(print(result), {temporary->name}));
    else if (plan.getVariable(operand.get()) != plan.getVariable(result))
      statement(assignment(print(result), print(operand.get(), Fit::Loose)));
  }
}

void StatementPrinter::printLoop(scf::ForOp loop) {
  for (auto [result, initial] :
       llvm::zip(loop.getResults(), loop.getInitArgs()))
    copy(result, initial);

  Value counter = loop.getInductionVar(), step = loop.getStep();
  Type type = counter.getType();
  Expr name = print(counter);
  Expr test = printComparison(loop.getUnsignedCmp() ? arith::CmpIPredicate::ult
                                                    : arith::CmpIPredicate::slt,
                              counter, loop.getUpperBound());
  // An `int` counter that is compared as unsigned may pass INT_MAX, so it is
  // advanced as unsigned.
  Sign sign = loop.getUnsignedCmp() && !bounds.isNonNegative(counter)
                  ? Sign::Unsigned
                  : getSign(type);
  Expr next = binary(print(counter, sign), "+", print(step, sign, Fit::Loose));
  std::string advance =
      sign == getSign(type) && matchPattern(step, m_One())
          ? "++" + name.text
          : assignment(name, convertSign(next, type, sign, getSign(type)));

  if (Language language = msl::getLanguageOf(loop);
      loop->hasAttr(kRolledHint) && language != Language::OpenCL)
    out.line(language == Language::Metal ? "#pragma clang loop unroll(disable)"
                                         : "#pragma unroll 1");
  bool isUnrolled = loop->hasAttr(kUnrollHint);
  needs.unrolls |= isUnrolled;
  out.open((isUnrolled ? msl::kUnrollMacro.str() + " for (" : "for (") +
           getDeclarationPrefix(type) + name.text + " = " +
           print(loop.getLowerBound(), Fit::Loose).text + "; " + test.text +
           "; " + advance + ")");
  printBlock(*loop.getBody());
  out.close();
}

bool StatementPrinter::printsNothing(Operation &op) const {
  if (!getComment(&op).empty())
    return false;
  if (!isa<scf::YieldOp>(op))
    return !plan.isStatement(&op);
  return llvm::equal(op.getOperands(), op.getParentOp()->getResults(),
                     [&](Value yielded, Value result) {
                       return plan.getVariable(yielded) ==
                              plan.getVariable(result);
                     });
}

/// The `scf.if` of a block that can be printed as `else if`, or null.
scf::IfOp StatementPrinter::getOnlyBranch(Block &block) const {
  auto printed = llvm::make_filter_range(
      block, [&](Operation &op) { return !printsNothing(op); });
  auto branch = llvm::hasSingleElement(printed)
                    ? dyn_cast<scf::IfOp>(*printed.begin())
                    : scf::IfOp();
  if (!branch || plan.isTernary(branch) || !getComment(branch).empty() ||
      llvm::any_of(branch.getResults(), [&](Value result) {
        return plan.getVariable(result)->declaration == result;
      }))
    return {};
  return branch;
}

void StatementPrinter::printBranch(scf::IfOp branch) {
  auto isEmpty = [&](Block *block) {
    return !block || llvm::all_of(*block, [&](Operation &op) {
      return printsNothing(op);
    });
  };
  for (Value result : branch.getResults())
    declareIfNew(result);

  Expr condition = print(branch.getCondition());
  if (isEmpty(branch.thenBlock()) && !isEmpty(branch.elseBlock())) {
    out.open("if (" + unary("!", condition).text + ")");
    printBlock(*branch.elseBlock());
    return out.close();
  }

  out.open("if (" + condition.text + ")");
  printBlock(*branch.thenBlock());
  while (!isEmpty(branch.elseBlock())) {
    scf::IfOp next = getOnlyBranch(*branch.elseBlock());
    if (!next) {
      out.reopen("else");
      printBlock(*branch.elseBlock());
      break;
    }
    branch = next;
    out.reopen("else if (" + print(branch.getCondition()).text + ")");
    printBlock(*branch.thenBlock());
  }
  out.close();
}
