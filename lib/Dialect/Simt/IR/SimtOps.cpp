//===- SimtOps.cpp - The ops of threads and hosts -------------------------===//

#include "mcemm/Dialect/Gemm/IR/Verify.h"
#include "mcemm/Dialect/Simt/IR/Simt.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;
using namespace mcemm::simt;

//===----------------------------------------------------------------------===//
// Thread level
//===----------------------------------------------------------------------===//

/// For an access to a `type`. A vector may hold the parts of complex numbers.
static LogicalResult verifyElements(Operation *op, Value matrix,
                                    ValueRange indices, Type type) {
  Type element = getElementTypeOrSelf(type);
  bool isVector = isa<VectorType>(type);
  if (auto complex = dyn_cast<ComplexType>(getElementTypeOrSelf(matrix));
      complex && isVector && complex.getElementType() == element)
    element = complex;
  return verifyWindow(op, matrix, indices, element, isVector);
}

LogicalResult ReadOp::verify() {
  if (bool(getFirst()) != bool(getEnd()) ||
      (getEnd() && !isa<VectorType>(getType())))
    return emitOpError("can be partial only with a vector, a first and an end");
  if (getEnd() && isa<ComplexType>(getElementTypeOrSelf(getMatrix())))
    return emitOpError("cannot be partial in a complex matrix");
  Type element = getElementTypeOrSelf(getType()),
       stored = getElementTypeOrSelf(getMatrix());
  if (!stored.isInteger(8) || getEnd() || !element.isIntOrFloat() ||
      element.getIntOrFloatBitWidth() <= 8)
    return verifyElements(*this, getMatrix(), getIndices(), getType());
  if (8 * getAlign() < element.getIntOrFloatBitWidth())
    return emitOpError() << "reads bytes as " << element
                         << ", but is aligned to " << getAlign();
  return verifyWindow(*this, getMatrix(), getIndices(), stored,
                      /*leastRank=*/1);
}

LogicalResult WriteOp::verify() {
  return verifyElements(*this, getMatrix(), getIndices(), getValue().getType());
}

LogicalResult PrefetchOp::verify() {
  return verifyIndexCount(*this, getMatrix(), getIndices());
}

LogicalResult ReinterpretOp::verify() {
  auto getBits = [](Type type) -> int64_t {
    Type element = getElementTypeOrSelf(type);
    if (!element.isIntOrFloat() || element.getIntOrFloatBitWidth() % 8 != 0)
      return 0;
    auto vector = dyn_cast<VectorType>(type);
    return element.getIntOrFloatBitWidth() *
           (vector ? vector.getNumElements() : 1);
  };
  int64_t bits = getBits(getValue().getType());
  if (bits == 0 || bits != getBits(getType()))
    return emitOpError() << "needs integers or floats that fill as many bytes, "
                            "not "
                         << getValue().getType() << " and " << getType();
  return success();
}

LogicalResult StoreOp::verify() {
  auto owner = (*this)->getParentOfType<EpilogueOpInterface>();
  if (!owner || owner->getNumResults() == 0 || owner.getEpilogue().empty())
    return emitOpError("must be in a grid");
  if (failed(verifyIndexCount(*this, owner->getResult(0), getIndices())))
    return failure();
  if (getBuffer() &&
      (owner->getNumResults() != 1 ||
       failed(verifyWindow(*this, getBuffer(), getPlace(),
                           getElementTypeOrSelf(owner->getResult(0)), 1))))
    return emitOpError("can go into a buffer only for a single result");
  Block &epilogue = owner.getEpilogue().front();
  TypeRange each = TypeRange(epilogue.getArgumentTypes())
                       .drop_back(getPosition(epilogue).size());
  SmallVector<Type> expected;
  for (int neighbours = 1; neighbours <= 4; ++neighbours) {
    llvm::append_range(expected, each);
    if (neighbours != 3 && llvm::equal(getSums().getTypes(), expected))
      return success();
  }
  return emitOpError() << "takes the epilogue's sums (" << each
                       << ") for 1, 2 or 4 neighbours";
}

LogicalResult LoadFragmentOp::verify() {
  if (getStride() && getIndices().size() != 1)
    return emitOpError("has a stride only with a flat buffer");
  return verifyWindow(*this, getMatrix(), getIndices(),
                      getType().getElementType(), getStride() ? 1 : 2);
}

OpFoldResult ReadOp::fold(FoldAdaptor) {
  if (getCondition() && matchPattern(getCondition(), m_Zero()))
    return Builder(getContext()).getZeroAttr(getType());
  if (getCondition() && matchPattern(getCondition(), m_One()))
    getConditionMutable().clear();
  else if (failed(memref::foldMemRefCast(*this)))
    return {};
  return getResult();
}

