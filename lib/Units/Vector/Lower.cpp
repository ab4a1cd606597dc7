//===- Lower.cpp - Multiplying in a processor's vector registers ----------===//
//
// One thread has the whole tile. Its sums wait in memory, and in each step of K
// they pass through the registers a block at a time. Here vectors run along the
// rows of the result, and the factors are packed tiles or, for a few rows, the
// matrices themselves. LowerRows.cpp has vectors that run along K.
//
// A row of complex numbers is taken as twice as many real ones. It is summed
// apart for the real and the imaginary part of each factor from A, so that no
// element changes its place in a vector until the sums are stored.
//
//===----------------------------------------------------------------------===//

#include "Lower.h"

#include "mcemm/Support/Hints.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/FormatVariadic.h"

#include <numeric>

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;
using namespace mcemm::simt;

constexpr int64_t kMaxUnrolledRows = 8;

WideVector::WideVector(Type element, int64_t rowLength)
    : elementBytes(getElementBytes(element)),
      columns(std::gcd(rowLength, kMaxVectorBytes / elementBytes)) {
  auto complex = dyn_cast<ComplexType>(element);
  type = complex ? VectorType::get(2 * columns, complex.getElementType())
                 : VectorType::get(columns, element);
}

Value WideVector::read(KernelBuilder &b, const Window &window, Index row,
                       Index column) const {
  return ReadOp::create(b, type, window.matrix, window.at(b, row, column),
                        /*condition=*/Value(), /*first=*/Value(),
                        /*end=*/Value(), elementBytes);
}

Value gemm::readVector(KernelBuilder &b, const MmaOperand &factor, Index outer,
                       Index k, bool alongK, VectorType type) {
  const Window &window = factor.window;
  int64_t lanes = type.getNumElements();
  auto readEach = [&] {
    Registers vector(b, "v", {1}, type);
    vector.store(b, b.zero(type), b.index(0));
    auto [start, end] = factor.getSpan(alongK);
    Index first = b.index(start) + (alongK ? k : outer);
    b.when(b.below(first, end), [&] {
      b.rolled("e", lanes, 1, [&](Index e) {
        Value element = alongK ? factor.read(b, outer, k + e, 1)
                               : factor.read(b, outer + e, k, 1);
        element = b.convert(element, type.getElementType());
        Value more = vector::InsertOp::create(
            b, element, vector.load(b, b.index(0)), OpFoldResult(Value(e)));
        vector.store(b, more, b.index(0));
      });
    });
    return vector.load(b, b.index(0));
  };
  // A vector of narrow elements that fits one access would be kept as words.
  VectorType stored = type.clone(getElementTypeOrSelf(window.matrix));
  int64_t bytes = getElementBytes(stored);
  if (alongK != factor.rowsAlongK ||
      !describeOperand(window.matrix).contiguous ||
      (stored != type && lanes * bytes <= kMaxAccessBytes))
    return readEach();

  auto [row, column] = factor.orient(outer, k);
  SmallVector<Value, 3> at = window.at(b, row, column);
  Value isWhole = b.below(b.index(at.end()[-2]), window.rowBound);
  if (window.columnBound)
    isWhole = b.both(isWhole,
                     b.index(at.back()) + lanes <= b.index(window.columnBound));
  auto readWhole = [&]() -> Value {
    Value all =
        ReadOp::create(b, stored, window.matrix, at, /*condition=*/Value(),
                       /*first=*/Value(), /*end=*/Value(), bytes);
    return stored == type ? all : arith::ExtFOp::create(b, type, all);
  };
  return b.choose(isWhole, readWhole, readEach);
}

void gemm::prefetchRow(KernelBuilder &b, const Window &window, Index row,
                       Index column, int64_t length) {
  constexpr int64_t kLineBytes = 64;
  SmallVector<Value, 3> whole = window.locate(b, window.at(b, row, column));
  auto prefetch = [&](Value array, const Format::Part &part) {
    // An array that another op gives might otherwise never be stored.
    if (!isa<BlockArgument>(array) || !isa<TensorType>(array.getType()))
      return;
    SmallVector<Value, 3> at = whole;
    at.end()[-2] = b.index(whole.end()[-2]) / part.rows;
    Index first = b.index(whole.back()) / part.columns * part.elements;
    int64_t count = llvm::divideCeil(length, part.columns) * part.elements,
            line = kLineBytes / getElementBytes(array.getType());
    b.unrolled("p", llvm::alignTo(count, line), line, [&](Index offset) {
      at.back() = first + offset;
      PrefetchOp::create(b, array, at);
    });
  };
  auto decode = window.matrix.getDefiningOp<DecodeOp>();
  if (!decode)
    return prefetch(window.matrix, {"", {}, /*elements=*/1, /*columns=*/1});
  Format format = decode.getEncoding().getDescription();
  for (auto [array, part] : llvm::zip_equal(decode.getParts(), format.parts))
    prefetch(array, part);
}

