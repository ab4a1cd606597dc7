//===- CodeDotUnit.cpp - Dot products with encoded weights ----------------===//

#include "DotUnit.h"

#include "mcemm/Support/Hints.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;

/// Up to this many vectors, scaling each dot product is less work than scaling
/// each code.
constexpr int64_t kMaxVectorsToScaleAfter = 2;

/// The product of a small code and an activation with f32's range could
/// underflow, so those activations are raised by this, and the sums lowered.
constexpr float kBoost = 1 << 12;

namespace {

/// Each lane loads runs of codes from each of its rows of B, and the elements
/// of A that meet each span of them.
class CodeDotUnit : public DotUnit {
public:
  using DotUnit::DotUnit;

  void multiply(MultiplyTilesOp op) override;

private:
  /// Element `e` of the span that meets the codes, from row `i` of A.
  using Vectors = function_ref<Value(Index i, Index e)>;
  /// The span from row `j` of a product's B.
  using Codes = function_ref<Span(int64_t product, Index j)>;

  void multiplyRun(MultiplyTilesOp op, ArrayRef<Window> windows, Index k);
  void scaleAfter(int64_t length, Vectors left, Codes right, bool isWide);
};

} // namespace

/// Adds `scale * (sum of x * code) + bias * (sum of x)`. What does not depend
/// on the codes is worked out once, for all rows of B.
void CodeDotUnit::scaleAfter(int64_t length, Vectors left, Codes right,
                             bool isWide) {
  Span sample = right(0, b.index(0));
  bool boosts = isWide && sample.isSmall;
  Registers xs(b, "x", {rows, length}, sumType), totals;
  if (sample.bias)
    totals = Registers(b, "x_sum", rows, sumType);
  b.unrolled("i", rows, [&](Index i) {
    if (sample.bias)
      totals.store(b, b.zero(sumType), i);
    b.unrolled("e", length, [&](Index e) {
      xs.store(b, left(i, e), {i, e});
      if (sample.bias) {
        Value before = totals.load(b, i);
        totals.store(b, b.add(before, xs.load(b, {i, e})), i);
      }
      Value factor = sample.unit ? sample.unit(e) : nullptr;
      if (boosts)
        factor =
            factor ? b.multiply(factor, getF32(b, kBoost)) : getF32(b, kBoost);
      if (factor)
        xs.store(b, b.multiply(xs.load(b, {i, e}), factor), {i, e});
    });
  });

  for (int64_t product : llvm::seq(products)) {
    b.unrolled("j", columns, [&](Index j) {
      Span codes = right(product, j);
      if (boosts) {
        Value &large = codes.gain ? codes.gain : codes.scale;
        large = arith::DivFOp::create(b, large, getF32(b, kBoost));
      }
      b.unrolled("i", rows, [&](Index i) {
        Value dot = b.sum("e", length, sumType, [&](Index e) {
          Value code = codes.code(e);
          return b.multiply(xs.load(b, {i, e}), code);
        });
        for (Value factor : {codes.gain, codes.scale})
          if (factor)
            dot = b.multiply(dot, factor);
        if (codes.bias)
          dot = b.add(dot, b.multiply(totals.load(b, i), codes.bias));
        accumulate(dot, {b.index(product), i, j});
      });
    });
  }
}

void CodeDotUnit::multiplyRun(MultiplyTilesOp op, ArrayRef<Window> windows,
                              Index k) {
  SmallVector<Runs, 2> codes = allocateCodes(op, k);
  loadCodes(codes, windows.drop_front(), k);
  RunShape shape = codes.front().getShape();
  int64_t length = shape.getSpanLength();
  b.unrolled("h", shape.getSpans(), [&](Index span) {
    Index start = shape.getColumn(k, span);
    Runs vectors(b, Factor::getA(op).name, op.getA(), rows,
                 getRunShape(op.getA(), length, length));
    b.unrolled("i", rows, [&](Index i) {
      vectors.load(b, windows.front(), getRow(i), start, i);
    });
    auto left = [&](Index i, Index e) {
      return b.convert(vectors.getElement(b, i, e), sumType);
    };
    auto right = [&](int64_t product, Index j) {
      return codes[product].get(b, j, span);
    };
    if (rows <= kMaxVectorsToScaleAfter)
      return scaleAfter(length, left, right,
                        !getElementTypeOrSelf(op.getA()).isF16());
    for (int64_t product : llvm::seq(products)) {
      auto spans = prepareSpans(codes[product], span, 1);
      multiplyElements(length, product, left, [&](Index j, Index e) {
        return spans(j, b.index(0)).getElement(b, e);
      });
    }
  });
}

void CodeDotUnit::multiply(MultiplyTilesOp op) {
  SmallVector<Window, 3> windows = Factor::getWindows(op);
  Value end;
  if (layout.handlesEdges) {
    // A run lies wholly inside K or wholly past it, so one test covers it.
    end = op.getBoundK();
    for (Window &window : windows) {
      window = clampRows(window);
      window.columnBound = nullptr;
    }
  }
  b.unrolled("k", s.warpK, kSimdWidth * layout.runLength, [&](Index run) {
    Index k = firstK + run;
    b.when(b.below(b.index(op.getIndicesB().back()) + k, end),
           [&] { multiplyRun(op, windows, k); });
  });
}

std::unique_ptr<MultiplyUnit>
gemm::createCodeDotUnit(const MultiplyUnit::Context &context) {
  return std::make_unique<CodeDotUnit>(context);
}
