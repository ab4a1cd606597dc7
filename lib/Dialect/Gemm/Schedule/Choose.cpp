//===- Choose.cpp - Completing a user's request ---------------------------===//
//
// The shapes of tiles and warps are searched and ranked by the cost model. The
// other choices follow from a shape by rule.
//
//===----------------------------------------------------------------------===//

#include "CostModel.h"

#include "mcemm/Dialect/Gemm/Schedule/Layout.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace mcemm::gemm;
using llvm::ArrayRef;
using llvm::divideCeilSigned;
using llvm::formatv;
using llvm::SmallVector;

/// Up to this many rows, streaming the other operand costs more than the
/// arithmetic does, and an 8x8 multiply would be mostly padding.
constexpr int64_t kMaxDotRows = 8;
/// A pipeline that uses all its registers is allowed no more than 384 threads.
constexpr int64_t kMaxSensibleThreads = 256;
/// Keeps the rows of a staged tile aligned, and moves each to other banks.
constexpr int64_t kPaddingBytes = 16;

namespace {

/// A tile's extent along one dimension, and a SIMD-group's part of it.
struct Split {
  int64_t tile, warp;
};

struct Candidate {
  Schedule schedule;
  /// How far it is over the target's hard limits, then over the soft ones.
  double illegality, extravagance;
  double cost;

  bool operator<(const Candidate &other) const {
    if (auto mine = std::tie(illegality, extravagance, cost),
        theirs = std::tie(other.illegality, other.extravagance, other.cost);
        mine != theirs)
      return mine < theirs;
    // Ties must break alike everywhere.
    ScheduleRequest first = ScheduleRequest::exactly(schedule);
    return first.tie() < ScheduleRequest::exactly(other.schedule).tie();
  }
};

class Chooser {
public:
  Chooser(const ScheduleRequest &request, const Problem &problem,
          const Target &target)
      : request(request), problem(problem), target(target),
        workload(request, problem) {}

  Unit chooseUnit() const;
  /// Every shape that the request allows, the best first.
  std::vector<Candidate> rank(Unit unit) const;
  Candidate rate(const Schedule &schedule) const;
  std::vector<std::string> explain(const Schedule &schedule) const;

private:
  void chooseStaging(Schedule &schedule) const;
  int64_t chooseSwizzle(const Schedule &schedule) const;
  int64_t chooseSplitK(const Schedule &schedule) const;

  const ScheduleRequest &request;
  const Problem &problem;
  const Target &target;
  Workload workload;
};

} // namespace

/// The ways to share out one dimension: `warps` and `counts` give the extents
/// and numbers of SIMD-groups to try where the user has not decided.
static SmallVector<Split> listSplits(std::optional<int64_t> tile,
                                     std::optional<int64_t> warp, int64_t unit,
                                     ArrayRef<int64_t> warps,
                                     ArrayRef<int64_t> counts) {
  if (tile && warp)
    return {{*tile, *warp}};
  SmallVector<Split> splits;
  if (tile) {
    for (int64_t count = 1; count <= kSimdWidth; ++count)
      if (*tile % (count * unit) == 0)
        splits.push_back({*tile, *tile / count});
    return splits;
  }
  for (int64_t extent : warp ? ArrayRef(*warp) : warps)
    for (int64_t count : counts)
      splits.push_back({extent * count, extent});
  return splits;
}

Unit Chooser::chooseUnit() const {
  const ScheduleRequest &r = request;
  if (r.unit)
    return *r.unit;
  bool shaped = r.tileM || r.tileN || r.tileK || r.warpM || r.warpN ||
                r.warpK || r.stages > 0 || r.paddingBytes > 0 ||
                r.prefetch == true;
  return !shaped && std::min(workload.m, workload.n) <= kMaxDotRows
             ? Unit::Dot
             : Unit::Matrix;
}

void Chooser::chooseStaging(Schedule &s) const {
  const ScheduleRequest &r = request;
  bool wanted =
      target.prefersStaging || r.prefetch == true || r.paddingBytes > 0;
  if (s.unit == Unit::Dot || r.stages.value_or(wanted) == 0)
    return;

  // A second stage saves a barrier in each step, but is not worth crowding a
  // second threadgroup out of a core. Padding goes last.
  s.paddingBytes = r.paddingBytes.value_or(kPaddingBytes);
  s.stages = r.stages.value_or(2);
  auto bytes = [&] { return estimateResources(s, problem).threadgroupBytes; };
  if (!r.stages &&
      (bytes() > target.maxThreadgroupBytes || workload.k <= s.tileK))
    s.stages = 1;
  if (!r.paddingBytes && bytes() > target.maxThreadgroupBytes)
    s.paddingBytes = 0;

  s.prefetch = r.prefetch.value_or(workload.k > s.tileK);
  if (!r.prefetch &&
      estimateResources(s, problem).registers > target.maxRegisters)
    s.prefetch = false;
}