LogicalResult WriteOp::fold(FoldAdaptor, SmallVectorImpl<OpFoldResult> &) {
  return memref::foldMemRefCast(*this);
}

OpFoldResult LoadFragmentOp::fold(FoldAdaptor) {
  return succeeded(memref::foldMemRefCast(*this)) ? getResult() : Value();
}

OpFoldResult OffsetOp::fold(FoldAdaptor) {
  return isZeroInteger(getDistance()) ? getBase() : Value();
}

OpFoldResult ReinterpretOp::fold(FoldAdaptor) {
  if (getValue().getType() == getType())
    return getValue();
  auto earlier = getValue().getDefiningOp<ReinterpretOp>();
  if (!earlier)
    return {};
  getValueMutable().assign(earlier.getValue());
  return getResult();
}

OpFoldResult FragmentGetOp::fold(FoldAdaptor) {
  if (getFragment().getDefiningOp<ZeroFragmentOp>())
    return FloatAttr::get(getType(), 0.0);
  auto set = getFragment().getDefiningOp<FragmentSetOp>();
  return set && isEqualConstantIntOrValue(set.getPosition(), getPosition())
             ? set.getValue()
             : Value();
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

OpFoldResult GateOp::fold(FoldAdaptor adaptor) {
  if (isZeroInteger(getCount()))
    return getCount();
  auto size = dyn_cast_if_present<IntegerAttr>(adaptor.getSize());
  if (!size)
    return {};
  uint64_t value = size.getValue().getZExtValue();
  if (value >= getLeast() && value <= getMost().value_or(value))
    return getCount();
  return IntegerAttr::get(getType(), 0);
}

static bool isKnownToHold(Value lhs, Value rhs, bool atLeast) {
  std::optional<int64_t> left = getConstantIntValue(lhs),
                         right = getConstantIntValue(rhs);
  return lhs == rhs ||
         (left && right && (atLeast ? *left >= *right : left == right));
}

LogicalResult RequireOp::canonicalize(RequireOp op, PatternRewriter &rewriter) {
  if (!isKnownToHold(op.getLhs(), op.getRhs(), op.getAtLeast()))
    return failure();
  rewriter.eraseOp(op);
  return success();
}

static void require(KernelBuilder &b, Value lhs, Value rhs, bool atLeast) {
  if (!isKnownToHold(lhs, rhs, atLeast))
    RequireOp::create(b, lhs, rhs, atLeast);
}

Index simt::readIndex(KernelBuilder &b, Value matrix, ArrayRef<Index> at) {
  SmallVector<Value> indices(at.begin(), at.end());
  Value element = ReadOp::create(b, b.getI32Type(), matrix, indices, Value(),
                                 Value(), Value(), sizeof(int32_t));
  return b.index(arith::IndexCastUIOp::create(b, b.getIndexType(), element));
}

void simt::requireEqual(KernelBuilder &b, Index lhs, Index rhs) {
  require(b, lhs, rhs, /*atLeast=*/false);
}

void simt::requireAtLeast(KernelBuilder &b, Index lhs, Index rhs) {
  require(b, lhs, rhs, /*atLeast=*/true);
}

void simt::requireFits(KernelBuilder &b, Index size) {
  if (size.getConstant() || Value(size).getDefiningOp<arith::MulIOp>())
    requireAtLeast(b, b.index(kMaxSize), size);
}

std::pair<Index, Index> mcemm::simt::separateGates(KernelBuilder &b,
                                                   Value count) {
  auto gate = count.getDefiningOp<GateOp>();
  if (!gate)
    return {b.index(count), b.index(isZeroInteger(count) ? 0 : 1)};
  auto [open, factor] = separateGates(b, gate.getCount());
  return {open,
          b.index(GateOp::create(b, factor, gate.getSize(), gate.getLeast(),
                                 gate.getMostAttr(), gate.getAdvisory()))};
}

SmallVector<Index, 3> mcemm::simt::splitPlace(Index id,
                                              ArrayRef<Index> counts) {
  // A count of 0 leaves no threadgroup to divide by it.
  auto isTrivial = [](Index count) {
    return count.getConstant().value_or(2) <= 1;
  };
  SmallVector<Index, 3> digits;
  for (auto [axis, count] : llvm::enumerate(counts)) {
    if (isTrivial(count)) {
      digits.push_back(id * 0);
    } else if (llvm::all_of(counts.drop_front(axis + 1), isTrivial)) {
      digits.push_back(id);
    } else {
      digits.push_back(id % count);
      id = id / count;
    }
  }
  return digits;
}
