//===- Runs.h - Parts of rows, in a thread's registers --------------------===//

#ifndef MCEMM_LIB_DIALECT_GEMM_TRANSFORMS_RUNS_H
#define MCEMM_LIB_DIALECT_GEMM_TRANSFORMS_RUNS_H

#include "Decoder.h"
#include "Partition.h"

namespace mcemm::gemm {

/// An array of runs of `length` neighbours in a row of a matrix, held as they
/// are stored. It is all that units and copies need to know of encodings.
class Runs {
public:
  /// With `onlyCodes`, a format's block scales are left out.
  Runs(KernelBuilder &b, const llvm::Twine &name, mlir::Value matrix,
       llvm::ArrayRef<int64_t> shape, int64_t length, bool onlyCodes = false);

  /// Loads the run at `row` and `column` of `window` into `slot`. Elements past
  /// the window's bounds decode as zero.
  void load(KernelBuilder &b, const Window &window, Index row, Index column,
            llvm::ArrayRef<Index> slot) const;
  Run get(KernelBuilder &b, llvm::ArrayRef<Index> slot) const;

  /// Whether each run is one dense vector, which `getVector` gives.
  bool holdsVectors() const { return !decoder && fields.front().pieces == 1; }
  mlir::Value getVector(KernelBuilder &b, llvm::ArrayRef<Index> slot) const;

private:
  /// A field of each run, as `pieces` loads of `width` elements.
  struct Storage {
    Decoder::Field field;
    int64_t pieces, width, alignBytes;
    Registers registers;
  };

  std::shared_ptr<Decoder> decoder;
  int64_t length;
  llvm::SmallVector<Storage, 3> fields;
  /// Each run's column, if the decoder needs it.
  Registers columns;
};

} // namespace mcemm::gemm

#endif // MCEMM_LIB_DIALECT_GEMM_TRANSFORMS_RUNS_H
