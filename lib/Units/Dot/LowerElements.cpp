//===- LowerElements.cpp - Dot products into a tile that has elements -----===//
//
// Attention with a few rows multiplies them by K and by V, and computes on the
// results. Neither matrix is staged. A team of neighbouring lanes loads a row
// as it is stored, a run each, and uses it for all the rows of A:
//
//     row 0 of K or V   | lane 0 | lane 1 | lane 2 | lane 3 |     team 0
//     row 1             | lane 4 | lane 5 | lane 6 | lane 7 |     team 1
//
// A row of K goes along the sum, so a team adds up its lanes. A row of V goes
// across it, so all the teams are added up. The totals then pass through
// threadgroup memory to the tile, whose columns go to the lanes in turn.
//
//===----------------------------------------------------------------------===//

#include "Lower.h"

#include "mcemm/Schedule/Attention.h"
#include "mcemm/Support/Hints.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;

namespace {

/// A thread's part in the reading of B.
class Stream {
public:
  Stream(KernelBuilder &b, tile::MmaOp op, int64_t threads);

  /// Takes a row of B's view, and this lane's run of it. The elements are yet
  /// to be multiplied by `scale`, unless that is null.
  using Body = function_ref<void(Index row, function_ref<Value(Index)> element,
                                 Value scale)>;
  /// Builds `body` for each of this team's rows. The teams take the `live`
  /// rows, rounded up to a multiple of 32 or more. The last stands in for the
  /// rest.
  void forEachRun(Body body);

  KernelBuilder &b;
  MmaOperand matrix;
  StringRef name;
  TeamLayout layout;
  /// This lane's team, its place there, and where its runs start.
  Index team, member, column;
  /// The rows that lie within the matrix.
  Index live;

private:
  void decode(const Runs &runs, Index slot, Index row, Body body);

  /// Whether sums of products with bare codes stay within the range of f32.
  bool canScaleAfter;
};

class TeamDotUnit : public MultiplyUnit, public Elements {
public:
  using MultiplyUnit::MultiplyUnit;

  void declare() override;
  void clear() override;
  void multiply(tile::MmaOp op) override;
  void prepareStore(tile::StoreOp) override {}
  void store(tile::StoreOp op) override;

  Elements *getElements() override { return this; }
  Counts count() const override { return {s.warpM, s.tileN / kSimdWidth, 1}; }
  std::pair<Index, Index> locate(Slot slot) const override {
    return {warpRow + slot.i, slot.j * kSimdWidth + b.laneId()};
  }
  Value get(Slot slot) override { return values.load(b, {slot.i, slot.j}); }
  void set(Slot slot, Value value) override {
    values.store(b, value, {slot.i, slot.j});
  }
  RowSharing shareRows() const override {
    return {{1, 2, 4, 8, 16}, 1, b.index(0), b.laneId().equals(b.index(0))};
  }

private:
  /// Builds `body` for this thread's elements in the first `columns`.
  void forEachSlot(int64_t columns, function_ref<void(Slot)> body);
  Registers makeZeros(StringRef name, int64_t columns);
  void add(const Registers &array, ArrayRef<Index> at, Value term) {
    array.store(b, b.add(array.load(b, at), term), at);
  }
  void addUpTeam(const Registers &dots, int64_t lanes);
  void multiplyAlongRows(const MmaOperand &left, Stream &stream);
  void multiplyAcrossRows(const MmaOperand &left, Stream &stream);
  void addUpTeams(const Registers &sums, const Stream &stream);

  Index warpRow = b.index(0);
  Registers values;
};

} // namespace

//===----------------------------------------------------------------------===//
// Stream
//===----------------------------------------------------------------------===//

