//===- Target.cpp - The table of GPU families -----------------------------===//

#include "mcemm/Dialect/Gemm/Schedule/Target.h"

using namespace mcemm::gemm;

// Thread and memory limits are from Apple's Metal Feature Set Tables. The
// register cap is a third party's measurement of M1. From M3 on, threadgroup
// memory and the cache are one pool, so a staged tile only takes cache away.
// A processor's registers are those of AVX-512.
static constexpr Target kTargets[] = {
    {"apple7", "all Apple silicon", Unit::Matrix, 1024, 32768, 128, 80, true},
    {"apple9", "M3, A17 Pro and later", Unit::Matrix, 1024, 32768, 128, 80,
     false},
    {"apple10", "M5, A19 and later, on OS 26", Unit::Tensor, 1024, 32768, 128,
     80, false},
    {"mac2", "AMD and Intel GPUs in Macs", Unit::Thread, 1024, 32768, 128, 80,
     true},
    {"opencl", "any OpenCL 1.2 device", Unit::Thread, 1024, 32768, 128, 80,
     true, true},
    {"opencl_cpu", "processors, through OpenCL 1.2", Unit::Vector, 1024, 32768,
     512, 16, true, true},
};

llvm::ArrayRef<Target> mcemm::gemm::getTargets() { return kTargets; }

const Target *mcemm::gemm::lookupTarget(llvm::StringRef name) {
  for (const Target &target : kTargets)
    if (target.name == name)
      return &target;
  return nullptr;
}
