//===- Lower.h - The fragments that a SIMD-group multiplies ---------------===//

#ifndef MCEMM_LIB_UNITS_MATRIX_LOWER_H
#define MCEMM_LIB_UNITS_MATRIX_LOWER_H

#include "mcemm/Conversion/TileToSimt/HeldTile.h"

namespace mcemm::gemm {

/// Fragments hold real numbers, so a complex matrix is several planes of them.
enum Plane { Real, Imaginary, MinusImaginary };

/// Where a lane's elements lie within the threadgroup's tile.
struct LanePlace {
  /// Where its SIMD-group's part starts, and where it is in each fragment.
  Index warpRow, warpColumn, laneRow, laneColumn;
  /// Which columns make up a fragment is free. So many fragments interleave
  /// theirs, which puts a lane's elements of all of them side by side.
  int64_t interleave;

  /// The lane's row of the fragments in row `i`.
  Index getRow(Index i) const {
    Index first = warpRow + laneRow;
    return first + i * kFragmentSize;
  }
  /// The first of its two columns of those in column `j`.
  Index getColumn(Index j) const {
    Index first = warpColumn + laneColumn * interleave;
    first = first + j / interleave * (interleave * kFragmentSize);
    return first + j % interleave * kLaneElements;
  }
};

/// Loads the operands of one `tile.mma`. Each method gives `count` fragments at
/// `k`, from the SIMD-group's row `first` of fragments of A, or column of B.
/// Their array has a row for each plane, or for each of `depth`.
struct FragmentLoader {
  Registers load(const MmaOperand &factor, bool isA, Index first, int64_t count,
                 Index k) const;
  /// From an A that is a tile of the same layout. A lane has the same elements
  /// of any fragment, so none need move.
  Registers take(Elements &tile, Index first, int64_t count, Index k) const;

  KernelBuilder &b;
  const LanePlace &place;
  simt::FragmentType type;
  /// How many fragments along K are loaded together.
  int64_t depth;
  /// Null unless the numbers are complex.
  mlir::ComplexType complexType;
};

} // namespace mcemm::gemm

#endif // MCEMM_LIB_UNITS_MATRIX_LOWER_H
