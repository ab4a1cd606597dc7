//===- Activations.h - The activations that a config can name -------------===//

#ifndef MCEMM_LIB_CONFIG_ACTIVATIONS_H
#define MCEMM_LIB_CONFIG_ACTIVATIONS_H

#include "mcemm/Config/Config.h"

#include "mlir/IR/Builders.h"

namespace mcemm::config {

struct Activation {
  llvm::StringLiteral name;
  llvm::StringLiteral formula;
  /// Builds scalar `arith` and `math` ops on an f32 or an f64.
  mlir::Value (*build)(mlir::ImplicitLocOpBuilder &builder, mlir::Value x,
                       const Settings &settings);
  /// Whether `build` takes an i32 too.
  bool takesIntegers = false;
};

llvm::ArrayRef<Activation> getActivations();
/// `name` must be an activation's.
const Activation &lookupActivation(llvm::StringRef name);

/// `value` as a constant of a float or an integer type.
mlir::Value buildConstant(mlir::ImplicitLocOpBuilder &builder, mlir::Type type,
                          double value);

} // namespace mcemm::config

#endif // MCEMM_LIB_CONFIG_ACTIVATIONS_H
