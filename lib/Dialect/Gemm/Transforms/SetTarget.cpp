//===- SetTarget.cpp - Naming the GPU family ------------------------------===//

#include "mcemm/Dialect/Gemm/Transforms/Passes.h"

namespace mcemm::gemm {
#define GEN_PASS_DEF_SETTARGETPASS
#include "mcemm/Dialect/Gemm/Transforms/Passes.h.inc"
} // namespace mcemm::gemm

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;

namespace {
struct SetTarget : gemm::impl::SetTargetPassBase<SetTarget> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto attr =
        TargetAttr::getChecked([&] { return emitError(module.getLoc()); },
                               &getContext(), StringRef(target));
    if (!attr)
      return signalPassFailure();
    module.walk([](Operation *op) { op->removeDiscardableAttr(kTargetAttr); });
    module->setAttr(kTargetAttr, attr);
  }
};
} // namespace
