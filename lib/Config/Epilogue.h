//===- Epilogue.h - From a product's sums to a kernel's results -----------===//

#ifndef MCEMM_LIB_CONFIG_EPILOGUE_H
#define MCEMM_LIB_CONFIG_EPILOGUE_H

#include "mcemm/Config/Config.h"

#include "mlir/IR/Builders.h"
#include "llvm/ADT/StringMap.h"

namespace mcemm::config {

/// The type that a config calls `name`.
mlir::Type getElementType(mlir::MLIRContext *context, llvm::StringRef name);

/// Builds one `gemm.elementwise` on `sums`, which has two tensors for a gated
/// pair. `arguments` holds the function's arguments by their manifest names,
/// and `resultTypes` those of D and then any pre-activations.
mlir::ValueRange buildEpilogue(mlir::ImplicitLocOpBuilder &builder,
                               const Settings &settings,
                               const llvm::StringMap<mlir::Value> &arguments,
                               mlir::ValueRange sums,
                               mlir::TypeRange resultTypes);

} // namespace mcemm::config

#endif // MCEMM_LIB_CONFIG_EPILOGUE_H
