//===- Language.h - Which language a target's kernels are in --------------===//
//
// Internal.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_SUPPORT_LANGUAGE_H
#define MCEMM_SUPPORT_LANGUAGE_H

#include "llvm/ADT/StringRef.h"

namespace mcemm {

constexpr llvm::StringLiteral kOpenCLTarget = "opencl";
constexpr llvm::StringLiteral kOpenCLProcessorTarget = "opencl_cpu";

/// Whether the kernels of `target` are OpenCL C, and not Metal.
inline bool isOpenCLTarget(llvm::StringRef target) {
  return target == kOpenCLTarget || target == kOpenCLProcessorTarget;
}

} // namespace mcemm

#endif // MCEMM_SUPPORT_LANGUAGE_H
