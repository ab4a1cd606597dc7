//===- SwizzleGrid.cpp - Reordering the tiles of a grid -------------------===//

#include "mcemm/Dialect/Gemm/Transforms/KernelBuilder.h"
#include "mcemm/Dialect/Gemm/Transforms/Passes.h"

namespace mcemm::gemm {
#define GEN_PASS_DEF_SWIZZLEGRIDPASS
#include "mcemm/Dialect/Gemm/Transforms/Passes.h.inc"
} // namespace mcemm::gemm

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;

static void swizzle(GridOp grid, int64_t height) {
  KernelBuilder b(grid);
  Index rows = b.index(grid.getCountY());
  grid.getCountXMutable().set(b.index(grid.getCountX()) * height);
  grid.getCountYMutable().set(rows.ceilDiv(height));

  Block &body = grid.getBody().front();
  auto work =
      llvm::to_vector(llvm::make_pointer_range(body.without_terminator()));
  auto usesX =
      llvm::to_vector(llvm::make_pointer_range(body.getArgument(0).getUses()));
  auto usesY =
      llvm::to_vector(llvm::make_pointer_range(body.getArgument(1).getUses()));

  b.setInsertionPointToStart(&body);
  Index x = b.index(body.getArgument(0)), y = b.index(body.getArgument(1));
  Index row = y, column = x;
  b.commented("Neighbouring threadgroups go down " + Twine(height) +
                  " rows of tiles, and so share their loads of B.",
              [&] {
                row = y * height;
                row = (row + x % height).named("tile_row");
                column = (x / height).named("tile_col");
              });
  for (OpOperand *use : usesX)
    use->set(column);
  for (OpOperand *use : usesY)
    use->set(row);

  if (rows.getConstant() && *rows.getConstant() % height == 0)
    return;
  b.when(row < rows, [&] {
    for (Operation *op : work)
      op->moveBefore(b.getInsertionBlock()->getTerminator());
  });
}

namespace {
struct SwizzleGrid : gemm::impl::SwizzleGridPassBase<SwizzleGrid> {
  void runOnOperation() override {
    getOperation().walk([](GridOp grid) {
      if (int64_t height = grid.getChoices().swizzle; height > 1)
        swizzle(grid, height);
    });
  }
};
} // namespace
