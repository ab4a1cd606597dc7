//===- DotUnit.cpp - Multiplying with dot products in each thread ---------===//

#include "Partition.h"

#include "mcemm/Dialect/Gemm/Schedule/Layout.h"
#include "mcemm/Support/Hints.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;

namespace {

/// One operand is a few vectors, and the other a matrix whose "outputs" are the
/// result's columns if it is B, or rows if it is A. `DotLayout` says which lane
/// takes which elements.
class DotUnit : public MultiplyUnit {
public:
  DotUnit(KernelBuilder &b, const Schedule &s, const DotLayout &layout)
      : b(b), s(s), layout(layout), firstVector(b.index(0)),
        firstOutput(b.index(0)), firstK(b.index(0)), warpAlongK(b.index(0)) {}

  void allocate() override;
  void multiply(MultiplyTilesOp op) override;
  void finish(StoreTileOp first) override;
  void store(StoreTileOp op) override;

private:
  using Element = std::function<Value(Index outer, Index k)>;
  Element loadBlock(const Factor &factor, Index outer, int64_t count, Index k,
                    bool wide);
  void forEachSum(function_ref<void(Index, Index)> body);
  /// The row and column, in the tile, of this lane's sum `(v, o)`.
  std::pair<Index, Index> locate(Index v, Index o) const;
  /// Whether this lane is the first of those that hold the same totals.
  Value isLeader() const;

  KernelBuilder &b;
  Schedule s;
  DotLayout layout;
  /// Where this lane's work starts, in the tile.
  Index firstVector, firstOutput, firstK;
  Index warpAlongK;
  Registers sums;
  /// Each SIMD-group's totals, if several share out K.
  Value exchange;
};

} // namespace

void DotUnit::forEachSum(function_ref<void(Index, Index)> body) {
  b.unrolled(layout.streamsB ? "i" : "j", layout.vectors, [&](Index v) {
    b.unrolled(layout.streamsB ? "j" : "i", layout.outputsPerLane,
               [&](Index o) { body(v, o); });
  });
}

std::pair<Index, Index> DotUnit::locate(Index v, Index o) const {
  Index vector = firstVector + v, output = firstOutput + o;
  return layout.streamsB ? std::pair(vector, output)
                         : std::pair(output, vector);
}

Value DotUnit::isLeader() const {
  if (layout.lanesAlongK == 1)
    return nullptr;
  return layout.lanesAcross == 1 ? b.laneId().equals(b.index(0))
                                 : b.laneId() < layout.lanesAcross;
}

void DotUnit::allocate() {
  auto place = [&] {
    // Takes the next digit of an id, whose other digits have `radix` values.
    auto digit = [&](Index &id, int64_t &radix, int64_t count) {
      Index low = count == 1 ? b.index(0) : count == radix ? id : id % count;
      radix /= count;
      if (radix > 1)
        id = id / count;
      return low;
    };
    Index warp = b.simdGroupId(), lane = b.laneId();
    int64_t warps = s.getSimdGroups(), lanes = kSimdWidth;
    warpAlongK = digit(warp, warps, s.tileK / s.warpK).named("warp_k");
    Index column = digit(warp, warps, s.tileN / s.warpN) * s.warpN;
    Index row = digit(warp, warps, s.tileM / s.warpM) * s.warpM;
    Index &output = layout.streamsB ? column : row;
    output =
        output + digit(lane, lanes, layout.lanesAcross) * layout.outputsPerLane;
    firstOutput = output;
    firstVector = layout.streamsB ? row : column;
    row.named("lane_row");
    column.named("lane_col");
    firstK = warpAlongK * s.warpK;
    firstK =
        (firstK + digit(lane, lanes, layout.lanesAlongK) * layout.runLength)
            .named("lane_k");
    sums = Registers(b, "acc", {layout.vectors, layout.outputsPerLane},
                     b.getF32Type());
  };
  b.commented(
      llvm::formatv("Each thread sums {0} of the products in a step of K, "
                    "for {1} of the results.",
                    layout.runs * layout.runLength,
                    layout.vectors * layout.outputsPerLane),
      place);
  forEachSum([&](Index v, Index o) {
    sums.store(b, b.constant(b.getF32FloatAttr(0)), {v, o});
  });
}

