//===- Lower.cpp - Multiplying with 8x8 fragments -------------------------===//

#include "Lower.h"
#include "mcemm/Dialect/Gemm/Transforms/Sizes.h"
#include "mcemm/Schedule/Layout.h"
#include "mcemm/Support/Hints.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/IR/Dominance.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;
using namespace mcemm::simt;

static int64_t getDepth(tile::MmaOp op) {
  if (isa<tile::TileType>(op.getA().getType()))
    return 1;
  return getFragmentDepth(op.getType().getSchedule(op.getDepth()),
                          describeFactors(op)) /
         kFragmentSize;
}

/// Where B comes straight from device memory, a lane should load and store four
/// columns at once. From threadgroup memory they would meet in the same banks.
static int64_t chooseInterleave(const MultiplyUnit::Context &context) {
  auto gains = [](tile::MmaOp op) {
    Value matrix = Window::get(op.getB()).matrix;
    return isa<TensorType>(matrix.getType()) &&
           (op.getTransposeB() ? getDepth(op) > 1
                               : describeOperand(matrix).contiguous);
  };
  if (context.multiplies.empty() || !llvm::all_of(context.multiplies, gains) ||
      isa<ComplexType>(context.sumType) ||
      context.s.warpN % (2 * kFragmentSize) != 0)
    return 1;
  // Tiles that meet must have their columns in the same order.
  auto grid = context.multiplies.front()->getParentOfType<tile::GridOp>();
  WalkResult walk = grid.walk([](Operation *op) {
    auto mma = dyn_cast<tile::MmaOp>(op);
    bool meets = mma ? isa<tile::TileType>(mma.getA().getType())
                     : isa<tile::MapOp, tile::ReduceOp, tile::ScatterOp>(op);
    return meets ? WalkResult::interrupt() : WalkResult::advance();
  });
  return walk.wasInterrupted() ? 1 : 2;
}

namespace {

/// One real product: the planes of the sum, of A and of B.
struct Term {
  Plane sum, a, b;
};

/// SIMD-groups tile the threadgroup's tile in row-major order, and each holds
/// its part as an array of fragments.
///
/// Fragments sum only in f32, and cannot scale what they add. So integers and
/// codes with block scales are multiplied into fresh fragments in each step,
/// which each lane then adds to totals of its own.
class MatrixUnit : public MultiplyUnit, public Elements {
public:
  explicit MatrixUnit(const Context &context)
      : MultiplyUnit(context), tiles(context.tiles),
        rows(s.warpM / kFragmentSize), columns(s.warpN / kFragmentSize),
        planes(isa<ComplexType>(sumType) ? 2 : 1),
        place{b.index(0), b.index(0), b.index(0), b.index(0),
              chooseInterleave(context)} {
    keepsTotals = (planes == 1 && !sumType.isF32()) ||
                  llvm::any_of(context.multiplies, [](tile::MmaOp op) {
                    return op.getScaleA() || !op.getScalesB().empty();
                  });
  }

  void declare() override;
  void clear() override;
  void multiply(tile::MmaOp op) override;
  void prepareStore(tile::StoreOp first) override;
  void store(tile::StoreOp op) override;

  Elements *getElements() override { return this; }
  Counts count() const override { return {rows, columns, kLaneElements}; }
  std::pair<Index, Index> locate(Slot slot) const override {
    return {place.getRow(slot.i), place.getColumn(slot.j) + slot.e};
  }
  Value get(Slot slot) override {
    return getSum(b.index(0), slot.i, slot.j, slot.e);
  }
  void set(Slot slot, Value value) override;
  RowSharing shareRows() const override {
    return {{1, 8},
            s.tileN / s.warpN,
            place.warpColumn / s.warpN,
            place.laneColumn.equals(b.index(0))};
  }

private:
  FragmentType getFragmentType(Type element) const {
    return FragmentType::get(b.getContext(), kFragmentSize, kFragmentSize,
                             element);
  }
  void forEachFragment(function_ref<void(Index, Index)> body);
  Registers allocateFragments(StringRef name);
  void clearFragments();
  /// Which fragments a product tests before it multiplies them.
  enum class Skips { Nothing, Rows, Columns };
  void multiplyAtEdge(tile::MmaOp op);
  Value testColumns(tile::MmaOp op);
  void multiplyFragments(tile::MmaOp op, Skips skips);
  void accumulate(const Registers &left, Index leftSlot,
                  ArrayRef<Registers> rights, Index rightSlot, Index u, Index i,
                  Index j);
  void addToTotals(tile::MmaOp op);
  Value getSum(Index product, Index i, Index j, Index e);

