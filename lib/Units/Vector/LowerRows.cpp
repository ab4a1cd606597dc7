//===- LowerRows.cpp - Dot products in a processor's vector registers -----===//
//
// With a few rows in A, each element of B is used too seldom to repay packing.
// So vectors run along K, straight from device memory. Each result has a vector
// of partial sums, whose lanes are added up when it is stored.
//
//===----------------------------------------------------------------------===//

#include "Lower.h"

#include "mcemm/Conversion/TileToSimt/Runs.h"
#include "mcemm/Schedule/Layout.h"
#include "mcemm/Support/Hints.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;
using namespace mcemm::simt;

/// The codes whose scales, one for each vector of them, fill a vector.
constexpr int64_t kChunk = kVectorLanes * kVectorLanes;

namespace {

class RowsUnit : public MultiplyUnit {
public:
  explicit RowsUnit(const Context &context)
      : MultiplyUnit(context), format(context.problem.b.format) {}

  void declare() override;
  void clear() override;
  void multiply(tile::MmaOp op) override;
  void prepareStore(tile::StoreOp) override {}
  void store(tile::StoreOp op) override;

private:
  /// The sums that are in registers, and the operands that add to them.
  struct Block {
    MmaOperand left;
    SmallVector<MmaOperand, 2> rights;
    /// Where it starts in the tile.
    Index row, column;
    Registers sums;
    /// Where the tile starts along K, and where K ends if the tile may pass it.
    Value start, end;
  };
  /// By product, column and vector of a chunk.
  struct Scales {
    Registers factors, biases;
  };

  void multiplyBlock(Block &block);
  void prefetchNextTile(const Block &block, Index k, int64_t length);
  /// Adds the products of A at `k` and what `right` gives for each product and
  /// column.
  void addProducts(const Block &block, Index k,
                   function_ref<Value(int64_t product, Index j)> right);
  void forEachStep(const Block &block, StringRef name, Index first,
                   int64_t length, int64_t step,
                   function_ref<void(Index offset)> body);
  RunShape getShape(const Block &block) const;
  Scales decodeScales(const Block &block, Index k);
  void multiplyCodes(const Block &block, Index k);

  std::optional<Format> format;
  int64_t lanes = kMaxVectorBytes / getElementBytes(sumType);
  VectorType type = VectorType::get(lanes, sumType);
  Registers sums;
};

} // namespace

void RowsUnit::declare() {
  b.commented(llvm::formatv("Each result has {0} partial sums.", lanes), [&] {
    sums = Registers(b, name, {products, s.tileM, s.tileN}, type);
  });
}

void RowsUnit::clear() {
  b.unrolled("p", products, [&](Index p) {
    b.rolled("i", s.tileM, 1, [&](Index i) {
      b.rolled("j", s.tileN, 1,
               [&](Index j) { sums.store(b, b.zero(type), {p, i, j}); });
    });
  });
}

/// Loops over `length` of K from `first`, and skips the steps past its end.
void RowsUnit::forEachStep(const Block &block, StringRef name, Index first,
                           int64_t length, int64_t step,
                           function_ref<void(Index)> body) {
  b.rolled(name, length, step, [&](Index offset) {
    b.when(b.below(b.index(block.start) + first + offset, block.end),
           [&] { body(offset); });
  });
}

void RowsUnit::addProducts(const Block &block, Index k,
                           function_ref<Value(int64_t, Index)> right) {
  Registers left(b, block.left.name, s.warpM, type);
  b.unrolled("i", s.warpM, [&](Index i) {
    left.store(
        b, readVector(b, block.left, block.row + i, k, /*alongK=*/true, type),
        i);
  });
  for (int64_t product : llvm::seq(products)) {
    b.unrolled("j", s.warpN, [&](Index j) {
      Value y = named(right(product, j), "y");
      b.unrolled("i", s.warpM, [&](Index i) {
        const Index at[] = {b.index(product), i, j};
        Value term = b.multiply(left.load(b, i), y);
        block.sums.store(b, b.add(block.sums.load(b, at), term), at);
      });
    });
  }
}

/// Each span should fill a vector, and so have its scale in one lane.
RunShape RowsUnit::getShape(const Block &block) const {
  RunShape longest =
      getRunShape(block.rights.front().window.matrix, format->maxRun, kChunk);
  if (longest.gap >= lanes && longest.getSpanLength() == lanes)
    return longest;
  // A shorter run from a stream of bits might start within a word.
  if (format->parts.front().element == Format::Element::Word)
    return longest;
  return {std::min({longest.length, lanes, longest.gap ? longest.gap : lanes})};
}

