//===- LoweredOps.cpp - The ops that passes make --------------------------===//

#include "Verify.h"

using namespace mlir;
using namespace mcemm::gemm;

/// Checks an op that takes rows and columns of `elementType` from `matrix`.
static LogicalResult verifyWindow(Operation *op, Value matrix,
                                  ValueRange indices, Type elementType,
                                  size_t leastRank) {
  if (failed(verifyIndexCount(op, matrix, indices)))
    return failure();
  if (indices.size() < leastRank)
    return op->emitOpError() << "needs a matrix of rank " << leastRank
                             << " or more, not " << matrix.getType();
  if (getElementTypeOrSelf(matrix) != elementType)
    return op->emitOpError() << "has elements of " << elementType << ", but "
                             << matrix.getType() << " does not";
  return success();
}

/// Checks that `op` is in the body of a grid, and indexes its results.
static LogicalResult verifyStore(Operation *op, ValueRange indices) {
  auto grid = op->getParentOfType<GridOp>();
  if (!grid || grid.getNumResults() == 0)
    return op->emitOpError("must be in a gemm.grid");
  return verifyIndexCount(op, grid.getResult(0), indices);
}

static LogicalResult verifyAccumulator(Operation *op, Value tile) {
  auto alloc = tile.getDefiningOp<AllocTileOp>();
  if (!alloc || !alloc.getAccumulator())
    return op->emitOpError("needs a tile from gemm.alloc_tile accumulator");
  auto grid = op->getParentOfType<GridOp>();
  std::optional<Schedule> schedule =
      grid ? grid.getSchedule().getRequest().getIfComplete() : std::nullopt;
  TileType type = alloc.getType();
  if (!schedule || type.getRows() != schedule->tileM ||
      type.getColumns() != schedule->tileN || !type.getElementType().isF32())
    return op->emitOpError("needs an f32 accumulator of the shape that the "
                           "schedule of its gemm.grid gives");
  return success();
}

/// Keeps the bounds that are present.
static SmallVector<TileBound> present(ArrayRef<TileBound> bounds) {
  return llvm::filter_to_vector(bounds,
                                [](TileBound b) { return bool(b.end); });
}

/// The bounds of a `tile` whose rows and columns start at the last two indices.
template <typename Op>
static SmallVector<TileBound> getRowAndColumnBounds(Op op) {
  ValueRange start = op.getIndices().take_back(2);
  TileType tile = op.getTile().getType();
  return present({{start[0], tile.getRows(), op.getRowBound()},
                  {start[1], tile.getColumns(), op.getColumnBound()}});
}

//===----------------------------------------------------------------------===//
// Threadgroup level
//===----------------------------------------------------------------------===//

LogicalResult GridOp::verifyRegions() {
  if (failed(verifyEpilogue(*this)) ||
      failed(verifyIndexCount(*this, getResult(0), getSizes())))
    return failure();
  if (getSizes().size() < 2)
    return emitOpError("needs results of rank 2 or more");
  if (!getSchedule().getRequest().getIfComplete())
    return emitOpError("needs a schedule with every choice made");
  SmallVector<Type> place(3, IndexType::get(getContext()));
  if (!llvm::equal(getBody().getArgumentTypes(), place))
    return emitOpError("needs a body that takes three indices");
  return success();
}

LogicalResult LoadTileOp::verify() {
  return verifyWindow(*this, getMatrix(), getIndices(),
                      getTile().getType().getElementType(), 2);
}

SmallVector<TileBound> LoadTileOp::getTileBounds() {
  return getRowAndColumnBounds(*this);
}

void LoadTileOp::dropBounds() {
  getRowBoundMutable().clear();
  getColumnBoundMutable().clear();
}

LogicalResult StageTileOp::verify() {
  TileType tile = getTile().getType();
  if (failed(verifyWindow(*this, getBuffer(), getIndices(),
                          tile.getElementType(), 2)))
    return failure();
  ArrayRef<int64_t> room = getBuffer().getType().getShape().take_back(2);
  if (room[0] < tile.getRows() || room[1] < tile.getColumns())
    return emitOpError() << "has a buffer too small for " << tile;
  return success();
}

