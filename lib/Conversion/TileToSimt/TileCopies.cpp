//===- TileCopies.cpp - Copying tiles to threadgroup memory ---------------===//

#include "SharedCopy.h"
#include "mcemm/Conversion/TileToSimt/HeldTile.h"
#include "mcemm/Conversion/TileToSimt/Runs.h"

#include "mcemm/Schedule/Layout.h"
#include "mcemm/Support/Hints.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/FormatVariadic.h"

#include <numeric>

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;
using namespace mcemm::simt;

/// Writes the chunk in `slot`, which belongs at `row` and `column` of the tile.
static void stageChunk(KernelBuilder &b, Value matrix, const Window &to,
                       bool transposed, const Runs &chunks,
                       ArrayRef<Index> slot, Index row, Index column) {
  Value buffer = to.matrix;
  Type element = getElementTypeOrSelf(buffer);
  Problem::Operand storage = describeOperand(buffer);
  auto write = [&](Value value, Index r, Index c, int64_t count) {
    WriteOp::create(b, value, buffer, to.at(b, r, c),
                    std::min(storage.alignBytes, count * storage.elementBytes));
  };
  if (chunks.holdsVectors() && !transposed &&
      getElementTypeOrSelf(matrix) == element)
    return write(chunks.getVector(b, slot), row, column,
                 chunks.getShape().length);

  RunShape shape = chunks.getShape();
  // Only whole pieces of a swizzled row spread evenly over the banks.
  if (to.panelRows == 0)
    storage.alignBytes = std::min(storage.alignBytes, 4 * storage.elementBytes);
  int64_t piece =
      transposed ? 1
                 : std::min(shape.getSpanLength(), getMaxLoadWidth(storage));
  b.unrolled("h", shape.spans, [&](Index h) {
    Span span = chunks.get(b, slot, h);
    Index start = shape.getColumn(column, h);
    auto getElement = [&](Index e) {
      return b.convert(span.getElement(b, e), element);
    };
    auto gather = [&](Index first) {
      if (piece > 4)
        return assemble(b, VectorType::get(piece, element),
                        [&](Index e) { return getElement(first + e); });
      Value zeros = b.variable("v", VectorType::get(piece, element));
      return b.reduce("e", piece, zeros, [&](Index e, Value before) -> Value {
        Value x = getElement(first + e);
        return vector::InsertOp::create(b, x, before, OpFoldResult(Value(e)));
      });
    };
    b.unrolled(piece == 1 ? "e" : "p", shape.getSpanLength(), piece,
               [&](Index first) {
                 Value values = piece == 1 ? getElement(first) : gather(first);
                 if (transposed)
                   return write(values, start + first, row, 1);
                 write(values, row, start + first, piece);
               });
  });
}

/// Checks that runs of `width` elements are long enough to decode.
static LogicalResult checkWidth(Operation *op, Value matrix, int64_t width) {
  if (matrix.getDefiningOp<DecodeOp>() && width < kMinRun)
    return op->emitOpError()
           << "must have a multiple of " << kMinRun << " columns to be decoded";
  return success();
}

SharedCopy::SharedCopy(KernelBuilder &b, tile::ViewOp sample, StringRef name,
                       int64_t threads, bool mayFollow)
    : b(b), matrix(sample.getMatrix()), onlyCodes(sample.getCodes()),
      mayFollow(mayFollow), name(name.empty() ? "tile" : name),
      rows(sample.getType().getShape()[0]),
      columns(sample.getType().getShape()[1]), threads(threads),
      layout(planCopy(rows, columns, threads, describeOperand(matrix))) {}

LogicalResult SharedCopy::check(Operation *op) const {
  return checkWidth(op, matrix, layout.width);
}

Runs SharedCopy::allocate(StringRef suffix) const {
  return {b,
          name + suffix,
          matrix,
          ArrayRef<int64_t>{layout.passesDown, layout.passesAcross},
          getRunShape(matrix, layout.width, columns),
          onlyCodes,
          std::nullopt,
          mayFollow ? columns : 0};
}

void SharedCopy::load(Value view, bool follows) {
  forEachChunk([&](Index r, Index c, ArrayRef<Index> slot) {
    chunks->load(b, Window::get(b, view), r, c, slot, follows);
  });
}

void SharedCopy::setAside() {
  aside = allocate("_now");
  forEachChunk([&](Index, Index, ArrayRef<Index> slot) {
    aside->assign(b, *chunks, slot);
  });
}

void SharedCopy::copy(Value destination, bool transposed) {
  forEachChunk([&](Index r, Index c, ArrayRef<Index> slot) {
    stageChunk(b, matrix, Window::get(destination), transposed,
               aside ? *aside : *chunks, slot, r, c);
  });
}