Stream::Stream(KernelBuilder &b, tile::MmaOp op, int64_t threads)
    : b(b), matrix(MmaOperand::getBs(op).front()),
      name(matrix.rowsAlongK ? "k" : "v"),
      layout(planTeams(op.getB().getType().getShape()[0],
                       op.getB().getType().getShape()[1], threads)),
      team(b.index(0)), member(team), column(team), live(b.index(layout.rows)),
      canScaleAfter(tile::getViewType(op.getA()).getElementType().isF16()) {
  {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPoint(getOutermostLoop(op));
    b.commented(llvm::formatv("A team of {0} lanes reads each row of {1}.",
                              layout.lanes, name.upper()),
                [&] {
                  team = (b.threadId() / layout.lanes).named(name + "_team");
                  member = b.threadId() % layout.lanes;
                  column = (member * kMinRun).named(name + "_col");
                });
  }
  if (const Window &window = matrix.window; window.rowBound)
    live = (b.index(window.rowBound) - b.index(window.origin.end()[-2]))
               .min(live)
               .named(name + "_live");
}

void Stream::decode(const Runs &runs, Index slot, Index row, Body body) {
  Span span = runs.get(b, slot, b.index(0));
  Value scale;
  if (canScaleAfter && !span.bias && !span.unit && span.gain == 1)
    scale = std::exchange(span.scale, nullptr);
  auto element = [&](Index e) {
    return named(b.convert(span.getElement(b, e), b.getF32Type()), "y");
  };
  body(row, element, scale);
}

void Stream::forEachRun(Body body) {
  const Window &window = matrix.window;
  int64_t step = layout.teams * layout.batch;
  Value begin = b.index(0), stride = b.index(step),
        end = step % kSimdWidth == 0 ? live
                                     : live.ceilDiv(kSimdWidth) * kSimdWidth;
  auto loop = scf::ForOp::create(b, begin, end, stride);
  loop.setUnsignedCmp(true);
  loop->setAttr(kNameHint, b.getStringAttr("first"));
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());

  Index first = b.index(loop.getInductionVar());
  auto getRow = [&](Index t) { return first + team + t * layout.teams; };
  Runs runs(b, name, window.matrix, layout.batch, {kMinRun},
            /*onlyCodes=*/false, b.index(window.origin.back()) + column);
  Window clamped = window.clampRows(b);
  b.unrolled("t", layout.batch,
             [&](Index t) { runs.load(b, clamped, getRow(t), column, t); });
  b.unrolled("t", layout.batch,
             [&](Index t) { decode(runs, t, getRow(t), body); });
}

//===----------------------------------------------------------------------===//
// The tile
//===----------------------------------------------------------------------===//

void TeamDotUnit::declare() {
  warpRow = splitId(b, b.simdGroupId(), s.tileM / s.warpM)[0] * s.warpM;
  values = Registers(b, name, {s.warpM, count().chunks}, sumType);
}

void TeamDotUnit::forEachSlot(int64_t columns, function_ref<void(Slot)> body) {
  b.unrolled("i", s.warpM, [&](Index i) {
    b.unrolled("j", columns / kSimdWidth,
               [&](Index j) { body({i, j, b.index(0)}); });
  });
}

void TeamDotUnit::clear() {
  forEachSlot(s.tileN, [&](Slot slot) { set(slot, b.zero(sumType)); });
}

void TeamDotUnit::store(tile::StoreOp op) {
  std::pair<Index, Index> origin = getOrigin(b, op);
  forEachSlot(s.tileN, [&](Slot slot) {
    auto [down, across] = locate(slot);
    Index row = origin.first + down;
    storeSums(b, op, row, origin.second + across,
              [&] { return SmallVector<Value, 2>{get(slot)}; });
  });
}

//===----------------------------------------------------------------------===//
// The products
//===----------------------------------------------------------------------===//

Registers TeamDotUnit::makeZeros(StringRef name, int64_t columns) {
  Registers array(b, name, {s.tileM, columns}, sumType);
  b.unrolled("i", s.tileM, [&](Index i) {
    b.unrolled("e", columns,
               [&](Index e) { array.store(b, b.zero(sumType), {i, e}); });
  });
  return array;
}

