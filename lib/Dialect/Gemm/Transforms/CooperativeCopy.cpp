//===- CooperativeCopy.cpp - Sharing a tile's copy among threads ----------===//

#include "Runs.h"

#include "mcemm/Dialect/Gemm/Schedule/Layout.h"
#include "mcemm/Support/Hints.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Dominance.h"
#include "llvm/Support/FormatVariadic.h"

#include <numeric>

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;

/// Writes the chunk in `slot`, which belongs at `row` and `column` of the tile.
static void stageChunk(KernelBuilder &b, StageTileOp op, const Runs &chunks,
                       ArrayRef<Index> slot, Index row, Index column,
                       int64_t width) {
  Value buffer = op.getBuffer();
  Type element = getElementTypeOrSelf(buffer);
  Problem::Operand storage = describeOperand(buffer);
  auto write = [&](Value value, Index r, Index c, int64_t count) {
    WriteOp::create(b, value, buffer,
                    Window{buffer, op.getIndices()}.at(b, r, c),
                    std::min(storage.alignBytes, count * storage.elementBytes));
  };
  if (chunks.holdsVectors() && !op.getTransposed() &&
      op.getTile().getType().getElementType() == element)
    return write(chunks.getVector(b, slot), row, column, width);

  Run run = chunks.get(b, slot);
  auto getElement = [&](Index e) {
    return b.convert(run.getElement(b, e), element);
  };
  storage.alignBytes = std::min(storage.alignBytes, 4 * storage.elementBytes);
  int64_t piece =
      op.getTransposed() ? 1 : std::min(width, getMaxLoadWidth(storage));
  b.unrolled(piece == 1 ? "e" : "p", width, piece, [&](Index first) {
    if (op.getTransposed())
      return write(getElement(first), column + first, row, 1);
    Value values =
        piece == 1 ? getElement(first)
                   : b.reduce("e", piece,
                              b.variable("v", VectorType::get(piece, element)),
                              [&](Index e, Value before) -> Value {
                                return vector::InsertOp::create(
                                    b, getElement(first + e), before,
                                    OpFoldResult(Value(e)));
                              });
    write(values, row, column + first, piece);
  });
}

LogicalResult gemm::partitionCopies(AllocTileOp tile, int64_t threads) {
  LoadTileOp sample;
  for (Operation *user : tile->getUsers()) {
    auto load = dyn_cast<LoadTileOp>(user);
    if (load && sample &&
        (load.getMatrix() != sample.getMatrix() ||
         load.getCodes() != sample.getCodes()))
      return load.emitOpError(
          "must load the same matrix as the other loads into its tile");
    sample = load ? load : sample;
  }
  if (!sample)
    return tile.emitOpError("is never loaded");

  TileType type = tile.getType();
  CopyLayout layout = planCopy(type.getRows(), type.getColumns(), threads,
                               describeOperand(sample.getMatrix()));
  if (sample.getMatrix().getDefiningOp<DecodeOp>() && layout.width < kMinRun)
    return tile.emitOpError()
           << "must have a multiple of " << kMinRun << " columns to be decoded";
  StringRef name = getNameHint(tile);

  KernelBuilder b(tile);
  Index row = b.index(0), column = b.index(0);
  std::optional<Runs> chunks;
  b.commented(
      llvm::formatv(
          "Each thread copies {0} x {1} elements of each {2}x{3} tile of {4}.",
          layout.getChunksPerThread(), layout.width, type.getRows(),
          type.getColumns(), name.upper()),
      [&] {
        Index thread = b.threadId();
        if (layout.threadsPerRow < threads) {
          row = (thread / layout.threadsPerRow).named(name + "_row");
          thread = thread % layout.threadsPerRow;
        }
        column = (thread * layout.width).named(name + "_col");
        chunks.emplace(
            b, name + "_part", sample.getMatrix(),
            ArrayRef<int64_t>{layout.passesDown, layout.passesAcross},
            layout.width, sample.getCodes());
      });

  // Builds `body` for each chunk of this thread, with its place in the tile.
  auto forEachChunk =
      [&](function_ref<void(Index, Index, ArrayRef<Index>)> body) {
        bool spareThreads = layout.rowsPerPass * layout.threadsPerRow < threads;
        bool spareRows =
            layout.rowsPerPass * layout.passesDown > type.getRows();
        b.when(spareThreads ? row < layout.rowsPerPass : nullptr, [&] {
          b.unrolled("i", layout.passesDown, [&](Index i) {
            Index r = row + i * layout.rowsPerPass;
            b.when(spareRows ? r < type.getRows() : nullptr, [&] {
              b.unrolled("j", layout.passesAcross, [&](Index j) {
                body(r, column + j * (layout.threadsPerRow * layout.width),
                     {i, j});
              });
            });
          });
        });
      };

  for (Operation *user : llvm::to_vector(tile->getUsers())) {
    b.setInsertionPoint(user);
    b.commented(getComment(user), [&] {
      forEachChunk([&](Index r, Index c, ArrayRef<Index> slot) {
        if (auto load = dyn_cast<LoadTileOp>(user))
          chunks->load(b,
                       {load.getMatrix(), load.getIndices(), load.getRowBound(),
                        load.getColumnBound()},
                       r, c, slot);
        else
          stageChunk(b, cast<StageTileOp>(user), *chunks, slot, r, c,
                     layout.width);
      });
    });
    user->erase();
  }
  tile.erase();
  return success();
}