void SharedCopy::declare(function_ref<Index()> getThread) {
  b.commented(
      llvm::formatv(
          "Each thread copies {0} x {1} elements of each {2}x{3} tile of {4}.",
          layout.getChunksPerThread(), layout.width, rows, columns,
          name.upper()),
      [&] {
        Index thread = getThread();
        if (layout.threadsPerRow < threads) {
          row = (thread / layout.threadsPerRow).named(name + "_row");
          thread = thread % layout.threadsPerRow;
        }
        column = (thread * layout.width).named(name + "_col");
        chunks = allocate("_part");
      });
}

void SharedCopy::forEachChunk(
    function_ref<void(Index, Index, ArrayRef<Index>)> body) {
  bool spareThreads = layout.rowsPerPass * layout.threadsPerRow < threads;
  bool spareRows = layout.rowsPerPass * layout.passesDown > rows;
  b.when(spareThreads ? row < layout.rowsPerPass : nullptr, [&] {
    b.unrolled("i", layout.passesDown, [&](Index i) {
      Index r = row + i * layout.rowsPerPass;
      b.when(spareRows ? r < rows : nullptr, [&] {
        b.unrolled("j", layout.passesAcross, [&](Index j) {
          body(r, column + j * (layout.threadsPerRow * layout.width), {i, j});
        });
      });
    });
  });
}

namespace {
struct LoadedTile : TileInTransit {
  LoadedTile(KernelBuilder &b, tile::LoadOp sample, int64_t threads,
             bool mayFollow)
      : b(b), share(b, sample.getView().getDefiningOp<tile::ViewOp>(),
                    getNameHint(sample), threads, mayFollow) {}

  void declare() override {
    share.declare([&] { return b.threadId(); });
  }
  void load(tile::LoadOp op) override {
    share.load(op.getView(), op.getFollows());
  }
  void copy(tile::CopyOp op) override {
    share.copy(op.getDestination(), op.getTransposed());
  }

  KernelBuilder &b;
  SharedCopy share;
};
} // namespace

std::unique_ptr<HeldTile>
gemm::createTileInTransit(KernelBuilder &b, ArrayRef<tile::LoadOp> loads,
                          int64_t threads) {
  if (loads.empty() || !llvm::all_of(loads, [&](tile::LoadOp load) {
        return tile::isOfSameElements(load, loads.front());
      })) {
    b.emitError("a tile without a layout must be loaded from one matrix");
    return nullptr;
  }
  bool mayFollow = false;
  // Any other load in the loop may overwrite the tile that one follows.
  for (tile::LoadOp load : loads) {
    Operation *loop = load->getParentOfType<scf::ForOp>();
    auto isInLoop = [&](Operation *other) { return loop->isAncestor(other); };
    if (!loop || llvm::count_if(loads, isInLoop) > 1)
      load.setFollows(false);
    mayFollow |= load.getFollows();
  }
  auto copy =
      std::make_unique<LoadedTile>(b, loads.front(), threads, mayFollow);
  if (failed(copy->share.check(loads.front())))
    return nullptr;
  return copy;
}

LogicalResult gemm::packTile(KernelBuilder &b, tile::CopyOp op) {
  auto view = op.getSource().getDefiningOp<tile::ViewOp>();
  Value matrix = view.getMatrix();
  int64_t rows = view.getType().getShape()[0],
          columns = view.getType().getShape()[1];
  Problem::Operand source = describeOperand(matrix);
  int64_t width = std::gcd(getMaxLoadWidth(source), columns);
  if (op->getParentOfType<tile::GridOp>().getThreads() != 1 ||
      failed(checkWidth(op, matrix, width)))
    return failure();

  Window window = Window::get(b, view), to = Window::get(op.getDestination());
  // What needs no change is copied a cache line at a time.
  WideVector line(getElementTypeOrSelf(to.matrix), columns);
  bool isPlain =
      !window.rowBound && !window.columnBound && source.contiguous &&
      !source.format && !op.getTransposed() && line.columns > width &&
      getElementTypeOrSelf(matrix) == getElementTypeOrSelf(to.matrix);
  auto copy = [&](Index row, Index column) {
    if (isPlain) {
      Value elements = line.read(b, window, row, column);
      WriteOp::create(b, elements, to.matrix, to.at(b, row, column),
                      line.elementBytes);
      return;
    }
    Runs chunk(b, getOperandName(to.matrix, "tile") + "_part", matrix, {},
               getRunShape(matrix, width, columns), view.getCodes());
    chunk.load(b, window, row, column, {});
    stageChunk(b, matrix, to, op.getTransposed(), chunk, {}, row, column);
  };
  // Stores are the slower, so the inner loop goes along the buffer's rows.
  int64_t step = isPlain ? line.columns : width;
  if (op.getTransposed())
    b.rolled("c", columns, step, [&](Index column) {
      b.rolled("r", rows, 1, [&](Index row) { copy(row, column); });
    });
  else
    b.rolled("r", rows, 1, [&](Index row) {
      b.rolled("c", columns, step, [&](Index column) { copy(row, column); });
    });
  return success();
}
