//===- ModelTeams.cpp - How lanes share out the keys of attention ---------===//

#include "mcemm/Schedule/Attention.h"

#include <numeric>

using namespace mcemm::gemm;

bool TeamLayout::suits(int64_t vectors, int64_t rows, int64_t columns) {
  return llvm::isPowerOf2_64(vectors) && vectors <= kMostVectors &&
         llvm::isPowerOf2_64(columns) && columns >= kMostVectors * kMinRun &&
         columns <= kSimdWidth * kMinRun && rows % kSimdWidth == 0;
}

/// More loads under way would take more registers than Apple's GPUs have.
constexpr int64_t kMostBatch = 4;

TeamLayout mcemm::gemm::planTeams(int64_t rows, int64_t columns,
                                  int64_t threads) {
  int64_t lanes = columns / kMinRun, teams = threads / lanes;
  return {rows, lanes, teams, std::gcd(rows / teams, kMostBatch)};
}
