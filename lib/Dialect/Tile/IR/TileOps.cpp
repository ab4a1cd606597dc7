//===- TileOps.cpp - Verifiers and folders --------------------------------===//

#include "mcemm/Dialect/Gemm/IR/Syntax.h"
#include "mcemm/Dialect/Gemm/IR/Verify.h"
#include "mcemm/Dialect/Tile/IR/Tile.h"
#include "mcemm/Schedule/UnitModel.h"
#include "mcemm/Support/KernelBuilder.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::tile;

// The assembly formats look for these in the dialect's namespace.
// NOLINTBEGIN(misc-unused-using-decls): the generated code uses them.
using gemm::parseEpilogue;
using gemm::parseRegionWithArguments;
using gemm::parseSameType;
using gemm::printEpilogue;
using gemm::printRegionWithArguments;
using gemm::printSameType;
// NOLINTEND(misc-unused-using-decls)

#include "mcemm/Dialect/Tile/IR/TileInterfaces.cpp.inc"

#define GET_OP_CLASSES
#include "mcemm/Dialect/Tile/IR/TileOps.cpp.inc"

void TileDialect::initialize() {
  registerAttributesAndTypes();
  addOperations<
#define GET_OP_LIST
#include "mcemm/Dialect/Tile/IR/TileOps.cpp.inc"
      >();
}

/// Checks that `body` takes `arguments` and yields `results`.
static LogicalResult verifyBody(Region &body, TypeRange arguments,
                                TypeRange results) {
  auto yield = dyn_cast<YieldOp>(body.front().back());
  if (!llvm::equal(body.getArgumentTypes(), arguments) || !yield ||
      !llvm::equal(yield.getOperandTypes(), results))
    return body.getParentOp()->emitOpError()
           << "needs a body that takes (" << arguments
           << ") and ends in a tile.yield of (" << results << ")";
  return success();
}

/// As `verifyBody`, for one of scalar arithmetic and reads of tensors.
static LogicalResult verifyScalarBody(Region &body, TypeRange arguments,
                                      TypeRange results) {
  for (Operation &op : body.front()) {
    bool readsTensor = hasSingleEffect<MemoryEffects::Read>(&op) &&
                       op.getNumOperands() > 0 &&
                       isa<TensorType>(op.getOperand(0).getType());
    if (op.getNumRegions() != 0 || !(readsTensor || isMemoryEffectFree(&op)) ||
        !llvm::all_of(op.getOperands().drop_front(readsTensor).getTypes(),
                      gemm::isScalar) ||
        !llvm::all_of(op.getResultTypes(), gemm::isScalar))
      return op.emitOpError("is not a scalar op without side effects");
  }
  return verifyBody(body, arguments, results);
}

/// Whether `to` holds every value of `from`.
static bool canWiden(Type from, Type to) {
  return from == to ||
         (from.isIntOrFloat() && to.isIntOrFloat() &&
          (from.isInteger() || !to.isInteger()) &&
          from.getIntOrFloatBitWidth() < to.getIntOrFloatBitWidth());
}

/// Whether `tileOrView` has rows and columns, and only one set of them.
static bool isMatrix(Value tileOrView) {
  auto tile = dyn_cast<TileType>(tileOrView.getType());
  return !tile || tile.getShape().size() == 2;
}

//===----------------------------------------------------------------------===//
// Grids
//===----------------------------------------------------------------------===//

LogicalResult ComputeOp::verifyRegions() {
  if (failed(gemm::verifyEpilogue(*this)) ||
      failed(gemm::verifyIndexCount(*this, getResult(0), getSizes())))
    return failure();
  if (getGrids().getOps<GridOp>().empty())
    return emitOpError("needs a tile.grid");
  return verifyBody(getGrids(), {}, {});
}

LogicalResult
ComputeOp::reifyResultShapes(OpBuilder &builder,
                             ReifiedRankedShapedTypeDims &shapes) {
  SmallVector<OpFoldResult> shape;
  for (auto [fixed, size] :
       llvm::zip_equal(cast<ShapedType>(getType(0)).getShape(), getSizes()))
    shape.push_back(ShapedType::isDynamic(fixed) ? OpFoldResult(size)
                                                 : builder.getIndexAttr(fixed));
  shapes.assign(getNumResults(), shape);
  return success();
}

