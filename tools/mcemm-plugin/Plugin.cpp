//===- Plugin.cpp - mcemm's dialects and passes for stock mlir-opt --------===//

#include "mcemm/Registration.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "mcemm", MCEMM_VERSION,
          [](mlir::DialectRegistry *registry) {
            mcemm::registerDialects(*registry);
          }};
}

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "mcemm", MCEMM_VERSION,
          mcemm::registerPasses};
}