LogicalResult MultiplyTilesOp::verify() {
  for (auto [matrix, indices] :
       {std::pair<Value, ValueRange>{getA(), getIndicesA()},
        {getB(), getIndicesB()}}) {
    Type type = getElementTypeOrSelf(matrix);
    if (!isa<Float16Type, BFloat16Type, Float32Type>(type))
      return emitOpError() << "multiplies f16, bf16 or f32, not " << type;
    if (failed(verifyWindow(*this, matrix, indices, type, 2)))
      return failure();
  }
  if (failed(verifyAccumulator(*this, getAccumulator())))
    return failure();
  ScheduleAttr schedule = (*this)->getParentOfType<GridOp>().getSchedule();
  if (schedule.getRequest().tileK != int64_t(getDepth()))
    return emitOpError(
        "needs the depth that the schedule of its gemm.grid gives");
  return success();
}

SmallVector<TileBound> MultiplyTilesOp::getTileBounds() {
  ValueRange a = getIndicesA().take_back(2), b = getIndicesB().take_back(2);
  TileType tile = getAccumulator().getType();
  return present({{a[getTransposeA()], tile.getRows(), getBoundM()},
                  {b[!getTransposeB()], tile.getColumns(), getBoundN()},
                  {a[!getTransposeA()], int64_t(getDepth()), getBoundK()}});
}

void MultiplyTilesOp::dropBounds() {
  getBoundMMutable().clear();
  getBoundNMutable().clear();
  getBoundKMutable().clear();
}

LogicalResult StoreTileOp::verify() {
  return failure(failed(verifyStore(*this, getIndices())) ||
                 failed(verifyAccumulator(*this, getTile())));
}

SmallVector<TileBound> StoreTileOp::getTileBounds() {
  return getRowAndColumnBounds(*this);
}

void StoreTileOp::dropBounds() {
  getRowBoundMutable().clear();
  getColumnBoundMutable().clear();
}

LogicalResult SumSlicesOp::verify() {
  RankedTensorType type = getTensor().getType();
  if (!llvm::equal(getIndices(), (*this)->getBlock()->getArguments()) ||
      type.getRank() != int64_t(getIndices().size()) + 1 ||
      type.isDynamicDim(0))
    return emitOpError(
        "needs a fixed number of slices, indexed by the position");
  return success();
}

//===----------------------------------------------------------------------===//
// Thread level
//===----------------------------------------------------------------------===//

LogicalResult ReadOp::verify() {
  if (bool(getFirst()) != bool(getEnd()) ||
      (getEnd() && !isa<VectorType>(getType())))
    return emitOpError("can be partial only with a vector, a first and an end");
  return verifyWindow(*this, getMatrix(), getIndices(),
                      getElementTypeOrSelf(getType()),
                      isa<VectorType>(getType()));
}

LogicalResult WriteOp::verify() {
  Type type = getValue().getType();
  return verifyWindow(*this, getMatrix(), getIndices(),
                      getElementTypeOrSelf(type), isa<VectorType>(type));
}

LogicalResult StoreOp::verify() {
  if (!llvm::is_contained({1u, 2u, 4u}, getSums().size()))
    return emitOpError() << "takes 1, 2 or 4 sums, not " << getSums().size();
  return verifyStore(*this, getIndices());
}

LogicalResult LoadFragmentOp::verify() {
  if (getStride() && getIndices().size() != 1)
    return emitOpError("has a stride only with a flat buffer");
  return verifyWindow(*this, getMatrix(), getIndices(),
                      getType().getElementType(), getStride() ? 1 : 2);
}

//===----------------------------------------------------------------------===//
// Host level
//===----------------------------------------------------------------------===//

LogicalResult BufferOp::verify() {
  if (!llvm::is_contained({"read", "write", "readwrite", "scratch"},
                          getAccess()))
    return emitOpError() << "has access '" << getAccess()
                         << "', but needs read, write, readwrite or scratch";
  return success();
}
