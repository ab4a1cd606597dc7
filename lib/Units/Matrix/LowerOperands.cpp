//===- LowerOperands.cpp - Loading 8x8 fragments --------------------------===//

#include "Lower.h"
#include "mcemm/Conversion/TileToSimt/Runs.h"
#include "mcemm/Support/Hints.h"

#include "mlir/Dialect/Complex/IR/Complex.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;
using namespace mcemm::simt;

/// Sets a fragment from this lane's two elements of it.
static void fill(const FragmentLoader &loader, const Registers &fragments,
                 ArrayRef<Index> slot, function_ref<Value(Index e)> element) {
  KernelBuilder &b = loader.b;
  fragments.store(b, ZeroFragmentOp::create(b, loader.type), slot);
  b.unrolled("e", kLaneElements, [&](Index e) {
    Value x = element(e), fragment = fragments.load(b, slot);
    fragments.store(b, FragmentSetOp::create(b, loader.type, x, fragment, e),
                    slot);
  });
}

/// Loads two fragments along K at once, from rows that go along K. A sum does
/// not depend on the order of K, so the first takes the even k and the second
/// the odd, and a lane's elements of both are neighbours.
static Registers loadPairs(const FragmentLoader &loader,
                           const MmaOperand &factor, bool isA, Index first,
                           int64_t count, Index k) {
  KernelBuilder &b = loader.b;
  const LanePlace &place = loader.place;
  int64_t depth = loader.depth;
  Window window = factor.window.clampRows(b);
  Registers fragments(b, factor.name, {depth, count}, loader.type);
  // A lane's two elements are in one row of A, or in two of B.
  int64_t laneRows = isA ? 1 : kLaneElements;
  int64_t length = depth * kLaneElements / laneRows;
  // Single elements are guarded with no branch.
  int64_t width = window.columnBound ? 1 : length;
  b.unrolled(isA ? "i" : "j", count, [&](Index i) {
    Runs runs(b, factor.name + "_run", window.matrix,
              {laneRows, length / width}, {width});
    b.unrolled("e", laneRows, [&](Index e) {
      b.unrolled("p", length / width, [&](Index p) {
        Index row =
            isA ? place.getRow(first + i) : place.getColumn(first + i) + e;
        Index laneK = isA ? place.laneColumn : place.laneRow;
        runs.load(b, window, row, k + laneK * depth + p, {e, p});
      });
    });
    b.unrolled("u", depth, [&](Index u) {
      fill(loader, fragments, {u, i}, [&](Index e) {
        Index at = isA ? e * depth + u : u;
        return runs.getElement(b, {e, at}, width == 1 ? b.index(0) : at);
      });
    });
  });
  return fragments;
}

/// Loads the interleaved fragments of a B whose rows go along N.
static Registers loadInterleaved(const FragmentLoader &loader,
                                 const MmaOperand &factor, Index first,
                                 int64_t count, Index k) {
  KernelBuilder &b = loader.b;
  const LanePlace &place = loader.place;
  Registers fragments(b, factor.name, {1, count}, loader.type);
  b.unrolled("j", count, place.interleave, [&](Index j) {
    Index column = place.getColumn(b.index(0));
    column = column + (first + j) * kFragmentSize;
    Index laneK = k + place.laneRow;
    // Single elements are guarded with no branch.
    Value run;
    if (!factor.window.columnBound)
      run =
          named(factor.read(b, column, laneK, place.interleave * kLaneElements),
                factor.name + "_run");
    b.unrolled("v", place.interleave, [&](Index v) {
      fill(loader, fragments, {b.index(Real), j + v}, [&](Index e) {
        Index at = v * kLaneElements + e;
        Value x =
            run ? b.extract(run, at) : factor.read(b, column + at, laneK, 1);
        return factor.use(b, x, loader.type.getElementType());
      });
    });
  });
  return fragments;
}

Registers FragmentLoader::load(const MmaOperand &factor, bool isA, Index first,
                               int64_t count, Index k) const {
  if (depth > 1)
    return loadPairs(*this, factor, isA, first, count, k);
  if (!isA && place.interleave > 1)
    return loadInterleaved(*this, factor, first, count, k);
  const Window &window = factor.window;
  Type element = type.getElementType();
  int64_t planes = !complexType ? 1 : isA ? 3 : 2;
  // A whole fragment cannot be guarded, converted or gathered as it is loaded.
  bool atOnce = !window.rowBound && !window.columnBound &&
                getElementTypeOrSelf(window.matrix) == element &&
                describeOperand(window.matrix).contiguous &&
                !describeOperand(window.matrix).isComputed;

  Registers fragments(b, factor.name, {planes, count}, type);
  b.unrolled(isA ? "i" : "j", count, [&](Index i) {
    Index outer =
        (isA ? place.warpRow : place.warpColumn) + (first + i) * kFragmentSize;
    if (atOnce) {
      auto [row, column] = factor.orient(outer, k);
      SmallVector<Value, 3> at = window.at(b, row, column);
      Value fragment =
          LoadFragmentOp::create(b, type, window.matrix, at, /*stride=*/Value(),
                                 factor.rowsAlongK != isA);
      return fragments.store(b, fragment, {b.index(Real), i});
    }
    for (int64_t plane : llvm::seq(planes))
      fragments.store(b, ZeroFragmentOp::create(b, type), {b.index(plane), i});
    b.unrolled("e", kLaneElements, [&](Index e) {
      Index laneOuter =
          isA ? outer + place.laneRow : outer + place.laneColumn + e;
      Index laneK = isA ? k + place.laneColumn + e : k + place.laneRow;
      Value x = factor.use(b, factor.read(b, laneOuter, laneK, 1),
                           complexType ? Type(complexType) : element);
      for (int64_t plane : llvm::seq(planes)) {
        Value part = !complexType ? x
                     : plane == Real
                         ? Value(complex::ReOp::create(b, named(x, "z")))
                         : complex::ImOp::create(b, x);
        if (plane == MinusImaginary)
          part = arith::NegFOp::create(b, part);
        Value fragment = fragments.load(b, {b.index(plane), i});
        fragments.store(b, FragmentSetOp::create(b, type, part, fragment, e),
                        {b.index(plane), i});
      }
    });
  });
  return fragments;
}

Registers FragmentLoader::take(Elements &tile, Index first, int64_t count,
                               Index k) const {
  Registers fragments(b, "a", {1, count}, type);
  b.unrolled("i", count, [&](Index i) {
    fill(*this, fragments, {b.index(Real), i}, [&](Index e) {
      return b.convert(tile.get({first + i, k / kFragmentSize, e}),
                       type.getElementType());
    });
  });
  return fragments;
}
