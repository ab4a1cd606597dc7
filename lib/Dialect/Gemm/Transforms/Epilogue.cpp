//===- Epilogue.cpp - Helpers for the ops that have an epilogue -----------===//

#include "Epilogue.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;

Block &gemm::spellOutEpilogue(EpilogueOpInterface op) {
  auto type = cast<ShapedType>(op->getResult(0).getType());
  ImplicitLocOpBuilder b(op->getLoc(), op->getContext());
  if (op.getEpilogue().empty()) {
    Value sum = b.createBlock(&op.getEpilogue(), {}, b.getF32Type(), b.getLoc())
                    ->getArgument(0);
    Type element = type.getElementType();
    if (element.getIntOrFloatBitWidth() < 32)
      sum = arith::TruncFOp::create(b, element, sum);
    else if (!element.isF32())
      sum = arith::ExtFOp::create(b, element, sum);
    YieldOp::create(b, sum);
  }
  Block &block = op.getEpilogue().front();
  while (int64_t(getPosition(block).size()) < type.getRank())
    block.addArgument(b.getIndexType(), b.getLoc());
  return block;
}

bool gemm::readsOwnPosition(ElementOp read) {
  auto results = cast<ShapedType>(read->getParentOp()->getResult(0).getType());
  if (results.getRank() != int64_t(read.getIndices().size()))
    return false;
  return llvm::all_of(llvm::enumerate(read.getIndices()), [&](auto index) {
    std::optional<unsigned> dim = getPositionDim(index.value());
    return dim ? *dim == index.index() : results.getDimSize(index.index()) == 1;
  });
}
