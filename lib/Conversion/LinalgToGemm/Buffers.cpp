//===- Buffers.cpp - From memrefs to tensors ------------------------------===//
//
// Fusion works on values. So this step follows what each buffer holds through
// the function, and stores only the last contents of each argument:
//
//   linalg.fill ins(%zero) outs(%d)       %0 = bufferization.to_tensor %d
//   linalg.matmul ins(%a, %b) outs(%d)    %1 = linalg.fill ins(%zero) outs(%0)
//                                         %2 = linalg.matmul ins(...) outs(%1)
//                                         materialize_in_destination %2 in %d
//
//===----------------------------------------------------------------------===//

#include "Import.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::importer;

using bufferization::MaterializeInDestinationOp;
using bufferization::ToTensorOp;

static bool isMemRef(Value value) {
  return isa<BaseMemRefType>(value.getType());
}

namespace {
class BufferContents {
public:
  explicit BufferContents(func::FuncOp function);

  /// Does on tensors what `op`, which has a memref operand or result, does.
  LogicalResult convert(Operation *op, Refuse refuse);
  void convertReturn(func::ReturnOp op);
  void storeArguments();

private:
  /// A memref is an argument, an allocation, or a view of all of another one.
  Value load(Value memref);
  void store(Value tensor, Value memref);
  void convertLinalgOp(linalg::LinalgOp op);

  func::FuncOp function;
  OpBuilder b;
  DenseMap<Value, Value> contents;
};
} // namespace

BufferContents::BufferContents(func::FuncOp function)
    : function(function), b(function.getBody()) {
  for (Value argument : function.getArguments())
    if (isMemRef(argument))
      contents[argument] = ToTensorOp::create(
          b, argument.getLoc(),
          memref::getTensorTypeFromMemRefType(argument.getType()), argument,
          /*restrict=*/true);
}

Value BufferContents::load(Value memref) {
  if (Value tensor = contents.lookup(memref))
    return tensor;
  Operation *view = memref.getDefiningOp();
  Value source = load(view->getOperand(0));
  if (auto op = dyn_cast<memref::CollapseShapeOp>(view))
    source = collapse(b, source, op.getReassociationIndices());
  else if (auto op = dyn_cast<memref::ExpandShapeOp>(view))
    source = expand(b, source, op.getReassociationIndices(),
                    op.getMixedOutputShape());
  return castTo(b, source, getShape(memref));
}

void BufferContents::store(Value tensor, Value memref) {
  tensor = castTo(b, tensor, getShape(memref));
  if (contents.contains(memref)) {
    contents[memref] = tensor;
    return;
  }
  Operation *view = memref.getDefiningOp();
  Value source = view->getOperand(0);
  if (auto op = dyn_cast<memref::CollapseShapeOp>(view))
    tensor = expand(b, tensor, op.getReassociationIndices(),
                    getSizes(b, load(source)));
  else if (auto op = dyn_cast<memref::ExpandShapeOp>(view))
    tensor = collapse(b, tensor, op.getReassociationIndices());
  store(tensor, source);
}

void BufferContents::convertLinalgOp(linalg::LinalgOp op) {
  SmallVector<Value> operands = op->getOperands();
  for (Value &operand : operands)
    if (isMemRef(operand))
      operand = load(operand);
  TypeRange types(ValueRange(operands).take_back(op.getNumDpsInits()));
  Operation *onTensors = clone(b, op.getOperation(), types, operands);
  for (auto [result, output] :
       llvm::zip_equal(onTensors->getResults(), op.getDpsInits()))
    store(result, output);
}

