//===- Shelf.h - Handing out A to the lanes of NVIDIA's fragments ---------===//
//
// Four lanes share each row of a fragment, and each needs a quarter of the
// row's elements of A. Loaded that way, every lane would be in another line of
// the cache. So a warp loads whole lines and puts them on a shelf in shared
// memory, which has a padded row for each lane.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_LIB_UNITS_DOT_SHELF_H
#define MCEMM_LIB_UNITS_DOT_SHELF_H

#include "mcemm/Conversion/TileToSimt/Runs.h"
#include "mcemm/Schedule/Layout.h"

namespace mcemm::gemm {

/// One warp's part of A, for the runs of B that its lanes take together.
class Shelf {
public:
  static mlir::Value allocate(KernelBuilder &b, const DotLayout &layout,
                              int64_t threads, mlir::Type element);

  /// Starts to load from `row` and `k` of `a`. `memory` is what `allocate`
  /// gave, and `shape` that of B's runs.
  Shelf(KernelBuilder &b, const DotLayout &layout, mlir::Value memory,
        RunShape shape, const Window &a, Index row, Index k);

  /// Waits for those loads, and gives each lane the fragments that it keeps.
  void handOut();
  /// Fetches the rest of what meets span `h` of run `r`, for `get`.
  void prepare(Index r, Index h) const;
  /// What meets that span in fragment `i`.
  Span get(Index i, Index r, Index h) const {
    return vectors->get(b, {i, r, h}, b.index(0));
  }

private:
  /// Builds `body` for the pieces that this lane loads of each fragment. It
  /// gets each one's number, row and column.
  void forEachPiece(llvm::function_ref<void(Index, Index, Index)> body) const;
  /// Where a row and a column of a fragment lie on the shelf.
  std::pair<Index, Index> locate(Index row, Index column) const;
  void take(Index i, Index r, Index h) const;

  KernelBuilder &b;
  const DotLayout &layout;
  RunShape shape;
  Window shelf;
  /// The number of fragments, and the elements of a piece.
  int64_t fragments, width;
  Runs pieces;
  std::optional<Runs> vectors;
};

} // namespace mcemm::gemm

#endif // MCEMM_LIB_UNITS_DOT_SHELF_H
