//===- Reductions.cpp - Sums, maxima and argmax, by their meaning ---------===//
//
// Front ends write an argmax with any number of comparisons and selects. So a
// body that chooses is not matched op by op: it is run on a few numbers, and
// the choices that it makes say what it is.
//
//===----------------------------------------------------------------------===//

#include "Import.h"

#include "mcemm/Support/Hints.h"
#include "mcemm/Support/KernelBuilder.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::importer;
using arith::AtomicRMWKind;

//===----------------------------------------------------------------------===//
// Matching
//===----------------------------------------------------------------------===//

std::optional<AtomicRMWKind> importer::getKind(Operation *op) {
  using namespace arith;
  return TypeSwitch<Operation *, std::optional<AtomicRMWKind>>(op)
      .Case([](AddFOp) { return AtomicRMWKind::addf; })
      .Case([](AddIOp) { return AtomicRMWKind::addi; })
      .Case([](MulFOp) { return AtomicRMWKind::mulf; })
      .Case([](MulIOp) { return AtomicRMWKind::muli; })
      .Case([](MaximumFOp) { return AtomicRMWKind::maximumf; })
      .Case([](MinimumFOp) { return AtomicRMWKind::minimumf; })
      .Case([](MaxNumFOp) { return AtomicRMWKind::maxnumf; })
      .Case([](MinNumFOp) { return AtomicRMWKind::minnumf; })
      .Case([](MaxSIOp) { return AtomicRMWKind::maxs; })
      .Case([](MinSIOp) { return AtomicRMWKind::mins; })
      .Case([](MaxUIOp) { return AtomicRMWKind::maxu; })
      .Case([](MinUIOp) { return AtomicRMWKind::minu; })
      .Case([](AndIOp) { return AtomicRMWKind::andi; })
      .Case([](OrIOp) { return AtomicRMWKind::ori; })
      .Default(std::nullopt);
}

llvm::SetVector<Value> importer::getSources(Value value, Block &body) {
  llvm::SetVector<Value> sources;
  sources.insert(value);
  for (size_t i = 0; i < sources.size(); ++i)
    if (Operation *op = sources[i].getDefiningOp();
        op && op->getBlock() == &body)
      sources.insert_range(op->getOperands());
  return sources;
}

/// The outputs of `op` on which `value`, of its body, depends.
static SmallVector<unsigned> getOutputsRead(linalg::LinalgOp op, Value value) {
  llvm::SetVector<Value> sources = getSources(value, *op.getBlock());
  SmallVector<unsigned> numbers;
  for (auto [number, output] : llvm::enumerate(op.getRegionOutputArgs()))
    if (sources.contains(output))
      numbers.push_back(number);
  return numbers;
}

/// What output `number` is combined with, or chosen against; null if neither.
static Value findTerm(linalg::LinalgOp op, unsigned number) {
  Value output = op.getRegionOutputArgs()[number];
  Operation *last = op.getBlock()->back().getOperand(number).getDefiningOp();
  if (!last || !(getKind(last) || isa<arith::SelectOp>(last)))
    return nullptr;
  ValueRange pair = last->getOperands().take_back(2);
  Value term = pair[pair[0] == output];
  return llvm::is_contained(pair, output) && getOutputsRead(op, term).empty()
             ? term
             : nullptr;
}

/// Folds the ops that lead to `value`. Null if that gives no constant.
static Attribute fold(Value value, Block &body,
                      DenseMap<Value, Attribute> known) {
  auto get = [&](Value operand) {
    Attribute constant = known.lookup(operand);
    if (!constant)
      matchPattern(operand, m_Constant(&constant));
    return constant;
  };
  for (Operation &op : body.without_terminator()) {
    auto operands = llvm::map_to_vector(op.getOperands(), get);
    if (op.getNumResults() != 1 || known.contains(op.getResult(0)) ||
        llvm::is_contained(operands, nullptr))
      continue;
    // A fold may change its op.
    OwningOpRef<Operation *> copy = op.clone();
    SmallVector<OpFoldResult> results;
    if (failed(copy.get()->fold(operands, results)) || results.empty())
      continue;
    auto operand = dyn_cast<Value>(results.front());
    Attribute result =
        operand ? get(operand) : cast<Attribute>(results.front());
    known[op.getResult(0)] = result;
  }
  return get(value);
}

