//===- Tensors.cpp - What is known of a tensor before it has a buffer -----===//

#include "Tensors.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

#include <numeric>

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;

bool gemm::isReshape(Operation *op) {
  return isa_and_present<tensor::CastOp, tensor::CollapseShapeOp,
                         tensor::ExpandShapeOp>(op);
}

//===----------------------------------------------------------------------===//
// Sizes
//===----------------------------------------------------------------------===//

static Index getSizeOf(KernelBuilder &b, MatmulOp op, unsigned dim) {
  unsigned rank = cast<ShapedType>(op.getType(0)).getRank();
  if (dim == rank - 1)
    return getSize(b, op.getB(), op.getDimNOfB());
  if (dim == rank - 2)
    return getSize(b, op.getA(), op.getDimMOfA());
  return getSize(b, op.getA().getType().getRank() == 3 ? op.getA() : op.getB(),
                 0);
}

static Index getSizeOf(KernelBuilder &b, ElementwiseOp op, unsigned dim) {
  if (!op.getDynamicSizes().empty())
    return b.index(op.getDynamicSizes()[cast<ShapedType>(op.getType(0))
                                            .getDynamicDimIndex(dim)]);
  // In both ops that read, the indices are the tensor's last ones.
  Value position = op.getEpilogue().getArgument(dim);
  for (Operation &read : op.getEpilogue().front()) {
    if (!isa<ElementOp, SumSlicesOp>(read))
      continue;
    for (OpOperand &index : read.getOpOperands())
      if (index.get() == position)
        return getSize(b, read.getOperand(0),
                       index.getOperandNumber() - isa<ElementOp>(read));
  }
  llvm_unreachable("the verifier wants a source for each dynamic size");
}

static Index getSizeOf(KernelBuilder &b, tensor::CollapseShapeOp op,
                       unsigned dim) {
  Index size = b.index(1);
  ReassociationIndices group = op.getReassociationIndices()[dim];
  for (int64_t part : group)
    size = size * getSize(b, op.getSrc(), part);
  return size;
}

Index gemm::getSize(KernelBuilder &b, Value shaped, unsigned dim) {
  auto type = cast<ShapedType>(shaped.getType());
  if (!type.isDynamicDim(dim))
    return b.index(type.getDimSize(dim));
  auto ask = [&]() -> Index {
    Value position = b.index(dim);
    if (isa<MemRefType>(type))
      return b.index(memref::DimOp::create(b, shaped, position));
    return b.index(tensor::DimOp::create(b, shaped, position));
  };
  Operation *op = shaped.getDefiningOp();
  if (!op ||
      (op->getNumOperands() > 0 && isa<UnrankedTensorType, UnrankedMemRefType>(
                                       op->getOperand(0).getType())))
    return ask();
  return TypeSwitch<Operation *, Index>(op)
      .Case<MatmulOp, ElementwiseOp, tensor::CollapseShapeOp>(
          [&](auto op) { return getSizeOf(b, op, dim); })
      .Case([&](GridOp op) { return b.index(op.getSizes()[dim]); })
      .Case([&](tensor::ExpandShapeOp op) {
        return b.index(op.getOutputShape()[type.getDynamicDimIndex(dim)]);
      })
      .Case<tensor::CastOp, bufferization::ToTensorOp>(
          [&](Operation *op) { return getSize(b, op->getOperand(0), dim); })
      .Default([&](Operation *) { return ask(); });
}

SmallVector<Index> gemm::getSizes(KernelBuilder &b, Value shaped) {
  SmallVector<Index> sizes;
  for (int64_t dim : llvm::seq(cast<ShapedType>(shaped.getType()).getRank()))
    sizes.push_back(getSize(b, shaped, dim));
  return sizes;
}

SmallVector<Value> gemm::getDynamicSizes(KernelBuilder &b, Value shaped) {
  auto type = cast<ShapedType>(shaped.getType());
  SmallVector<Value> sizes;
  for (int64_t dim : llvm::seq(type.getRank()))
    if (type.isDynamicDim(dim))
      sizes.push_back(getSize(b, shaped, dim));
  return sizes;
}