/// Threadgroups run in order of x, so each row of tiles reads all of B. If B
/// cannot stay in cache meanwhile, several rows should share each read.
int64_t Chooser::chooseSwizzle(const Schedule &s) const {
  constexpr double kCacheBytes = 32 << 20;
  int64_t rows = divideCeilSigned(workload.m, s.tileM);
  double bytesOfB = double(workload.n) * workload.k * problem.b.elementBytes;
  if (!workload.known || bytesOfB <= kCacheBytes)
    return 1;
  return std::min<int64_t>(rows, 4);
}

int64_t Chooser::chooseSplitK(const Schedule &s) const {
  constexpr int64_t kMaxSlices = 64, kMinSteps = 4;
  int64_t wanted = 2 * target.maxCores * kSimdGroupsPerCore;
  int64_t have = workload.getTiles(s) * s.getSimdGroups();
  int64_t slices =
      std::min({wanted / have, workload.k / (kMinSteps * s.tileK), kMaxSlices});
  return llvm::bit_floor<uint64_t>(std::max<int64_t>(slices, 1));
}

Candidate Chooser::rate(const Schedule &s) const {
  Resources used = estimateResources(s, problem);
  auto excess = [](int64_t amount, int64_t limit) {
    return std::max(0.0, double(amount - limit) / double(limit));
  };
  bool lanesFit =
      s.unit != Unit::Dot || kSimdWidth % planDot(s, problem).lanesAcross == 0;
  return {s,
          excess(used.threads, target.maxThreads) +
              excess(used.threadgroupBytes, target.maxThreadgroupBytes) +
              (lanesFit ? 0 : 1),
          excess(used.threads, kMaxSensibleThreads) +
              4 * excess(used.registers, target.maxRegisters),
          estimateCost(s, problem, workload, target)};
}

std::vector<Candidate> Chooser::rank(Unit unit) const {
  const ScheduleRequest &r = request;
  SmallVector<Split> alongM, alongN, alongK;
  if (unit == Unit::Matrix) {
    const int64_t warps[] = {8, 16, 32, 64}, counts[] = {1, 2, 4};
    alongM = listSplits(r.tileM, r.warpM, kFragmentSize, warps, counts);
    alongN = listSplits(r.tileN, r.warpN, kFragmentSize, warps, counts);
    std::optional<int64_t> depth = r.tileK ? r.tileK : r.warpK;
    alongK = listSplits(depth, depth, kFragmentSize, {8, 16, 32, 64}, {1});
  } else {
    // One SIMD-group takes all of the few rows, so the matrix is read once.
    auto list = [](std::optional<int64_t> tile, std::optional<int64_t> warp,
                   int64_t size, bool few) {
      return few ? listSplits(tile, warp, 1, {std::min(size, kMaxDotRows)}, {1})
                 : listSplits(tile, warp, 1, {1, 2, 4, 8, 16, 32, 64, 128},
                              {1, 2, 4, 8});
    };
    alongM = list(r.tileM, r.warpM, workload.m, workload.m <= workload.n);
    alongN = list(r.tileN, r.warpN, workload.n, workload.m > workload.n);
    alongK = listSplits(r.tileK, r.warpK, kSimdWidth, {32, 64, 128, 256, 512},
                        {1, 2, 4, 8});
  }

  std::vector<Candidate> candidates;
  for (Split m : alongM) {
    for (Split n : alongN) {
      for (Split k : alongK) {
        Schedule s{unit, m.tile, n.tile, k.tile, m.warp, n.warp, k.warp};
        chooseStaging(s);
        s.swizzle = r.swizzle ? *r.swizzle : chooseSwizzle(s);
        s.splitK =
            r.splitK == kAutoSplitK ? chooseSplitK(s) : r.splitK.value_or(1);
        candidates.push_back(rate(s));
      }
    }
  }
  llvm::sort(candidates);
  return candidates;
}

