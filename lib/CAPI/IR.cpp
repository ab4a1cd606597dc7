//===- IR.cpp - Dialects, passes and translations, from C -----------------===//

#include "mcemm-c/IR.h"

#include "mcemm/Dialect/Gemm/IR/Gemm.h"
#include "mcemm/Dialect/MSL/IR/MSL.h"
#include "mcemm/Pipelines/SplitKernels.h"
#include "mcemm/Registration.h"
#include "mcemm/Target/MSL/TranslateToMSL.h"
#include "mcemm/Target/Manifest/TranslateToManifest.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Registration.h"
#include "mlir/CAPI/Utils.h"

using mlir::detail::CallbackOstream;

MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Gemm, gemm, mcemm::gemm::GemmDialect)
MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(MSL, msl, mcemm::msl::MSLDialect)

void mcemmRegisterDialects(MlirDialectRegistry registry) {
  mcemm::registerDialects(*unwrap(registry));
}

void mcemmRegisterPasses() { mcemm::registerPasses(); }

MlirModule mcemmTakeKernels(MlirModule host) {
  return wrap(mcemm::takeKernels(unwrap(host)).release());
}

MlirLogicalResult mcemmTranslateToMSL(MlirModule module,
                                      MlirStringCallback callback,
                                      void *userData) {
  CallbackOstream os(callback, userData);
  return wrap(mcemm::translateToMSL(unwrap(module), os));
}

MlirLogicalResult mcemmTranslateToManifest(MlirModule module,
                                           MlirStringRef sourceName,
                                           MlirStringCallback callback,
                                           void *userData) {
  auto manifest = mcemm::buildManifest(unwrap(module), unwrap(sourceName));
  if (mlir::failed(manifest))
    return mlirLogicalResultFailure();
  CallbackOstream os(callback, userData);
  mcemm::manifest::write(*manifest, os);
  return mlirLogicalResultSuccess();
}
