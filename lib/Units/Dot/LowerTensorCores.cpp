//===- LowerTensorCores.cpp - Decoding weights into NVIDIA's fragments ----===//
//
// As in LowerFragments.cpp, each of four lanes keeps the runs of a row of B
// that it loaded. Each `mma.sync` takes four elements from the runs of two
// rows, and the four elements of one row of A that meet them.
//
// A warp loads its part of A once, and then takes many strips of 16 rows of B.
// The strips' sums stay in shared memory, where those of all the warps are
// added up in the end.
//
//===----------------------------------------------------------------------===//

#include "Lower.h"
#include "Shelf.h"

#include "mcemm/Dialect/PTX/IR/PTX.h"
#include "mcemm/Support/Hints.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;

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
  void prepareStore(tile::StoreOp) override;

private:
  void placeLane() override {
    laneRow = (b.laneId() / 4).named("lane_row");
    laneColumn = (b.laneId() % 4 * 2).named("lane_col");
  }
  void allocateArrays() override;
  void multiplyRuns(tile::MmaOp op, Index k) override;

  /// Where sum `e` of fragment `i` of a strip lies in `exchange`.
  SmallVector<Value> locate(Index product, Index strip, Index i, Index e) const;
  void storeFragment(Index product, Index strip, Index i,
                     function_ref<Value(Index e)> getSum);

  /// Multiplies the runs of both of this lane's rows of a strip.
  void multiplyStrip(Index product, Index strip, const Runs &weights,
                     const Shelf &shelf);
  /// Adds the products of one span of them to `fragments`.
  void multiplySpan(const Registers &fragments, int64_t length,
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
  /// Whether this lane has written its sums. To start them from zeros would
  /// hold up the first loads.
  Registers hasSums;
  Value shelves;
};
} // namespace

void TensorCoreDotUnit::allocateArrays() {
  allocateExchange();
  hasSums = Registers(b, "has_sums", {}, b.getI1Type());
  shelves = Shelf::allocate(b, layout, s.getThreads(), element);
}

SmallVector<Value> TensorCoreDotUnit::locate(Index product, Index strip,
                                             Index i, Index e) const {
  Index row = firstRow + i * kFragmentSize, column = getColumn(strip * 2);
  row = row + e % 2;
  return {product, partial, row, column + e / 2 * kFragmentSize};
}

void TensorCoreDotUnit::storeFragment(Index product, Index strip, Index i,
                                      function_ref<Value(Index)> getSum) {
  b.unrolled("e", 4, [&](Index e) {
    Value sum = getSum(e);
    simt::WriteOp::create(b, sum, exchange, locate(product, strip, i, e),
                          getElementBytes(sumType));
  });
}

void TensorCoreDotUnit::clear() {
  waitForLastTrip(b);
  hasSums.store(b, b.constant(b.getBoolAttr(false)), {});
}

void TensorCoreDotUnit::prepareStore(tile::StoreOp) {
  Value isIdle = arith::XOrIOp::create(b, hasSums.load(b, {}),
                                       b.constant(b.getBoolAttr(true)));
  b.commented("A SIMD-group that lies past the end of K adds nothing.", [&] {
    b.when(isIdle, [&] {
      b.unrolled("p", products, [&](Index p) {
        b.rolled("j", strips, 1, [&](Index j) {
          b.unrolled("i", across, [&](Index i) {
            storeFragment(p, j, i, [&](Index) { return b.zero(sumType); });
          });
        });
      });
    });
  });
  gpu::BarrierOp::create(b);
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

void TensorCoreDotUnit::multiplySpan(const Registers &fragments, int64_t length,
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
      SmallVector<Index> at{(p / 2 % 2).named("turn"), i};
      fragments.store(b,
                      ptx::MmaOp::create(b, element, fragment, first, second,
                                         fragments.load(b, at)),
                      at);
    });
  });
}

