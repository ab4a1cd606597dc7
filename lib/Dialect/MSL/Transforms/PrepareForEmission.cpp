//===- PrepareForEmission.cpp - Write the emission plan into the IR -------===//

#include "mcemm/Dialect/MSL/Transforms/EmissionPlan.h"
#include "mcemm/Dialect/MSL/Transforms/Passes.h"

#include "mcemm/Support/Hints.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mcemm::msl {
#define GEN_PASS_DEF_PREPAREFOREMISSION
#include "mcemm/Dialect/MSL/Transforms/Passes.h.inc"
} // namespace mcemm::msl

using namespace mlir;
using namespace mcemm;
using namespace mcemm::msl;

constexpr StringLiteral kVariablesAttr = "mcemm.variables";

static void recordPlan(FunctionOpInterface function, const ModulePlan &module) {
  FunctionPlan plan(function, module);
  Builder builder(function.getContext());
  auto getName = [&](Value value) -> Attribute {
    return builder.getStringAttr(plan.getVariable(value)->name);
  };

  for (BlockArgument argument : function.getArguments())
    function.setArgAttr(argument.getArgNumber(), kNameHint, getName(argument));

  function.getFunctionBody().walk([&](Operation *op) {
    bool hasVariables = op->getNumResults() != 0 && plan.isStatement(op);
    if (hasVariables && op->getNumRegions() != 0)
      op->setAttr(kVariablesAttr, builder.getArrayAttr(llvm::map_to_vector(
                                      op->getResults(), getName)));
    if (auto loop = dyn_cast<scf::ForOp>(op))
      op->setAttr(kNameHint, getName(loop.getInductionVar()));
    else if (hasVariables)
      op->setAttr(kNameHint, getName(op->getResult(0)));
    else if (!op->hasTrait<OpTrait::ConstantLike>())
      op->removeAttr(kNameHint);
  });
}

namespace {
struct PrepareForEmissionPass
    : msl::impl::PrepareForEmissionBase<PrepareForEmissionPass> {
  void runOnOperation() override {
    FailureOr<ModulePlan> plan = ModulePlan::create(getOperation());
    if (failed(plan))
      return signalPassFailure();
    for (auto &[symbol, helper] : plan->helpers)
      recordPlan(helper.function, *plan);
    for (KernelOp kernel : plan->kernels)
      recordPlan(kernel, *plan);
  }
};
} // namespace
