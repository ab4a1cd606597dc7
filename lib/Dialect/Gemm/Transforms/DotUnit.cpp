//===- DotUnit.cpp - Multiplying with dot products in each thread ---------===//

#include "Runs.h"

#include "mcemm/Dialect/Gemm/Schedule/Layout.h"
#include "mcemm/Support/Hints.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;

/// Up to this many vectors, scaling each dot product is less work than scaling
/// each code.
constexpr int64_t kMaxVectorsToScaleAfter = 2;

namespace {

/// A run of K of each of an operand's rows of A, or columns of B, in registers.
struct Slab {
  Factor factor;
  Runs runs;
  /// Whether the runs go along K. If not, there is one across each k.
  bool alongK;
  /// Whether each is a single element, for want of neighbours in either way.
  bool scattered;

  Value get(KernelBuilder &b, Index outer, Index k, Type type) const {
    Value element = runs.get(b, {outer, k})
                        .getElement(b, scattered ? b.index(0)
                                       : alongK  ? k
                                                 : outer);
    return factor.use(b, element, type);
  }
};

/// One operand is a few vectors, and the other a matrix whose "outputs" are the
/// result's columns if it is B, or rows if it is A. `DotLayout` says which lane
/// takes which elements.
class DotUnit : public MultiplyUnit {
public:
  explicit DotUnit(const Context &context)
      : MultiplyUnit(context),
        layout(planDot(s, context.problem, context.target)),
        rows(layout.streamsB ? layout.vectors : layout.outputsPerLane),
        columns(layout.streamsB ? layout.outputsPerLane : layout.vectors) {}

  void allocate() override;
  void multiply(MultiplyTilesOp op) override;
  void finish(StoreTileOp first) override;
  void store(StoreTileOp op) override;

private:
  Slab loadSlab(const Factor &factor, bool isA, Index k);
  void multiplyCodes(const Slab &left, const Slab &right, Index product);
  void forEachSum(function_ref<void(Index, Index)> body);
  /// Whether this lane is the first of those that hold the same totals.
  Value isLeader() const;

  DotLayout layout;
  /// How many of each a lane sums.
  int64_t rows, columns;
  /// Where this lane's work starts, in the tile.
  Index firstRow = b.index(0), firstColumn = b.index(0), firstK = b.index(0);
  /// Which of each result's partial sums it holds.
  Index partial = b.index(0);
  Registers sums;
  /// The partial sums, if there are several.
  Value exchange;
};

} // namespace

void DotUnit::forEachSum(function_ref<void(Index, Index)> body) {
  b.unrolled("i", rows, [&](Index i) {
    b.unrolled("j", columns, [&](Index j) { body(i, j); });
  });
}

Value DotUnit::isLeader() const {
  if (!layout.reducesLanes || layout.lanesAlongK == 1)
    return nullptr;
  return layout.lanesAcross == 1 ? b.laneId().equals(b.index(0))
                                 : b.laneId() < layout.lanesAcross;
}

void DotUnit::allocate() {
  auto place = [&] {
    SmallVector<int64_t> lanes{layout.lanesAcross, layout.lanesAlongK};
    SmallVector<int64_t> warps{s.tileK / s.warpK, s.tileN / s.warpN,
                               s.tileM / s.warpM};
    // Where the SIMD width is unknown, a warp is just 32 neighbouring threads.
    SmallVector<Index> id;
    if (layout.reducesLanes) {
      id = splitId(b, b.laneId(), lanes);
      id.append(splitId(b, b.simdGroupId(), warps));
    } else {
      lanes.append(warps);
      id = splitId(b, b.threadId(), lanes);
    }
    auto [across, alongK, warpK, warpN, warpM] =
        std::tuple(id[0], id[1], id[2], id[3], id[4]);

    firstRow = warpM * s.warpM;
    firstColumn = warpN * s.warpN;
    Index &output = layout.streamsB ? firstColumn : firstRow;
    output = output + across * layout.outputsPerLane;
    firstRow.named("lane_row");
    firstColumn.named("lane_col");
    firstK = warpK * s.warpK;
    firstK = (firstK + alongK * layout.runLength).named("lane_k");
    partial = layout.reducesLanes ? warpK : warpK * layout.lanesAlongK + alongK;
    sums = Registers(b, "acc", {products, rows, columns}, sumType);
  };
  b.commented(llvm::formatv("Each thread sums {0} of the products in a step of "
                            "K, for {1} of the results.",
                            layout.runs * layout.runLength, rows * columns),
              place);
  b.unrolled("p", products, [&](Index p) {
    forEachSum(
        [&](Index i, Index j) { sums.store(b, b.zero(sumType), {p, i, j}); });
  });
}

Slab DotUnit::loadSlab(const Factor &factor, bool isA, Index k) {
  int64_t count = isA ? rows : columns;
  bool isMatrix = isA != layout.streamsB,
       scattered = !isMatrix && !factor.rowsAlongK;
  int64_t alongK = factor.rowsAlongK ? layout.runLength : 1;
  int64_t across = factor.rowsAlongK || scattered ? 1 : count;
  // The array has no dimension for the index that goes along its runs.
  Runs runs(b, factor.name, factor.window.matrix,
            {count / across, layout.runLength / alongK}, alongK * across);
  b.unrolled(isA ? "i" : "j", count / across, [&](Index i) {
    b.unrolled("e", layout.runLength / alongK, [&](Index e) {
      Index outer = (isA ? firstRow : firstColumn) + i;
      auto [row, column] = factor.orient(outer, k + e);
      runs.load(b, factor.window, row, column, {i, e});
    });
  });
  return {factor, runs, factor.rowsAlongK, scattered};
}

