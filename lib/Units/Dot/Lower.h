//===- Lower.h - What the units for a few rows share ----------------------===//

#ifndef MCEMM_LIB_UNITS_DOT_LOWER_H
#define MCEMM_LIB_UNITS_DOT_LOWER_H

#include "mcemm/Conversion/TileToSimt/Runs.h"

#include "mcemm/Schedule/Layout.h"

namespace mcemm::gemm {

/// One operand is a few vectors, and the other a matrix whose "outputs" are the
/// result's columns if it is B, or rows if it is A. `DotLayout` says which lane
/// takes which elements, and by which method. This class multiplies element
/// by element; its subclasses have the other methods.
class DotUnit : public MultiplyUnit {
public:
  explicit DotUnit(const Context &context);

  void declare() override;
  void clear() override;
  void multiply(tile::MmaOp op) override;
  void prepareStore(tile::StoreOp first) override;
  void store(tile::StoreOp op) override;

protected:
  /// Where this lane's sums belong, in the tile.
  virtual Index getRow(Index i) const { return firstRow + i; }
  virtual Index getColumn(Index j) const { return firstColumn + j; }

  RunShape getCodeShape(tile::MmaOp op, int64_t mostSpans = 2) const;
  /// Room for the run at `k` of the tile, from each of this lane's rows of each
  /// encoded B.
  llvm::SmallVector<Runs, 2> allocateCodes(tile::MmaOp op, Index k,
                                           RunShape shape);
  void loadCodes(llvm::ArrayRef<Runs> codes, llvm::ArrayRef<Window> windows,
                 Index k);
  /// Works out the scales and biases of `count` spans of each of `codes`, from
  /// span `first`. Returns a way to get at them, by row and by their number.
  std::function<Span(Index j, Index h)>
  prepareSpans(const Runs &codes, Index first, int64_t count);
  /// Adds the products of `length` elements of A's rows and B's columns.
  void
  multiplyElements(int64_t length, int64_t product,
                   llvm::function_ref<mlir::Value(Index i, Index e)> left,
                   llvm::function_ref<mlir::Value(Index j, Index e)> right);
  /// Whether `k` of the tile lies within K.
  mlir::Value isBeforeEnd(tile::MmaOp op, Index k) const;
  void accumulate(mlir::Value term, llvm::ArrayRef<Index> at);
  void forEachSum(llvm::function_ref<void(Index, Index)> body);
  void allocateExchange();

  DotLayout layout;
  /// How many of each a lane sums.
  int64_t rows, columns;
  /// Where this lane's work starts, in the tile.
  Index firstRow = b.index(0), firstColumn = b.index(0), firstK = b.index(0);
  /// Which of each result's partial sums it holds.
  Index partial = b.index(0);
  /// By product, row and column.
  Registers sums;
  /// The partial sums in threadgroup memory, by product, partial, and row and
  /// column of the tile. Null if lanes store their own sums.
  mlir::Value exchange;

private:
  struct Slab;
  Slab loadSlab(const MmaOperand &factor, bool isA, Index k);
  /// Whether lanes hold parts of the same sums, and add them up themselves.
  bool sharesSums() const {
    return layout.reducesLanes && layout.lanesAlongK > 1 &&
           layout.method != DotLayout::Fragments;
  }
  /// Whether this lane is the first of those that hold the same totals.
  mlir::Value isLeader() const;
};

/// Lanes put runs of B into fragments of the transposed product. Four lanes
/// share each row of B, and each has two neighbouring sums in a fragment of
/// 8x8.
class FragmentDotUnit : public DotUnit {
public:
  explicit FragmentDotUnit(const Context &context)
      : DotUnit(context), across(s.warpM / kFragmentSize) {
    rows = across * kLaneElements;
  }

  void declare() override;
  void multiply(tile::MmaOp op) override;

protected:
  /// Sets `laneRow` and `laneColumn`.
  virtual void placeLane() = 0;
  virtual void allocateArrays() = 0;
  /// Multiplies the runs that each lane has together, from `k` of the tile on.
  virtual void multiplyRuns(tile::MmaOp op, Index k) = 0;

  Index getRow(Index i) const override {
    if (across == 1)
      return firstRow + i;
    Index first = firstRow + i / kLaneElements * kFragmentSize;
    return first + i % kLaneElements;
  }
  Index getColumn(Index j) const override {
    return firstColumn + j * kFragmentSize;
  }
  /// The windows of A and each B. Past the end of K they give zeros, since all
  /// lanes must multiply.
  llvm::SmallVector<Window, 3> getWindows(tile::MmaOp op) const;
  /// How much of K a SIMD-group takes in `multiplyRuns`.
  int64_t getTripDepth() const {
    return layout.lanesAlongK * layout.getLaneDepth();
  }

  /// Fragments for the rows of A.
  int64_t across;
  /// Where this lane's first element lies in a fragment.
  Index laneRow = b.index(0), laneColumn = b.index(0);
};

std::unique_ptr<MultiplyUnit>
createTensorCoreDotUnit(const MultiplyUnit::Context &context);
std::unique_ptr<MultiplyUnit>
createCodeDotUnit(const MultiplyUnit::Context &context);
std::unique_ptr<MultiplyUnit>
createMatrixDotUnit(const MultiplyUnit::Context &context);

/// For a tile that is computed on, as in attention.
extern const UnitLowering kTeamDotLowering;

} // namespace mcemm::gemm

#endif // MCEMM_LIB_UNITS_DOT_LOWER_H
