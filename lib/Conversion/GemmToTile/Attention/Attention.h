//===- Attention.h - The parts of the builder of attention ----------------===//

#ifndef MCEMM_LIB_CONVERSION_GEMMTOTILE_ATTENTION_ATTENTION_H
#define MCEMM_LIB_CONVERSION_GEMMTOTILE_ATTENTION_ATTENTION_H

#include "../Tiling.h"

#include "mcemm/Schedule/Attention.h"

namespace mcemm::gemm {

/// The sizes of a `gemm.attention`, in terms of the function's arguments.
struct AttentionSizes {
  mlir::Value batch, heads, kvHeads, queries, keys;
  /// The query heads that share a key head, and the rows that they have in all.
  mlir::Value group, rows;
  /// What each of `lengths` is cut to.
  mlir::Value mostKeys;
};

/// The arithmetic of a softmax that is summed in parts. A part has its greatest
/// score, and the total of its weights, which are relative to that score.
///
/// Nothing here is infinite, since fast math cannot be trusted with that. A key
/// that is hidden has the least finite score, which no visible key has.
class Softmax {
public:
  Softmax(KernelBuilder &b, AttentionOp op);

  mlir::Value getHidden() const;
  /// `score`, or the hidden score if it is minus infinity or not `isVisible`.
  mlir::Value admit(mlir::Value score, mlir::Value isVisible) const;
  /// The same for a score that is far from the least float.
  mlir::Value hide(mlir::Value score, mlir::Value isVisible) const;
  /// Whether all scores are so, since no score region adds to them.
  bool hasModestScores() const { return isBaseTwo; }
  /// A score or a scale, in the units that the other methods take.
  mlir::Value fromNatural(mlir::Value number) const;

  mlir::Value getGreater(mlir::Value x, mlir::Value y) const;
  /// The weight of `score`, relative to `origin`.
  mlir::Value weigh(mlir::Value score, mlir::Value origin) const;
  /// An origin from which hidden scores weigh nothing, even if all are hidden.
  mlir::Value getOrigin(mlir::Value greatest) const;

  /// What turns a row's weighted sums into its results.
  mlir::Value getInverse(mlir::Value total, AttentionOp op,
                         mlir::Value keys) const;
  mlir::Value getLogOfSum(mlir::Value greatest, mlir::Value total) const;

private:
  mlir::Value compare(mlir::arith::CmpFPredicate predicate, mlir::Value x,
                      float y) const;

  KernelBuilder &b;
  /// Whether scores are logarithms to base 2, which saves a multiply for each.
  /// Only modest scores can be converted.
  bool isBaseTwo;
};

/// Builds ops on the tiles of one schedule.
class TileBuilder {
public:
  using Body =
      llvm::function_ref<llvm::SmallVector<mlir::Value>(mlir::ValueRange)>;

  TileBuilder(KernelBuilder &b, const Schedule &s) : b(b), s(s) {}

  /// With no `columns`, a type has a number for each row.
  tile::TileType getType(mlir::Type element, int64_t columns = 0) const;
  /// Gives `region` a block that takes `types`, and yields what `body` builds.
  void fill(mlir::Region &region, mlir::TypeRange types, Body body) const;
  /// `body` gets an element of each input, then the row, then any column.
  mlir::Value map(llvm::StringRef name, mlir::Type type,
                  mlir::ValueRange inputs,
                  llvm::function_ref<mlir::Value(mlir::ValueRange)> body) const;
  mlir::Value reduce(
      llvm::StringRef name, mlir::Value tile,
      llvm::function_ref<mlir::Value(mlir::Value, mlir::Value)> combine) const;
  /// A tile that holds `index(row)` for each row, and an element of it.
  mlir::Value tabulate(llvm::StringRef name,
                       llvm::function_ref<Index(Index row)> index) const;
  Index toIndex(mlir::Value number) const;

