//===- DropBarriers.cpp - Barriers that others make needless --------------===//
//
// Each ring and each reduction places the barriers that it would need if it
// were alone. Where several take turns, one's barriers often serve another.
//
//===----------------------------------------------------------------------===//

#include "mcemm/Conversion/TileToSimt/Patterns.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mcemm;

namespace {
/// What the ops between two barriers do to threadgroup memory.
struct Accesses {
  void add(Operation *op);
  bool conflictsWith(const Accesses &other) const {
    return isUnknown || other.isUnknown || llvm::any_of(buffers, [&](auto own) {
             auto theirs = other.buffers.find(own.first);
             return theirs != other.buffers.end() &&
                    (own.second || theirs->second);
           });
  }

  /// For each buffer that they use, whether they write it.
  llvm::SmallDenseMap<Value, bool> buffers;
  bool isUnknown = false;
};
} // namespace

void Accesses::add(Operation *op) {
  if (isa<tile::ViewOp>(op)) // What was lowered has left it with no users.
    return;
  isUnknown |=
      isa<gpu::BarrierOp>(op) ||
      !isa<arith::ArithDialect, gpu::GPUDialect, math::MathDialect,
           memref::MemRefDialect, scf::SCFDialect, simt::SimtDialect,
           tensor::TensorDialect, vector::VectorDialect>(op->getDialect());
  for (Value operand : op->getOperands()) {
    if (!isInAddressSpace(operand.getType(), gpu::AddressSpace::Workgroup))
      continue;
    isUnknown |= !operand.getDefiningOp<memref::AllocaOp>() ||
                 !isa<simt::ReadOp, simt::LoadFragmentOp, simt::WriteOp>(op);
    buffers[operand] |= isa<simt::WriteOp>(op);
  }
}

/// Whether no thread can have used threadgroup memory before it comes to `op`.
static bool comesFirst(Operation *op) {
  Accesses accesses;
  for (; !isa<tile::GridOp>(op); op = op->getParentOp()) {
    if (!isa<scf::IfOp, tile::GridOp>(op->getParentOp()))
      return false;
    for (Operation *before = op; (before = before->getPrevNode());)
      before->walk([&](Operation *inner) { accesses.add(inner); });
  }
  return accesses.buffers.empty();
}

void tile::dropNeedlessBarriers(GridOp grid) {
  for (gpu::BarrierOp barrier : collect<gpu::BarrierOp>(grid)) {
    // Up to the next barrier of this block, or the one before.
    auto gather = [&](Operation *(*step)(Operation *)) {
      Accesses accesses;
      Operation *op = step(barrier);
      for (; op && !isa<gpu::BarrierOp>(op); op = step(op))
        op->walk([&](Operation *inner) { accesses.add(inner); });
      accesses.isUnknown |= !op;
      return accesses;
    };
    Accesses before = gather([](Operation *op) { return op->getPrevNode(); }),
             after = gather([](Operation *op) { return op->getNextNode(); });
    if (!before.conflictsWith(after) || comesFirst(barrier))
      barrier.erase();
  }
}