namespace {

class VectorUnit : public MultiplyUnit {
public:
  explicit VectorUnit(const Context &context)
      : MultiplyUnit(context),
        conjugatesA(MmaOperand::getA(context.multiplies.front()).conjugated),
        conjugatesB(
            MmaOperand::getBs(context.multiplies.front()).front().conjugated) {}

  void declare() override;
  void clear() override;
  void multiply(tile::MmaOp op) override;
  void prepareStore(tile::StoreOp) override {}
  void store(tile::StoreOp op) override;

private:
  /// Builds `body` for each vector of a block of registers, or else of the
  /// tile. It gets the product, the row, the part and the place in the row.
  void forEachVector(bool inBlock,
                     function_ref<void(Index, Index, Index, Index)> body);
  void addOuterProduct(const MmaOperand &left, ArrayRef<MmaOperand> rights,
                       const Registers &block, Index row, Index firstVector,
                       Index k);
  /// The sum for column `e` of a vector.
  Value getSum(Index product, Index row, Index vector, Index e);

  WideVector wide{sumType, s.warpN};
  int64_t columns = wide.columns;
  /// The real numbers in a sum.
  int64_t parts = isa<ComplexType>(sumType) ? 2 : 1;
  bool conjugatesA, conjugatesB;
  Registers sums;
};

} // namespace

void VectorUnit::forEachVector(
    bool inBlock, function_ref<void(Index, Index, Index, Index)> body) {
  auto loop = [&](StringRef name, int64_t end, function_ref<void(Index)> step) {
    if (inBlock)
      b.unrolled(name, end, step);
    else
      b.rolled(name, end, 1, step);
  };
  loop("p", products, [&](Index p) {
    loop("i", inBlock ? s.warpM : s.tileM, [&](Index i) {
      loop("part", parts, [&](Index part) {
        loop("j", (inBlock ? s.warpN : s.tileN) / columns,
             [&](Index j) { body(p, i, part, j); });
      });
    });
  });
}

void VectorUnit::declare() {
  b.commented(parts == 1
                  ? "The tile's sums, as rows of vectors."
                  : "For each row, the sums with its real parts and those with "
                    "its imaginary parts.",
              [&] {
                sums = Registers(b, "acc",
                                 {products, s.tileM, parts, s.tileN / columns},
                                 wide.type);
              });
}

void VectorUnit::clear() {
  forEachVector(/*inBlock=*/false, [&](Index p, Index i, Index part, Index j) {
    Value zero = b.zero(wide.type.getElementType());
    sums.store(b, vector::BroadcastOp::create(b, wide.type, zero),
               {p, i, part, j});
  });
}

void VectorUnit::addOuterProduct(const MmaOperand &left,
                                 ArrayRef<MmaOperand> rights,
                                 const Registers &block, Index row,
                                 Index firstVector, Index k) {
  int64_t vectors = s.warpN / columns;
  int64_t product = 0;
  for (const MmaOperand &factor : rights) {
    Registers right(b, factor.name, vectors, wide.type);
    b.unrolled("j", vectors, [&](Index j) {
      Index column = (firstVector + j) * columns;
      right.store(b,
                  parts == 2 ? wide.read(b, factor.window, k, column)
                             : readVector(b, factor, column, k,
                                          /*alongK=*/false, wide.type),
                  j);
    });
    Index p = b.index(product++);
    b.unrolled("i", s.warpM, [&](Index i) {
      Value x =
          named(b.convert(left.read(b, row + i, k, 1), sumType), left.name);
      b.unrolled("j", vectors, [&](Index j) {
        for (int64_t part : llvm::seq(parts)) {
          Value real = parts == 1  ? x
                       : part == 0 ? Value(complex::ReOp::create(b, x))
                                   : complex::ImOp::create(b, x);
          Value spread = vector::BroadcastOp::create(b, wide.type, real);
          Value term = b.multiply(spread, right.load(b, j));
          const Index at[] = {p, i, b.index(part), j};
          block.store(b, b.add(block.load(b, at), term), at);
        }
      });
    });
  }
}