LogicalResult BufferContents::convert(Operation *op, Refuse refuse) {
  b.setInsertionPoint(op);
  Location loc = op->getLoc();
  if (isa<linalg::LinalgOp>(op) && failed(checkOp(op, refuse)))
    return failure();
  if (llvm::any_of(op->getResultTypes(), llvm::IsaPred<UnrankedMemRefType>))
    return refuse(op, "kernels need ranked memrefs");
  bool isKnown = true;
  TypeSwitch<Operation *>(op)
      .Case([&](linalg::LinalgOp op) { convertLinalgOp(op); })
      .Case<memref::AllocOp, memref::AllocaOp>([&](auto op) {
        contents[op] = tensor::EmptyOp::create(b, loc, op.getType().getShape(),
                                               op.getType().getElementType(),
                                               op.getDynamicSizes());
      })
      .Case([&](memref::CopyOp op) {
        store(load(op.getSource()), op.getTarget());
      })
      .Case([&](memref::DimOp op) {
        op.replaceAllUsesWith(
            tensor::DimOp::create(b, loc, load(op.getSource()), op.getIndex())
                .getResult());
      })
      .Case([&](ToTensorOp op) { op.replaceAllUsesWith(load(op.getBuffer())); })
      .Case([&](MaterializeInDestinationOp op) {
        store(op.getSource(), op.getDest());
      })
      .Case([&](memref::DeallocOp op) {
        // Freeing an argument is not a kernel's to do.
        isKnown = !isa<BlockArgument>(op.getMemref());
      })
      .Case<memref::CastOp, memref::CollapseShapeOp, memref::ExpandShapeOp>(
          [](auto) {})
      .Default([&](Operation *) { isKnown = false; });
  if (isKnown)
    return success();
  if (isa<memref::SubViewOp>(op))
    return refuse(op, "take the view in the caller, and pass a strided memref");
  // This refuses, with the reason that suits the op.
  if (failed(checkOp(op, refuse)))
    return failure();
  return refuse(op, "it works on memrefs");
}

void BufferContents::convertReturn(func::ReturnOp op) {
  b.setInsertionPoint(op);
  SmallVector<Value> results;
  BitVector dropped;
  for (Value result : op.getOperands()) {
    dropped.push_back(isMemRef(result) && isa<BlockArgument>(result));
    if (!dropped.back())
      results.push_back(isMemRef(result) ? load(result) : result);
  }
  op->setOperands(results);
  (void)function.eraseResults(dropped);
  function.setType(
      b.getFunctionType(function.getArgumentTypes(), op.getOperandTypes()));
}

void BufferContents::storeArguments() {
  b.setInsertionPoint(function.front().getTerminator());
  for (Value argument : function.getArguments()) {
    Value tensor = contents.lookup(argument);
    auto loaded = tensor ? tensor.getDefiningOp<ToTensorOp>() : nullptr;
    if (tensor && !(loaded && loaded.getBuffer() == argument))
      MaterializeInDestinationOp::create(b, tensor.getLoc(), Type(), tensor,
                                         argument, /*restrict=*/false,
                                         /*writable=*/true);
  }
}

LogicalResult importer::convertBuffers(func::FuncOp function,
                                       bool mayChangeResults, Refuse refuse) {
  SmallVector<Operation *> ops;
  for (Operation &op : function.front().without_terminator())
    if (llvm::any_of(op.getOperands(), isMemRef) ||
        llvm::any_of(op.getResults(), isMemRef))
      ops.push_back(&op);
  BufferContents contents(function);
  for (Operation *op : ops)
    if (failed(contents.convert(op, refuse)))
      return failure();

  auto terminator = cast<func::ReturnOp>(function.front().getTerminator());
  if (llvm::any_of(terminator.getOperands(), isMemRef)) {
    if (!mayChangeResults)
      return refuse(terminator, "it returns a memref");
    contents.convertReturn(terminator);
  }
  contents.storeArguments();
  for (Operation *op : llvm::reverse(ops)) {
    // What is left is in the region of an op that the import does not know.
    if (!op->use_empty())
      return refuse(function.front().findAncestorOpInBlock(**op->user_begin()),
                    "its body uses a memref");
    op->erase();
  }
  return success();
}

void importer::copyOverwrittenViews(func::FuncOp function) {
  auto stores = llvm::to_vector(function.getOps<MaterializeInDestinationOp>());
  if (stores.empty())
    return;
  OpBuilder b(stores.front());
  auto protect = [&](OpOperand &use) {
    Value view = use.get();
    auto loaded = skipReshapes(view).getDefiningOp<ToTensorOp>();
    if (loaded && llvm::any_of(stores, [&](MaterializeInDestinationOp store) {
          return store.getDest() == loaded.getBuffer();
        }))
      use.set(
          createCopy(b, view.getLoc(), getSizes(b, view), Read::inPlace(view)));
  };
  for (MaterializeInDestinationOp store : stores)
    protect(store.getSourceMutable());
  llvm::for_each(function.front().getTerminator()->getOpOperands(), protect);
}
