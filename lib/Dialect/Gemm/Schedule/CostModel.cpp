//===- CostModel.cpp - Ranking schedules by counted work ------------------===//
//
// The model counts what a SIMD-group issues in one step of K, which holds on
// any GPU, and then asks how well the grid fills the target's largest chip.
// Costs are in issue slots: an 8x8x8 multiply takes a SIMD-group 16.
//
//===----------------------------------------------------------------------===//

#include "CostModel.h"

#include "mcemm/Dialect/Gemm/Schedule/Layout.h"

#include "llvm/Support/MathExtras.h"

#include <cmath>

using namespace mcemm::gemm;
using llvm::divideCeilSigned;

constexpr int64_t kLargeSize = 4096;

Workload::Workload(const ScheduleRequest &request, const Problem &problem)
    : batch(std::max<int64_t>(problem.batch, 1)), known(false) {
  auto pick = [&](std::optional<int64_t> fixed, std::optional<int64_t> hint) {
    known |= fixed || hint;
    return std::max<int64_t>(fixed.value_or(hint.value_or(kLargeSize)), 1);
  };
  m = pick(problem.m, request.hintM);
  n = pick(problem.n, request.hintN);
  k = pick(problem.k, request.hintK);
}

int64_t Workload::getTiles(const Schedule &s) const {
  // Any number this large fills every chip; the cap keeps products in range.
  constexpr double kPlenty = 1e12;
  return int64_t(std::min(double(batch) * divideCeilSigned(m, s.tileM) *
                              divideCeilSigned(n, s.tileN),
                          kPlenty));
}

constexpr double kMultiply = 16;
constexpr double kFragmentLoad = 4;
constexpr double kDeviceLoad = 12;
constexpr double kThreadgroupStore = 6;
constexpr double kBarrier = 12;
constexpr double kLoopStep = 12;
/// Setting out, and the epilogue of each sum that a thread holds.
constexpr double kPrologue = 100, kEpilogue = 6;
/// Waiting for device memory, where nothing else is ready to run.
constexpr double kLatency = 500;

static double countMatrixStep(const Schedule &s, const Problem &problem) {
  double rows = double(s.warpM) / kFragmentSize;
  double columns = double(s.warpN) / kFragmentSize;
  double depth = double(s.tileK) / kFragmentSize;
  // Without padding, a fragment's rows contend for the same banks.
  double load = s.stages == 0        ? kDeviceLoad
                : s.paddingBytes > 0 ? kFragmentLoad
                                     : 2 * kFragmentLoad;
  double slots =
      depth * (rows * columns * kMultiply + (rows + columns) * load) +
      kLoopStep;
  if (s.stages == 0)
    return slots;

  auto countCopy = [&](const Problem::Operand &operand, int64_t extent,
                       bool rowsAlongK) {
    int64_t columns = rowsAlongK ? s.tileK : extent;
    CopyLayout copy = planCopy(rowsAlongK ? extent : s.tileK, columns,
                               s.getThreads(), operand);
    // Short rows use only part of each 128-byte cache line that they touch.
    double waste = std::max(1.0, 64.0 / double(columns * operand.elementBytes));
    return copy.getChunksPerThread() *
           (kDeviceLoad * waste + kThreadgroupStore);
  };
  // The more SIMD-groups meet at a barrier, the longer the first one waits.
  double barrier = kBarrier * std::sqrt(s.getSimdGroups() / 4.0);
  return slots + countCopy(problem.a, s.tileM, !problem.a.transposed) +
         countCopy(problem.b, s.tileN, problem.b.transposed) +
         (s.stages == 1 ? 2 : 1) * barrier;
}

static double countDotStep(const Schedule &s, const DotLayout &dot) {
  double depth = dot.runs * dot.runLength;
  double matrixLoads =
      dot.matrixRowsAlongK ? dot.runs * dot.outputsPerLane : depth;
  double vectorLoads = dot.vectors * (dot.loadsWholeRuns ? dot.runs : depth);
  double conversions = depth * (dot.vectors + dot.outputsPerLane);
  // Lanes that lie side by side across a matrix should cover a cache line.
  double waste =
      dot.matrixRowsAlongK ? 1 : std::max(1.0, 8.0 / dot.lanesAcross);
  return depth * dot.vectors * dot.outputsPerLane + conversions +
         matrixLoads * waste * 4 * kDeviceLoad + vectorLoads * kDeviceLoad +
         kLoopStep;
}

double mcemm::gemm::estimateCost(const Schedule &s, const Problem &problem,
                                 const Workload &workload,
                                 const Target &target) {
  double step, finish;
  if (s.unit == Unit::Dot) {
    DotLayout dot = planDot(s, problem);
    step = countDotStep(s, dot);
    finish = double(dot.vectors * dot.outputsPerLane) *
                 (kEpilogue + 4 * llvm::Log2_64(dot.lanesAlongK)) +
             (s.warpK < s.tileK ? 4 * kBarrier : 0);
  } else {
    step = countMatrixStep(s, problem);
    finish = kEpilogue * double(s.warpM * s.warpN) / kSimdWidth;
  }
  // Partial sums are written and read once more.
  if (s.splitK > 1)
    finish *= 4;
  double steps =
      divideCeilSigned(divideCeilSigned(workload.k, s.tileK), s.splitK);
  double perSimdGroup = kPrologue + steps * step + finish;

  // The busiest core sets the time. It issues for four SIMD-groups at once, and
  // hides latency only as far as it has more of them.
  double simdGroups =
      double(divideCeilSigned(workload.getThreadgroups(s), target.maxCores)) *
      s.getSimdGroups();
  double busy = perSimdGroup * std::max(simdGroups / 4, 1.0);
  double exposed = std::max(0.0, 1 - simdGroups / kSimdGroupsPerCore);
  double waiting = steps * (s.prefetch ? std::max(kLatency - step, step / 2)
                                       : kLatency + step / 2);
  return busy + exposed * waiting;
}