/// Sums `x * code`, and scales that: `scale * sum + bias * sum of x`.
void DotUnit::multiplyCodes(const Slab &left, const Slab &right,
                            Index product) {
  b.unrolled("j", columns, [&](Index j) {
    Run run = right.runs.get(b, {j, b.index(0)});
    b.unrolled("i", rows, [&](Index i) {
      Value total = b.sum("e", layout.runLength, sumType, [&](Index e) {
        Value x = left.get(b, i, e, sumType);
        if (run.unit)
          x = b.multiply(x, run.unit(e));
        return b.multiply(x, run.code(e));
      });
      if (run.scale)
        total = b.multiply(run.scale, total);
      if (run.bias) {
        Value plain = b.sum("e", layout.runLength, sumType, [&](Index e) {
          return left.get(b, i, e, sumType);
        });
        total = b.add(total, b.multiply(run.bias, plain));
      }
      sums.store(b, b.add(sums.load(b, {product, i, j}), total),
                 {product, i, j});
    });
  });
}

void DotUnit::multiply(MultiplyTilesOp op) {
  b.unrolled(
      "k", s.warpK, layout.lanesAlongK * layout.runLength, [&](Index run) {
        Index k = firstK + run;
        SmallVector<Slab, 2> rights;
        for (const Factor &factor : Factor::getBs(op))
          rights.push_back(loadSlab(factor, /*isA=*/false, k));
        Slab left = loadSlab(Factor::getA(op), /*isA=*/true, k);

        for (int64_t product : llvm::seq(products)) {
          const Slab &right = rights[product];
          Index p = b.index(product);
          if (op.getB().getDefiningOp<DecodeOp>() &&
              rows <= kMaxVectorsToScaleAfter && sumType.isF32()) {
            multiplyCodes(left, right, p);
            continue;
          }
          b.unrolled("e", layout.runLength, [&](Index e) {
            b.unrolled("j", columns, [&](Index j) {
              Value y = right.get(b, j, e, sumType);
              if (rows > 1)
                named(y, "y");
              b.unrolled("i", rows, [&](Index i) {
                Value term = b.multiply(left.get(b, i, e, sumType), y);
                sums.store(b, b.add(sums.load(b, {p, i, j}), term), {p, i, j});
              });
            });
          });
        }
      });
}

void DotUnit::finish(StoreTileOp) {
  auto forAll = [&](function_ref<void(Index, Index, Index)> body) {
    b.unrolled("p", products, [&](Index p) {
      forEachSum([&](Index i, Index j) { body(p, i, j); });
    });
  };
  if (layout.partials > 1)
    exchange =
        b.allocate("totals", {products, layout.partials, s.tileM, s.tileN},
                   sumType, gpu::AddressSpace::Workgroup);
  if (layout.reducesLanes && layout.lanesAlongK > 1) {
    b.commented("Add up the lanes that shared out K.", [&] {
      forAll([&](Index p, Index i, Index j) {
        Value total = gpu::SubgroupReduceOp::create(
            b, sums.load(b, {p, i, j}), gpu::AllReduceOperation::ADD,
            /*uniform=*/true, layout.lanesAlongK, layout.lanesAcross);
        sums.store(b, total, {p, i, j});
      });
    });
  }
  if (!exchange)
    return;
  b.when(isLeader(), [&] {
    forAll([&](Index p, Index i, Index j) {
      SmallVector<Value> at{p, partial, firstRow + i, firstColumn + j};
      WriteOp::create(b, sums.load(b, {p, i, j}), exchange, at,
                      getElementBytes(sumType));
    });
  });
  gpu::BarrierOp::create(b);
}

void DotUnit::store(StoreTileOp op) {
  std::pair<Index, Index> origin = getOrigin(b, op);
  auto storeAt = [&](Index row, Index column,
                     function_ref<Value(Index product)> sum) {
    Index absoluteRow = origin.first + row;
    storeSums(b, op, absoluteRow, origin.second + column, [&] {
      return gather(1, [&](Index p, Index) { return sum(p); });
    });
  };
  if (!exchange) {
    return b.when(isLeader(), [&] {
      forEachSum([&](Index i, Index j) {
        Index row = firstRow + i;
        storeAt(row, firstColumn + j,
                [&](Index p) { return sums.load(b, {p, i, j}); });
      });
    });
  }

  // Threads take one result each, and add its partial sums in order.
  int64_t results = s.tileM * s.tileN, threads = s.getThreads();
  b.unrolled("i", results, threads, [&](Index first) {
    Index result = first + b.threadId();
    b.when(results % threads != 0 ? result < results : nullptr, [&] {
      Index row = s.tileM == 1 ? b.index(0) : (result / s.tileN).named("row");
      Index column = s.tileM == 1 ? result : (result % s.tileN).named("col");
      storeAt(row, column, [&](Index p) {
        return b.sum("w", layout.partials, sumType, [&](Index w) {
          return Window{exchange, {p, w, b.index(0), b.index(0)}}.read(
              b, row, column, 1);
        });
      });
    });
  });
}

std::unique_ptr<MultiplyUnit>
gemm::createDotUnit(const MultiplyUnit::Context &context) {
  return std::make_unique<DotUnit>(context);
}
