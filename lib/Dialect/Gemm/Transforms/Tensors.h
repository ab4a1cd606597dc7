//===- Tensors.h - What is known of a tensor before it has a buffer -------===//

#ifndef MCEMM_LIB_DIALECT_GEMM_TRANSFORMS_TENSORS_H
#define MCEMM_LIB_DIALECT_GEMM_TRANSFORMS_TENSORS_H

#include "mcemm/Dialect/Gemm/IR/Gemm.h"
#include "mcemm/Dialect/Gemm/Transforms/KernelBuilder.h"

namespace mcemm::gemm {

/// Whether `op` gives its first operand another shape, and moves no data.
bool isReshape(mlir::Operation *op);

/// Size `dim` of a tensor or memref, in terms of the function's arguments
/// wherever the ops that lead to it allow.
Index getSize(KernelBuilder &b, mlir::Value shaped, unsigned dim);
llvm::SmallVector<Index> getSizes(KernelBuilder &b, mlir::Value shaped);

/// The sizes that are dynamic in the type of `shaped`.
llvm::SmallVector<mlir::Value> getDynamicSizes(KernelBuilder &b,
                                               mlir::Value shaped);

/// Replaces each `tensor.dim` under `root` as `getSize` would, so that asking
/// for a size no longer counts as using a result.
void resolveSizes(mlir::Operation *root);

/// `size`, unless tiles of `extent` are known to cover it exactly.
mlir::Value getBound(Index size, int64_t extent);

/// Builds a `gemm.require` of `condition`, unless it is null.
void require(KernelBuilder &b, mlir::Value condition);

/// An argument or result of a function: a buffer that the caller gives.
struct Port {
  mlir::ShapedType type;
  mlir::DictionaryAttr attributes;

  static Port get(mlir::BlockArgument argument);
  /// The port that `use` sends a tensor to, if it is an operand of
  /// `func.return` or `bufferization.materialize_in_destination`.
  static std::optional<Port> getDestination(mlir::OpOperand &use);

  /// What the caller promises of the pointer and of each row.
  int64_t getPromisedAlignBytes() const;
  /// Whether there are no gaps between its elements.
  bool isDense() const;
};

/// The uses that send `tensor`, or a reshape of it, to a port.
llvm::SmallVector<mlir::OpOperand *> findDestinations(mlir::Value tensor);

/// Whether `tensor` may come to lie in a port that is not dense.
bool mayHaveGaps(mlir::Value tensor);

/// How the rows of `tensor` will lie in whichever buffer comes to hold it.
/// `transposed` is left false.
Problem::Operand getStorage(mlir::Value tensor);

} // namespace mcemm::gemm

#endif // MCEMM_LIB_DIALECT_GEMM_TRANSFORMS_TENSORS_H
