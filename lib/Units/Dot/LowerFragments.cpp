//===- LowerFragments.cpp - Decoding weights into 8x8 fragments -----------===//
//
// A sum does not depend on the order of K, so a lane can keep the codes that it
// loaded, with no trip through threadgroup memory. The product is transposed,
// B * A^T, so that four lanes share each row of B, and each takes one run:
//
//     row of B    | run 0     | run 1     | run 2     | run 3     |
//                  u     u     u     u     u     u     u     u
//     fragment u   0     1     2     3     4     5     6     7      its k
//
// Fragment `u` has element `u` of each half of each run. Its row `k` of A^T is
// then element `u` of one such half, so a lane loads neighbours from A as well.
//
//===----------------------------------------------------------------------===//

#include "Lower.h"

#include "mcemm/Support/Hints.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;
using namespace mcemm::simt;

namespace {
class MatrixDotUnit : public FragmentDotUnit {
public:
  using FragmentDotUnit::FragmentDotUnit;
  void clear() override;
  void prepareStore(tile::StoreOp first) override;

private:
  void placeLane() override {
    std::tie(laneRow, laneColumn) = getFragmentOrigin(b);
  }
  void allocateArrays() override {
    fragments = Registers(b, name, {products, columns, across}, type);
  }
  void multiplyRuns(tile::MmaOp op, Index k) override;
  void loadRuns(tile::MmaOp op, Index k,
                function_ref<void(ArrayRef<Window>)> load);
  /// Makes a fragment of what `element` gives for each of this lane's.
  void fill(const Registers &array, Index slot,
            function_ref<Value(Index e)> element);

  FragmentType type =
      FragmentType::get(b.getContext(), kFragmentSize, kFragmentSize, sumType);
  /// By product, row of B and row of A.
  Registers fragments;
};
} // namespace

void FragmentDotUnit::declare() {
  auto place = [&] {
    placeLane();
    SmallVector<Index> warp =
        splitId(b, b.simdGroupId(),
                {s.tileK / s.warpK, s.tileN / s.warpN, s.tileM / s.warpM});
    partial = warp[0];
    firstK = (warp[0] * s.warpK).named("warp_k");
    firstColumn = warp[1] * s.warpN + laneRow;
    firstRow = warp[2] * s.warpM + laneColumn;
    allocateArrays();
  };
  b.commented(
      llvm::formatv(
          "Each SIMD-group sums {0}x{1} of the results, transposed, "
          "in fragments. Each lane\nputs its own run of {2} "
          "elements of B into them, and takes the elements of A to match.",
          s.warpM, s.warpN, layout.getLaneDepth()),
      place);
}

void MatrixDotUnit::clear() {
  b.unrolled("p", products, [&](Index p) {
    b.unrolled("j", columns, [&](Index j) {
      b.unrolled("i", across, [&](Index i) {
        fragments.store(b, ZeroFragmentOp::create(b, type), {p, j, i});
      });
    });
  });
}

void MatrixDotUnit::fill(const Registers &array, Index slot,
                         function_ref<Value(Index)> element) {
  array.store(b, ZeroFragmentOp::create(b, type), slot);
  b.unrolled("h", kLaneElements, [&](Index h) {
    Value value = element(h), fragment = array.load(b, slot);
    array.store(b, FragmentSetOp::create(b, type, value, fragment, h), slot);
  });
}

SmallVector<Window, 3> FragmentDotUnit::getWindows(tile::MmaOp op) const {
  SmallVector<Window, 3> windows = MmaOperand::getWindows(op);
  for (Window &window : windows) {
    window = window.clampRows(b);
    if (std::optional<Format> format =
            describeOperand(windows.back().matrix).format)
      window.columnMultiple = format->blockLength;
  }
  return windows;
}

/// Builds `load` with the bound of K, and also without for the runs from `k`
/// that need none.
void MatrixDotUnit::loadRuns(tile::MmaOp op, Index k,
                             function_ref<void(ArrayRef<Window>)> load) {
  SmallVector<Window, 3> windows = getWindows(op);
  if (!getSpanOfK(op).second)
    return load(windows);

  Index end = b.index(getSpanOfK(op).first) + k + getTripDepth();
  auto branch = scf::IfOp::create(b, end <= b.index(getSpanOfK(op).second),
                                  /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.elseBlock());
  load(windows);
  for (Window &window : windows)
    window.columnBound = nullptr;
  b.setInsertionPointToStart(branch.thenBlock());
  load(windows);
}

void MatrixDotUnit::multiplyRuns(tile::MmaOp op, Index k) {
  int64_t length = layout.runLength, half = length / kLaneElements;
  Index run = k + laneColumn * half;
  RunShape shape = getCodeShape(op);
  SmallVector<Runs, 2> weights = allocateCodes(op, run, shape);
  Runs vectors(b, MmaOperand::getA(op).name, Window::get(op.getA()).matrix,
               rows, {half});
  Index start = laneRow * half;
  if (shape.gap && length < 2 * shape.gap) {
    Index first = laneRow / 2 * length;
    start = shape.getColumn(first, laneRow % 2);
  }
  loadRuns(op, k, [&](ArrayRef<Window> windows) {
    loadCodes(weights, windows.drop_front(), run);
    b.unrolled("i", rows, [&](Index i) {
      Index row = getRow(i);
      vectors.load(b, windows.front(), row, k + start, i);
    });
  });

  auto spans = llvm::map_to_vector<2>(weights, [&](const Runs &codes) {
    return prepareSpans(codes, b.index(0), shape.spans);
  });
  b.unrolled("u", half, [&](Index u) {
    Registers xs(b, "x", across, type);
    b.unrolled("i", across, [&](Index i) {
      fill(xs, i, [&](Index h) {
        return b.convert(vectors.getElement(b, i * kLaneElements + h, u),
                         sumType);
      });
    });
    for (int64_t product : llvm::seq(products)) {
      b.unrolled("j", columns, [&](Index j) {
        Registers ys(b, "w", {1}, type);
        fill(ys, b.index(0), [&](Index h) {
          if (shape.gap)
            return spans[product](j, h).getElement(b, u);
          Index e = (h * half + u).named("e");
          return b.convert(spans[product](j, b.index(0)).getElement(b, e),
                           sumType);
        });
        b.unrolled("i", across, [&](Index i) {
          SmallVector<Index> at{b.index(product), j, i};
          Value y = ys.load(b, b.index(0)), x = xs.load(b, i),
                sum = fragments.load(b, at);
          fragments.store(b, simt::MmaOp::create(b, type, y, x, sum), at);
        });
      });
    }
  });
}

void FragmentDotUnit::multiply(tile::MmaOp op) {
  // One trip is about as much as the instruction cache holds.
  b.rolled("k", s.warpK, getTripDepth(), [&](Index trip) {
    Index k = firstK + trip;
    b.when(isBeforeEnd(op, k), [&] { multiplyRuns(op, k); });
  });
}

void MatrixDotUnit::prepareStore(tile::StoreOp first) {
  sums = Registers(b, "sums", {products, rows, columns}, sumType);
  b.unrolled("p", products, [&](Index p) {
    forEachSum([&](Index i, Index j) {
      Index number = i / kLaneElements, e = across == 1 ? i : i % kLaneElements;
      Value fragment = fragments.load(b, {p, j, number});
      sums.store(b, FragmentGetOp::create(b, sumType, fragment, e), {p, i, j});
    });
  });
  DotUnit::prepareStore(first);
}

std::unique_ptr<MultiplyUnit>
gemm::createMatrixDotUnit(const MultiplyUnit::Context &context) {
  return std::make_unique<MatrixDotUnit>(context);
}
