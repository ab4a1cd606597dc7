//===- LowerTensorCores.cpp - Decoding weights into NVIDIA's fragments ----===//
//
// As in LowerFragments.cpp, each of four lanes keeps the runs of a row of B
// that it loaded. Each `mma.sync` takes four elements from the runs of two
// rows, and the four elements of one row of A that meet them.
//
// A lane's elements of A lie far from its neighbours', which makes them slow to
// load. So a warp loads them once, and then takes many strips of 16 rows of B.
//
//===----------------------------------------------------------------------===//

#include "Lower.h"

#include "mcemm/Dialect/PTX/IR/PTX.h"
#include "mcemm/Support/Hints.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;

/// So many strips are loaded before they are needed, counting each product's.
constexpr int64_t kStripsAhead = 2;

namespace {
class TensorCoreDotUnit : public FragmentDotUnit {
public:
  explicit TensorCoreDotUnit(const Context &context)
      : FragmentDotUnit(context), strips(columns / 2),
        element(tile::MmaOp(context.multiplies.front())
                    .getB()
                    .getType()
                    .getElementType()) {}
  void clear() override;

private:
  void placeLane() override {
    laneRow = (b.laneId() / 4).named("lane_row");
    laneColumn = (b.laneId() % 4 * 2).named("lane_col");
  }
  Registers allocateFragments() override {
    return {b, name, {products, strips, across}, type};
  }
  void multiplyRuns(tile::MmaOp op, Index k) override;
  Value getSum(Index product, Index j, Index i, Index e) override {
    Value fragment = fragments.load(b, {product, j / 2, i});
    return b.extract(fragment, j % 2 * 2 + e);
  }

  /// Adds the products of a span of both of this lane's rows of `strip`.
  void multiplySpan(Index product, Index strip, int64_t length,
                    function_ref<Span(Index row)> weights,
                    function_ref<Span(Index fragment)> vectors);
  /// Word `p` of a span, which holds two elements that are `distance` apart.
  Index pack(const Span &span, Index p, int64_t distance);
  Index pack(Value first, Value second);
  /// Gives each such word straight from the codes. Its two elements are as far
  /// apart as there are codes in half a stored word.
  std::function<Index(Index p)> decodePairs(const Span::Pairs &pairs);

  int64_t strips;
  Type element, type = VectorType::get(4, sumType);
};
} // namespace

void TensorCoreDotUnit::clear() {
  b.unrolled("p", products, [&](Index p) {
    b.unrolled("j", strips, [&](Index j) {
      b.unrolled("i", across,
                 [&](Index i) { fragments.store(b, b.zero(type), {p, j, i}); });
    });
  });
}

Index TensorCoreDotUnit::pack(Value first, Value second) {
  Value pair = vector::FromElementsOp::create(b, VectorType::get(2, element),
                                              {first, second});
  Value word = simt::ReinterpretOp::create(b, b.getI32Type(), pair);
  return b.index(arith::IndexCastUIOp::create(b, b.getIndexType(), word));
}

Index TensorCoreDotUnit::pack(const Span &span, Index p, int64_t distance) {
  Index start = p / distance * (2 * distance);
  Index e = (start + p % distance).named("e");
  Value first = b.convert(span.getElement(b, e), element);
  return pack(first, b.convert(span.getElement(b, e + distance), element));
}

/// The least number of `type` whose last bit is worth 1.
static int64_t getIntegerBase(Type type) {
  return int64_t(1) << (cast<FloatType>(type).getFPMantissaWidth() - 1);
}

std::function<Index(Index)>
TensorCoreDotUnit::decodePairs(const Span::Pairs &pairs) {
  auto twice = [this](int64_t number) {
    APInt bits =
        FloatAttr::get(element, double(number)).getValue().bitcastToAPInt();
    return b.index(int64_t(bits.getZExtValue()) * 0x10001);
  };
  Index scale = pack(pairs.scale, pairs.scale).named("scales"),
        bias = pack(pairs.bias, pairs.bias).named("offsets");
  int64_t base = getIntegerBase(element), distance = 16 / pairs.bits,
          mask = (1 << pairs.bits) - 1;
  return [=](Index p) {
    Index word = pairs.word(p / distance);
    word = word >> p % distance * pairs.bits;
    auto raised =
        ptx::AndOrOp::create(b, word, b.index(mask * 0x10001), twice(base));
    setComment(raised, llvm::formatv("Each half becomes {0} + code, and then "
                                     "the code.",
                                     base)
                           .str());
    Value codes = ptx::FmaPairOp::create(b, element, named(raised, "raised"),
                                         twice(1), twice(-base));
    return b.index(
        ptx::FmaPairOp::create(b, element, named(codes, "codes"), scale, bias));
  };
}

