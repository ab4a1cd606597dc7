//===- Rows.h - Reducing rows in the kernel that needs the results --------===//
//
// Rows are numbered through all of a tensor's dimensions but the last. A kernel
// can compute a reduction for itself if row r of its own tensor needs only
// result r of the reduction, as in a norm or a softmax.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_LIB_CONVERSION_TILETOSIMT_FUSION_ROWS_H
#define MCEMM_LIB_CONVERSION_TILETOSIMT_FUSION_ROWS_H

#include "Evaluator.h"

namespace mcemm::gemm {

/// What must be worked out once for each row of a tensor.
struct RowPlan {
  /// How a tensor's elements go with the kernel's rows.
  enum Role { Row, OneElement, Unrelated };

  /// For computing `tensor`, even if its own op is not marked. If a marked
  /// reduction is read across rows, there are no steps and all are loaded.
  RowPlan(mlir::Value tensor, Role role);

  /// The first result of each reduction, and the tensors with an element for
  /// each row that are made from them. Each comes after those that it needs.
  llvm::SetVector<mlir::Value> steps;
  /// The steps that are read along whole rows.
  llvm::SetVector<mlir::Value> broadcast;
  /// The tensors of which more than one pass over a row reads just that row.
  llvm::SetVector<mlir::Value> reread;
  /// The stored vectors that have an element for each column, such as a gain.
  llvm::SetVector<mlir::Value> perColumn;
  /// The tensors that are read only under a condition, somewhere.
  llvm::DenseSet<mlir::Value> conditional;

private:
  /// These return whether there is a marked reduction on the way.
  bool visit(mlir::Value tensor, Role role, mlir::Operation *pass);
  bool visitOp(mlir::Operation *op, Role role, mlir::Operation *pass);

  llvm::DenseMap<mlir::Value, mlir::Operation *> firstPass;
  llvm::DenseSet<mlir::Value> readAcrossRows;
  bool hasConflict = false;
};

/// The neighbouring threads that share a row.
class Team {
public:
  /// `size` is a power of two that divides the threads of `grid`.
  Team(KernelBuilder &b, tile::GridOp grid, int64_t size);
  /// The size of the teams in which `threads` share out `rows`.
  static int64_t divide(int64_t threads, int64_t rows);

  /// Builds `body` for each of `rows` of a tile. All threads run it together,
  /// so a row may be past the last; the second argument is whether it is not.
  void forEachRow(int64_t rows,
                  llvm::function_ref<void(Index, mlir::Value)> body) const;
  /// Builds `body` in a loop that shares out the columns from `begin` to `end`,
  /// `width` at a time.
  void forEachColumn(Index begin, Index end, int64_t width,
                     llvm::function_ref<void(Index)> body) const;

  using Include = llvm::function_ref<void(mlir::ValueRange elements)>;
  /// Combines, as `op` does, the elements that `visit` includes in each thread.
  /// Every thread of the team gets the results.
  llvm::SmallVector<mlir::Value, 2>
  reduce(ReduceOp op, llvm::function_ref<void(Include)> visit) const;
  /// No less than the threadgroup memory that `reduce` takes.
  static int64_t countBytes(ReduceOp op, int64_t threads);

  /// Whether this thread is the first of its team.
  mlir::Value isLeader() const { return member.equals(b.index(0)); }

  KernelBuilder &b;
  int64_t size, threads;
  /// Which team this thread is in, and its place there.
  Index number, member;

private:
  bool canShuffle;
};

/// Evaluates tensors for one row, whose reductions a team computes.
class RowEvaluator : public Evaluator {
public:
  using Evaluator::Evaluator;

  /// Computes the steps of `plan` for `row`. With `keepsRows`, as much of a row
  /// as fits in the team's registers is loaded only once, and all at the start.
  void computeSteps(const RowPlan &plan, const Team &team, Index row,
                    bool keepsRows);

  using ChunkBody = llvm::function_ref<void(const Position &at, int64_t width)>;
  /// Builds `body` for this thread's chunks of `row` of `tensor`.
  void forEachChunk(mlir::Value tensor, const Team &team, Index row,
                    ChunkBody body);

  Chunk read(mlir::Value tensor, const Position &at, int64_t width) override;

  /// The row's element of each step.
  llvm::DenseMap<mlir::Value, mlir::Value> known;

private:
  /// Builds `body` for the first columns in an unrolled pass, if there is to be
  /// one, and returns how many they are.
  int64_t sweep(mlir::Value tensor, const Team &team, Position at,
                ChunkBody body);
  Position locateRow(mlir::Value tensor, Index row);

  struct Kept {
    /// By trip; and by element, unless each chunk is loaded as one vector.
    Registers elements;
    bool holdsVectors = false;
    bool isFilled = false;
  };
  llvm::DenseMap<mlir::Value, Kept> kept;
  /// Whether a product waits for the steps. A row's loads then start together
  /// even if none is kept.
  bool isUrgent = false;

  /// The trip of an unrolled pass over a row that is being built.
  struct Trip {
    Index number, column;
    int64_t length, width;
    mlir::Block *body;
  };
  std::optional<Trip> trip;
};

/// The elements that a thread takes from a row at once, as in MLX's norms.
constexpr int64_t kRowChunk = 4;
/// The length assumed of a row whose length is not known.
constexpr int64_t kUsualLength = 4096;

} // namespace mcemm::gemm

#endif // MCEMM_LIB_CONVERSION_TILETOSIMT_FUSION_ROWS_H