namespace {
/// Asks whether a select between an output and its term takes the term.
struct Chooser {
  linalg::LinalgOp op;
  /// The output that is chosen, and the one whose numbers are compared.
  unsigned chosen, compared;

  /// The new number comes later in the row than the old one.
  std::optional<bool> takesNew(double oldNumber, double newNumber) {
    Block &body = *op.getBlock();
    DenseMap<Value, Attribute> known;
    auto assume = [&](unsigned number, double old, double next) {
      Type type = op.getRegionOutputArgs()[number].getType();
      auto make = [&](double x) -> Attribute {
        if (isa<FloatType>(type))
          return FloatAttr::get(type, x);
        return IntegerAttr::get(type, int64_t(x));
      };
      known[op.getRegionOutputArgs()[number]] = make(old);
      known[findTerm(op, number)] = make(next);
    };
    assume(chosen, 3, 5);
    assume(compared, oldNumber, newNumber);
    auto select =
        body.back().getOperand(chosen).getDefiningOp<arith::SelectOp>();
    auto condition = dyn_cast_if_present<BoolAttr>(
        fold(select.getCondition(), body, std::move(known)));
    if (!condition)
      return std::nullopt;
    return condition.getValue() ==
           (select.getTrueValue() == findTerm(op, chosen));
  }

  /// The kind of extreme that it seeks, if it seeks one.
  std::optional<AtomicRMWKind> classify() {
    Type type = op.getRegionOutputArgs()[compared].getType();
    if (!type.isIntOrFloat() || type.isInteger(1))
      return std::nullopt;
    std::optional<bool> rises = takesNew(1, 2);
    if (!rises || takesNew(2, 1) != !*rises || takesNew(-2, 1) != rises ||
        takesNew(1, -2) != !*rises)
      return std::nullopt;
    if (type.isInteger())
      return *rises ? AtomicRMWKind::maxs : AtomicRMWKind::mins;
    if (takesNew(1, NAN) == true)
      return *rises ? AtomicRMWKind::maximumf : AtomicRMWKind::minimumf;
    return *rises ? AtomicRMWKind::maxnumf : AtomicRMWKind::minnumf;
  }
};
} // namespace

/// Whether the condition of a select does no more than compare numbers, so that
/// a few of them stand for all.
static bool onlyCompares(linalg::LinalgOp op, unsigned number) {
  llvm::SetVector<Value> pending;
  pending.insert(op.getBlock()->back().getOperand(number));
  for (size_t i = 0; i < pending.size(); ++i) {
    Operation *step = pending[i].getDefiningOp();
    if (getOutputsRead(op, pending[i]).empty()) {
      // It must be a term, or a boolean that is made of terms.
      if (llvm::any_of(
              llvm::seq<unsigned>(op.getNumDpsInits()),
              [&](unsigned n) { return findTerm(op, n) == pending[i]; }))
        continue;
      if (!pending[i].getType().isInteger(1) || !step)
        return false;
    }
    if (!step)
      continue;
    if (!isa<arith::CmpFOp, arith::CmpIOp, arith::AndIOp, arith::OrIOp,
             arith::XOrIOp, arith::SelectOp, arith::ConstantOp, math::IsNaNOp>(
            step) &&
        !(getKind(step) &&
          !isa<arith::AddFOp, arith::AddIOp, arith::MulFOp, arith::MulIOp>(
              step)))
      return false;
    pending.insert_range(step->getOperands());
  }
  return true;
}

std::optional<Reduction> importer::matchReduction(linalg::LinalgOp op,
                                                  unsigned number) {
  Value term = findTerm(op, number);
  if (!term || !term.getType().isIntOrFloat())
    return std::nullopt;
  Value result = op.getBlock()->back().getOperand(number);
  // Booleans are reduced as the numbers 0 and 1.
  if (term.getType().isInteger(1) &&
      !isa<arith::AndIOp, arith::OrIOp>(result.getDefiningOp()))
    return std::nullopt;
  if (std::optional<AtomicRMWKind> kind = getKind(result.getDefiningOp()))
    return Reduction{*kind, term, nullptr};

  SmallVector<unsigned> others = getOutputsRead(op, result);
  llvm::erase(others, number);
  if (others.size() > 1 || !onlyCompares(op, number))
    return std::nullopt;
  Chooser chooser{op, number, others.empty() ? number : others.front()};
  Value key = findTerm(op, chooser.compared);
  std::optional<AtomicRMWKind> kind = key ? chooser.classify() : std::nullopt;
  if (!kind)
    return std::nullopt;
  if (others.empty())
    return Reduction{*kind, term, nullptr};

  // It says where the other output's extreme is: the first, among equals.
  std::optional<Reduction> extreme =
      getOutputsRead(op, op.getBlock()->back().getOperand(others.front()))
                  .size() == 1
          ? matchReduction(op, others.front())
          : std::nullopt;
  if (!extreme || isMaximum(extreme->kind) != isMaximum(*kind) ||
      (!isMaximum(*kind) && !isMinimum(extreme->kind)) ||
      !term.getType().isInteger() || term.getType().isInteger(1) ||
      chooser.takesNew(1, 1) != false ||
      getLoops(op, op.getDpsInitOperand(number)) !=
          getLoops(op, op.getDpsInitOperand(others.front())))
    return std::nullopt;
  return Reduction{*kind, term, key};
}

