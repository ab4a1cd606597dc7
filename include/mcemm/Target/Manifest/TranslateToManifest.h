//===- TranslateToManifest.h - The manifest of a module of kernels --------===//

#ifndef MCEMM_TARGET_MANIFEST_TRANSLATETOMANIFEST_H
#define MCEMM_TARGET_MANIFEST_TRANSLATETOMANIFEST_H

#include "mcemm/Manifest/Manifest.h"
#include "mlir/IR/BuiltinOps.h"

namespace mcemm {

/// Describes each `msl.program` of a verified module whose source will be
/// in `sourceFile`. Fails, with one located error, if that source cannot be
/// printed or no program launches one of its kernels.
mlir::FailureOr<manifest::Manifest> buildManifest(mlir::ModuleOp module,
                                                  llvm::StringRef sourceFile);

} // namespace mcemm

#endif // MCEMM_TARGET_MANIFEST_TRANSLATETOMANIFEST_H
