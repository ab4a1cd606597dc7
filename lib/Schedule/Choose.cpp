//===- Choose.cpp - Completing a user's request ---------------------------===//
//
// The shapes of tiles and warps are searched and ranked by the cost model. The
// other choices follow from a shape by rule.
//
//===----------------------------------------------------------------------===//

#include "Choose.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <set>

using namespace mcemm::gemm;
using llvm::divideCeilSigned;

/// Keeps the rows of a staged tile aligned, and moves each to other banks.
constexpr int64_t kPaddingBytes = 16;

Unit mcemm::gemm::chooseUnit(const Search &search) {
  if (search.request.unit)
    return *search.request.unit;
  llvm::ArrayRef<Unit> units = search.target.units;
  for (const ScheduleField &field : getScheduleFields())
    if (isExtraInteger(field) && field.get(search.request))
      for (Unit unit : units)
        if (getUnitModel(unit).usesField(field.key))
          return unit;
  for (Unit unit : units)
    if (getUnitModel(unit).suits(search))
      return unit;
  return units.back();
}

namespace {

struct Candidate {
  Schedule schedule;
  /// How far it is over the target's limits, and then over its budgets.
  double illegality, extravagance;
  /// See `UnitModel::isAwkward`.
  bool isAwkward;
  double cost;

  bool operator<(const Candidate &other) const {
    auto getRank = [](const Candidate &c) {
      return std::tie(c.illegality, c.extravagance, c.isAwkward, c.cost);
    };
    if (getRank(*this) != getRank(other))
      return getRank(*this) < getRank(other);
    // Ties must break the same way with every standard library.
    return ScheduleRequest::exactly(schedule).getValues() <
           ScheduleRequest::exactly(other.schedule).getValues();
  }
};

class Chooser {
public:
  Chooser(const ScheduleRequest &request, const Problem &problem,
          const Target &target)
      : request(request), search{this->request, problem, target},
        model(getUnitModel(this->request.unit.emplace(
            chooseUnit({request, problem, target})))) {}

  llvm::Error check() const {
    return checkFit(request, search.problem, search.target);
  }

  /// Every shape that the request allows, the best first.
  std::vector<Candidate> rank() const;
  Candidate rate(const Schedule &schedule) const;

private:
  int64_t chooseSwizzle(const Schedule &schedule) const;

  ScheduleRequest request;
  Search search;
  const UnitModel &model;
};

} // namespace

void UnitModel::chooseStaging(Schedule &s, const Search &search) const {
  const ScheduleRequest &r = search.request;
  const Target &target = search.target;
  bool wanted = target.stages > 0 || r.prefetch == true || r.directB == true ||
                r.paddingBytes > 0 || needsStaging(search.problem) ||
                search.problem.a.isComputed || search.problem.b.isComputed ||
                prefersStaging(search);
  if (!canStage() || r.stages.value_or(wanted) == 0)
    return;

  // A second stage saves a barrier in each step, but is not worth crowding a
  // second threadgroup out of a core. If one stage is still too large, the
  // padding is dropped.
  s.paddingBytes = r.paddingBytes.value_or(kPaddingBytes);
  s.stages = r.stages.value_or(std::max<int64_t>(target.stages, 1));
  auto use = [&] { return estimateResources(s, search.problem, target); };
  bool isOneStep = search.workload.k <= s.tileK;
  if (!r.stages &&
      (isOneStep || use().threadgroupBytes > target.maxThreadgroupBytes))
    s.stages = 1;
  if (!r.paddingBytes && use().threadgroupBytes > target.maxThreadgroupBytes)
    s.paddingBytes = 0;

  s.prefetch = r.prefetch.value_or(!isOneStep);
  if (!r.prefetch && use().registers > target.maxRegisters)
    s.prefetch = false;
}

/// Threadgroups run in order of x, so each row of tiles reads all of B. If B
/// cannot stay in cache meanwhile, several rows should share each read.
int64_t Chooser::chooseSwizzle(const Schedule &s) const {
  const auto &[r, problem, target, workload] = search;
  int64_t rows = divideCeilSigned(workload.m, s.tileM);
  double bytesOfB = double(workload.n) * workload.k * problem.b.elementBytes;
  int64_t least = std::min(rows, model.getLeastSwizzle());
  if (bytesOfB <= double(target.cacheBytes))
    return least;
  return std::max<int64_t>(
      least, llvm::bit_floor<uint64_t>(std::min<int64_t>(rows, 4)));
}

llvm::SmallVector<int64_t> UnitModel::listSlices(const Schedule &s,
                                                 const Search &search) const {
  constexpr int64_t kMaxSlices = 64, kMinSteps = 4;
  const Workload &workload = search.workload;
  int64_t wanted = workload.cores * getSimdGroupsToFillCore();
  double have = workload.getTiles(s) *
                double(divideCeilSigned(s.getThreads(), kSimdWidth));
  int64_t slices = std::min({int64_t(double(wanted) / have),
                             workload.k / (kMinSteps * s.tileK), kMaxSlices});
  return {int64_t(llvm::bit_floor<uint64_t>(std::max<int64_t>(slices, 1)))};
}