/// Works out the scales and biases of the chunk at `k`, all at once.
RowsUnit::Scales RowsUnit::decodeScales(const Block &block, Index k) {
  RunShape shape = getShape(block);
  Scales scales{Registers(b, "scales", {products, s.warpN, lanes}, sumType),
                Registers(b, "offsets", {products, s.warpN, lanes}, sumType)};
  for (int64_t product : llvm::seq(products)) {
    const MmaOperand &factor = block.rights[product];
    b.unrolled("j", s.warpN, [&](Index j) {
      int64_t count = kChunk / shape.length;
      Runs runs(b, factor.name, factor.window.matrix, count, shape);
      b.unrolled("r", count, [&](Index r) {
        runs.load(b, factor.window, block.column + j, k + r * shape.length, r);
      });
      Span sample = runs.get(b, b.index(0), b.index(0));
      for (auto [member, into] : {std::pair(&Span::scale, &scales.factors),
                                  std::pair(&Span::bias, &scales.biases)}) {
        if (!(sample.*member))
          continue;
        Value all = buildInLanes(b, [&, member = member](Index lane) {
          Index place = lane * lanes;
          Index span = place % shape.length / shape.getSpanLength();
          return runs.get(b, place / shape.length, span).*member;
        });
        named(all, "all");
        b.unrolled("v", lanes, [&, into = into](Index v) {
          into->store(b, b.extract(all, v), {b.index(product), j, v});
        });
      }
    });
  }
  return scales;
}

/// Multiplies the chunk at `k`, a run at a time. Short runs are joined to fill
/// a vector, whose lanes then work out their own scales.
void RowsUnit::multiplyCodes(const Block &block, Index k) {
  RunShape shape = getShape(block);
  int64_t joined = std::max<int64_t>(lanes / shape.length, 1),
          step = joined * shape.length;
  std::optional<Scales> scales;
  if (joined == 1)
    scales = decodeScales(block, k);

  // If K is a whole number of steps, one test covers a step.
  Block inner = block;
  if (format->blockLength % step == 0) {
    Window &left = inner.left.window;
    (inner.left.rowsAlongK ? left.columnBound : left.rowBound) = nullptr;
    for (MmaOperand &factor : inner.rights)
      factor.window.columnBound = nullptr;
  }
  forEachStep(block, "run", k, kChunk, step, [&](Index offset) {
    Index first = k + offset;
    std::optional<Index> column;
    if (joined == 1)
      column = (b.index(block.start) + first).named("k_run");
    SmallVector<Runs, 2> codes;
    for (const MmaOperand &factor : inner.rights) {
      codes.push_back(Runs(b, factor.name, factor.window.matrix,
                           {s.warpN, joined}, shape, /*onlyCodes=*/false,
                           column));
      b.unrolled("j", s.warpN, [&](Index j) {
        b.unrolled("r", joined, [&](Index r) {
          codes.back().load(b, factor.window, block.column + j,
                            first + r * shape.length, {j, r});
        });
      });
    }

    int64_t length = shape.getSpanLength();
    for (int64_t place = 0; place < step; place += lanes) {
      Index h = b.index(shape.gap ? place / length : 0);
      auto decode = [&](int64_t product, Index j, Index lane) {
        Index run = joined == 1 ? b.index(0) : lane / length;
        Span span = codes[product].get(b, {j, run}, h);
        auto lookUp = [&](const Registers &from) {
          return from.load(
              b, {b.index(product), j, offset / lanes + place / lanes});
        };
        if (scales && span.scale)
          span.scale = lookUp(scales->factors);
        if (scales && span.bias)
          span.bias = lookUp(scales->biases);
        // OpenCL is compiled without fast math, so plain products are enough.
        if (span.gain != 1)
          span.whole = [&](Index e) {
            Value gain = getF32(b, span.gain);
            Value code = span.code(e);
            return b.multiply(code, span.unit ? b.multiply(span.unit(e), gain)
                                              : gain);
          };
        return span.getElement(b, (lane + place) % length);
      };
      addProducts(inner, shape.getColumn(first, h) + place % length,
                  [&](int64_t product, Index j) {
                    return buildInLanes(b, [&](Index lane) {
                      return decode(product, j, lane);
                    });
                  });
    }
  });
}

/// A row ends before the processor has learned to fetch it ahead.
void RowsUnit::prefetchNextTile(const Block &block, Index k, int64_t length) {
  // Eight rows of f32 at a time keep the memory busy as it is.
  if (!format &&
      s.warpN * getElementBytes(block.rights.front().window.matrix.getType()) >=
          32)
    return;
  b.commented("Ask for the same part of the next tile.", [&] {
    b.unrolled("j", s.warpN, [&](Index j) {
      for (const MmaOperand &factor : block.rights)
        prefetchRow(b, factor.window, block.column + j + s.tileN, k, length);
    });
  });
}

