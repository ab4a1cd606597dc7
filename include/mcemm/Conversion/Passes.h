//===- Passes.h - Between upstream linalg and the gemm dialect ------------===//
//
// `createConvertLinalgToGemm` is in mcemm::LinalgToGemm, and
// `createConvertGemmToLinalg` in mcemm::GemmToLinalg.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_CONVERSION_PASSES_H
#define MCEMM_CONVERSION_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mcemm {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "mcemm/Conversion/Passes.h.inc"

} // namespace mcemm

#endif // MCEMM_CONVERSION_PASSES_H