  const HeldTiles &tiles;
  /// The array's shape.
  int64_t rows, columns, planes;
  bool keepsTotals;
  LanePlace place;
  /// How many of the SIMD-group's rows and columns the current product needs.
  /// Null for all.
  Value liveRows, liveColumns;
  /// Where this lane's first sum belongs in the results.
  Index firstRow = b.index(0), firstColumn = b.index(0);
  Registers sums, totals;
};

} // namespace

void MatrixUnit::forEachFragment(function_ref<void(Index, Index)> body) {
  b.unrolled("i", rows, [&](Index i) {
    b.unrolled("j", columns, [&](Index j) { body(i, j); });
  });
}

Registers MatrixUnit::allocateFragments(StringRef name) {
  return {b,
          name,
          {products * planes, rows, columns},
          getFragmentType(b.getF32Type())};
}

void MatrixUnit::clearFragments() {
  FragmentType type = getFragmentType(b.getF32Type());
  b.unrolled("p", products * planes, [&](Index p) {
    forEachFragment([&](Index i, Index j) {
      sums.store(b, ZeroFragmentOp::create(b, type), {p, i, j});
    });
  });
}

void MatrixUnit::declare() {
  b.commented(
      llvm::formatv(
          "Each SIMD-group sums a {0}x{1} part of the tile, as 8x8 "
          "fragments. A lane holds two\nneighbours in a row of each.{2}",
          s.warpM, s.warpN,
          place.interleave == 1
              ? ""
              : " Two fragments interleave their columns, so that a "
                "lane's\nfour elements of both lie side by side."),
      [&] {
        SmallVector<Index> warp =
            splitId(b, b.simdGroupId(), {s.tileN / s.warpN, s.tileM / s.warpM});
        place.warpRow = (warp[1] * s.warpM).named("warp_row");
        place.warpColumn = (warp[0] * s.warpN).named("warp_col");
        std::tie(place.laneRow, place.laneColumn) = getFragmentOrigin(b);
      });
  if (keepsTotals)
    totals =
        Registers(b, name, {products, rows, columns, kLaneElements}, sumType);
  else
    sums = allocateFragments(name);
}

void MatrixUnit::set(Slot slot, Value value) {
  auto [i, j, e] = slot;
  Index p = b.index(0);
  if (keepsTotals)
    return totals.store(b, value, {p, i, j, e});
  Value fragment = sums.load(b, {p, i, j});
  sums.store(b,
             FragmentSetOp::create(b, fragment.getType(), value, fragment, e),
             {p, i, j});
}

void MatrixUnit::clear() {
  if (!keepsTotals)
    return clearFragments();
  b.unrolled("p", products, [&](Index p) {
    forEachFragment([&](Index i, Index j) {
      b.unrolled("e", kLaneElements, [&](Index e) {
        totals.store(b, b.zero(sumType), {p, i, j, e});
      });
    });
  });
}

void MatrixUnit::addToTotals(tile::MmaOp op) {
  Registers rowScales;
  if (op.getScaleA()) {
    rowScales = Registers(b, "a_scale", rows, b.getF32Type());
    b.unrolled("i", rows, [&](Index i) {
      rowScales.store(b, readScale(b, op.getScaleA(), place.getRow(i)), i);
    });
  }
  for (int64_t product : llvm::seq(products)) {
    Index p = b.index(product);
    Value view = op.getScalesB().empty() ? Value() : op.getScalesB()[product];
    Value scale;
    auto readColumnScale = [&](Index column) {
      scale = named(readScale(b, view, column), "b_scale");
    };
    bool isUniform = view && getFormat(view).parts.back().rows % s.warpN == 0;
    if (isUniform)
      readColumnScale(place.warpColumn);
    b.unrolled("j", columns, [&](Index j) {
      b.unrolled("e", kLaneElements, [&](Index e) {
        if (view && !isUniform)
          readColumnScale(place.getColumn(j) + e);
        b.unrolled("i", rows, [&](Index i) {
          Value factor = scale;
          if (op.getScaleA())
            factor = scale ? b.multiply(rowScales.load(b, i), scale)
                           : rowScales.load(b, i);
          Value sum =
              b.convert(FragmentGetOp::create(b, b.getF32Type(),
                                              sums.load(b, {p, i, j}), e),
                        sumType);
          if (factor)
            sum = b.multiply(sum, factor);
          totals.store(b, b.add(totals.load(b, {p, i, j, e}), sum),
                       {p, i, j, e});
        });
      });
    });
  }
}

/// Adds to the sums at `i` and `j`. Fragments that were loaded together along K
/// are real, so their number `u` takes the place of a plane.
void MatrixUnit::accumulate(const Registers &left, Index leftSlot,
                            ArrayRef<Registers> rights, Index rightSlot,
                            Index u, Index i, Index j) {
  static constexpr Term kTerms[] = {{Real, Real, Real},
                                    {Real, MinusImaginary, Imaginary},
                                    {Imaginary, Real, Imaginary},
                                    {Imaginary, Imaginary, Real}};
  for (auto [product, right] : llvm::enumerate(rights)) {
    for (Term term : ArrayRef(kTerms).take_front(planes * planes)) {
      Index p = b.index(product * planes + term.sum);
      Value x = left.load(b, {u + term.a, leftSlot});
      Value y = right.load(b, {u + term.b, rightSlot});
      Value sum = sums.load(b, {p, i, j});
      sums.store(b, simt::MmaOp::create(b, sum.getType(), x, y, sum),
                 {p, i, j});
    }
  }
}