void gemm::resolveSizes(Operation *root) {
  root->walk([](tensor::DimOp op) {
    std::optional<int64_t> dim = op.getConstantIndex();
    auto type = dyn_cast<RankedTensorType>(op.getSource().getType());
    Operation *source = op.getSource().getDefiningOp();
    if (!dim || !type || *dim < 0 || *dim >= type.getRank() ||
        !(isReshape(source) ||
          isa_and_present<EpilogueOpInterface, bufferization::ToTensorOp>(
              source)))
      return;
    KernelBuilder b(op);
    op.getResult().replaceAllUsesWith(getSize(b, op.getSource(), *dim));
    op.erase();
  });
}

Value gemm::getBound(Index size, int64_t extent) {
  std::optional<int64_t> fixed = size.getConstant();
  bool exact = fixed ? *fixed > 0 && *fixed % extent == 0 : extent == 1;
  return exact ? Value() : Value(size);
}

void gemm::require(KernelBuilder &b, Value condition) {
  if (condition)
    RequireOp::create(b, condition);
}

//===----------------------------------------------------------------------===//
// Ports
//===----------------------------------------------------------------------===//

static Port makePort(Type type, DictionaryAttr attributes) {
  return {cast<ShapedType>(type),
          attributes ? attributes : DictionaryAttr::get(type.getContext())};
}

Port Port::get(BlockArgument argument) {
  auto function = dyn_cast<func::FuncOp>(argument.getOwner()->getParentOp());
  return makePort(argument.getType(),
                  function && argument.getOwner()->isEntryBlock()
                      ? function.getArgAttrDict(argument.getArgNumber())
                      : nullptr);
}

std::optional<Port> Port::getDestination(OpOperand &use) {
  if (auto op = dyn_cast<func::ReturnOp>(use.getOwner()))
    return makePort(use.get().getType(),
                    op.getParentOp().getResultAttrDict(use.getOperandNumber()));
  if (auto op =
          dyn_cast<bufferization::MaterializeInDestinationOp>(use.getOwner()))
    if (auto argument = dyn_cast<BlockArgument>(op.getDest()))
      return get(argument);
  return std::nullopt;
}

int64_t Port::getPromisedAlignBytes() const {
  auto bytes = attributes.getAs<IntegerAttr>(kAlignAttr);
  return std::max<int64_t>(bytes ? bytes.getValue().getZExtValue() : 1,
                           getElementBytes(type));
}

bool Port::isDense() const {
  if (auto memref = dyn_cast<MemRefType>(type))
    return memref.getLayout().isIdentity();
  return !attributes.contains(kStridesAttr);
}

SmallVector<OpOperand *> gemm::findDestinations(Value tensor) {
  SmallVector<OpOperand *> uses;
  for (OpOperand &use : tensor.getUses()) {
    if (isReshape(use.getOwner()))
      uses.append(findDestinations(use.getOwner()->getResult(0)));
    else if (Port::getDestination(use))
      uses.push_back(&use);
  }
  return uses;
}

bool gemm::mayHaveGaps(Value tensor) {
  if (auto argument = dyn_cast<BlockArgument>(tensor))
    return !Port::get(argument).isDense();
  Operation *op = tensor.getDefiningOp();
  if (isReshape(op) || isa<bufferization::ToTensorOp>(op))
    return mayHaveGaps(op->getOperand(0));
  return llvm::any_of(findDestinations(tensor), [](OpOperand *use) {
    return !Port::getDestination(*use)->isDense();
  });
}

//===----------------------------------------------------------------------===//
// Storage
//===----------------------------------------------------------------------===//

/// Lowers the alignment to what holds `elements` further on.
static void stepBy(Problem::Operand &storage, int64_t elements) {
  storage.alignBytes =
      ShapedType::isDynamic(elements)
          ? storage.elementBytes
          : std::gcd(storage.alignBytes,
                     elements % storage.alignBytes * storage.elementBytes);
}

