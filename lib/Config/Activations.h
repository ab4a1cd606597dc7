//===- Activations.h - The activations that a config can name -------------===//

#ifndef MCEMM_LIB_CONFIG_ACTIVATIONS_H
#define MCEMM_LIB_CONFIG_ACTIVATIONS_H

#include "mlir/IR/Builders.h"

namespace mcemm::config {

struct Activation {
  llvm::StringLiteral name;
  llvm::StringLiteral formula;
  /// Builds scalar `arith` and `math` ops on an f32.
  mlir::Value (*build)(mlir::ImplicitLocOpBuilder &builder, mlir::Value x);
};

llvm::ArrayRef<Activation> getActivations();

} // namespace mcemm::config

#endif // MCEMM_LIB_CONFIG_ACTIVATIONS_H
