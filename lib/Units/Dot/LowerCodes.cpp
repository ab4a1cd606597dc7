//===- LowerCodes.cpp - Dot products with encoded weights -----------------===//
//
// For one or two rows it is less work to scale each dot product than each
// weight, but the unscaled sums can leave f32's range where the true ones do
// not. So activations that have all of that range are first raised, until
// nothing can underflow. Overflow shows in the result, and a lane that sees it
// does its run again, a weight at a time.
//
//===----------------------------------------------------------------------===//

#include "Lower.h"

#include "mcemm/Support/Hints.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;
using namespace mcemm::simt;

/// Up to this many vectors, scaling each dot product is less work than scaling
/// each code.
constexpr int64_t kMaxVectorsToScaleAfter = 2;

/// Keeps all 24 bits of the least normal f32 times the least code, 2^-24.
constexpr float kBoost = 0x1p48;

namespace {

/// Each lane loads runs of codes from each of its rows of B, and the elements
/// of A that meet each span of them.
class CodeDotUnit : public DotUnit {
public:
  explicit CodeDotUnit(const Context &context)
      : DotUnit(context), canShuffle(context.target.hasFragments()) {}

  void multiply(tile::MmaOp op) override;

private:
  /// Element `e` of the span that meets the codes, from row `i` of A.
  using Vectors = function_ref<Value(Index i, Index e)>;
  /// Takes the term for a product, a row and a column.
  using Sink = function_ref<void(Value term, ArrayRef<Index> at)>;

  /// What one span adds up to, for a product, a row and a column.
  struct Dot {
    Index span, product, i, j;
    const Span &right;
    /// The sum of `x * code`, and of `x` if the span has a bias.
    Value sum;
    function_ref<Value()> getTotal;
  };

  void forEachSpan(ArrayRef<Runs> codes, Index k,
                   function_ref<void(Index span, Vectors left)> body);
  void scaleBefore(ArrayRef<Runs> codes, Index k);
  void sumCodes(ArrayRef<Runs> codes, Index k, float boost,
                function_ref<void(const Dot &)> take);
  void scaleAfter(ArrayRef<Runs> codes, Index k, float boost, Sink sink);
  void scaleInPairs(ArrayRef<Runs> codes, Index k, float boost, Sink sink);
  void scaleAfterIfInRange(ArrayRef<Runs> codes, Index k, float boost);
  void multiplyRun(Index k, RunShape shape);
  Value isInside(Index k) const {
    return b.below(b.index(getSpanOfK(tiles).first) + k, end);
  }
  /// The value that the other lane of this one's pair has.
  Value swap(Value value) const {
    return gpu::ShuffleOp::create(b, value, 1, kSimdWidth,
                                  gpu::ShuffleMode::XOR)
        .getShuffleResult();
  }

  /// The op that is being rewritten, and its operands, A first.
  tile::MmaOp tiles;
  SmallVector<Window, 3> windows;
  /// Where K ends, if whole runs must be checked against that.
  Value end;
  /// Whether SIMD-groups have 32 lanes and can read any of them.
  bool canShuffle;
  /// The words of a block's head, if pairs of lanes share the scaling; else 0.
  int64_t headWords = 0;
};

} // namespace

/// For each span of the runs at `k`, loads what meets it in A.
void CodeDotUnit::forEachSpan(ArrayRef<Runs> codes, Index k,
                              function_ref<void(Index, Vectors)> body) {
  RunShape shape = codes.front().getShape();
  int64_t length = shape.getSpanLength();
  b.unrolled("h", shape.spans, [&](Index span) {
    Index start = shape.getColumn(k, span);
    Runs vectors(b, MmaOperand::getA(tiles).name, windows.front().matrix, rows,
                 getRunShape(windows.front().matrix, length, length));
    b.unrolled("i", rows, [&](Index i) {
      vectors.load(b, windows.front(), getRow(i), start, i);
    });
    body(span, [&](Index i, Index e) {
      return b.convert(vectors.getElement(b, i, e), sumType);
    });
  });
}

/// Adds the sum of `x * (scale * code + bias)`.
void CodeDotUnit::scaleBefore(ArrayRef<Runs> codes, Index k) {
  int64_t length = codes.front().getShape().getSpanLength();
  forEachSpan(codes, k, [&](Index span, Vectors left) {
    for (int64_t product : llvm::seq(products)) {
      auto spans = prepareSpans(codes[product], span, 1);
      multiplyElements(length, product, left, [&](Index j, Index e) {
        return spans(j, b.index(0)).getElement(b, e);
      });
    }
  });
}