  /// Sources on their way to products. With no ring, they are used as they are.
  struct Staged {
    mlir::Value ring;
    llvm::SmallVector<mlir::Value, 2> sources;
  };
  Staged produce(mlir::Value ring, mlir::ValueRange sources,
                 bool transposed = false) const;
  /// What `body` gives, when it has a factor for each source.
  llvm::SmallVector<mlir::Value> consume(const Staged &staged, Body body) const;

private:
  KernelBuilder &b;
  const Schedule &s;
};

/// The keys from `begin` up to `end`.
struct KeyRange {
  Index begin, end;
};

/// The rows and keys of one threadgroup.
class Place {
public:
  /// Builds in `grid`, which has so many `tiles` of rows, each in any `slices`.
  Place(KernelBuilder &b, AttentionOp op, const AttentionSizes &sizes,
        const Schedule &s, tile::GridOp grid, mlir::Value tiles,
        mlir::Value slices);

  Index getHead(Index row) const { return head0 + (row0 + row) % group; }
  /// Rows past the last take its query, so that what they read is there.
  Index getQuery(Index row) const { return (row0 + row.min(lastRow)) / group; }
  KeyRange getVisible(Index query) const;

private:
  KernelBuilder &b;
  mutable AttentionOp op;
  mlir::Value queries;

public:
  Index batch = b.index(0), kvHead = batch, slice = batch, group = batch;
  /// The first query head of the group, and the first and last of the tile's
  /// rows. The last counts from the first.
  Index head0 = batch, row0 = batch, lastRow = batch;
  /// The keys of the sequence.
  Index length = batch;
  /// Those that the threadgroup takes, and those that every row sees.
  KeyRange taken{batch, batch}, clear = taken;
  /// Whether the last step may reach into the next slice, whose keys it hides.
  bool endsWithinStep = false;
};

/// Turns blocks of Q K^T into scores: scales them, applies any score region,
/// and hides what a row must not see.
class Scorer {
public:
  /// Builds what the blocks have in common. `scale` is in the softmax's units.
  Scorer(KernelBuilder &b, AttentionOp op, const Schedule &s,
         const Place &place, mlir::Value scale);

  mlir::Value score(mlir::Value products, Index key0);

private:
  void expand(mlir::Operation &inner, mlir::IRMapping &values);
  mlir::Value applyRegion(mlir::Value products, Index key0);
  mlir::Value hideEdges(mlir::Value scores, Index key0);

  KernelBuilder &b;
  AttentionOp op;
  int64_t keysInBlock;
  const Place &place;
  TileBuilder tiles;
  Softmax softmax;
  mlir::Value scale;
  /// For each row, its head and query; and where its keys end and then, with a
  /// window, begin. That is empty if every row sees the whole sequence.
  mlir::Value heads, queries;
  llvm::SmallVector<mlir::Value, 2> rowBounds;
};

/// A slice of the keys leaves, for each row, its weighted sums of V and then
/// these. The columns after them keep rows aligned.
enum PartialColumn { kGreatestColumn, kTotalColumn, kExtraColumns = 4 };

/// Adds to `parent` a grid that takes rows through their keys. If there is a
/// count of `slices`, it stores partial sums, and otherwise the results.
tile::GridOp buildAttentionGrid(AttentionOp op, const AttentionSizes &sizes,
                                const Schedule &schedule, mlir::Value slices,
                                tile::ComputeOp parent);

/// Adds to `parent` a grid that gives the output, or else the second result,
/// from `partials`. Those have at most `mostSlices` slices.
tile::GridOp buildMergeGrid(AttentionOp op, const AttentionSizes &sizes,
                            mlir::Value partials, int64_t mostSlices,
                            tile::ComputeOp parent);

/// Adds an empty grid to `parent`, and moves `b` into it.
tile::GridOp startGrid(KernelBuilder &b, tile::ComputeOp parent,
                       std::array<mlir::Value, 3> counts, int64_t threads);

/// One element of a tensor, or zero if there is a `condition` and it is false.
mlir::Value readElement(KernelBuilder &b, mlir::Value matrix,
                        mlir::ValueRange indices, mlir::Value condition = {});

} // namespace mcemm::gemm

#endif // MCEMM_LIB_CONVERSION_GEMMTOTILE_ATTENTION_ATTENTION_H