void MatrixUnit::multiplyFragments(tile::MmaOp op, Skips skips) {
  // Operands of different types meet in f32, so that neither is narrowed.
  Type element = tile::getViewType(op.getA()).getElementType();
  if (element != op.getB().getType().getElementType() || planes > 1)
    element = b.getF32Type();
  else if (element.isInteger())
    element = b.getF16Type();

  FragmentLoader loader{b, place, getFragmentType(element), getDepth(op),
                        dyn_cast<ComplexType>(sumType)};
  SmallVector<MmaOperand, 2> factors = MmaOperand::getBs(op);
  std::pair<Value, Value> span = factors.front().getSpan(/*alongK=*/false);
  // `testColumns` has checked this bound.
  if (liveColumns && skips != Skips::Columns && loader.depth == 1)
    for (MmaOperand &factor : factors)
      if (Window &window = factor.window; factor.getSpan(false) == span)
        (factor.rowsAlongK ? window.rowBound : window.columnBound) = nullptr;

  auto loadLeft = [&](Index first, int64_t count, Index k) {
    if (isa<tile::TileType>(op.getA().getType()))
      return loader.take(*tiles.get(op.getA())->getElements(), first, count, k);
    return loader.load(MmaOperand::getA(op), /*isA=*/true, first, count, k);
  };
  auto loadRights = [&](Index first, int64_t count, Index k) {
    return llvm::map_to_vector<2>(factors, [&](const MmaOperand &factor) {
      return loader.load(factor, /*isA=*/false, first, count, k);
    });
  };
  // One operand's fragments are held while the other's come in turn, so that a
  // test guards many multiplies.
  auto multiplyByRows = [&](Index k) {
    SmallVector<Registers, 2> rights = loadRights(b.index(0), columns, k);
    Value live = skips == Skips::Rows ? liveRows : nullptr;
    b.unrolled("i", rows, [&](Index i) {
      b.when(b.below(i * kFragmentSize, live), [&] {
        Registers left = loadLeft(i, 1, k);
        b.unrolled("u", loader.depth, [&](Index u) {
          b.unrolled("j", columns, [&](Index j) {
            accumulate(left, b.index(0), rights, j, u, i, j);
          });
        });
      });
    });
  };
  auto multiplyByColumns = [&](Index k) {
    Registers left = loadLeft(b.index(0), rows, k);
    b.unrolled("j", columns, place.interleave, [&](Index j) {
      b.when(b.below(j * kFragmentSize, liveColumns), [&] {
        SmallVector<Registers, 2> rights = loadRights(j, place.interleave, k);
        b.unrolled("v", place.interleave, [&](Index v) {
          b.unrolled("u", loader.depth, [&](Index u) {
            b.unrolled("i", rows, [&](Index i) {
              accumulate(left, i, rights, v, u, i, j + v);
            });
          });
        });
      });
    });
  };

  // A step that stands alone is the short one, and may end before a fragment.
  int64_t step = loader.depth * kFragmentSize;
  span = getOutermostLoop(op) == op && op.getDepth() > step
             ? getSpanOfK(op)
             : std::pair<Value, Value>();
  b.unrolled("k", op.getDepth(), step, [&](Index k) {
    b.when(span.second ? b.below(b.index(span.first) + k, span.second)
                       : nullptr,
           [&] {
             skips == Skips::Columns ? multiplyByColumns(k) : multiplyByRows(k);
           });
  });
}

/// Whether the SIMD-group needs all its columns, and can load them unchecked.
/// Null if there is nothing to gain by knowing.
Value MatrixUnit::testColumns(tile::MmaOp op) {
  if (!liveColumns)
    return nullptr;
  // Pairs of fragments clamp their rows, which costs nothing in the loop.
  auto [start, end] = MmaOperand::getBs(op).front().getSpan(/*alongK=*/false);
  if (end && getDepth(op) == 1)
    return b.index(start) + place.warpColumn + s.warpN <= b.index(end);
  int64_t last = s.warpN - place.interleave * kFragmentSize;
  return last > 0 ? b.below(b.index(last), liveColumns) : nullptr;
}