/// Gives the sums of each span, times `boost`. What does not depend on the
/// codes is worked out once, for all rows of B.
void CodeDotUnit::sumCodes(ArrayRef<Runs> codes, Index k, float boost,
                           function_ref<void(const Dot &)> take) {
  auto times = [&](Value value, float factor) {
    return factor == 1 ? value : b.multiply(value, getF32(b, factor));
  };
  int64_t length = codes.front().getShape().getSpanLength();
  forEachSpan(codes, k, [&](Index span, Vectors left) {
    Span sample = codes.front().get(b, b.index(0), span);
    // The gain is free where the activations are multiplied anyway.
    float before = boost == 1 ? 1 : boost * sample.gain,
          after = boost == 1 ? sample.gain : 1;
    Registers xs(b, "x", {rows, length}, sumType), totals;
    if (sample.bias)
      totals = Registers(b, "x_sum", rows, sumType);
    b.unrolled("i", rows, [&](Index i) {
      if (sample.bias)
        totals.store(b, b.zero(sumType), i);
      b.unrolled("e", length, [&](Index e) {
        xs.store(b, left(i, e), {i, e});
        if (sample.bias) {
          Value total = totals.load(b, i);
          totals.store(b, b.add(total, times(xs.load(b, {i, e}), boost)), i);
        }
        if (!sample.unit && before == 1)
          return;
        Value factor =
            sample.unit ? times(sample.unit(e), before) : getF32(b, before);
        xs.store(b, b.multiply(xs.load(b, {i, e}), factor), {i, e});
      });
    });

    for (int64_t product : llvm::seq(products)) {
      b.unrolled("j", columns, [&](Index j) {
        Span right = codes[product].get(b, j, span);
        b.unrolled("i", rows, [&](Index i) {
          Value dot = b.sum("e", length, sumType, [&](Index e) {
            Value code = right.code(e);
            return b.multiply(xs.load(b, {i, e}), code);
          });
          take({span, b.index(product), i, j, right, times(dot, after),
                [&] { return totals.load(b, i); }});
        });
      });
    }
  });
}

/// Gives `boost * (scale * (sum of x * code) + bias * (sum of x))` for each
/// span.
void CodeDotUnit::scaleAfter(ArrayRef<Runs> codes, Index k, float boost,
                             Sink sink) {
  if (headWords)
    return scaleInPairs(codes, k, boost, sink);
  sumCodes(codes, k, boost, [&](const Dot &dot) {
    Value term = dot.sum;
    if (dot.right.scale)
      term = b.multiply(term, dot.right.scale);
    if (dot.right.bias)
      term = b.add(term, b.multiply(dot.getTotal(), dot.right.bias));
    sink(term, {dot.product, dot.i, dot.j});
  });
}

