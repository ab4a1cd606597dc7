//===- Runs.h - Parts of rows, in a thread's registers --------------------===//

#ifndef MCEMM_CONVERSION_TILETOSIMT_RUNS_H
#define MCEMM_CONVERSION_TILETOSIMT_RUNS_H

#include "mcemm/Conversion/TileToSimt/HeldTile.h"
#include "mcemm/Formats/Decoder.h"

namespace mcemm::gemm {

/// The shape of runs of `length` that lie within `columns` of `matrix`, which
/// start at a multiple of their number. They have at most `mostSpans` spans.
RunShape getRunShape(mlir::Value matrix, int64_t length, int64_t columns,
                     int64_t mostSpans = 2);

/// How many words of a head lanes can share out, for runs of `shape`; see
/// `Decoder::Field::isHead`. 0 if there is none, or it is not aligned.
int64_t countHeadWords(mlir::Value matrix, RunShape shape);

/// Requires each part of an encoded matrix to have the shape of its format.
void requireParts(KernelBuilder &b, DecodeOp op);

/// An array of runs from rows of a matrix, held as they are stored. It is all
/// that units and copies need to know of encodings.
class Runs {
public:
  /// With `onlyCodes`, a format's block scales are left out. If all runs will
  /// come from one `column` of the matrix, each need not remember its own.
  /// If they will come from tiles that follow each other, `step` is their
  /// width.
  Runs(KernelBuilder &b, const llvm::Twine &name, mlir::Value matrix,
       llvm::ArrayRef<int64_t> counts, RunShape shape, bool onlyCodes = false,
       std::optional<Index> column = std::nullopt, int64_t step = 0);

  /// Loads the run at `row` and `column` of `window` into `slot`. Elements past
  /// the window's bounds decode as zero. If the window `follows` the last one,
  /// the slot keeps the fields that stay the same.
  void load(KernelBuilder &b, const Window &window, Index row, Index column,
            llvm::ArrayRef<Index> slot, bool follows = false) const;
  /// From now on `load` leaves out the head, so spans have only their codes.
  void leaveOutHead() { loadsHead = false; }
  /// Loads one word of the head of the block at `row` of `window`, and at the
  /// column that all runs share. The window must have no bounds.
  mlir::Value loadHeadWord(KernelBuilder &b, const Window &window, Index row,
                           Index word) const;
  /// Gives the run in `slot` a head, and so its scales, but no codes.
  void setHead(KernelBuilder &b, mlir::ValueRange words,
               llvm::ArrayRef<Index> slot) const;
  /// Takes the run in `slot` from an array that was made alike.
  void assign(KernelBuilder &b, const Runs &other,
              llvm::ArrayRef<Index> slot) const;

  Span get(KernelBuilder &b, llvm::ArrayRef<Index> slot, Index span) const;
  /// Element `e` of a run, counted through its spans.
  mlir::Value getElement(KernelBuilder &b, llvm::ArrayRef<Index> slot,
                         Index e) const;
  RunShape getShape() const { return shape; }

  /// Whether each run is one dense vector, which `getVector` gives.
  bool holdsVectors() const { return !decoder && fields.front().pieces == 1; }
  mlir::Value getVector(KernelBuilder &b, llvm::ArrayRef<Index> slot) const;

private:
  /// A field of each run, as `pieces` loads of `width` stored elements.
  struct Storage {
    Decoder::Field field;
    /// The types of one load, and of what the decoder takes from the field.
    mlir::Type piece, element;
    int64_t pieces, width, alignBytes;
    bool isWord;
    /// It changes only in tiles that start at a multiple of this; or 0.
    int64_t period;
    Registers registers;

    mlir::Value get(KernelBuilder &b, llvm::ArrayRef<Index> slot,
                    Index e) const;
  };

  const Storage &getHead() const;

  std::shared_ptr<Decoder> decoder;
  RunShape shape;
  llvm::SmallVector<Storage, 3> fields;
  std::optional<Index> sharedColumn;
  Registers columns;
  bool loadsHead = true;
};

} // namespace mcemm::gemm

#endif // MCEMM_CONVERSION_TILETOSIMT_RUNS_H