bool importer::isMaximum(AtomicRMWKind kind) {
  return kind == AtomicRMWKind::maximumf || kind == AtomicRMWKind::maxnumf ||
         kind == AtomicRMWKind::maxs;
}

bool importer::isMinimum(AtomicRMWKind kind) {
  return kind == AtomicRMWKind::minimumf || kind == AtomicRMWKind::minnumf ||
         kind == AtomicRMWKind::mins;
}

//===----------------------------------------------------------------------===//
// Building
//===----------------------------------------------------------------------===//

TypedAttr importer::getStart(AtomicRMWKind kind, Type type) {
  // Upstream's identity for these is a NaN.
  if (kind == AtomicRMWKind::maxnumf || kind == AtomicRMWKind::minnumf)
    kind = isMaximum(kind) ? AtomicRMWKind::maximumf : AtomicRMWKind::minimumf;
  OpBuilder b(type.getContext());
  return arith::getIdentityValueAttr(kind, type, b, b.getUnknownLoc());
}

ValueRange importer::findExtremes(OpBuilder &b, Location loc, Value keys,
                                  Value columns, AtomicRMWKind kind) {
  using arith::CmpFPredicate;
  using arith::CmpIPredicate;
  auto combine = [&](ValueRange x, ValueRange y) {
    auto compare = [&](CmpFPredicate how, Value lhs, Value rhs) -> Value {
      return arith::CmpFOp::create(b, loc, how, lhs, rhs);
    };
    auto select = [&](Value condition, Value lhs, Value rhs) -> Value {
      return arith::SelectOp::create(b, loc, condition, lhs, rhs);
    };
    auto [high, low] =
        isMaximum(kind) ? std::pair(y[0], x[0]) : std::pair(x[0], y[0]);
    Value takesY =
        arith::CmpIOp::create(b, loc, CmpIPredicate::slt, y[1], x[1]);
    if (x[0].getType().isInteger()) {
      Value isTie = arith::CmpIOp::create(b, loc, CmpIPredicate::eq, high, low);
      takesY =
          select(isTie, takesY,
                 arith::CmpIOp::create(b, loc, CmpIPredicate::sgt, high, low));
    } else {
      Value isTie = compare(CmpFPredicate::UEQ, high, low);
      takesY = select(isTie, takesY, compare(CmpFPredicate::OGT, high, low));
      Value xIsNaN = compare(CmpFPredicate::UNO, x[0], x[0]),
            yIsNaN = compare(CmpFPredicate::UNO, y[0], y[0]);
      bool nanWins =
          kind == AtomicRMWKind::maximumf || kind == AtomicRMWKind::minimumf;
      takesY = select(arith::XOrIOp::create(b, loc, xIsNaN, yIsNaN),
                      nanWins ? yIsNaN : xIsNaN, takesY);
    }
    named(takesY, "is_better");
    Value key = select(takesY, y[0], x[0]);
    return SmallVector{key, select(takesY, y[1], x[1])};
  };
  return gemm::createReduce(
      b, loc, {keys, columns},
      {getStart(kind, getElementTypeOrSelf(keys)),
       getStart(AtomicRMWKind::mins, getElementTypeOrSelf(columns))},
      combine);
}

