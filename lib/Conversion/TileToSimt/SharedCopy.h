//===- SharedCopy.h - A tile on its way through registers -------*- C++ -*-===//

#ifndef MCEMM_LIB_CONVERSION_TILETOSIMT_SHAREDCOPY_H
#define MCEMM_LIB_CONVERSION_TILETOSIMT_SHAREDCOPY_H

#include "mcemm/Conversion/TileToSimt/Runs.h"
#include "mcemm/Schedule/Layout.h"

namespace mcemm::gemm {

/// Threads share the tile out as `CopyLayout` says, and hold it as it is
/// stored.
class SharedCopy {
public:
  /// It takes views that differ from `sample` only in where they lie. Only if
  /// it `mayFollow` does `load` keep anything.
  SharedCopy(KernelBuilder &b, tile::ViewOp sample, llvm::StringRef name,
             int64_t threads, bool mayFollow = false);

  /// Reports an error at `op` if its chunks are too short to decode.
  mlir::LogicalResult check(mlir::Operation *op) const;

  /// `thread` gives a thread's number among those that copy.
  void declare(llvm::function_ref<Index()> thread);
  /// If it `follows`, the registers hold the tile to the left of `view`.
  void load(mlir::Value view, bool follows = false);
  /// Moves the tile to further registers, so that the next load can start
  /// before `copy` does.
  void setAside();
  void copy(mlir::Value destination, bool transposed);

private:
  Runs allocate(llvm::StringRef suffix) const;
  /// Builds `body` for each chunk of this thread, with its place in the tile.
  void forEachChunk(
      llvm::function_ref<void(Index, Index, llvm::ArrayRef<Index>)> body);

  KernelBuilder &b;
  mlir::Value matrix;
  bool onlyCodes, mayFollow;
  llvm::StringRef name;
  int64_t rows, columns, threads;
  CopyLayout layout;
  /// Where this thread's first chunk lies in the tile.
  Index row = b.index(0), column = b.index(0);
  std::optional<Runs> chunks, aside;
};

} // namespace mcemm::gemm

#endif // MCEMM_LIB_CONVERSION_TILETOSIMT_SHAREDCOPY_H