void RowsUnit::multiplyBlock(Block &block) {
  block.sums = Registers(b, "block", {products, s.warpM, s.warpN}, type);
  auto forEachSum =
      [&](function_ref<void(ArrayRef<Index> inBlock, ArrayRef<Index> inTile)>
              body) {
        b.unrolled("p", products, [&](Index p) {
          b.unrolled("i", s.warpM, [&](Index i) {
            b.unrolled("j", s.warpN, [&](Index j) {
              body({p, i, j}, {p, block.row + i, block.column + j});
            });
          });
        });
      };
  forEachSum([&](ArrayRef<Index> inBlock, ArrayRef<Index> inTile) {
    block.sums.store(b, sums.load(b, inTile), inBlock);
  });
  int64_t step = format ? kChunk : lanes;
  forEachStep(block, "k", b.index(0), s.tileK, step, [&](Index k) {
    prefetchNextTile(block, k, step);
    if (format)
      return multiplyCodes(block, k);
    addProducts(block, k, [&](int64_t product, Index j) {
      return readVector(b, block.rights[product], block.column + j, k,
                        /*alongK=*/true, type);
    });
  });
  forEachSum([&](ArrayRef<Index> inBlock, ArrayRef<Index> inTile) {
    sums.store(b, block.sums.load(b, inBlock), inTile);
  });
}

/// Scales and codes are decoded apart, and each leaves fields of its runs
/// unread.
static void eraseUnread(Operation *root) {
  eraseDeadOps(root);
  for (memref::AllocaOp array : collect<memref::AllocaOp>(root))
    if (llvm::all_of(array->getUsers(), llvm::IsaPred<memref::StoreOp>))
      for (Operation *store : llvm::make_early_inc_range(array->getUsers()))
        store->erase();
}

void RowsUnit::multiply(tile::MmaOp op) {
  Block block{MmaOperand::getA(op), MmaOperand::getBs(op), b.index(0),
              b.index(0)};
  std::tie(block.start, block.end) = getSpanOfK(op);
  if (block.left.rowsAlongK)
    block.left.window = block.left.window.clampRows(b);
  for (MmaOperand &factor : block.rights)
    factor.window = factor.window.clampRows(b);

  // The region keeps what is built here apart until it is tidied.
  auto scope = scf::ExecuteRegionOp::create(b, TypeRange());
  mlir::Block *body = b.createBlock(&scope.getRegion());
  b.rolled("j0", s.tileN, s.warpN, [&](Index column) {
    b.rolled("i0", s.tileM, s.warpM, [&](Index row) {
      block.row = row;
      block.column = column;
      Value isLive =
          s.tileM == s.warpM ? Value() : b.below(row, op.getLiveRows());
      b.when(isLive, [&] { multiplyBlock(block); });
    });
  });
  eraseUnread(scope);
  scope->getBlock()->getOperations().splice(scope->getIterator(),
                                            body->getOperations());
  b.setInsertionPointAfter(scope);
  scope.erase();
}

/// Adds the halves of a vector, until one number is left.
static Value addLanes(KernelBuilder &b, Value vector) {
  while (auto type = dyn_cast<VectorType>(vector.getType())) {
    named(vector, "partial");
    int64_t half = type.getNumElements() / 2;
    auto take = [&](int64_t first) -> Value {
      SmallVector<Value> elements;
      for (int64_t e : llvm::seq(half))
        elements.push_back(b.extract(vector, b.index(first + e)));
      if (half == 1)
        return elements.front();
      return vector::FromElementsOp::create(
          b, VectorType::get(half, type.getElementType()), elements);
    };
    Value low = take(0);
    vector = b.add(low, take(half));
  }
  return vector;
}

void RowsUnit::store(tile::StoreOp op) {
  std::pair<Index, Index> origin = getOrigin(b, op);
  b.rolled("i", s.tileM, 1, [&](Index i) {
    Index row = origin.first + i;
    b.rolled("j", s.tileN, 1, [&](Index j) {
      storeSums(b, op, row, origin.second + j, [&] {
        return gather(1, [&](Index p, Index) {
          return addLanes(b, sums.load(b, {p, i, j}));
        });
      });
    });
  });
}

std::unique_ptr<MultiplyUnit>
gemm::createVectorRowsUnit(const MultiplyUnit::Context &context) {
  int64_t step = context.problem.b.format ? kChunk : kVectorLanes;
  if (context.s.tileK % step == 0)
    return std::make_unique<RowsUnit>(context);
  context.b.emitError() << "the vector unit takes this B " << step
                        << " of K at a time, but the tile has "
                        << context.s.tileK;
  return nullptr;
}
