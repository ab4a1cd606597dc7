//===- IR.h - Dialects, passes and translations, from C -------------------===//
//
// For compilers that use MLIR's C API. These functions work on the host's own
// contexts, so they are only in the static library mcemm::CAPI, which links
// against the host's MLIR.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_C_IR_H
#define MCEMM_C_IR_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Gemm, gemm);
MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(MSL, msl);

/// Adds mcemm's dialects, and the upstream ones that its passes read or write.
MLIR_CAPI_EXPORTED void mcemmRegisterDialects(MlirDialectRegistry registry);

/// Lets `mlirParsePassPipeline` find mcemm's passes and pipelines. MLIR's table
/// of passes has no lock, so call this before other threads parse pipelines.
MLIR_CAPI_EXPORTED void mcemmRegisterPasses(void);

/// Moves the kernels out of a host's module into a new one, which the caller
/// owns.
MLIR_CAPI_EXPORTED MlirModule mcemmTakeKernels(MlirModule host);

/// Gives `callback` the Metal source of a module of kernels. On failure it is
/// not called, and the context's diagnostic handlers are told why.
MLIR_CAPI_EXPORTED MlirLogicalResult mcemmTranslateToMSL(
    MlirModule module, MlirStringCallback callback, void *userData);

/// Likewise for the manifest, which calls the source `sourceName`.
MLIR_CAPI_EXPORTED MlirLogicalResult
mcemmTranslateToManifest(MlirModule module, MlirStringRef sourceName,
                         MlirStringCallback callback, void *userData);

#ifdef __cplusplus
}
#endif

#endif // MCEMM_C_IR_H