Candidate Chooser::rate(const Schedule &s) const {
  const auto &[r, problem, target, workload] = search;
  Resources used = estimateResources(s, problem, target);
  auto excess = [](int64_t amount, int64_t limit) {
    return std::max(0.0, double(amount - limit) / double(limit));
  };
  bool lanesFit = !llvm::errorToBool(model.checkLanes(s, problem, target));
  return {
      s, measureExcess(s, used, problem, target) + (lanesFit ? 0 : 1),
      excess(used.threads, model.getSensibleThreads(search)) +
          excess(used.threadgroupBytes, std::min<int64_t>(used.threads, 128) *
                                            target.budgetBytesPerThread) +
          4 * excess(used.registers, target.maxRegisters),
      model.isAwkward(s, search),
      // Between near equals, fewer registers let more threads run.
      model.estimateCost(s, search) * (1 + 1e-4 * double(used.registers))};
}

std::vector<Candidate> Chooser::rank() const {
  const ScheduleRequest &r = request;
  auto [alongM, alongN, alongK] = model.listShapes(search);
  // Encoded operands rule out some depths. If they rule out all, the depths
  // stay, so that the check of the best schedule says why.
  auto isUnfit = [&](Split k) {
    ScheduleRequest deep = r;
    deep.tileK = k.tile;
    deep.warpK = k.warp;
    return llvm::errorToBool(checkFit(deep, search.problem, search.target));
  };
  if (!llvm::all_of(alongK, isUnfit))
    llvm::erase_if(alongK, isUnfit);

  std::vector<Candidate> candidates;
  for (Split m : alongM) {
    for (Split n : alongN) {
      for (Split k : alongK) {
        Schedule s{*r.unit, m.tile, n.tile, k.tile, m.warp, n.warp, k.warp};
        std::tie(s.threadM, s.threadN, s.unroll) =
            std::tie(m.thread, n.thread, k.thread);
        s.relaxedPrecision = r.relaxedPrecision.value_or(false);
        model.chooseStaging(s, search);
        s.swizzle = r.swizzle ? *r.swizzle : chooseSwizzle(s);
        for (int64_t slices : r.splitK == kAutoSplitK
                                  ? model.listSlices(s, search)
                                  : llvm::SmallVector{r.splitK.value_or(1)}) {
          s.splitK = slices;
          candidates.push_back(rate(s));
        }
      }
    }
  }
  llvm::sort(candidates);
  return candidates;
}

llvm::Expected<Choice>
mcemm::gemm::completeRequest(const ScheduleRequest &request,
                             const Problem &problem, const Target &target) {
  if (llvm::Error error = checkRequest(request))
    return error;
  Chooser chooser(request, problem, target);
  if (llvm::Error error = chooser.check())
    return error;
  Schedule best = chooser.rank().front().schedule;
  if (llvm::Error error = checkSchedule(best, problem, target))
    return error;
  return Choice{best, explain(best, {request, problem, target})};
}

void UnitModel::vary(Variations &variations, const Schedule &chosen,
                     const Search &search) const {
  for (int64_t stages : {0, 1, 2})
    variations.add(&ScheduleRequest::stages, stages);
  variations.add(&ScheduleRequest::directB, !chosen.directB);
  variations.add(&ScheduleRequest::prefetch, false);
  variations.add(&ScheduleRequest::paddingBytes, 0);
  variations.add(&ScheduleRequest::swizzle, 4);
  if (std::min(search.workload.m, search.workload.n) > 2 * kFewRows)
    return;
  for (Unit unit : search.target.units)
    if (unit == getMainUnit(search.target) ||
        getUnitModel(unit).isForThinProducts())
      variations.add(&ScheduleRequest::unit, unit);
}

std::vector<Schedule>
mcemm::gemm::enumerateSchedules(const ScheduleRequest &request,
                                const Problem &problem, const Target &target) {
  std::optional<Choice> chosen =
      llvm::expectedToOptional(completeRequest(request, problem, target));
  if (!chosen)
    return {};

  Variations variations{{request}};
  getUnitModel(chosen->schedule.unit)
      .vary(variations, chosen->schedule, {request, problem, target});

  std::vector<Candidate> candidates;
  for (const ScheduleRequest &variation : variations.requests) {
    Chooser chooser(variation, problem, target);
    if (!llvm::errorToBool(chooser.check()))
      llvm::append_range(candidates, chooser.rank());
  }
  llvm::sort(candidates.begin() + 1, candidates.end());

  // The budgets only guess at what is slow, and the tuner can measure it. So it
  // also gets the schedules that are over budget, last, unless they should
  // spill.
  auto getRegisters = [&](const Schedule &s) {
    return estimateResources(s, problem, target).registers;
  };
  int64_t mostRegisters =
      std::max(target.maxRegisters, getRegisters(chosen->schedule));
  int64_t mostThreads =
      std::max(getUnitModel(chosen->schedule.unit)
                   .getSensibleThreads({request, problem, target}),
               chosen->schedule.getThreads());
  std::vector<Schedule> schedules;
  std::set<decltype(request.getValues())> seen;
  for (const Candidate &candidate : candidates) {
    const Schedule &s = candidate.schedule;
    ScheduleRequest exact = ScheduleRequest::exactly(s);
    if (candidate.illegality == 0 && getRegisters(s) <= mostRegisters &&
        s.getThreads() <= mostThreads &&
        !llvm::errorToBool(checkFit(exact, problem, target)) &&
        seen.insert(exact.getValues()).second)
      schedules.push_back(s);
  }
  return schedules;
}
