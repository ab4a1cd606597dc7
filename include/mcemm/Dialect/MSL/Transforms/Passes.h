//===- Passes.h - Passes on the msl dialect -------------------------------===//

#ifndef MCEMM_DIALECT_MSL_TRANSFORMS_PASSES_H
#define MCEMM_DIALECT_MSL_TRANSFORMS_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mcemm::msl {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "mcemm/Dialect/MSL/Transforms/Passes.h.inc"

} // namespace mcemm::msl

#endif // MCEMM_DIALECT_MSL_TRANSFORMS_PASSES_H
