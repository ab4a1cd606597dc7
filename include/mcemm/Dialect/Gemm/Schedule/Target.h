//===- Target.h - Limits and traits of a GPU family -----------------------===//
//
// Internal.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_DIALECT_GEMM_SCHEDULE_TARGET_H
#define MCEMM_DIALECT_GEMM_SCHEDULE_TARGET_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace mcemm::gemm {

/// Threads in a SIMD-group, on every target that has matrix units.
constexpr int64_t kSimdWidth = 32;
/// Rows and columns of the matrices that a SIMD-group multiplies at once.
constexpr int64_t kFragmentSize = 8;
/// The widest load or store that one thread makes.
constexpr int64_t kMaxAccessBytes = 16;

struct Target {
  llvm::StringLiteral name;
  llvm::StringLiteral description;
  int64_t maxThreads;
  int64_t maxThreadgroupBytes;
  /// 32-bit registers that a thread has before it spills.
  int64_t maxRegisters;
  /// Cores of the family's largest chip, all of which a grid should fill.
  int64_t maxCores;
  /// Whether threadgroup memory is faster than the cache of device memory.
  bool prefersStaging;
};

/// All targets. The first is the default.
llvm::ArrayRef<Target> getTargets();

/// The target of that name, or null.
const Target *lookupTarget(llvm::StringRef name);

} // namespace mcemm::gemm

#endif // MCEMM_DIALECT_GEMM_SCHEDULE_TARGET_H
