//===- KernelBuilder.h - Index arithmetic, loops and guards ---------------===//
//
// Internal. With it, code that builds a kernel reads like the kernel:
//
//     b.unrolled("i", 4, [&](Index i) { b.when(row0 + i * 8 < m, ...); });
//
// Indices are unsigned, and a null condition is one that always holds.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_SUPPORT_KERNELBUILDER_H
#define MCEMM_SUPPORT_KERNELBUILDER_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Builders.h"

namespace mcemm {

class KernelBuilder;

/// A value of type `index`, or a constant that needs no op until it is used.
/// Arithmetic on it is folded, or else built at the builder's insertion point.
class Index {
public:
  Index(KernelBuilder &builder, int64_t constant)
      : builder(&builder), constant(constant) {}
  Index(KernelBuilder &builder, mlir::Value value);

  operator mlir::Value() const;
  std::optional<int64_t> getConstant() const { return constant; }
  /// Makes the value a variable of the source: names it, and keeps it whole.
  Index named(const llvm::Twine &name) const;

  Index operator+(Index rhs) const;
  Index operator-(Index rhs) const;
  Index operator*(Index rhs) const;
  Index operator/(Index rhs) const;
  Index operator%(Index rhs) const;
  Index operator+(int64_t rhs) const { return *this + lift(rhs); }
  Index operator*(int64_t rhs) const { return *this * lift(rhs); }
  Index operator/(int64_t rhs) const { return *this / lift(rhs); }
  Index operator%(int64_t rhs) const { return *this % lift(rhs); }
  Index operator&(Index rhs) const;
  Index operator|(Index rhs) const;
  Index operator<<(Index rhs) const;
  Index operator>>(Index rhs) const;
  Index operator&(int64_t rhs) const { return *this & lift(rhs); }
  Index operator<<(int64_t rhs) const { return *this << lift(rhs); }
  Index operator>>(int64_t rhs) const { return *this >> lift(rhs); }
  Index ceilDiv(int64_t rhs) const { return (*this + (rhs - 1)) / rhs; }
  Index min(Index rhs) const;
  Index max(Index rhs) const;

  /// Comparisons give an i1, or null if they are known to hold.
  mlir::Value operator<(Index rhs) const;
  mlir::Value operator<=(Index rhs) const;
  mlir::Value operator<(int64_t rhs) const { return *this < lift(rhs); }
  mlir::Value atLeast(Index rhs) const;
  mlir::Value equals(Index rhs) const;

private:
  Index lift(int64_t rhs) const { return {*builder, rhs}; }
  template <typename Op>
  Index build(Index rhs) const;
  mlir::Value compare(mlir::arith::CmpIPredicate predicate, Index rhs) const;

  KernelBuilder *builder;
  mlir::Value value;
  std::optional<int64_t> constant;
};

class KernelBuilder : public mlir::ImplicitLocOpBuilder {
public:
  /// Builds before `op`, with its location.
  explicit KernelBuilder(mlir::Operation *op)
      : ImplicitLocOpBuilder(op->getLoc(), op) {}

  Index index(int64_t constant) { return {*this, constant}; }
  Index index(mlir::Value value) { return {*this, value}; }
  /// Finds or creates the constant at the top of the enclosing function.
  mlir::Value constant(mlir::TypedAttr value);

  /// The conjunction of two conditions, either of which may be null.
  mlir::Value both(mlir::Value lhs, mlir::Value rhs);
  /// `value < end`, or null if there is no end.
  mlir::Value below(Index value, mlir::Value end);

  /// Builds `body` under `condition`.
  void when(mlir::Value condition, llvm::function_ref<void()> body);
  void either(mlir::Value condition, llvm::function_ref<void()> ifTrue,
              llvm::function_ref<void()> ifFalse);

  /// Builds `body` in a loop from 0 to `end`, and returns the loop. For a
  /// single trip it builds no loop, and returns null.
  mlir::scf::ForOp rolled(llvm::StringRef name, int64_t end, int64_t step,
                          llvm::function_ref<void(Index)> body);
  /// The same, marked for unrolling.
  void unrolled(llvm::StringRef name, int64_t end, int64_t step,
                llvm::function_ref<void(Index)> body);
  void unrolled(llvm::StringRef name, int64_t end,
                llvm::function_ref<void(Index)> body) {
    unrolled(name, end, 1, body);
  }

  /// Builds an `scf.if`, and returns the value of the branch that is taken.
  mlir::Value choose(mlir::Value condition,
                     llvm::function_ref<mlir::Value()> ifTrue,
                     llvm::function_ref<mlir::Value()> ifFalse);

  /// A zero to start a loop-carried value from. The variable that holds it is
  /// called `name`.
  mlir::Value variable(llvm::StringRef name, mlir::Type type);
  /// Builds an unrolled loop of `count` steps that starts from `initial`.
  /// `step` gives the next value from the counter and the last value.
  mlir::Value reduce(llvm::StringRef counter, int64_t count,
                     mlir::Value initial,
                     llvm::function_ref<mlir::Value(Index, mlir::Value)> step);
  /// The sum, in order, of `count` terms.
  mlir::Value sum(llvm::StringRef counter, int64_t count, mlir::Type type,
                  llvm::function_ref<mlir::Value(Index)> term);

  /// Builds a binary search for the greatest index up to `last` of which
  /// `holds` is true, as it must be of all before. 0 is taken on trust.
  Index findLast(llvm::StringRef name, Index last,
                 llvm::function_ref<mlir::Value(Index)> holds);

  /// Builds `body`, and puts `comment`, unless it is empty, above the first
  /// statement that it gives.
  void commented(const llvm::Twine &comment, llvm::function_ref<void()> body);

  mlir::Value allocate(llvm::StringRef name, llvm::ArrayRef<int64_t> shape,
                       mlir::Type elementType, mlir::gpu::AddressSpace space);
  Index threadId();
  Index simdGroupId();
  Index laneId();

  /// Element `position` of a vector. A scalar stands for a vector of one.
  mlir::Value extract(mlir::Value elements, Index position);
  /// An index as an i64.
  mlir::Value toLong(Index value);
  /// Converts a number to `type`. Integers are signed.
  mlir::Value convert(mlir::Value value, mlir::Type type);

  /// These take floats, integers and complex numbers alike.
  mlir::Value zero(mlir::Type type);
  mlir::Value add(mlir::Value lhs, mlir::Value rhs);
  mlir::Value multiply(mlir::Value lhs, mlir::Value rhs);
};

/// `width` elements: a vector, or a scalar if it is one.
mlir::Type getElementsType(mlir::Type elementType, int64_t width);
/// The width of such a type.
int64_t countElements(mlir::Type type);

int64_t getElementBytes(mlir::Type type);

/// Builds a copy of the scalar ops of `body`, and returns what they yield.
llvm::SmallVector<mlir::Value> expandAll(mlir::OpBuilder &b, mlir::Region &body,
                                         mlir::ValueRange arguments);

bool isInAddressSpace(mlir::Type type, mlir::gpu::AddressSpace space);

/// Lists the ops of type `Op` under `root`, so that the caller can erase or
/// move them as it goes.
template <typename Op>
llvm::SmallVector<Op> collect(mlir::Operation *root) {
  llvm::SmallVector<Op> ops;
  root->walk([&](Op op) { ops.push_back(op); });
  return ops;
}

/// Erases the ops under `root` that have no effect and no user.
void eraseDeadOps(mlir::Operation *root);

} // namespace mcemm

#endif // MCEMM_SUPPORT_KERNELBUILDER_H