LogicalResult GridOp::verifyRegions() {
  if (getSchedule() && !getSchedule()->getRequest().getIfComplete())
    return emitOpError("needs a schedule with every choice made, or none");
  return verifyBody(getBody(),
                    SmallVector<Type>(3, IndexType::get(getContext())), {});
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

/// The bounds that `op` has, for a tile that starts at its last two indices.
template <typename Op>
static SmallVector<TileBound> getBounds(Op op, ViewType tile) {
  ValueRange start = op.getIndices().take_back(2);
  SmallVector<TileBound> bounds{
      {start[0], tile.getShape()[0], op.getRowBound(), op.getRowBoundMutable()},
      {start[1], tile.getShape()[1], op.getColumnBound(),
       op.getColumnBoundMutable()}};
  llvm::erase_if(bounds, [](const TileBound &bound) { return !bound.end; });
  return bounds;
}

bool tile::dropBounds(BoundedOpInterface op,
                      function_ref<bool(const TileBound &)> holds) {
  size_t before = op.getTileBounds().size();
  // Clearing an operand moves those after it.
  for (size_t i = before; i-- > 0;)
    if (TileBound bound = op.getTileBounds()[i]; holds(bound))
      bound.operand.clear();
  return op.getTileBounds().size() < before;
}

/// Drops the bounds that constants show a tile to lie within.
static LogicalResult dropIdleBounds(BoundedOpInterface op,
                                    PatternRewriter &rewriter) {
  auto isIdle = [](const TileBound &bound) {
    std::optional<int64_t> start = getConstantIntValue(bound.start),
                           end = getConstantIntValue(bound.end);
    return start && end && *start >= 0 && *end >= *start &&
           *end - *start >= bound.extent;
  };
  if (llvm::none_of(op.getTileBounds(), isIdle))
    return failure();
  rewriter.modifyOpInPlace(op, [&] { dropBounds(op, isIdle); });
  return success();
}

LogicalResult ViewOp::verify() {
  if (getCodes() && !getMatrix().getDefiningOp<gemm::DecodeOp>())
    return emitOpError("has codes only in a gemm.decode");
  auto type = dyn_cast<RankedTensorType>(getMatrix().getType());
  // Only the dot unit finds each row by itself.
  auto needsStride = [](Operation *user) {
    if (!isa<MmaOp>(user))
      return false;
    // The product itself has not been verified yet.
    auto sums = dyn_cast<TileType>(user->getOperand(0).getType());
    return sums && sums.getLayout() &&
           !gemm::getUnitModel(sums.getLayout().getUnit()).isForThinProducts();
  };
  bool isOfSeveral = type && type.getRank() >= 3 &&
                     llvm::none_of(getView().getUsers(), needsStride);
  if (getPageTable() && (!isOfSeveral || type.getShape().end()[-2] <= 0))
    return emitOpError("with pages needs a tensor of pages of a fixed size, "
                       "and cannot be multiplied where it lies");
  if (getInterleaving() && (!isOfSeveral || getPageTable()))
    return emitOpError("can interleave only the matrices of a tensor without "
                       "pages, and then cannot be multiplied where it lies");
  return gemm::verifyWindow(*this, getMatrix(), getIndices(),
                            getType().getElementType(), 2);
}

SmallVector<TileBound> ViewOp::getTileBounds() {
  return getBounds(*this, getType());
}

LogicalResult ViewOp::canonicalize(ViewOp op, PatternRewriter &rewriter) {
  return dropIdleBounds(op, rewriter);
}

LogicalResult LoadOp::verify() {
  if (!isMatrix(getTile()) || getViewType(getTile()) != getView().getType())
    return emitOpError("needs a tile of the view's shape and type");
  return success();
}

bool tile::isOfSameElements(LoadOp one, LoadOp other) {
  auto x = one.getView().getDefiningOp<ViewOp>(),
       y = other.getView().getDefiningOp<ViewOp>();
  return x && y && x.getMatrix() == y.getMatrix() &&
         x.getCodes() == y.getCodes();
}

LogicalResult StoreOp::verify() {
  auto parent = (*this)->getParentOfType<ComputeOp>();
  if (!parent || parent.getNumResults() == 0 || getIndices().size() < 2)
    return emitOpError("must be in a grid, and give a row and a column");
  return gemm::verifyIndexCount(*this, parent.getResult(0), getIndices());
}

SmallVector<TileBound> StoreOp::getTileBounds() {
  ViewType tile = getViewType(getTile());
  if (getTransposed())
    tile = ViewType::get(getContext(), {tile.getShape()[1], tile.getShape()[0]},
                         tile.getElementType());
  return getBounds(*this, tile);
}

LogicalResult StoreOp::canonicalize(StoreOp op, PatternRewriter &rewriter) {
  return dropIdleBounds(op, rewriter);
}

LogicalResult ScatterOp::verifyRegions() {
  auto parent = (*this)->getParentOfType<ComputeOp>();
  if (!parent || parent.getSizes().size() < 2)
    return emitOpError("must be in a grid");
  if (getEnd() < getBegin() ||
      getEnd() - getBegin() > uint64_t(getTile().getType().getColumns()))
    return emitOpError("stores more columns than its tile has");
  Type index = IndexType::get(getContext());
  return verifyScalarBody(
      getBody(), index, SmallVector<Type>(parent.getSizes().size() - 1, index));
}

//===----------------------------------------------------------------------===//
// Rings
//===----------------------------------------------------------------------===//

static LogicalResult verifyCopy(Operation *op, Value source, ViewType to,
                                bool transposed) {
  ViewType from = getViewType(source);
  // A decoded weight may be an f32 that a narrower float holds exactly.
  bool areFloats = isa<FloatType>(from.getElementType()) &&
                   isa<FloatType>(to.getElementType());
  if (!isMatrix(source) || from.getShape()[0] != to.getShape()[transposed] ||
      from.getShape()[1] != to.getShape()[!transposed] ||
      !(areFloats || canWiden(from.getElementType(), to.getElementType())))
    return op->emitOpError()
           << "cannot copy " << source.getType() << " to " << to;
  return success();
}

/// The first op of `ops` that uses `ring`, itself or in its regions.
template <typename Range>
static Operation *findUser(Value ring, Range ops) {
  for (Operation &op : ops)
    if (llvm::any_of(ring.getUsers(),
                     [&](Operation *user) { return op.isAncestor(user); }))
      return &op;
  return nullptr;
}

LogicalResult RingOp::verify() {
  if (!llvm::all_of(getPartTypes(), llvm::IsaPred<ViewType>) ||
      getPadding().size() != getParts().size() ||
      getNames().size() != getParts().size())
    return emitOpError("needs a view type, a padding and a name for each part");
  for (auto [type, padding] : llvm::zip_equal(getPartTypes(), getPadding())) {
    auto part = cast<ViewType>(type);
    int64_t rowBytes =
        part.getShape()[1] * getElementBytes(part.getElementType());
    if ((getSwizzled() || getAsync()) &&
        (!getSwizzled() || padding != 0 || rowBytes % 16 != 0 ||
         part.getShape()[0] % 8 != 0))
      return emitOpError("with these flags must be swizzled, and have parts "
                         "of whole blocks of 8 rows by 16 bytes, not padded");
  }
  if ((getProducer() && !getAsync()) ||
      llvm::any_of(getMulticast(), [&](uint64_t part) {
        return !getProducer() || part >= getParts().size();
      }))
    return emitOpError("must be async to have a producer, and have one to "
                       "multicast any of its parts");
  if (!llvm::all_of(getRing().getUsers(), llvm::IsaPred<ProduceOp, ConsumeOp>))
    return emitOpError("can be used only by tile.produce and tile.consume");
  return success();
}

LogicalResult ProduceOp::verify() {
  auto ring = getRing().getDefiningOp<RingOp>();
  if (!ring || getSources().size() != ring.getParts().size() ||
      getSources().size() != getTransposed().size())
    return emitOpError("needs a tile.ring, and a source for each of its parts");
  for (auto [source, part, transposed] :
       llvm::zip_equal(getSources(), ring.getPartTypes(), getTransposed()))
    if (failed(verifyCopy(*this, source, cast<ViewType>(part), transposed)))
      return failure();
    else if (bool isView = isa<ViewType>(source.getType());
             ring.getProducer() ? !isView
                                : ring.getAsync() && isView &&
                                      (source.getType() != part || transposed))
      return emitOpError(isView ? "can start copies of views only as they are"
                                : "can give a producer only views");
  auto next = dyn_cast_if_present<ConsumeOp>(
      findUser(ring, llvm::make_range(std::next((*this)->getIterator()),
                                      (*this)->getBlock()->end())));
  while (next && next.getRing() != ring)
    next = dyn_cast<ConsumeOp>(findUser(ring, next.getBody().getOps()));
  if (!next)
    return emitOpError("must be followed by a tile.consume of its ring");
  return success();
}

LogicalResult ConsumeOp::verifyRegions() {
  Operation *last = nullptr;
  for (Operation *at = *this; !last && isa<ConsumeOp>(at);
       at = at->getParentOp())
    last =
        findUser(getRing(), llvm::reverse(llvm::make_range(
                                at->getBlock()->begin(), at->getIterator())));
  if (!isa_and_present<ProduceOp>(last))
    return emitOpError("must follow a tile.produce of its ring");
  if (findUser(getRing(), getBody().getOps()))
    return emitOpError("cannot use its ring again in its body");
  if (llvm::any_of(getResultTypes(), llvm::IsaPred<ViewType>))
    return emitOpError("cannot give a view, which would outlive the slot");
  return verifyBody(getBody(), getRing().getDefiningOp<RingOp>().getPartTypes(),
                    getResultTypes());
}

Operation *tile::findStartOfLoads(Operation *loop) {
  if (loop->getPrevNode() || !isa<ConsumeOp>(loop->getParentOp()))
    return loop;
  // The filling may have been lowered.
  auto isOfFilling = [](Operation *op) {
    return isa<ProduceOp, CopyOp, gpu::BarrierOp>(op) ||
           (isa<ViewOp>(op) &&
            llvm::all_of(op->getUsers(), llvm::IsaPred<CopyOp>));
  };
  Operation *start = loop->getParentOp();
  while (start->getPrevNode() && isOfFilling(start->getPrevNode()))
    start = start->getPrevNode();
  return start;
}

LogicalResult CopyOp::verify() {
  return verifyCopy(*this, getSource(), getDestination().getType(),
                    getTransposed());
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

LogicalResult MmaOp::verify() {
  TileType sums = getAccumulator().getType();
  ViewType a = getViewType(getA()), b = getB().getType();
  if (auto tile = dyn_cast<TileType>(getA().getType());
      tile && (!tile.getLayout() || !isMatrix(getA())))
    return emitOpError("needs an A that is a view, or has a layout");
  if (a.getShape()[getTransposeA()] != sums.getRows() ||
      a.getShape()[!getTransposeA()] * (getPositions() ? 2 : 1) != getDepth() ||
      b.getShape()[!getTransposeB()] != sums.getColumns())
    return emitOpError() << "cannot multiply " << a << " by " << b << " into "
                         << sums;
  for (Value factor : {getA(), Value(getB()), Value(getSecondB())})
    if (auto view = factor ? factor.getDefiningOp<ViewOp>() : nullptr;
        view && view.getClamped())
      return emitOpError("cannot take a clamped view");
  if (getPositions() &&
      (getTransposeA() ||
       getPositions().getType() !=
           ViewType::get(getContext(),
                         {sums.getRows(), std::max<int64_t>(getDepth() / 8, 1)},
                         IntegerType::get(getContext(), 8))))
    return emitOpError("needs a byte of positions for each 8 of K in each row "
                       "of an A that is not transposed");
  Type sum = sums.getElementType();
  bool hasRawCodes = getScaleA() && !getScalesB().empty() && sum.isF32();
  // Small integers may be staged as the f16 that hold them exactly.
  for (Type type : {a.getElementType(), b.getElementType()})
    if (!canWiden(type, sum) && !(type.isF16() && sum.isInteger()) &&
        !(hasRawCodes && type.isInteger(8)))
      return emitOpError() << "cannot sum " << type << " in " << sum;
  if (sums.getProducts() != (getSecondB() ? 2 : 1) ||
      (getSecondB() && getSecondB().getType() != b))
    return emitOpError(
        "needs a pair of accumulators for, and only for, two B of one type");

  SmallVector<Value, 3> scales(getScalesB());
  if (getScaleA())
    scales.push_back(getScaleA());
  auto hasCodes = [](Value view) {
    auto op = view.getDefiningOp<ViewOp>();
    return op && op.getCodes();
  };
  if (!llvm::all_of(scales, hasCodes) ||
      !llvm::is_contained({int64_t(0), sums.getProducts()},
                          int64_t(getScalesB().size())))
    return emitOpError(
        "takes scales only from a view of codes for each factor");
  return success();
}

LogicalResult MapOp::verifyRegions() {
  TileType result = getResult().getType();
  SmallVector<Type> arguments;
  for (Type type : getInputs().getTypes()) {
    auto input = cast<TileType>(type);
    if (input.getLayout() != result.getLayout() ||
        input.getShape() !=
            result.getShape().take_front(input.isPerRow() ? 1 : 2))
      return emitOpError() << "cannot make " << result << " from " << input;
    arguments.push_back(input.getElementType());
  }
  if (getBody().getNumArguments() > arguments.size())
    arguments.append(result.getShape().size(), IndexType::get(getContext()));
  return verifyScalarBody(getBody(), arguments, result.getElementType());
}

/// A map that passes an input on is that input.
OpFoldResult MapOp::fold(FoldAdaptor) {
  Value element = getBody().front().getTerminator()->getOperand(0);
  for (auto [input, argument] :
       llvm::zip(getInputs(), getBody().getArguments()))
    if (argument == element && input.getType() == getType())
      return input;
  return nullptr;
}

LogicalResult ReduceOp::verifyRegions() {
  TileType input = getInput().getType();
  Type element = input.getElementType();
  if (input.isPerRow() ||
      getType() != TileType::get(getContext(), input.getRows(), element,
                                 input.getLayout()))
    return emitOpError() << "must give a number for each row of " << input;
  return verifyScalarBody(getBody(), {element, element}, element);
}
