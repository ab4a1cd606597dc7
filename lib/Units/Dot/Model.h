//===- Model.h - What the models of dot products share --------------------===//

#ifndef MCEMM_LIB_UNITS_DOT_MODEL_H
#define MCEMM_LIB_UNITS_DOT_MODEL_H

#include "mcemm/Schedule/UnitModel.h"

namespace mcemm::gemm {

/// Whether a format's blocks cannot be loaded as whole words.
bool isMisaligned(const Format &format);

/// The model of a few rows by strips of B, on NVIDIA's tensor cores.
namespace strips {
/// The threads of a threadgroup that has a core to itself.
constexpr int64_t kMostThreads = 512;
/// The most warps of one that shares it, and so must spare its registers.
constexpr int64_t kFewWarps = 4;

/// Whether registers can hold two strips of `weights`: a weight has under 6
/// bits.
inline bool isCompact(const Problem::Operand &weights) {
  return getStoredBytes(weights) < 0.75;
}

/// Whether strips are the fastest way to multiply so many `rows`.
bool suits(const Search &search, int64_t rows);
/// The tiles to try that have so many `rows`.
Shapes listShapes(const Search &search, int64_t rows);
bool isAwkward(const Schedule &s, const Search &search);
double estimateCost(const Schedule &s, const Search &search);
} // namespace strips

} // namespace mcemm::gemm

#endif // MCEMM_LIB_UNITS_DOT_MODEL_H
