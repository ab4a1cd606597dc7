//===- Ranges.cpp - A schedule for each range of M ------------------------===//
//
// No one schedule suits both one row and a thousand. So where M is not known, a
// product gets a general schedule, and others for the smallest values of M.
// With groups, the ranges count the rows of the average group.
//
//===----------------------------------------------------------------------===//

#include "Choose.h"

#include <cmath>

using namespace mcemm::gemm;
using llvm::Expected;

/// How many experts a token commonly picks.
constexpr int64_t kUsualGroups = 8;

/// The members that hold the user's M, which may be the product's N.
static auto getRows(const ScheduleRequest &request) {
  return request.isTransposed ? std::pair(&Problem::n, &ScheduleRequest::hintN)
                              : std::pair(&Problem::m, &ScheduleRequest::hintM);
}

llvm::SmallVector<RangeEnd> UnitModel::listRanges(const Search &search) const {
  if (search.request.batchInvariant == true)
    return {{8}, {32}};
  return {{1}, {2}, {4}, {8}, {32}};
}

/// The ends of the ranges that `r` gets if it lists none.
static llvm::SmallVector<RangeEnd> listUsualRanges(const ScheduleRequest &r,
                                                   const Problem &problem,
                                                   const Target &target) {
  auto [fixed, hint] = getRows(r);
  if (problem.*fixed || r.*hint || r.splitK.value_or(1) != 1 ||
      llvm::any_of(getScheduleFields(), [&](const ScheduleField &field) {
        return !field.isShared() && field.get(r);
      }))
    return {};
  return getUnitModel(getMainUnit(target)).listRanges({r, problem, target});
}

llvm::Error mcemm::gemm::keepOrderOfSums(ScheduleRequest &request,
                                         const Schedule &model) {
  ScheduleRequest exact = ScheduleRequest::exactly(model);
  for (const ScheduleField &field : getScheduleFields()) {
    if (!getUnitModel(model.unit).affectsOrderOfSums(field))
      continue;
    if (field.get(request) && field.get(request) != field.get(exact) &&
        !field.takesAuto())
      return llvm::make_error<ScheduleError>(
          "ranges", llvm::formatv("a range has its own {0}, but batchInvariant "
                                  "needs the kernel's; leaving it out would "
                                  "work",
                                  field.key));
    field.set(request, field.get(exact));
  }
  return llvm::Error::success();
}

/// The schedule whose order of sums a batch-invariant kernel has. It does not
/// depend on M, so kernels that differ only in M agree as well.
static Expected<Schedule> chooseOrderOfSums(ScheduleRequest request,
                                            Problem problem,
                                            const Target &target) {
  auto [fixed, hint] = getRows(request);
  problem.*fixed = request.*hint = std::nullopt;
  request.ranges.reset();
  Expected<Choice> choice = chooseOne(request, problem, target);
  if (!choice)
    return choice.takeError();
  return choice->schedule;
}

/// The request for one range: its own keys, those that all ranges share, and
/// typical sizes. `before` is where the range before it ends.
static ScheduleRequest completeRange(const RangeRequest &range, RangeEnd before,
                                     const ScheduleRequest &whole,
                                     Problem &problem, const Target &target) {
  ScheduleRequest request = range.schedule;
  for (const ScheduleField &field : getScheduleFields())
    if (field.kind == ScheduleField::Advice)
      field.set(request, field.get(whole));
  if (whole.splitK != 1)
    request.splitK = whole.splitK;
  if (range.end.countsResults) {
    // A schedule should suit the small end of its range, where cores go idle.
    auto side = int64_t(before.countsResults ? std::sqrt(before.most)
                                             : std::sqrt(range.end.most) / 2);
    request.hintM = request.hintN =
        side > 64 ? side / 64 * 64 : llvm::bit_floor(uint64_t(side | 1));
    problem.m = problem.n = std::nullopt;
    problem.batch = 1;
  } else {
    request.*getRows(whole).second = range.end.most;
    if (problem.grouped) {
      // Such groups are like a batch of products that have so many rows each.
      problem.m = std::nullopt;
      problem.groups = 1;
      problem.batch = kUsualGroups;
    }
  }
  // relaxedPrecision is a permission, so a unit that cannot use it ignores it.
  if (getUnitModel(chooseUnit({request, problem, target}))
          .usesField("relaxedPrecision"))
    request.relaxedPrecision = whole.relaxedPrecision;
  return request;
}