/// The same for one row of A, where two neighbouring lanes have the same
/// scales. Of each two rows of B, each lane scales one, for both. The lanes of
/// a block each load one word of those rows' heads, so no byte is loaded twice.
///
///     lane of the block   0 1 2 3 4 5 6 7
///     row of B            0 1 0 1 0 1 0 1
///     word of its head    0 0 1 1 2 2 3 3
///
/// All lanes must shuffle, so those past the end of K take part, with zeros.
void CodeDotUnit::scaleInPairs(ArrayRef<Runs> codes, Index k, float boost,
                               Sink sink) {
  RunShape shape = codes.front().getShape();
  int64_t spans = shape.spans, pairs = columns / 2, lanes = 2 * headWords;
  Registers dots(b, "dots", {products, spans, columns}, sumType),
      totals(b, "x_sums", {spans}, sumType),
      words(b, "head_word", {products, pairs}, b.getI32Type());
  auto forEachPair = [&](function_ref<void(int64_t product, Index j)> body) {
    for (int64_t product : llvm::seq(products))
      b.unrolled("j", pairs, [&](Index j) { body(product, j); });
  };
  b.unrolled("h", spans, [&](Index h) {
    totals.store(b, b.zero(sumType), h);
    b.unrolled("p", products, [&](Index p) {
      b.unrolled("j", columns,
                 [&](Index j) { dots.store(b, b.zero(sumType), {p, h, j}); });
    });
  });
  forEachPair([&](int64_t product, Index j) {
    words.store(b, b.zero(b.getI32Type()), {b.index(product), j});
  });

  // As a variable, it is worked out before the test, and no load waits for it.
  for (const Window &window : ArrayRef(windows).drop_front())
    if (window.lastRow && window.lastRow.getDefiningOp<arith::SubIOp>())
      named(window.lastRow, "last_row");
  Index lane = b.laneId(), own = (lane % 2).named("own");
  b.when(isInside(k), [&] {
    loadCodes(codes, ArrayRef(windows).drop_front(), k);
    forEachPair([&](int64_t product, Index j) {
      Index row = getColumn(j * 2 + own);
      Value word = codes[product].loadHeadWord(b, windows[1 + product], row,
                                               lane % lanes / 2);
      words.store(b, word, {b.index(product), j});
    });
    sumCodes(codes, k, boost, [&](const Dot &dot) {
      dots.store(b, dot.sum, {dot.product, dot.span, dot.j});
      totals.store(b, dot.getTotal(), dot.span);
    });
  });

  Value isEven = named(own.equals(b.index(0)), "even");
  auto choose = [&](Value ifEven, Value ifOdd) -> Value {
    return arith::SelectOp::create(b, isEven, ifEven, ifOdd);
  };
  b.commented(
      "Two lanes have the same scales. Each scales one row of B, for both.",
      [&] {
        b.unrolled("h", spans, [&](Index h) {
          Value total = named(totals.load(b, h), "x_sum");
          totals.store(b, b.add(total, swap(total)), h);
        });
      });
  Index first = (lane / lanes * lanes + own).named("first_lane");
  Runs heads(b, "own", windows[1].matrix, {}, shape, /*onlyCodes=*/false,
             (b.index(getSpanOfK(tiles).first) + k).named("k_run"));
  forEachPair([&](int64_t product, Index j) {
    Index p = b.index(product);
    SmallVector<Value, 4> head;
    for (int64_t word : llvm::seq(headWords)) {
      Value from =
          arith::IndexCastUIOp::create(b, b.getI32Type(), first + 2 * word);
      head.push_back(
          gpu::ShuffleOp::create(b, words.load(b, {p, j}), from,
                                 b.constant(b.getI32IntegerAttr(kSimdWidth)),
                                 gpu::ShuffleMode::IDX)
              .getShuffleResult());
    }
    heads.setHead(b, head, {});
    Value term = b.sum("h", spans, sumType, [&](Index h) {
      Span right = heads.get(b, {}, h);
      Value even = named(dots.load(b, {p, h, j * 2}), "even_row"),
            odd = named(dots.load(b, {p, h, j * 2 + 1}), "odd_row");
      Value theirs = swap(choose(odd, even));
      Value scaled = b.multiply(b.add(choose(even, odd), theirs), right.scale);
      return b.add(scaled, b.multiply(totals.load(b, h), right.bias));
    });
    sink(choose(term, b.zero(sumType)), {p, b.index(0), j * 2});
    sink(choose(b.zero(sumType), term), {p, b.index(0), j * 2 + 1});
  });
}

