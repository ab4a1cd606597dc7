//===- Hints.h - What the IR says about its printed form ------------------===//
//
// Internal. Discardable attributes that any op may carry at any level. They
// shape the source that is printed and never its meaning. They are attributes,
// not locations, so that they survive a pipe between two tools.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_SUPPORT_HINTS_H
#define MCEMM_SUPPORT_HINTS_H

#include "mlir/IR/Operation.h"

namespace mcemm {

/// A string. On an op, what to call its result; on `scf.for`, its counter; on a
/// function's argument, that argument. No optimisation reads it.
constexpr llvm::StringLiteral kNameHint = "mcemm.name";
/// A unit attribute on `scf.for`: unroll the loop fully.
constexpr llvm::StringLiteral kUnrollHint = "mcemm.unroll";
/// A unit attribute on `scf.for`: ask Metal and CUDA not to unroll the loop.
constexpr llvm::StringLiteral kRolledHint = "mcemm.rolled";
/// A unit attribute on index arithmetic: the result is a quantity that a reader
/// knows, such as a tile's first row, so do not merge it into its users.
constexpr llvm::StringLiteral kWholeHint = "mcemm.whole";
/// A string: a comment to print above the op's statement or definition.
constexpr llvm::StringLiteral kCommentHint = "mcemm.comment";

/// Names the op that defines `value`, unless there is none, it is a constant or
/// it already has a name. Returns `value`.
mlir::Value named(mlir::Value value, const llvm::Twine &name);

/// The name of the op, loop counter or function argument; empty if it has none.
llvm::StringRef getNameHint(mlir::Value value);

/// Without blank lines at its ends; empty if it has none.
llvm::StringRef getComment(mlir::Operation *op);
void setComment(mlir::Operation *op, const llvm::Twine &comment);

/// Gives `to` each hint of `from` that it does not have.
void copyHints(mlir::Operation *from, mlir::Operation *to);

} // namespace mcemm

#endif // MCEMM_SUPPORT_HINTS_H