void VectorUnit::multiply(tile::MmaOp op) {
  auto multiplyBlock = [&](Index row, Index first) {
    Registers block(b, "block", {products, s.warpM, parts, s.warpN / columns},
                    wide.type);
    forEachVector(/*inBlock=*/true, [&](Index p, Index i, Index part, Index j) {
      block.store(b, sums.load(b, {p, row + i, part, first + j}),
                  {p, i, part, j});
    });
    auto addSteps = [&](bool checksB) {
      SmallVector<MmaOperand, 2> rights = MmaOperand::getBs(op);
      for (MmaOperand &factor : rights)
        if (!checksB)
          factor.window.rowBound = factor.window.columnBound = nullptr;
      auto addStep = [&](Index k) {
        addOuterProduct(MmaOperand::getA(op), rights, block, row, first, k);
      };
      // A processor learns to fetch a row ahead if it has a load of its own.
      if (!checksB && s.tileK <= kMaxUnrolledRows &&
          isa<TensorType>(rights.front().window.matrix.getType()))
        b.unrolled("k", s.tileK, addStep);
      else
        b.rolled("k", s.tileK, 1, addStep);
    };
    // Most blocks of a wide tile on an edge still lie within B.
    MmaOperand right = MmaOperand::getBs(op).front();
    auto isWithin = [&](bool alongK, Index extent) -> Value {
      auto [start, end] = right.getSpan(alongK);
      return end ? b.index(start) + extent <= b.index(end) : nullptr;
    };
    Value isWhole = isWithin(true, b.index(s.tileK));
    isWhole = b.both(isWhole, isWithin(false, first * columns + s.warpN));
    b.either(isWhole, [&] { addSteps(false); }, [&] { addSteps(true); });
    forEachVector(/*inBlock=*/true, [&](Index p, Index i, Index part, Index j) {
      Value sum = block.load(b, {p, i, part, j});
      sums.store(b, sum, {p, row + i, part, first + j});
    });
  };
  b.commented(llvm::formatv("Add to {0}x{1} sums at a time, in registers.",
                            s.warpM, s.warpN),
              [&] {
                b.rolled("i0", s.tileM, s.warpM, [&](Index row) {
                  b.when(b.below(row, op.getLiveRows()), [&] {
                    b.rolled(
                        "j0", s.tileN / columns, s.warpN / columns,
                        [&](Index first) {
                          b.when(b.below(first * columns, op.getLiveColumns()),
                                 [&] { multiplyBlock(row, first); });
                        });
                  });
                });
              });
}

Value VectorUnit::getSum(Index product, Index row, Index vector, Index e) {
  auto get = [&](int64_t ofA, int64_t ofB) {
    Value all = sums.load(b, {product, row, b.index(ofA), vector});
    return b.extract(all, e * parts + ofB);
  };
  if (parts == 1)
    return get(0, 0);
  auto combine = [&](Value x, bool subtracts, Value y) -> Value {
    return subtracts ? arith::SubFOp::create(b, x, y) : b.add(x, y);
  };
  Value real = get(0, 0);
  real = named(combine(real, conjugatesA == conjugatesB, get(1, 1)), "re");
  Value imaginary = get(0, 1);
  if (conjugatesB)
    imaginary = arith::NegFOp::create(b, imaginary);
  imaginary = named(combine(imaginary, conjugatesA, get(1, 0)), "im");
  return complex::CreateOp::create(b, sumType, real, imaginary);
}

void VectorUnit::store(tile::StoreOp op) {
  bool isEdge = op.getRowBound() || op.getColumnBound();
  int64_t width =
      isEdge || parts == 2 ? 1 : kMaxAccessBytes / getElementBytes(sumType);
  std::pair<Index, Index> origin = getOrigin(b, op);
  b.rolled("i", s.tileM, 1, [&](Index i) {
    Index row = origin.first + i;
    b.rolled("j", s.tileN / columns, 1, [&](Index j) {
      auto storeNeighbours = [&](Index first) {
        storeSums(b, op, row, origin.second + j * columns + first, [&] {
          return gather(width, [&](Index p, Index e) {
            return getSum(p, i, j, first + e);
          });
        });
      };
      if (isEdge)
        b.rolled("e", columns, width, storeNeighbours);
      else
        b.unrolled("e", columns, width, storeNeighbours);
    });
  });
}

static std::unique_ptr<MultiplyUnit>
create(const MultiplyUnit::Context &context) {
  tile::MmaOp op = context.multiplies.front();
  auto isPacked = [&](const Window &window) {
    return isa<MemRefType>(window.matrix.getType()) &&
           getElementTypeOrSelf(window.matrix) == context.sumType;
  };
  bool isComplex = isa<ComplexType>(context.sumType);
  if (isComplex && (!llvm::all_of(MmaOperand::getWindows(op), isPacked) ||
                    op.getTransposeB())) {
    op.emitOpError("of complex numbers on the vector unit needs parts of a "
                   "ring, and B not transposed");
    return nullptr;
  }
  if (context.problem.a.format ||
      (context.problem.b.format &&
       !(op.getTransposeB() && context.sumType.isF32()))) {
    op.emitOpError("on the vector unit decodes only a transposed B, for sums "
                   "of f32");
    return nullptr;
  }
  if (op.getTransposeB())
    return createVectorRowsUnit(context);
  return std::make_unique<VectorUnit>(context);
}

namespace mcemm::gemm {
extern const UnitLowering kVectorLowering{create};
} // namespace mcemm::gemm