Expected<Choice> mcemm::gemm::chooseSchedule(const ScheduleRequest &request,
                                             const Problem &problem,
                                             const Target &target) {
  // Unless it is 1, A's rows do not tell how many an expert gets.
  if (problem.routed && request.hintM > 1) {
    ScheduleRequest unhinted = request;
    unhinted.hintM.reset();
    return chooseSchedule(unhinted, problem, target);
  }
  if (request.ranges)
    if (llvm::Error error = checkRanges(*request.ranges))
      return error;
  std::optional<Schedule> model;
  if (request.batchInvariant == true)
    if (llvm::Error error =
            chooseOrderOfSums(request, problem, target).moveInto(model))
      return error;
  auto choose = [&](ScheduleRequest part,
                    const Problem &sizes) -> Expected<Choice> {
    if (model)
      if (llvm::Error error = keepOrderOfSums(part, *model))
        return error;
    return chooseOne(part, sizes, target);
  };
  ScheduleRequest whole = request;
  whole.ranges.reset();
  Expected<Choice> general = choose(whole, problem);
  if (!general)
    return general;
  if (model)
    general->reasons.insert(general->reasons.begin(),
                            "batchInvariant: the unit and the steps of K are "
                            "given, as those for any M");

  std::vector<RangeRequest> ranges;
  if (request.ranges)
    ranges = *request.ranges;
  else
    for (RangeEnd end : listUsualRanges(request, problem, target))
      ranges.push_back({end, {}});
  whole.splitK = general->schedule.splitK;
  RangeEnd before;
  for (const RangeRequest &range : ranges) {
    ScheduleRequest part = range.schedule;
    if (model && !part.unit)
      part.unit = model->unit;
    Problem typical = problem;
    part = completeRange({range.end, part}, std::exchange(before, range.end),
                         whole, typical, target);
    Expected<Choice> choice = choose(part, typical);
    if (!choice)
      return llvm::handleErrors(choice.takeError(), [&](ScheduleError &error) {
        return llvm::make_error<ScheduleError>(
            "ranges", llvm::formatv("in the range up to {0}, {1}",
                                    range.end.most, error.text));
      });
    choice->end = range.end;
    general->ranges.push_back(std::move(*choice));
  }
  if (request.ranges)
    return general;

  // A range with the same schedule as the next is merged into it.
  std::vector<Choice> &chosen = general->ranges;
  for (size_t i = chosen.size(); i-- > 0;) {
    const Choice &next = i + 1 < chosen.size() ? chosen[i + 1] : *general;
    if (next.end.countsResults && !chosen[i].end.countsResults)
      continue;
    Schedule own = chosen[i].schedule;
    own.swizzle = next.schedule.swizzle;
    if (ScheduleRequest::exactly(own) ==
        ScheduleRequest::exactly(next.schedule))
      chosen.erase(chosen.begin() + ptrdiff_t(i));
  }
  return general;
}

std::optional<Schedule> mcemm::gemm::chooseForLongStrides(
    const Schedule &schedule, const Problem &problem, const Target &target) {
  if (!getUnitModel(schedule.unit).needsShortStrides() || schedule.stages > 0)
    return std::nullopt;
  ScheduleRequest request;
  request.unit = schedule.unit;
  request.stages = 1;
  request.swizzle = schedule.swizzle;
  request.splitK = schedule.splitK;
  request.relaxedPrecision = schedule.relaxedPrecision;
  request.hintM = schedule.tileM * schedule.swizzle;
  return llvm::cantFail(chooseOne(request, problem, target)).schedule;
}