/// Loads `count` x `runLength` elements into registers, a row as stored at a
/// time if `wide`, and returns a way to get at them.
DotUnit::Element DotUnit::loadBlock(const Factor &factor, Index outer,
                                    int64_t count, Index k, bool wide) {
  int64_t widthK = wide && factor.rowsAlongK ? layout.runLength : 1;
  int64_t widthOuter = wide && !factor.rowsAlongK ? count : 1;
  int64_t width = widthK * widthOuter;
  Registers block(
      b, factor.name, {count / widthOuter, layout.runLength / widthK},
      getElementsType(getElementTypeOrSelf(factor.window.matrix), width));
  b.unrolled(factor.name == "a" ? "i" : "j", count / widthOuter, [&](Index i) {
    b.unrolled("e", layout.runLength / widthK, [&](Index e) {
      Index at = outer + i;
      block.store(b, factor.read(b, at, k + e, width), {i, e});
    });
  });
  // The array has no dimension for the index that goes along its vectors.
  return [this, block, widthK](Index i, Index e) {
    return b.widen(b.extract(block.load(b, {i, e}), widthK > 1 ? e : i),
                   b.getF32Type());
  };
}

void DotUnit::multiply(MultiplyTilesOp op) {
  Factor vectors = Factor::getA(op), matrix = Factor::getB(op);
  if (!layout.streamsB)
    std::swap(vectors, matrix);

  b.unrolled(
      "k", s.warpK, layout.lanesAlongK * layout.runLength, [&](Index run) {
        Index k = firstK + run;
        Element ofMatrix =
            loadBlock(matrix, firstOutput, layout.outputsPerLane, k,
                      /*wide=*/true);
        Element ofVector = loadBlock(vectors, firstVector, layout.vectors, k,
                                     layout.loadsWholeRuns);
        b.unrolled("e", layout.runLength, [&](Index e) {
          forEachSum([&](Index v, Index o) {
            Value x = ofVector(v, e), y = ofMatrix(o, e);
            Value product = arith::MulFOp::create(b, x, y);
            sums.store(b,
                       arith::AddFOp::create(b, sums.load(b, {v, o}), product),
                       {v, o});
          });
        });
      });
}

void DotUnit::finish(StoreTileOp) {
  int64_t warps = s.tileK / s.warpK;
  if (warps > 1)
    exchange = b.allocate("totals", {warps, s.tileM, s.tileN}, b.getF32Type(),
                          gpu::AddressSpace::Workgroup);
  if (layout.lanesAlongK > 1) {
    b.commented("Add up the lanes that shared out K.", [&] {
      forEachSum([&](Index v, Index o) {
        Value total = gpu::SubgroupReduceOp::create(
            b, sums.load(b, {v, o}), gpu::AllReduceOperation::ADD,
            /*uniform=*/true, layout.lanesAlongK, layout.lanesAcross);
        sums.store(b, total, {v, o});
      });
    });
  }
  if (!exchange)
    return;
  b.when(isLeader(), [&] {
    forEachSum([&](Index v, Index o) {
      auto [row, column] = locate(v, o);
      SmallVector<Value> at{warpAlongK, row, column};
      WriteOp::create(b, sums.load(b, {v, o}), exchange, at, sizeof(float));
    });
  });
  gpu::BarrierOp::create(b);
}

void DotUnit::store(StoreTileOp op) {
  std::pair<Index, Index> origin = getOrigin(b, op);
  if (!exchange) {
    return b.when(isLeader(), [&] {
      forEachSum([&](Index v, Index o) {
        auto [row, column] = locate(v, o);
        storeSums(
            b, op, origin.first + row, origin.second + column,
            [&]() -> SmallVector<Value, 2> { return {sums.load(b, {v, o})}; });
      });
    });
  }

  // Threads take one result each, and add the SIMD-groups' totals in order.
  int64_t results = s.tileM * s.tileN, threads = s.getThreads();
  b.unrolled("i", results, threads, [&](Index first) {
    Index result = first + b.threadId();
    b.when(results % threads != 0 ? result < results : nullptr, [&] {
      Index row = s.tileM == 1 ? b.index(0) : (result / s.tileN).named("row");
      Index column = s.tileM == 1 ? result : (result % s.tileN).named("col");
      storeSums(
          b, op, origin.first + row, origin.second + column,
          [&]() -> SmallVector<Value, 2> {
            return {b.sum("w", s.tileK / s.warpK, [&](Index warp) {
              return Window{exchange, {warp, b.index(0), b.index(0)}}.read(
                  b, row, column, 1);
            })};
          });
    });
  });
}

std::unique_ptr<MultiplyUnit> gemm::createDotUnit(KernelBuilder &b,
                                                  const Schedule &schedule,
                                                  const Problem &problem) {
  return std::make_unique<DotUnit>(b, schedule, planDot(schedule, problem));
}