/// Tests keep loads from overlapping multiplies, so only a SIMD-group that
/// straddles an edge has any, and only along one axis.
void MatrixUnit::multiplyAtEdge(tile::MmaOp op) {
  b.either(
      testColumns(op),
      [&] {
        b.either(
            rows > 1 ? b.below(b.index(s.warpM - kFragmentSize), liveRows)
                     : nullptr,
            [&] { multiplyFragments(op, Skips::Nothing); },
            [&] { multiplyFragments(op, Skips::Rows); });
      },
      [&] { multiplyFragments(op, Skips::Columns); });
}

void MatrixUnit::multiply(tile::MmaOp op) {
  // Tests then compare one value with constants, and take no more registers.
  auto countLive = [&](Value live, Index first, StringRef name) -> Value {
    if (!live || first.getConstant() == 0)
      return live;
    return (b.index(live).max(first) - first).named(name);
  };
  auto build = [&] {
    liveRows = countLive(op.getLiveRows(), place.warpRow, "warp_rows");
    liveColumns = countLive(op.getLiveColumns(), place.warpColumn, "warp_cols");
    Value isLive = s.warpM < s.tileM ? b.below(b.index(0), liveRows) : nullptr;
    if (s.warpN < s.tileN)
      isLive = b.both(isLive, b.below(b.index(0), liveColumns));
    b.when(isLive, [&] {
      if (keepsTotals) {
        sums = allocateFragments("step_sums");
        clearFragments();
      }
      multiplyAtEdge(op);
      if (keepsTotals)
        b.commented("Add this step's sums to the totals.",
                    [&] { addToTotals(op); });
    });
  };
  b.commented(op.getLiveRows() || op.getLiveColumns()
                  ? "Skip the fragments that lie outside the results."
                  : "",
              build);
}

void MatrixUnit::prepareStore(tile::StoreOp first) {
  // If these come before the loop over K, it holds two values and not the six
  // that they add up.
  Operation *loop = b.getInsertionPoint()->getPrevNode();
  if (isa_and_present<scf::ForOp>(loop) && !loop->hasAttr(kUnrollHint) &&
      llvm::all_of(first.getIndices(), [&](Value index) {
        return DominanceInfo().properlyDominates(index, loop);
      }))
    b.setInsertionPoint(loop);
  std::pair<Index, Index> origin = getOrigin(b, first);
  b.commented("Where this lane's first sum belongs.", [&] {
    firstRow = (origin.first + place.warpRow + place.laneRow).named("row");
    firstColumn = origin.second + place.warpColumn;
    firstColumn =
        (firstColumn + place.laneColumn * place.interleave).named("col");
  });
}

Value MatrixUnit::getSum(Index product, Index i, Index j, Index e) {
  if (keepsTotals)
    return totals.load(b, {product, i, j, e});
  auto get = [&](Plane plane) -> Value {
    return FragmentGetOp::create(
        b, b.getF32Type(), sums.load(b, {product * planes + plane, i, j}), e);
  };
  Value real = get(Real);
  return planes == 1
             ? real
             : complex::CreateOp::create(b, sumType, real, get(Imaginary));
}

void MatrixUnit::store(tile::StoreOp op) {
  int64_t run = place.interleave * kLaneElements;
  int64_t width = op.getRowBound() || op.getColumnBound() ? 1 : run;
  // Going along each row completes a cache line before it starts another.
  b.unrolled("i", rows, [&](Index i) {
    b.unrolled("j", columns, place.interleave, [&](Index j) {
      Index row = firstRow + i * kFragmentSize;
      Index column = firstColumn + j * kFragmentSize;
      b.unrolled("e", run, width, [&](Index first) {
        storeSums(b, op, row, column + first, [&] {
          return gather(width, [&](Index p, Index e) {
            e = first + e;
            if (place.interleave == 1)
              return getSum(p, i, j, e);
            Index fragment = j + e / kLaneElements;
            return getSum(p, i, fragment, e % kLaneElements);
          });
        });
      });
    });
  });
}

static std::unique_ptr<MultiplyUnit>
create(const MultiplyUnit::Context &context) {
  for (tile::MmaOp op : context.multiplies)
    for (Value factor : {op.getA(), Value(op.getB())})
      if (Type type = tile::getViewType(factor).getElementType();
          type.isInteger() && type.getIntOrFloatBitWidth() > 8) {
        op.emitOpError("on the matrix unit takes no integers wider than i8");
        return nullptr;
      }
  return std::make_unique<MatrixUnit>(context);
}

/// Each SIMD-group needs its rows of A whole.
static bool takesTile(tile::MmaOp op) {
  auto a = cast<tile::TileType>(op.getA().getType());
  return a.getLayout() == op.getType().getLayout() &&
         a.getLayout().getWarps()[1] == 1 && !op.getTransposeA() &&
         isa<FloatType>(a.getElementType());
}

namespace mcemm::gemm {
extern const UnitLowering kMatrixLowering{create, /*hasElements=*/true,
                                          takesTile};
} // namespace mcemm::gemm