/// Lowers the alignment to what holds for every row of a dense `shape`.
static void stepByRows(Problem::Operand &storage, ArrayRef<int64_t> shape) {
  if (shape.size() > 1 &&
      llvm::any_of(shape.drop_back(), [](int64_t size) { return size != 1; }))
    stepBy(storage, shape.back());
}

static Problem::Operand getStorageAt(const Port &port) {
  Problem::Operand storage{getElementBytes(port.type),
                           port.getPromisedAlignBytes()};
  if (!port.type.hasRank())
    return storage;
  // The promise covers the strides that the caller gives, not those in the
  // type.
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  auto memref = dyn_cast<MemRefType>(port.type);
  if (memref && !port.isDense() &&
      succeeded(memref.getStridesAndOffset(strides, offset))) {
    storage.contiguous = strides.empty() || strides.pop_back_val() == 1;
    for (int64_t step : llvm::concat<int64_t>(strides, MutableArrayRef(offset)))
      if (!ShapedType::isDynamic(step))
        stepBy(storage, step);
    if (!storage.contiguous)
      storage.alignBytes = storage.elementBytes;
  } else if (port.isDense() && port.type.getRank() > 1 &&
             !ShapedType::isDynamic(port.type.getShape().back())) {
    stepByRows(storage, port.type.getShape());
  }
  return storage;
}

/// Whether `op` leaves rows as they are.
static bool keepsRows(tensor::ExpandShapeOp op) {
  TensorType finer = op.getType();
  SmallVector<ReassociationIndices, 4> groups = op.getReassociationIndices();
  return groups.empty() ||
         llvm::all_of(ArrayRef(groups.back()).drop_back(),
                      [&](int64_t dim) { return finer.getDimSize(dim) == 1; });
}

/// A result goes to a scratch buffer or straight to one of its destinations.
static Problem::Operand getStorageOfResult(Value tensor) {
  auto type = cast<ShapedType>(tensor.getType());
  Problem::Operand scratch{getElementBytes(type), kMaxAccessBytes};
  stepByRows(scratch, type.getShape());

  SmallVector<OpOperand *> destinations = findDestinations(tensor);
  Problem::Operand storage = scratch;
  // A tensor that is only returned can only end up there.
  if (destinations.size() == 1 && destinations.front()->get() == tensor &&
      isa<func::ReturnOp>(destinations.front()->getOwner()))
    storage.alignBytes = kMaxAccessBytes;
  for (OpOperand *use : destinations) {
    Problem::Operand there = getStorageAt(*Port::getDestination(*use));
    storage.alignBytes = std::min(storage.alignBytes, there.alignBytes);
    storage.contiguous &= there.contiguous;
  }
  return storage;
}

Problem::Operand gemm::getStorage(Value tensor) {
  if (auto argument = dyn_cast<BlockArgument>(tensor))
    return getStorageAt(Port::get(argument));
  Operation *op = tensor.getDefiningOp();
  if (isa<EpilogueOpInterface>(op))
    return getStorageOfResult(tensor);
  if (!isReshape(op) && !isa<bufferization::ToTensorOp>(op))
    return {getElementBytes(tensor.getType()),
            getElementBytes(tensor.getType())};

  Problem::Operand storage = getStorage(op->getOperand(0));
  if (auto expand = dyn_cast<tensor::ExpandShapeOp>(op))
    if (!keepsRows(expand))
      stepByRows(storage, expand.getType().getShape());
  // This may read a dense copy, which is aligned as its shape allows.
  if (auto collapse = dyn_cast<tensor::CollapseShapeOp>(op))
    if (mayHaveGaps(collapse.getSrc())) {
      storage.alignBytes = std::min(storage.alignBytes, kMaxAccessBytes);
      stepByRows(storage, collapse.getType().getShape());
    }
  return storage;
}
