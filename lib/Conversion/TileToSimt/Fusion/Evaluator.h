//===- Evaluator.h - Computing a tensor where it is read ------------------===//

#ifndef MCEMM_LIB_CONVERSION_TILETOSIMT_FUSION_EVALUATOR_H
#define MCEMM_LIB_CONVERSION_TILETOSIMT_FUSION_EVALUATOR_H

#include "mcemm/Conversion/TileToSimt/Partition.h"
#include "mcemm/Dialect/Gemm/Transforms/Fusion.h"

#include "mlir/IR/IRMapping.h"

namespace mcemm::gemm {

using Position = llvm::SmallVector<Index, 4>;

/// Neighbours in a row, whose loads have been built. Calling it builds the
/// arithmetic for one of them, so a loop can go over them.
using Chunk = std::function<mlir::Value(Index e)>;
/// The same for all the results of an op.
using Chunks = std::function<llvm::SmallVector<mlir::Value, 2>(Index e)>;

/// Builds one thread's reads of tensors. Those that `--fuse-producers` marked
/// are computed from their own inputs, and the rest are loaded.
///
/// A chunk starts in a column that is a multiple of its width, and lies wholly
/// within its tensor.
class Evaluator {
public:
  /// `b` builds in a grid. Sizes are built before `anchor`, which is not in
  /// one.
  Evaluator(KernelBuilder &b, mlir::Operation *anchor) : b(b), host(anchor) {}
  virtual ~Evaluator() = default;

  virtual Chunk read(mlir::Value tensor, const Position &at, int64_t width);
  /// Evaluates an epilogue. One that takes `sums` needs a width of 1.
  Chunks compute(mlir::Block &body, mlir::ValueRange sums, const Position &at,
                 int64_t width);

  Index getSize(mlir::Value tensor, unsigned dim);
  /// The elements in the first `rank` dimensions of `tensor`, built on the
  /// host.
  Index count(mlir::Value tensor, unsigned rank);
  /// Where, in those dimensions, element `number` of them lies.
  Position locate(mlir::Value tensor, unsigned rank, Index number);

  KernelBuilder &b;
  KernelBuilder host;

protected:
  /// Loads `width` stored elements at once.
  mlir::Value loadPiece(mlir::Value tensor, const Position &at, int64_t width,
                        mlir::Value condition);

private:
  Chunk load(mlir::Value tensor, const Position &at, int64_t width,
             mlir::Value condition);
  /// Where the source of `view` has the chunk at `at`; nothing if the elements
  /// are not a chunk there.
  std::optional<Position> lookThrough(mlir::Operation *view, const Position &at,
                                      int64_t width);
  /// Does what a `gemm.element` or `gemm.gather` does.
  Chunk readFor(mlir::Operation *op, const mlir::IRMapping &values,
                int64_t width);
  void evaluate(mlir::Operation *op, mlir::IRMapping &values);

  llvm::DenseMap<std::pair<mlir::Value, unsigned>, mlir::Value> sizes;
};

inline mlir::ShapedType getShapedType(mlir::Value tensor) {
  return mlir::cast<mlir::ShapedType>(tensor.getType());
}

/// What to call a thread's elements of `tensor`.
std::string getElementName(mlir::Value tensor);

} // namespace mcemm::gemm

#endif // MCEMM_LIB_CONVERSION_TILETOSIMT_FUSION_EVALUATOR_H
