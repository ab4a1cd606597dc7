//===- Pipelines.h - The passes, in order ---------------------------------===//

#ifndef MCEMM_PIPELINES_PIPELINES_H
#define MCEMM_PIPELINES_PIPELINES_H

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassOptions.h"

namespace mcemm {

struct GemmToMSLOptions : mlir::PassPipelineOptions<GemmToMSLOptions> {
  Option<std::string> target{
      *this, "target",
      llvm::cl::desc("The GPU family, in place of the module's gemm.target")};
  Option<bool> strict{
      *this, "strict",
      llvm::cl::desc("Fail on a function that cannot be compiled whole, "
                     "instead of leaving it alone")};
  Option<bool> explain{
      *this, "explain",
      llvm::cl::desc("Say in a remark how each schedule was chosen")};
};

/// Adds to `pm`, which runs on a module, the passes that take functions of
/// `gemm` ops to `msl` kernels and programs.
void buildGemmToMSLPipeline(mlir::OpPassManager &pm,
                            const GemmToMSLOptions &options = {});

} // namespace mcemm

#endif // MCEMM_PIPELINES_PIPELINES_H
