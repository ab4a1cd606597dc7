//===- LowerShelf.cpp - Handing out A to the lanes of NVIDIA's fragments --===//

#include "Shelf.h"

#include "mcemm/Dialect/PTX/IR/PTX.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;

Value Shelf::allocate(KernelBuilder &b, const DotLayout &layout,
                      int64_t threads, Type element) {
  return b.allocate("tile_a", {threads, layout.getShelfWidth()}, element,
                    gpu::AddressSpace::Workgroup);
}

Shelf::Shelf(KernelBuilder &b, const DotLayout &layout, Value memory,
             RunShape shape, const Window &a, Index row, Index k)
    : b(b), layout(layout), shape(shape),
      shelf{memory, {b.simdGroupId() * kSimdWidth, b.index(0)}},
      fragments(layout.vectors / kFragmentSize),
      width(getMaxLoadWidth(describeOperand(a.matrix))),
      pieces(b, "a_piece", a.matrix, {fragments, layout.getLaneDepth() / width},
             {width}) {
  b.unrolled("i", fragments, [&](Index i) {
    Index first = row + i * kFragmentSize;
    forEachPiece([&](Index p, Index down, Index along) {
      down = first + down;
      pieces.load(b, a, down, k + along, {i, p});
    });
  });
}

/// Eight lanes load a line of the cache. With more, a lane would have more
/// rows, whose addresses take registers.
void Shelf::forEachPiece(function_ref<void(Index, Index, Index)> body) const {
  int64_t inRow = layout.lanesAlongK * layout.getLaneDepth() / width,
          lanes = std::min<int64_t>(inRow, 8), count = inRow / lanes,
          rows = kSimdWidth / lanes;
  b.unrolled("m", kFragmentSize / rows, [&](Index m) {
    b.unrolled("p", count, [&](Index p) {
      Index row = b.laneId() / lanes, column = b.laneId() % lanes * width;
      row = row + m * rows;
      column = column + p * (lanes * width);
      Index first = m * count;
      body(first + p, row, column);
    });
  });
}

std::pair<Index, Index> Shelf::locate(Index row, Index column) const {
  int64_t depth = layout.getLaneDepth();
  Index first = row * layout.lanesAlongK;
  column = column.named("col");
  return {first + column / depth, column % depth};
}

void Shelf::take(Index i, Index r, Index h) const {
  Index first = b.laneId() % layout.lanesAlongK * layout.getLaneDepth();
  Index run = (first + r * shape.length).named("run"),
        ownRow = b.laneId() / layout.lanesAlongK;
  auto [row, column] = locate(ownRow, shape.getColumn(run, h));
  vectors->load(b, shelf, row, column, {i, r, h});
}

void Shelf::handOut() {
  vectors.emplace(
      b, "a", shelf.matrix,
      ArrayRef<int64_t>{fragments, layout.runsTogether, shape.spans},
      RunShape{shape.getSpanLength()});
  b.unrolled("i", fragments, [&](Index i) {
    ptx::SyncWarpOp::create(b);
    forEachPiece([&](Index p, Index row, Index column) {
      std::tie(row, column) = locate(row, column);
      Value piece = pieces.getVector(b, {i, p});
      simt::WriteOp::create(b, piece, shelf.matrix, shelf.at(b, row, column),
                            width * getElementBytes(piece.getType()));
    });
    ptx::SyncWarpOp::create(b);
    b.when(i < layout.countKeptFragments(), [&] {
      b.unrolled("r", layout.runsTogether, [&](Index r) {
        b.unrolled("h", shape.spans, [&](Index h) { take(i, r, h); });
      });
    });
  });
}

void Shelf::prepare(Index r, Index h) const {
  if (layout.countKeptFragments() < fragments)
    take(b.index(fragments - 1), r, h);
}