void TensorCoreDotUnit::multiplySpan(Index product, Index strip, int64_t length,
                                     function_ref<Span(Index)> weights,
                                     function_ref<Span(Index)> vectors) {
  int64_t distance = 1, words = length / 2;
  Registers left(b, "w", {2, words}, b.getIndexType());
  b.unrolled("c", 2, [&](Index c) {
    Span span = weights(c);
    std::function<Index(Index)> word = [&](Index p) {
      return pack(span, p, 1);
    };
    if (span.pairs && span.pairs->scale.getType() == element &&
        1 << span.pairs->bits <= getIntegerBase(element)) {
      word = decodePairs(*span.pairs);
      distance = 16 / span.pairs->bits;
    }
    b.unrolled("p", words, [&](Index p) { left.store(b, word(p), {c, p}); });
  });

  auto load = [&](const Registers &array, ArrayRef<Index> at) -> Value {
    return arith::IndexCastUIOp::create(b, b.getI32Type(), array.load(b, at));
  };
  b.unrolled("p", words, 2, [&](Index p) {
    SmallVector<Value, 4> four;
    for (int64_t word : llvm::seq(4))
      four.push_back(load(left, {b.index(word % 2), p + word / 2}));
    Value fragment = named(vector::FromElementsOp::create(
                               b, VectorType::get(4, b.getI32Type()), four),
                           "weights");
    b.unrolled("i", across, [&](Index i) {
      Registers right(b, "x", {2}, b.getIndexType());
      b.unrolled("q", 2, [&](Index q) {
        Span span = vectors(i);
        right.store(b, pack(span, (p + q).named("pair"), distance), q);
      });
      Value first = load(right, b.index(0)), second = load(right, b.index(1));
      SmallVector<Index> at{product, strip, i};
      fragments.store(b,
                      ptx::MmaOp::create(b, element, fragment, first, second,
                                         fragments.load(b, at)),
                      at);
    });
  });
}

void TensorCoreDotUnit::multiplyRuns(tile::MmaOp op, Index k) {
  RunShape shape = getCodeShape(op);
  int64_t runs = layout.runsTogether, spans = shape.spans,
          length = shape.getSpanLength();
  SmallVector<Window, 3> windows = getWindows(op);
  // No trip crosses the end of a K that is a whole number of trips.
  if (Value end = getSpanOfK(op).second) {
    int64_t multiple =
        b.index(end).getConstant().value_or(windows.back().columnMultiple);
    if (multiple % getTripDepth() == 0)
      for (Window &window : windows)
        window.columnBound = nullptr;
  }
  Index first = (k + laneColumn * (runs * shape.length / 2)).named("lane_k");

  Runs vectors(b, MmaOperand::getA(op).name, windows.front().matrix,
               {across, runs, spans}, {length});
  b.unrolled("i", across, [&](Index i) {
    Index row = firstRow - laneColumn + laneRow + i * kFragmentSize;
    b.unrolled("r", runs, [&](Index r) {
      Index run = (first + r * shape.length).named("run");
      b.unrolled("h", spans, [&](Index h) {
        vectors.load(b, windows.front(), row, shape.getColumn(run, h),
                     {i, r, h});
      });
    });
  });

  auto weights = llvm::map_to_vector<2>(
      MmaOperand::getBs(op), [&](const MmaOperand &factor) {
        return Runs(b, factor.name, factor.window.matrix, {strips, 2, runs},
                    shape);
      });
  // B's columns are counted from the start of K, and joined by `|`. Only then
  // does NVIDIA's compiler see that a lane's runs have their scales in common.
  Index start = (b.index(getSpanOfK(op).first) + first).named("k_first");
  for (Window &window : MutableArrayRef(windows).drop_front())
    window.origin.back() = b.index(0);
  auto load = [&](Index j) {
    for (int64_t product : llvm::seq(products))
      b.unrolled("c", 2, [&](Index c) {
        b.unrolled("r", runs, [&](Index r) {
          weights[product].load(b, windows[1 + product], getColumn(j * 2 + c),
                                start | r * shape.length, {j, c, r});
        });
      });
  };
  auto multiply = [&](Index j) {
    for (int64_t product : llvm::seq(products))
      b.unrolled("r", runs, [&](Index r) {
        b.unrolled("h", spans, [&](Index h) {
          multiplySpan(
              b.index(product), j, length,
              [&](Index c) { return weights[product].get(b, {j, c, r}, h); },
              [&](Index i) { return vectors.get(b, {i, r, h}, b.index(0)); });
        });
      });
  };

  int64_t ahead = kStripsAhead / products;
  if (strips <= ahead) {
    b.unrolled("j", strips, load);
    return b.unrolled("j", strips, multiply);
  }
  b.commented(
      llvm::formatv("Take strips of 16 rows of B in turn, and load {0} ahead.",
                    ahead),
      [&] {
        b.unrolled("next", strips + ahead, [&](Index next) {
          b.when(next < strips, [&] { load(next); });
          b.when(next.atLeast(b.index(ahead)),
                 [&] { multiply((next - b.index(ahead)).named("j")); });
        });
      });
}

std::unique_ptr<MultiplyUnit>
gemm::createTensorCoreDotUnit(const MultiplyUnit::Context &context) {
  return std::make_unique<TensorCoreDotUnit>(context);
}