/// Whether `stage` could as well be done where `load` is.
static bool canStageAt(Operation *load, StageTileOp stage) {
  DominanceInfo order;
  Operation *step = stage->getBlock()->findAncestorOpInBlock(*load);
  return step && step->isBeforeInBlock(stage) &&
         llvm::all_of(
             stage->getOperands(),
             [&](Value value) { return order.dominates(value, load); }) &&
         llvm::all_of(stage.getBuffer().getUsers(), [&](Operation *user) {
           return order.dominates(stage.getOperation(), user);
         });
}

LogicalResult gemm::packTile(AllocTileOp tile) {
  auto loads =
      llvm::filter_to_vector(tile->getUsers(), llvm::IsaPred<LoadTileOp>);
  auto stages =
      llvm::filter_to_vector(tile->getUsers(), llvm::IsaPred<StageTileOp>);
  auto stage = stages.size() == 1 ? cast<StageTileOp>(stages.front()) : nullptr;
  if (!stage || loads.empty() || !llvm::all_of(loads, [&](Operation *load) {
        return canStageAt(load, stage);
      }))
    return tile.emitOpError("on the vector unit must be loaded, and then "
                            "staged once, before its buffer is used");
  TileType type = tile.getType();
  StringRef name = getNameHint(tile);

  for (LoadTileOp load : llvm::map_range(loads, llvm::CastTo<LoadTileOp>)) {
    Problem::Operand source = describeOperand(load.getMatrix());
    int64_t width = std::gcd(getMaxLoadWidth(source), type.getColumns());
    if (source.format && width < kMinRun)
      return tile.emitOpError() << "must have a multiple of " << kMinRun
                                << " columns to be decoded";
    Window window{load.getMatrix(), load.getIndices(), load.getRowBound(),
                  load.getColumnBound()};
    KernelBuilder b(load);
    b.rolled("r", type.getRows(), 1, [&](Index row) {
      b.rolled("c", type.getColumns(), width, [&](Index column) {
        Runs chunk(b, name + "_part", load.getMatrix(), {}, width,
                   load.getCodes());
        chunk.load(b, window, row, column, {});
        stageChunk(b, stage, chunk, {}, row, column, width);
      });
    });
    load.erase();
  }
  stage.erase();
  tile.erase();
  return success();
}
