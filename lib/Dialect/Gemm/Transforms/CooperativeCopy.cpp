//===- CooperativeCopy.cpp - Sharing a tile's copy among threads ----------===//

#include "Partition.h"

#include "mcemm/Dialect/Gemm/Schedule/Layout.h"
#include "mcemm/Support/Hints.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;

/// The weakest of what the matrices that `tile` is loaded from promise.
static Problem::Operand getSourceStorage(AllocTileOp tile) {
  Problem::Operand weakest{getElementBytes(tile.getType().getElementType()),
                           kMaxAccessBytes};
  for (Operation *user : tile->getUsers()) {
    if (auto load = dyn_cast<LoadTileOp>(user)) {
      Problem::Operand storage = getStorageOfMatrix(load.getMatrix());
      weakest.alignBytes = std::min(weakest.alignBytes, storage.alignBytes);
      weakest.contiguous &= storage.contiguous;
    }
  }
  return weakest;
}

void gemm::partitionCopies(AllocTileOp tile, int64_t threads) {
  TileType type = tile.getType();
  CopyLayout layout = planCopy(type.getRows(), type.getColumns(), threads,
                               getSourceStorage(tile));
  StringRef name = getNameHint(tile);

  KernelBuilder b(tile);
  Index row = b.index(0), column = b.index(0);
  Registers chunks;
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
        chunks = Registers(
            b, (name + "_part").str(), {layout.passesDown, layout.passesAcross},
            getElementsType(type.getElementType(), layout.width));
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
      forEachChunk([&](Index r, Index c, ArrayRef<Index> chunk) {
        if (auto load = dyn_cast<LoadTileOp>(user)) {
          Window source{load.getMatrix(), load.getIndices(), load.getRowBound(),
                        load.getColumnBound()};
          return chunks.store(b, source.read(b, r, c, layout.width), chunk);
        }
        auto stage = cast<StageTileOp>(user);
        Problem::Operand storage = getStorageOfMatrix(stage.getBuffer());
        SmallVector<Value, 3> at =
            Window{stage.getBuffer(), stage.getIndices()}.at(b, r, c);
        WriteOp::create(
            b, chunks.load(b, chunk), stage.getBuffer(), at,
            std::min(storage.alignBytes, layout.width * storage.elementBytes));
      });
    });
    user->erase();
  }
  tile.erase();
}