std::vector<std::string> Chooser::explain(const Schedule &s) const {
  const ScheduleRequest &r = request;
  std::vector<std::string> reasons;
  auto say = [&](const llvm::Twine &what, bool given, const llvm::Twine &why) {
    reasons.push_back((what + ": " + (given ? "as given" : why)).str());
  };
  std::string sizes =
      workload.known
          ? formatv("{0}x{1}x{2}", workload.m, workload.n, workload.k).str()
          : "large sizes";

  say("unit " + stringifyUnit(s.unit), r.unit.has_value(),
      s.unit == Unit::Dot
          ? "with so few rows, the time goes in reading the other operand once"
          : "8x8 matrices do the most arithmetic for each load");
  say(formatv("tile {0}x{1}x{2}", s.tileM, s.tileN, s.tileK),
      r.tileM && r.tileN && r.tileK,
      "the least counted work for " + sizes + " on up to " +
          llvm::Twine(target.maxCores) + " cores");
  say(formatv("warp {0}x{1}x{2}", s.warpM, s.warpN, s.warpK),
      r.warpM && r.warpN,
      formatv("the fewest loads for each sum that keeps within {0} registers "
              "and the cores busy",
              target.maxRegisters));
  if (s.unit == Unit::Matrix)
    say(formatv("stages {0}", s.stages), r.stages.has_value(),
        s.stages == 0   ? "this family's cache is as fast as threadgroup memory"
        : s.stages == 1 ? "a second would not fit, or K is a single step"
                        : "a second buffer saves one barrier in two");
  if (s.stages > 0) {
    say(formatv("padding {0}", s.paddingBytes), r.paddingBytes.has_value(),
        s.paddingBytes > 0 ? "spreads a fragment's rows over memory banks"
                           : "dropped so that the tiles fit");
    say(formatv("prefetch {0}", s.prefetch), r.prefetch.has_value(),
        s.prefetch ? "loads overlap the multiplies, and registers allow it"
                   : "registers do not allow it, or K is a single step");
  }
  say(formatv("swizzle {0}", s.swizzle), r.swizzle.has_value(),
      s.swizzle > 1 ? "B outgrows the cache, so rows of tiles share each read"
                    : "B is not known to outgrow the cache, or is read once");
  if (r.splitK)
    say(formatv("splitK {0}", s.splitK), r.splitK != kAutoSplitK,
        formatv("{0} tiles {1} the cores", workload.getTiles(s),
                s.splitK > 1 ? "alone would not fill"
                             : "are as good as slices of K at filling"));
  return reasons;
}

llvm::Expected<Choice>
mcemm::gemm::chooseSchedule(const ScheduleRequest &request,
                            const Problem &problem, const Target &target) {
  if (llvm::Error error = checkRequest(request))
    return error;
  Chooser chooser(request, problem, target);
  Schedule best = chooser.rank(chooser.chooseUnit()).front().schedule;
  if (llvm::Error error = checkSchedule(best, problem, target))
    return error;
  return Choice{best, chooser.explain(best)};
}

std::vector<Schedule>
mcemm::gemm::enumerateSchedules(const ScheduleRequest &request,
                                const Problem &problem, const Target &target) {
  if (llvm::errorToBool(chooseSchedule(request, problem, target).takeError()))
    return {};

  // Each variation overrules one of the chooser's rules, unless the user has.
  SmallVector<ScheduleRequest> variations{request};
  auto vary = [&](auto member, auto value) {
    if (!(request.*member))
      variations.emplace_back(request).*member = value;
  };
  vary(&ScheduleRequest::stages, 1);
  vary(&ScheduleRequest::stages, target.prefersStaging ? 0 : 2);
  vary(&ScheduleRequest::prefetch, false);
  vary(&ScheduleRequest::paddingBytes, 0);
  vary(&ScheduleRequest::swizzle, 4);
  Workload workload(request, problem);
  if (std::min(workload.m, workload.n) <= 2 * kMaxDotRows)
    for (Unit unit : {Unit::Matrix, Unit::Dot})
      vary(&ScheduleRequest::unit, unit);

  std::vector<Candidate> candidates;
  for (const ScheduleRequest &variation : variations) {
    if (llvm::errorToBool(checkRequest(variation)))
      continue;
    Chooser chooser(variation, problem, target);
    llvm::append_range(candidates, chooser.rank(chooser.chooseUnit()));
  }
  llvm::sort(candidates.begin() + 1, candidates.end());

  std::vector<Schedule> schedules;
  for (const Candidate &candidate : candidates) {
    ScheduleRequest exact = ScheduleRequest::exactly(candidate.schedule);
    bool sensible = candidate.illegality == 0 &&
                    candidate.extravagance <= candidates.front().extravagance;
    if (sensible && !llvm::errorToBool(checkRequest(exact)) &&
        llvm::none_of(schedules, [&](const Schedule &seen) {
          return ScheduleRequest::exactly(seen) == exact;
        }))
      schedules.push_back(candidate.schedule);
  }
  return schedules;
}
