//===- Random.h - Seeded numbers that are the same on every machine -------===//

#ifndef MCEMM_LIB_RUNNER_RANDOM_H
#define MCEMM_LIB_RUNNER_RANDOM_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/xxhash.h"

namespace mcemm::runner {

/// SplitMix64. The standard library's distributions differ between vendors.
class Random {
public:
  /// Each `purpose` has its own sequence.
  Random(uint64_t seed, llvm::StringRef purpose)
      : state(llvm::xxh3_64bits(purpose.str() + ":" + std::to_string(seed))) {}

  /// From 0 to `bound` - 1, for a bound of at most 2^32.
  int64_t below(uint64_t bound) {
    uint64_t x = state += 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return (x >> 32) * bound >> 32;
  }

private:
  uint64_t state;
};

} // namespace mcemm::runner

#endif // MCEMM_LIB_RUNNER_RANDOM_H