void CodeDotUnit::scaleAfterIfInRange(ArrayRef<Runs> codes, Index k,
                                      float boost) {
  auto forEachTerm = [&](function_ref<void(ArrayRef<Index>)> body) {
    b.unrolled("p", products, [&](Index p) {
      forEachSum([&](Index i, Index j) { body({p, i, j}); });
    });
  };
  RunShape shape = codes.front().getShape();
  Registers terms(b, "terms", {products, rows, columns}, sumType);
  if (shape.gap)
    forEachTerm(
        [&](ArrayRef<Index> at) { terms.store(b, b.zero(sumType), at); });
  b.commented(
      boost == 1 ? ""
                 : "These terms are 2^48 times too large, so that "
                   "nothing underflows.",
      [&] {
        scaleAfter(codes, k, boost, [&](Value term, ArrayRef<Index> at) {
          terms.store(b, shape.gap ? b.add(terms.load(b, at), term) : term, at);
        });
      });

  // Minus zero is the one number whose addition a compiler can drop.
  Registers total(b, "total", {1}, sumType);
  total.store(b, getF32(b, -0.0F), b.index(0));
  forEachTerm([&](ArrayRef<Index> at) {
    Value before = total.load(b, b.index(0));
    total.store(b, b.add(before, terms.load(b, at)), b.index(0));
  });
  // Lanes that share terms must agree.
  if (headWords) {
    Value own = total.load(b, b.index(0));
    total.store(b, b.add(own, swap(own)), b.index(0));
  }
  // Its bits are compared, since fast math assumes that a float is finite.
  Value bits =
      arith::BitcastOp::create(b, b.getI32Type(), total.load(b, b.index(0)));
  Index word = b.index(arith::IndexCastUIOp::create(b, b.getIndexType(), bits));
  Value isInRange = named((word & 0x7FFFFFFF) < 0x7F000000, "in_range");

  auto branch = scf::IfOp::create(b, isInRange, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  forEachTerm([&](ArrayRef<Index> at) {
    Value term = terms.load(b, at);
    accumulate(boost == 1 ? term : b.multiply(term, getF32(b, 1 / boost)), at);
  });
  // Short runs are loaded afresh, so the usual case need keep nothing for this.
  b.setInsertionPointToStart(branch.elseBlock());
  b.commented("A term overflowed. Scale each weight instead.", [&] {
    int64_t length = std::max(kMinRun, 4 * shape.spans); // A word to a span.
    scf::ForOp loop = b.rolled("part", shape.length, length, [&](Index part) {
      Index start = k + part;
      SmallVector<Runs, 2> parts =
          allocateCodes(tiles, start, {length, shape.gap, shape.spans});
      loadCodes(parts, ArrayRef(windows).drop_front(), start);
      scaleBefore(parts, start);
    });
    // Unrolled, it would reuse the codes above, and so hold them in registers.
    if (loop)
      loop->setAttr(kRolledHint, b.getUnitAttr());
  });
}

void CodeDotUnit::multiplyRun(Index k, RunShape shape) {
  SmallVector<Runs, 2> codes = allocateCodes(tiles, k, shape);
  if (headWords)
    llvm::for_each(codes, std::mem_fn(&Runs::leaveOutHead));
  else
    loadCodes(codes, ArrayRef(windows).drop_front(), k);
  if (rows > kMaxVectorsToScaleAfter)
    return scaleBefore(codes, k);

  Span sample = codes.front().get(b, b.index(0), b.index(0));
  bool hasGain = sample.gain != 1;
  if (!getElementTypeOrSelf(windows.front().matrix).isF16() &&
      (sample.scale || hasGain))
    return scaleAfterIfInRange(codes, k, kBoost);
  // Nothing underflows with f16 activations, but such a scale may be huge.
  if (sample.scale && hasGain)
    return scaleAfterIfInRange(codes, k, /*boost=*/1);
  scaleAfter(codes, k, /*boost=*/1,
             [&](Value term, ArrayRef<Index> at) { accumulate(term, at); });
}

void CodeDotUnit::multiply(tile::MmaOp op) {
  tiles = op;
  windows = MmaOperand::getWindows(op);
  end = nullptr;
  if (layout.handlesEdges) {
    // A run lies wholly inside K or wholly past it, so one test covers it.
    end = getSpanOfK(op).second;
    for (Window &window : windows) {
      window = window.clampRows(b);
      window.columnBound = nullptr;
    }
  }
  // More spans load fewer bytes twice, but each has a scale to work out.
  RunShape shape =
      getCodeShape(op, std::max<int64_t>(layout.runLength / kMinRun, 2));
  // Each product's head is counted, since one alone may be misaligned.
  headWords = canShuffle && rows == 1 && columns % 2 == 0 ? kSimdWidth : 0;
  for (const Window &window : ArrayRef(windows).drop_front())
    headWords = std::min(headWords, countHeadWords(window.matrix, shape));
  b.unrolled("k", s.warpK, kSimdWidth * layout.runLength, [&](Index run) {
    Index k = firstK + run;
    b.when(headWords ? nullptr : isInside(k), [&] { multiplyRun(k, shape); });
  });
}

std::unique_ptr<MultiplyUnit>
gemm::createCodeDotUnit(const MultiplyUnit::Context &context) {
  return std::make_unique<CodeDotUnit>(context);
}