/// Each of the first shuffles halves the rows that a lane has left, since its
/// partner holds the same rows in another order. The total ends up first.
void TeamDotUnit::addUpTeam(const Registers &dots, int64_t lanes) {
  Index zero = b.index(0);
  auto include = [&](Index to, Index from, int64_t distance) {
    auto other =
        gpu::ShuffleOp::create(b, dots.load(b, {from, zero}), int32_t(distance),
                               kSimdWidth, gpu::ShuffleMode::XOR);
    add(dots, {to, zero}, other.getShuffleResult());
  };
  for (int64_t half = s.tileM / 2; half > 0; half /= 2)
    b.unrolled("i", half, [&](Index i) { include(i, i + half, half); });
  for (int64_t distance = s.tileM; distance < lanes; distance *= 2)
    include(zero, zero, distance);
}

void TeamDotUnit::multiplyAlongRows(const MmaOperand &left, Stream &stream) {
  Index zero = b.index(0), own = (stream.member % s.tileM).named("own_row");
  Registers xs(b, "x", {s.tileM, kMinRun}, sumType);
  b.commented("Each lane takes the rows in an order of its own, which saves "
              "shuffles.",
              [&] {
                b.unrolled("i", s.tileM, [&](Index i) {
                  Runs run(b, left.name, left.window.matrix, 1, {kMinRun});
                  Index row = b.index(b.createOrFold<arith::XOrIOp>(i, own));
                  run.load(b, left.window, row, stream.column, zero);
                  b.unrolled("e", kMinRun, [&](Index e) {
                    Value x = run.getElement(b, zero, e);
                    xs.store(b, b.convert(x, sumType), {i, e});
                  });
                });
              });

  Window totals{b.allocate("dots", {s.tileM, s.tileN + TeamLayout::kPadding},
                           sumType, gpu::AddressSpace::Workgroup),
                {zero, zero}};
  waitForLastTrip(b);
  stream.forEachRun([&](Index column, function_ref<Value(Index)> element,
                        Value scale) {
    Registers dots = makeZeros("dot", 1);
    b.unrolled("e", kMinRun, [&](Index e) {
      Value y = element(e);
      b.unrolled("i", s.tileM, [&](Index i) {
        add(dots, {i, zero}, b.multiply(xs.load(b, {i, e}), y));
      });
    });
    if (scale)
      b.unrolled("i", s.tileM, [&](Index i) {
        Value dot = dots.load(b, {i, zero});
        dots.store(b, b.multiply(dot, scale), {i, zero});
      });
    addUpTeam(dots, stream.layout.lanes);
    b.when(stream.layout.lanes > s.tileM ? stream.member < s.tileM : nullptr,
           [&] {
             Value total = dots.load(b, {zero, zero});
             simt::WriteOp::create(b, total, totals.matrix,
                                   totals.at(b, own, column),
                                   getElementBytes(sumType));
           });
  });
  gpu::BarrierOp::create(b);
  forEachSlot(s.tileN, [&](Slot slot) {
    std::pair<Index, Index> at = locate(slot);
    Value isLive =
        stream.live.getConstant() ? nullptr : slot.j * kSimdWidth < stream.live;
    add(values, {slot.i, slot.j},
        b.choose(
            isLive, [&] { return totals.read(b, at.first, at.second, 1); },
            [&] { return b.zero(sumType); }));
  });
}

void TeamDotUnit::multiplyAcrossRows(const MmaOperand &left, Stream &stream) {
  Index zero = b.index(0);
  Registers sums = makeZeros("own_sums", kMinRun);
  // A row that stands in for those past the end meets zeros.
  Window weights = left.window;
  if (!stream.live.getConstant())
    weights.rowBound = b.index(weights.origin.end()[-2]) + stream.live;
  stream.forEachRun(
      [&](Index k, function_ref<Value(Index)> element, Value scale) {
        Runs run(b, left.name, left.window.matrix, 1, {s.tileM});
        run.load(b, weights, k, zero, zero);
        Registers xs(b, "x", s.tileM, sumType);
        b.unrolled("i", s.tileM, [&](Index i) {
          Value x = b.convert(run.getElement(b, zero, i), sumType);
          xs.store(b, scale ? b.multiply(x, scale) : x, i);
        });
        b.unrolled("e", kMinRun, [&](Index e) {
          Value y = element(e);
          b.unrolled("i", s.tileM, [&](Index i) {
            add(sums, {i, e}, b.multiply(xs.load(b, i), y));
          });
        });
      });
  b.commented("Add up the teams of each SIMD-group, and then the SIMD-groups.",
              [&] { addUpTeams(sums, stream); });
}

