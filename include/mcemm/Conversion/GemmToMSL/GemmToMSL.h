//===- GemmToMSL.h - The last conversion ----------------------------------===//

#ifndef MCEMM_CONVERSION_GEMMTOMSL_GEMMTOMSL_H
#define MCEMM_CONVERSION_GEMMTOMSL_GEMMTOMSL_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mcemm {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "mcemm/Conversion/GemmToMSL/GemmToMSL.h.inc"

} // namespace mcemm

#endif // MCEMM_CONVERSION_GEMMTOMSL_GEMMTOMSL_H
