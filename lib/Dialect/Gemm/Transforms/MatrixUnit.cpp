//===- MatrixUnit.cpp - Multiplying with 8x8 fragments --------------------===//

#include "Partition.h"

#include "mcemm/Support/Hints.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;

/// Elements of a fragment that each lane holds.
constexpr int64_t kLaneElements = kFragmentSize * kFragmentSize / kSimdWidth;

namespace {

/// SIMD-groups tile the threadgroup's tile in row-major order, and each holds
/// its part as an array of fragments.
class MatrixUnit : public MultiplyUnit {
public:
  MatrixUnit(KernelBuilder &b, const Schedule &s)
      : b(b), s(s), rows(s.warpM / kFragmentSize),
        columns(s.warpN / kFragmentSize), warpRow(b.index(0)),
        warpColumn(b.index(0)), laneRow(b.index(0)), laneColumn(b.index(0)) {}

  void allocate() override;
  void multiply(MultiplyTilesOp op) override;
  void finish(StoreTileOp first) override;
  void store(StoreTileOp op) override;

private:
  FragmentType getFragmentType(Type element) const {
    return FragmentType::get(b.getContext(), kFragmentSize, kFragmentSize,
                             element);
  }
  void forEachFragment(function_ref<void(Index, Index)> body);
  Registers loadFragments(const Factor &factor, bool isA, Index k,
                          Type element);

  KernelBuilder &b;
  Schedule s;
  /// The array's shape.
  int64_t rows, columns;
  Index warpRow, warpColumn, laneRow, laneColumn;
  /// Where this lane's first sum belongs in the results.
  Index firstRow = b.index(0), firstColumn = b.index(0);
  Registers sums;
};

} // namespace

void MatrixUnit::forEachFragment(function_ref<void(Index, Index)> body) {
  b.unrolled("i", rows, [&](Index i) {
    b.unrolled("j", columns, [&](Index j) { body(i, j); });
  });
}

void MatrixUnit::allocate() {
  b.commented(
      llvm::formatv("Each SIMD-group sums a {0}x{1} part of the tile, as 8x8 "
                    "fragments. A lane holds two\nneighbours in a row of each.",
                    s.warpM, s.warpN),
      [&] {
        int64_t down = s.tileM / s.warpM, across = s.tileN / s.warpN;
        Index id = b.simdGroupId();
        if (down > 1)
          warpRow = (id / across * s.warpM).named("warp_row");
        if (across > 1)
          warpColumn =
              ((down > 1 ? id % across : id) * s.warpN).named("warp_col");
        auto origin =
            FragmentOriginOp::create(b, b.getIndexType(), b.getIndexType());
        origin->setAttr(kNameHint, b.getStringAttr("lane"));
        laneRow = b.index(origin.getRow());
        laneColumn = b.index(origin.getColumn());
      });
  FragmentType type = getFragmentType(b.getF32Type());
  sums = Registers(b, "acc", {rows, columns}, type);
  forEachFragment([&](Index i, Index j) {
    sums.store(b, ZeroFragmentOp::create(b, type), {i, j});
  });
}

/// Loads this SIMD-group's column of A's fragments, or row of B's, at `k`.
Registers MatrixUnit::loadFragments(const Factor &factor, bool isA, Index k,
                                    Type element) {
  const Window &window = factor.window;
  FragmentType type = getFragmentType(element);
  int64_t count = isA ? rows : columns;
  // A whole fragment cannot be guarded, converted or gathered as it is loaded.
  bool atOnce = !window.rowBound && !window.columnBound &&
                getElementTypeOrSelf(window.matrix) == element &&
                getStorageOfMatrix(window.matrix).contiguous;

  Registers fragments(b, factor.name, count, type);
  b.unrolled(isA ? "i" : "j", count, [&](Index i) {
    Index outer = (isA ? warpRow : warpColumn) + i * kFragmentSize;
    if (atOnce) {
      auto [row, column] = factor.orient(outer, k);
      SmallVector<Value, 3> at = window.at(b, row, column);
      return fragments.store(b,
                             LoadFragmentOp::create(b, type, window.matrix, at,
                                                    /*stride=*/Value(),
                                                    factor.rowsAlongK != isA),
                             i);
    }
    fragments.store(b, ZeroFragmentOp::create(b, type), i);
    b.unrolled("e", kLaneElements, [&](Index e) {
      Index laneOuter = isA ? outer + laneRow : outer + laneColumn + e;
      Index laneK = isA ? k + laneColumn + e : k + laneRow;
      Value x = b.widen(factor.read(b, laneOuter, laneK, 1), element);
      Value fragment = fragments.load(b, i);
      fragments.store(b, FragmentSetOp::create(b, type, x, fragment, e), i);
    });
  });
  return fragments;
}

void MatrixUnit::multiply(MultiplyTilesOp op) {
  // Operands of different types meet in f32, so that neither is narrowed.
  Type element = getElementTypeOrSelf(op.getA());
  if (element != getElementTypeOrSelf(op.getB()))
    element = b.getF32Type();

  b.unrolled("k", s.tileK, kFragmentSize, [&](Index k) {
    Registers left = loadFragments(Factor::getA(op), /*isA=*/true, k, element);
    Registers right =
        loadFragments(Factor::getB(op), /*isA=*/false, k, element);
    forEachFragment([&](Index i, Index j) {
      Value x = left.load(b, i), y = right.load(b, j),
            sum = sums.load(b, {i, j});
      sums.store(b, MmaOp::create(b, sum.getType(), x, y, sum), {i, j});
    });
  });
}

void MatrixUnit::finish(StoreTileOp first) {
  auto [row, column] = getOrigin(b, first);
  b.commented("Where this lane's first sum belongs.",
              [&, row = row, column = column] {
                firstRow = (row + warpRow + laneRow).named("row");
                firstColumn = (column + warpColumn + laneColumn).named("col");
              });
}

void MatrixUnit::store(StoreTileOp op) {
  auto getSum = [&](Index i, Index j, Index e) -> Value {
    return FragmentGetOp::create(b, b.getF32Type(), sums.load(b, {i, j}), e);
  };
  // Columns go outside, so that what the epilogue reads for one is read once.
  b.unrolled("j", columns, [&](Index j) {
    b.unrolled("i", rows, [&](Index i) {
      Index row = firstRow + i * kFragmentSize;
      Index column = firstColumn + j * kFragmentSize;
      if (!op.getRowBound() && !op.getColumnBound())
        return storeSums(b, op, row, column, [&]() -> SmallVector<Value, 2> {
          return {getSum(i, j, b.index(0)), getSum(i, j, b.index(1))};
        });
      b.unrolled("e", kLaneElements, [&](Index e) {
        storeSums(b, op, row, column + e,
                  [&]() -> SmallVector<Value, 2> { return {getSum(i, j, e)}; });
      });
    });
  });
}

std::unique_ptr<MultiplyUnit> gemm::createMatrixUnit(KernelBuilder &b,
                                                     const Schedule &schedule) {
  return std::make_unique<MatrixUnit>(b, schedule);
}
