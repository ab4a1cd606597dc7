//===- SplitKernels.h - Parting a host's module from its kernels ----------===//

#ifndef MCEMM_PIPELINES_SPLITKERNELS_H
#define MCEMM_PIPELINES_SPLITKERNELS_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mcemm {

/// Moves the `msl` ops of `host`, and the functions that they call, into a new
/// module for the translators. What stays is the host's own, with a declaration
/// for each kernel that it calls, and needs none of mcemm's dialects.
mlir::OwningOpRef<mlir::ModuleOp> takeKernels(mlir::ModuleOp host);

/// Registers `--split-kernels`, which does that and keeps one of the two
/// modules.
void registerSplitKernelsPass();

} // namespace mcemm

#endif // MCEMM_PIPELINES_SPLITKERNELS_H
