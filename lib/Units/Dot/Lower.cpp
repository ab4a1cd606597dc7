//===- Lower.cpp - Multiplying with dot products in each thread -----------===//

#include "Lower.h"

#include "mcemm/Support/Hints.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;
using namespace mcemm::simt;

/// A run of K of each of an operand's rows of A, or columns of B, in registers.
struct DotUnit::Slab {
  MmaOperand factor;
  Runs runs;
  /// Whether the runs go along K. If not, there is one across each k.
  bool alongK;
  /// Whether each is a single element, for want of neighbours in either way.
  bool scattered;

  Value get(KernelBuilder &b, Index outer, Index k, Type type) const {
    Index e = scattered ? b.index(0) : alongK ? k : outer;
    return factor.use(b, runs.getElement(b, {outer, k}, e), type);
  }
};

DotUnit::DotUnit(const Context &context)
    : MultiplyUnit(context),
      layout(planDot(s, context.problem, context.target)),
      rows(layout.streamsB ? layout.vectors : layout.outputsPerLane),
      columns(layout.streamsB ? layout.outputsPerLane : layout.vectors) {}

void DotUnit::forEachSum(function_ref<void(Index, Index)> body) {
  b.unrolled("i", rows, [&](Index i) {
    b.unrolled("j", columns, [&](Index j) { body(i, j); });
  });
}

Value DotUnit::isLeader() const {
  if (!sharesSums())
    return nullptr;
  return layout.lanesAcross == 1 ? b.laneId().equals(b.index(0))
                                 : b.laneId() < layout.lanesAcross;
}

void DotUnit::declare() {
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
    // A SIMD-group's own number keeps its name.
    for (auto [first, hint] :
         {std::pair(firstRow, "lane_row"), std::pair(firstColumn, "lane_col")})
      if (!first.getConstant() &&
          !Value(first).getDefiningOp<gpu::SubgroupIdOp>())
        first.named(hint);
    firstK = warpK * s.warpK;
    firstK = (firstK + alongK * layout.runLength).named("lane_k");
    partial = layout.reducesLanes ? warpK : warpK * layout.lanesAlongK + alongK;
    sums = Registers(b, name, {products, rows, columns}, sumType);
  };
  b.commented(llvm::formatv("Each thread sums {0} of the products in a step of "
                            "K, for {1} of the results.",
                            layout.runs * layout.runLength, rows * columns),
              place);
}

void DotUnit::clear() {
  b.unrolled("p", products, [&](Index p) {
    forEachSum(
        [&](Index i, Index j) { sums.store(b, b.zero(sumType), {p, i, j}); });
  });
}

DotUnit::Slab DotUnit::loadSlab(const MmaOperand &factor, bool isA, Index k) {
  int64_t length = layout.runLength;
  int64_t count = isA ? rows : columns;
  bool isMatrix = isA != layout.streamsB,
       scattered = !isMatrix && !factor.rowsAlongK;
  int64_t alongK = factor.rowsAlongK ? length : 1;
  int64_t across = factor.rowsAlongK || scattered ? 1 : count;
  // The array has no dimension for the index that goes along its runs.
  Runs runs(
      b, factor.name, factor.window.matrix, {count / across, length / alongK},
      getRunShape(factor.window.matrix, alongK * across, alongK * across));
  Window window =
      factor.rowsAlongK ? factor.window.clampRows(b) : factor.window;
  b.unrolled(isA ? "i" : "j", count / across, [&](Index i) {
    b.unrolled("e", length / alongK, [&](Index e) {
      Index outer = (isA ? firstRow : firstColumn) + i;
      auto [row, column] = factor.orient(outer, k + e);
      runs.load(b, window, row, column, {i, e});
    });
  });
  return {factor, runs, factor.rowsAlongK, scattered};
}

RunShape DotUnit::getCodeShape(tile::MmaOp op, int64_t mostSpans) const {
  // A's own runs, if it has any, must not be cut too short.
  bool isDense = !Window::get(op.getA()).matrix.getDefiningOp<DecodeOp>();
  return getRunShape(Window::get(op.getB()).matrix, layout.runLength,
                     isDense ? s.warpK : layout.runLength, mostSpans);
}

SmallVector<Runs, 2> DotUnit::allocateCodes(tile::MmaOp op, Index k,
                                            RunShape shape) {
  Index column = (b.index(getSpanOfK(op).first) + k).named("k_run");
  return llvm::map_to_vector<2>(
      MmaOperand::getBs(op), [&](const MmaOperand &factor) {
        return Runs(b, factor.name, factor.window.matrix, columns, shape,
                    /*onlyCodes=*/false, column);
      });
}

void DotUnit::loadCodes(ArrayRef<Runs> codes, ArrayRef<Window> windows,
                        Index k) {
  for (size_t product : llvm::seq(codes.size()))
    b.unrolled("j", columns, [&](Index j) {
      codes[product].load(b, windows[product], getColumn(j), k, j);
    });
}