void TensorCoreDotUnit::multiplyStrip(Index product, Index strip,
                                      const Runs &weights, const Shelf &shelf) {
  Registers fragments;
  b.commented(
      "Two sums take turns, so that no product waits for the last.", [&] {
        fragments = Registers(b, name, {2, across}, type);
        b.unrolled("i", across, [&](Index i) {
          Value before = assemble(b, type, [&](Index e) -> Value {
            SmallVector<Value> at = locate(product, strip, i, e);
            return simt::ReadOp::create(b, sumType, exchange, at,
                                        hasSums.load(b, {}), Value(), Value(),
                                        getElementBytes(sumType));
          });
          fragments.store(b, before, {b.index(0), i});
          fragments.store(b, b.zero(type), {b.index(1), i});
        });
      });
  RunShape shape = weights.getShape();
  b.unrolled("r", layout.runsTogether, [&](Index r) {
    b.unrolled("h", shape.spans, [&](Index h) {
      shelf.prepare(r, h);
      multiplySpan(
          fragments, shape.getSpanLength(),
          [&](Index c) { return weights.get(b, {c, r}, h); },
          [&](Index i) { return shelf.get(i, r, h); });
    });
  });
  b.unrolled("i", across, [&](Index i) {
    storeFragment(product, strip, i, [&](Index e) {
      Value first = b.extract(fragments.load(b, {b.index(0), i}), e);
      return b.add(first, b.extract(fragments.load(b, {b.index(1), i}), e));
    });
  });
}

void TensorCoreDotUnit::multiplyRuns(tile::MmaOp op, Index k) {
  RunShape shape = getCodeShape(op);
  int64_t runs = layout.runsTogether;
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
  Shelf shelf(b, layout, shelves, shape, windows.front(), firstRow - laneColumn,
              k);

  // B's columns are counted from the start of K, and joined by `|`. Only then
  // does NVIDIA's compiler see that a lane's runs have their scales in common.
  Index start = (b.index(getSpanOfK(op).first) + first).named("k_first");
  for (Window &window : MutableArrayRef(windows).drop_front())
    window.origin.back() = b.index(0);
  auto forEachRun = [&](function_ref<void(Index c, Index r)> body) {
    b.unrolled("c", 2, [&](Index c) {
      b.unrolled("r", runs, [&](Index r) { body(c, r); });
    });
  };
  SmallVector<MmaOperand, 2> factors = MmaOperand::getBs(op);
  auto allocate = [&](const MmaOperand &factor, StringRef suffix) {
    return Runs(b, factor.name + suffix, factor.window.matrix, {2, runs},
                shape);
  };
  auto next = llvm::map_to_vector<2>(factors, [&](const MmaOperand &factor) {
    return allocate(factor, strips * products > 1 ? "_next" : "");
  });
  auto load = [&](int64_t product, Index j) {
    forEachRun([&](Index c, Index r) {
      next[product].load(b, windows[1 + product], getColumn(j * 2 + c),
                         start | r * shape.length, {c, r});
    });
  };
  load(0, b.index(0));
  b.commented("Hand out A, so that each lane has what meets its part of B.",
              [&] { shelf.handOut(); });

  // One strip is loaded ahead. With more, each load takes longer, and the first
  // strip is late.
  auto takeStrip = [&](Index j) {
    for (int64_t product : llvm::seq(products)) {
      Runs weights = allocate(factors[product], "");
      forEachRun(
          [&](Index c, Index r) { weights.assign(b, next[product], {c, r}); });
      if (product + 1 < products)
        load(product + 1, j);
      else if (strips > 1)
        b.when(j + 1 < strips, [&] {
          setComment(
              ptx::SyncWarpOp::create(b),
              "This stops the compiler from putting off the loads below.");
          load(0, j + 1);
        });
      multiplyStrip(b.index(product), j, weights, shelf);
    }
  };
  auto takeStrips = [&] {
    if (scf::ForOp loop = b.rolled("j", strips, 1, takeStrip))
      loop->setAttr(kRolledHint, b.getUnitAttr());
  };
  if (strips * products == 1)
    multiplyStrip(b.index(0), b.index(0), next.front(), shelf);
  else
    b.commented("Take strips of 16 rows of B in turn, and load one ahead.",
                takeStrips);
  hasSums.store(b, b.constant(b.getBoolAttr(true)), {});
}

std::unique_ptr<MultiplyUnit>
gemm::createTensorCoreDotUnit(const MultiplyUnit::Context &context) {
  return std::make_unique<TensorCoreDotUnit>(context);
}
