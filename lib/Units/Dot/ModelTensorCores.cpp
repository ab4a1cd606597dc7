//===- ModelTensorCores.cpp - Strips of weights, on NVIDIA's cores --------===//
//
// Warps share out K. Each loads its part of A once, and then takes all of the
// tile's strips of 16 rows of B, so the best tile is a core's whole share of N.
// The numbers come from timings on an H100.
//
//===----------------------------------------------------------------------===//

#include "Model.h"

#include <cmath>

using namespace mcemm::gemm;

constexpr int64_t kStripRows = 2 * kFragmentSize, kWarpDepth = 256;
/// In the only threadgroup that a core gets, and in one of several.
constexpr int64_t kMostStrips = 16, kUsualStrips = 8;

static int64_t countStrips(const Schedule &s, const Problem &problem) {
  return s.warpN * problem.products / kStripRows;
}

static int64_t getShare(const Schedule &s, const Workload &workload) {
  return int64_t(
      std::ceil(workload.getThreadgroups(s) / double(workload.cores)));
}

/// Whether two strips of B need more registers than the largest threadgroup
/// has. Each narrow load takes a whole one.
static bool hasLargeBlocks(const Problem &problem) {
  double most = problem.b.hasAlignedCodes ? 0.6 : 0.5;
  return problem.b.format && problem.b.format->blockLength >= kWarpDepth &&
         getStoredBytes(problem.b) > most;
}

bool strips::suits(const Search &search, int64_t rows) {
  const auto &[r, problem, target, workload] = search;
  // With more rows, TMA streams a dense B. A narrow one has too few strips.
  const std::optional<Format> &format = problem.b.format;
  if (!format)
    return rows > 4 && rows <= kFragmentSize &&
           problem.b.alignBytes >= kMaxAccessBytes &&
           workload.n * workload.batch >= 4 * workload.cores;
  if (rows > 2 * kFragmentSize)
    return false;
  // The lanes of a fragment lie in 8 rows of B, which slows narrow loads.
  if (rows > 1)
    return rows > 4 || !isMisaligned(*format);
  // One row gains only if little need be done to load and decode, and each core
  // has a few strips to take in a single step.
  if (!format->isQuickToDecode || !isCompact(problem.b) || problem.a.isCostly ||
      !problem.b.hasAlignedCodes || problem.a.alignBytes < kMaxAccessBytes ||
      problem.grouped || !problem.n || !problem.k)
    return false;
  double count = double(workload.n * problem.products * workload.batch) /
                 double(workload.cores * kStripRows);
  return count > 1.5 && count <= 14 && workload.k > kFewWarps * kWarpDepth &&
         workload.k <= kMostThreads / kSimdWidth * kWarpDepth;
}

Shapes strips::listShapes(const Search &search, int64_t rows) {
  const ScheduleRequest &r = search.request;
  const Problem &problem = search.problem;
  // Wide codes need many warps to keep memory busy, unless the rows of A are so
  // many, or the loads of B so narrow, that loads matter more.
  const std::optional<Format> &format = problem.b.format;
  bool isNarrow = !format || (rows > kFragmentSize ? format->maxRun == kMinRun
                              : isMisaligned(*format) ? hasLargeBlocks(problem)
                                                      : !isCompact(problem.b));
  int64_t mostStrips = kMostStrips * kFragmentSize / rows / problem.products;
  llvm::SmallVector<int64_t> widths;
  for (int64_t count : llvm::seq(isNarrow ? 1 : mostStrips))
    widths.push_back((count + 1) * kStripRows);
  int64_t most = std::min(llvm::divideCeilSigned(search.workload.k, kWarpDepth),
                          kMostThreads / kSimdWidth);
  auto warps = llvm::to_vector(llvm::seq_inclusive<int64_t>(1, most));
  return {listSplits(r.tileM, r.warpM, 1, {rows}, {1}),
          listSplits(r.tileN, r.warpN, 1, widths, {1}),
          listSplits(r.tileK, r.warpK, kSimdWidth, {kWarpDepth}, warps)};
}

bool strips::isAwkward(const Schedule &s, const Search &search) {
  const auto &[r, problem, target, workload] = search;
  int64_t count = countStrips(s, problem), warps = s.getSimdGroups();
  if (warps < kFewWarps && workload.k > s.tileK)
    return true;
  // A few warps load half a line of each row, and the rest a whole tile later.
  if (warps <= kFewWarps && count > 2 && workload.k > s.tileK)
    return true;
  // With K open, the loop holds the rows' addresses too, which would spill.
  if (!problem.k && count > 1 && warps > 12 && s.warpM > kFragmentSize)
    return true;
  return (count > kUsualStrips && getShare(s, workload) > 1) ||
         (count > 1 && warps > 8 && hasLargeBlocks(problem));
}

/// In the time that 16 warps take over one strip each.
double strips::estimateCost(const Schedule &s, const Search &search) {
  // To start threadgroups and add up their sums; to load a fragment's rows of
  // A; to wait for memory, however few the warps; and for a further launch.
  constexpr double kStart = 0.25, kLoadOfA = 0.2, kWait = 0.55, kLaunch = 3;
  // The rest of a core's memory is needed as its cache.
  constexpr int64_t kCoreBytes = 160 << 10;
  const Problem &problem = search.problem;
  int64_t count = countStrips(s, problem), across = s.warpM / kFragmentSize;
  int64_t warpsOfCore = count == 1                ? 32
                        : hasLargeBlocks(problem) ? 8
                        : across > 1              ? 12
                                                  : 16;
  int64_t bytes = estimateResources(s, problem, search.target).threadgroupBytes;
  int64_t resident =
      std::max<int64_t>(std::min(warpsOfCore / s.getSimdGroups(),
                                 kCoreBytes / std::max<int64_t>(bytes, 1)),
                        1);
  auto steps =
      double(llvm::divideCeilSigned(search.workload.k, s.tileK * s.splitK));
  auto timeWave = [&](int64_t threadgroups) {
    double fullness = double(threadgroups * s.getSimdGroups()) / 16;
    return kStart + steps * (double(count) + kLoadOfA * double(across)) *
                        std::max(fullness, kWait);
  };
  int64_t share = getShare(s, search.workload), waves = share / resident,
          rest = share % resident;
  return (s.splitK > 1 ? kLaunch : 0) + double(waves) * timeWave(resident) +
         (rest > 0 ? timeWave(rest) : 0);
}
