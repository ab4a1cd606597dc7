//===- ModelTensorCores.cpp - Strips of weights, on NVIDIA's cores --------===//
//
// Warps share out K. Each keeps its part of A in registers while it takes all
// of the tile's strips of 16 rows of B, so the best tile is a core's whole
// share of N. The numbers come from timings on an H100.
//
//===----------------------------------------------------------------------===//

#include "Model.h"

#include <cmath>

using namespace mcemm::gemm;

constexpr int64_t kStripRows = 2 * kFragmentSize, kMostStrips = 8,
                  kWarpDepth = 256;

/// The warps that a core's registers hold. Twice the rows need twice as many.
static int64_t countWarpsOfCore(const Schedule &s) {
  return strips::kMostThreads / kSimdWidth * kFragmentSize / s.warpM;
}

Shapes strips::listShapes(const Search &search, int64_t rows) {
  const ScheduleRequest &r = search.request;
  const Problem &problem = search.problem;
  // Wide codes need many warps to keep memory busy, unless the rows of A are so
  // many that their loads matter more.
  bool isNarrow = rows == kFragmentSize ? !isCompact(problem.b)
                                        : problem.b.format->maxRun == kMinRun;
  llvm::SmallVector<int64_t> widths;
  for (int64_t count : llvm::seq(isNarrow ? 1 : kMostStrips / problem.products))
    widths.push_back((count + 1) * kStripRows);
  int64_t most = std::min(llvm::divideCeilSigned(search.workload.k, kWarpDepth),
                          kMostThreads / kSimdWidth);
  auto warps =
      llvm::to_vector(llvm::seq_inclusive(std::min(kFewWarps, most), most));
  return {listSplits(r.tileM, r.warpM, 1, {rows}, {1}),
          listSplits(r.tileN, r.warpN, 1, widths, {1}),
          listSplits(r.tileK, r.warpK, kSimdWidth, {kWarpDepth}, warps)};
}

bool strips::isAwkward(const Schedule &s, const Search &search) {
  const Problem &problem = search.problem;
  int64_t most = countWarpsOfCore(s);
  // Unless rows lie a constant apart, a loop over K holds each one's address.
  // With several strips and all the warps, those would spill.
  bool isRegular = problem.k && (*problem.k <= s.tileK ||
                                 problem.n.value_or(1) % s.tileN == 0);
  if (!isRegular && s.warpN > kStripRows) {
    if (s.warpN * problem.products > kMostStrips / 2 * kStripRows && !problem.k)
      return true;
    most = std::min<int64_t>(most, 12);
  }
  constexpr int64_t kCoreRegisters = 1 << 16;
  Resources used = estimateResources(s, problem, search.target);
  return s.getSimdGroups() > most ||
         used.threads * used.registers >= kCoreRegisters;
}

/// In the time that a core full of warps takes over one strip each.
double strips::estimateCost(const Schedule &s, const Search &search) {
  // To start a threadgroup and add up its sums; to load a fragment's rows of A;
  // and for a further launch.
  constexpr double kStart = 1, kLoadOfA = 0.5, kLaunch = 3;
  const auto &[r, problem, target, workload] = search;
  double fullness = double(s.getSimdGroups()) / double(countWarpsOfCore(s));
  double share =
      std::ceil(workload.getThreadgroups(s) / double(workload.cores));
  auto steps = double(llvm::divideCeilSigned(workload.k, s.tileK * s.splitK));
  double strips = double(s.warpN * problem.products) / kStripRows;
  double loadOfA = kLoadOfA * double(s.warpM) / kFragmentSize;
  double launch = s.splitK > 1 ? kLaunch : 0;
  bool isFew = s.getSimdGroups() <= kFewWarps;
  // Small threadgroups hide most of each other's waits, if there are enough.
  if (isFew && s.warpN * problem.products == 2 * s.warpM)
    return launch +
           std::max(std::min(share, 3.0) * kStart +
                        share * steps * fullness * (strips + loadOfA / 5),
                    kStart + steps * (strips + loadOfA));
  // Others wait for their own loads. Their threads take all the registers that
  // they may have, so that a core holds only 8 such warps, or one threadgroup.
  double waves =
      std::ceil(share / double(std::max<int64_t>(8 / s.getSimdGroups(), 1)));
  double pace = isFew ? 1 : 0.5 + 0.5 * fullness;
  return launch + waves * (kStart + steps * (strips + loadOfA) * pace);
}