Value importer::convertSoftmax(OpBuilder &b, linalg::SoftmaxOp op) {
  Location loc = op.getLoc();
  Value input = op.getInput();
  Type element = getElementTypeOrSelf(input), wide = getSumType(element);
  // The work is done with the softmax's dimension last.
  SmallVector<int64_t> order = Read::inPlace(input).dims;
  llvm::erase(order, int64_t(op.getDimension()));
  order.push_back(int64_t(op.getDimension()));
  SmallVector<int64_t> places = invertPermutationVector(order);
  Sizes sizes = getSizes(b, input), rows = applyPermutation(sizes, order);

  Value x = createElementwise(b, loc, rows, [&](ValueRange at) {
    return convertNumber(b, createRead(b, loc, {input, places}, at), wide);
  });
  Value most =
      named(gemm::reduceRows(b, loc, x, AtomicRMWKind::maximumf), "greatest");
  Value powers = createElementwise(b, loc, rows, [&](ValueRange at) {
    Value own = createRead(b, loc, Read::inPlace(x), at);
    Value difference = arith::SubFOp::create(
        b, loc, own, createRead(b, loc, Read::inPlace(most), at));
    return math::ExpOp::create(b, loc, difference);
  });
  named(powers, "exp");
  Value sums = gemm::reduceRows(b, loc, powers, AtomicRMWKind::addf);
  Value result = createElementwise(b, loc, rows, [&](ValueRange at) {
    Value own = createRead(b, loc, Read::inPlace(powers), at);
    Value share = arith::DivFOp::create(
        b, loc, own, createRead(b, loc, Read::inPlace(sums), at));
    return convertNumber(b, share, getElementTypeOrSelf(op.getOutput()));
  });
  return createCopy(b, loc, sizes, {result, order});
}

/// Reduces a product before its rows are split, so that the two are neighbours.
static LogicalResult sinkExpand(gemm::ReduceOp op, PatternRewriter &rewriter,
                                Lineages &lineages) {
  auto expanded = op.getInputs().front().getDefiningOp<tensor::ExpandShapeOp>();
  if (!expanded || !lineages.get(expanded).product)
    return failure();
  Groups groups = expanded.getReassociationIndices();
  if (groups.size() < 2 || groups.back().size() != 1 ||
      !llvm::all_of(op.getInputs(),
                    [&](Value input) { return canCollapse(input, groups); }))
    return failure();

  Sizes sizes = getSizes(rewriter, expanded);
  sizes.pop_back();
  SmallVector<Value> inputs;
  SmallVector<Type> types;
  for (Value input : op.getInputs()) {
    inputs.push_back(collapse(rewriter, input, groups));
    types.push_back(RankedTensorType::get(getShape(inputs.back()).drop_back(),
                                          getElementTypeOrSelf(input)));
  }
  auto flat = gemm::ReduceOp::create(rewriter, op.getLoc(), types, inputs,
                                     op.getInitial());
  rewriter.cloneRegionBefore(op.getCombiner(), flat.getCombiner(),
                             flat.getCombiner().end());
  groups.pop_back();
  rewriter.replaceOp(op, llvm::map_to_vector(flat.getResults(), [&](Value v) {
                       return expand(rewriter, v, groups, sizes);
                     }));
  return success();
}

/// A row of one element needs no threads to share it, as in a softmax over the
/// first token of a sequence.
static LogicalResult reduceSingles(gemm::ReduceOp op, PatternRewriter &rewriter,
                                   Lineages &) {
  Value first = op.getInputs().front();
  if (getShape(first).back() != 1)
    return failure();
  Location loc = op.getLoc();
  Sizes sizes = getSizes(rewriter, first);
  sizes.pop_back();
  auto build = [&](OpResult result) {
    return createElementwise(rewriter, loc, sizes, [&](ValueRange at) {
      SmallVector<Value> indices(at), arguments(op.getInitial());
      indices.push_back(arith::ConstantIndexOp::create(rewriter, loc, 0));
      for (Value input : op.getInputs())
        arguments.push_back(gemm::ElementOp::create(rewriter, loc,
                                                    getElementTypeOrSelf(input),
                                                    input, indices, Value()));
      SmallVector<Value> yielded =
          expandAll(rewriter, op.getCombiner(), arguments);
      return yielded[result.getResultNumber()];
    });
  };
  rewriter.replaceOp(op, llvm::map_to_vector(op->getResults(), build));
  return success();
}

void importer::populateReductionPatterns(RewritePatternSet &patterns,
                                         Lineages &lineages) {
  addPattern(patterns, lineages, sinkExpand);
  addPattern(patterns, lineages, reduceSingles);
}