std::function<Span(Index, Index)>
DotUnit::prepareSpans(const Runs &codes, Index first, int64_t count) {
  Span sample = codes.get(b, b.index(0), first);
  Registers scales, biases;
  if (sample.scale) {
    scales = Registers(b, "scales", {columns, count}, sumType);
    if (sample.bias)
      biases = Registers(b, "offsets", {columns, count}, sumType);
    b.unrolled("j", columns, [&](Index j) {
      b.unrolled("h", count, [&](Index h) {
        Span span = codes.get(b, j, first + h);
        scales.store(b, span.scale, {j, h});
        if (span.bias)
          biases.store(b, span.bias, {j, h});
      });
    });
  }
  return [=, &codes](Index j, Index h) {
    Span span = codes.get(b, j, first + h);
    if (span.scale)
      span.scale = scales.load(b, {j, h});
    if (span.bias)
      span.bias = biases.load(b, {j, h});
    return span;
  };
}

void DotUnit::accumulate(Value term, ArrayRef<Index> at) {
  sums.store(b, b.add(sums.load(b, at), term), at);
}

void DotUnit::multiplyElements(int64_t length, int64_t product,
                               function_ref<Value(Index, Index)> left,
                               function_ref<Value(Index, Index)> right) {
  b.unrolled("e", length, [&](Index e) {
    b.unrolled("j", columns, [&](Index j) {
      Value y = right(j, e);
      if (rows > 1)
        named(y, "y");
      b.unrolled("i", rows, [&](Index i) {
        accumulate(b.multiply(left(i, e), y), {b.index(product), i, j});
      });
    });
  });
}

void DotUnit::multiply(tile::MmaOp op) {
  int64_t length = layout.runLength;
  b.unrolled("k", s.warpK, layout.lanesAlongK * length, [&](Index run) {
    Index k = firstK + run;
    b.when(isBeforeEnd(op, k), [&] {
      SmallVector<Slab, 2> rights;
      for (const MmaOperand &factor : MmaOperand::getBs(op))
        rights.push_back(loadSlab(factor, /*isA=*/false, k));
      Slab left = loadSlab(MmaOperand::getA(op), /*isA=*/true, k);
      for (int64_t product : llvm::seq(products))
        multiplyElements(
            length, product,
            [&](Index i, Index e) { return left.get(b, i, e, sumType); },
            [&](Index j, Index e) {
              return rights[product].get(b, j, e, sumType);
            });
    });
  });
}

Value DotUnit::isBeforeEnd(tile::MmaOp op, Index k) const {
  auto [start, end] = getSpanOfK(op);
  return end ? b.index(start) + k < b.index(end) : nullptr;
}

void DotUnit::allocateExchange() {
  exchange = b.allocate(
      "totals", {products, layout.partials, s.tileM, s.tileN + layout.padding},
      sumType, gpu::AddressSpace::Workgroup);
}

void DotUnit::prepareStore(tile::StoreOp) {
  auto forAll = [&](function_ref<void(Index, Index, Index)> body) {
    b.unrolled("p", products, [&](Index p) {
      forEachSum([&](Index i, Index j) { body(p, i, j); });
    });
  };
  if (layout.partials > 1)
    allocateExchange();
  if (sharesSums()) {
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
  waitForLastTrip(b);
  b.when(isLeader(), [&] {
    forAll([&](Index p, Index i, Index j) {
      SmallVector<Value> at{p, partial, getRow(i), getColumn(j)};
      WriteOp::create(b, sums.load(b, {p, i, j}), exchange, at,
                      getElementBytes(sumType));
    });
  });
  gpu::BarrierOp::create(b);
}

void DotUnit::store(tile::StoreOp op) {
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
        Index row = getRow(i);
        storeAt(row, getColumn(j),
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

static std::unique_ptr<MultiplyUnit>
create(const MultiplyUnit::Context &context) {
  if (llvm::Error error =
          checkSchedule(context.s, context.problem, context.target)) {
    context.b.emitError(llvm::toString(std::move(error)));
    return nullptr;
  }
  switch (planDot(context.s, context.problem, context.target).method) {
  case DotLayout::Elements:
    return std::make_unique<DotUnit>(context);
  case DotLayout::Codes:
    return createCodeDotUnit(context);
  case DotLayout::Fragments:
    return context.target.hasFragments() ? createMatrixDotUnit(context)
                                         : createTensorCoreDotUnit(context);
  }
  llvm_unreachable("all are covered");
}

namespace mcemm::gemm {
extern const UnitLowering kDotLowering{create, /*hasElements=*/false,
                                       /*takesTile=*/nullptr,
                                       &kTeamDotLowering};
} // namespace mcemm::gemm