void TeamDotUnit::addUpTeams(const Registers &sums, const Stream &stream) {
  constexpr int64_t kWidth = 4;
  int64_t lanes = stream.layout.lanes, groups = s.getSimdGroups();
  if (lanes < kSimdWidth)
    b.unrolled("i", s.tileM, [&](Index i) {
      b.unrolled("e", kMinRun, [&](Index e) {
        Value total = gpu::SubgroupReduceOp::create(
            b, sums.load(b, {i, e}), gpu::AllReduceOperation::ADD,
            /*uniform=*/true, kSimdWidth / lanes, lanes);
        sums.store(b, total, {i, e});
      });
    });

  int64_t span = std::min(s.tileN, TeamLayout::kColumnsAtOnce);
  Value parts = b.allocate("parts", {groups, s.tileM, span}, sumType,
                           gpu::AddressSpace::Workgroup);
  auto getPart = [&](Index group) {
    return Window{parts, {group, b.index(0), b.index(0)}};
  };
  b.unrolled("col", s.tileN, span, [&](Index first) {
    waitForLastTrip(b);
    // The lanes of the first team that have these columns.
    Value has = span < s.tileN
                    ? (b.laneId() / (span / kMinRun)).equals(first / span)
                    : b.laneId() < lanes;
    b.when(has, [&] {
      b.unrolled("i", s.tileM, [&](Index i) {
        b.unrolled("p", kMinRun, kWidth, [&](Index p) {
          Value some =
              assemble(b, VectorType::get(kWidth, sumType),
                       [&](Index e) { return sums.load(b, {i, p + e}); });
          simt::WriteOp::create(
              b, some, parts,
              getPart(b.simdGroupId()).at(b, i, stream.column % span + p),
              kMaxAccessBytes);
        });
      });
    });
    gpu::BarrierOp::create(b);
    forEachSlot(span, [&](Slot slot) {
      b.unrolled("w", groups, [&](Index w) {
        auto [row, column] = locate(slot);
        add(values, {slot.i, first / kSimdWidth + slot.j},
            getPart(w).read(b, row, column, 1));
      });
    });
  });
}

void TeamDotUnit::multiply(tile::MmaOp op) {
  Stream stream(b, op, s.getThreads());
  if (op.getTransposeB())
    multiplyAlongRows(MmaOperand::getA(op), stream);
  else
    multiplyAcrossRows(MmaOperand::getA(op), stream);
}

static std::unique_ptr<MultiplyUnit>
create(const MultiplyUnit::Context &context) {
  const Schedule &s = context.s;
  bool fits = context.target.hasFixedSimdWidth() && s.warpN == s.tileN &&
              s.warpK == s.tileK && s.tileN % kSimdWidth == 0 &&
              context.problem.products == 1;
  for (tile::MmaOp op : context.multiplies) {
    ArrayRef<int64_t> shape = op.getB().getType().getShape();
    fits &= context.sumType.isF32() && !op.getScaleA() &&
            op.getScalesB().empty() && !op.getPositions() &&
            op.getTransposeA() != op.getTransposeB() &&
            TeamLayout::suits(s.tileM, shape[0], shape[1]);
  }
  if (fits)
    return std::make_unique<TeamDotUnit>(context);
  context.b.emitError("a tile in the dot layout cannot be copied or computed "
                      "on, except in the shapes of attention");
  return nullptr;
}

const UnitLowering gemm::kTeamDotLowering{create, /*hasElements=*/true};
