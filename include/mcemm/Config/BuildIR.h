//===- BuildIR.h - From a config's kernels to gemm IR ---------------------===//
//
// Internal.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_CONFIG_BUILDIR_H
#define MCEMM_CONFIG_BUILDIR_H

#include "mcemm/Config/Config.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mcemm::config {

/// Builds a module that has a problem-level function for each kernel, located
/// at the kernel's line in `fileName`.
mlir::OwningOpRef<mlir::ModuleOp> buildModule(mlir::MLIRContext &context,
                                              llvm::ArrayRef<Kernel> kernels,
                                              const gemm::Target &target,
                                              llvm::StringRef fileName);

} // namespace mcemm::config

#endif // MCEMM_CONFIG_BUILDIR_H
