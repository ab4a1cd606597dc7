//===- Attention.cpp - Choosing the schedules of attention ----------------===//

#include "mcemm/Schedule/Attention.h"

#include "Choose.h"

#include <map>
#include <numeric>

using namespace mcemm::gemm;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

/// Up to so many rows get a range of their own.
constexpr int64_t kMostFewRows = 32;
constexpr int64_t kUsualSlices = 64;
constexpr int64_t kSumBytes = 4;

bool mcemm::gemm::isAttentionField(StringRef key) {
  return llvm::is_contained({"unit", "tileM", "tileN", "warpM", "warpN",
                             "threadM", "threadN", "unroll", "stages",
                             "padding", "prefetch", "splitK", "cores",
                             "maxThreadgroups"},
                            key);
}

static bool isThin(Unit unit) { return getUnitModel(unit).isForThinProducts(); }

bool mcemm::gemm::usesTeams(const Schedule &s) { return isThin(s.unit); }

int64_t mcemm::gemm::getSliceMultiple(const Schedule &s) {
  if (!usesTeams(s))
    return s.tileN;
  // Teams stop at the end of a slice, once they have taken what they loaded.
  TeamLayout layout = planTeams(s.tileN, s.tileK, s.getThreads());
  return layout.teams * layout.batch;
}

static int64_t countThreadgroupBytes(const Schedule &s,
                                     const AttentionPlan &plan, int64_t parts) {
  auto staged = [&](int64_t slots, int64_t rows, int64_t columns) {
    return int64_t(llvm::alignTo(slots * rows * (columns + plan.padding) *
                                     plan.stagedBytes,
                                 kMaxAccessBytes));
  };
  int64_t bytes = getUnitModel(s.unit).getAttentionTraits(s).threadgroupBytes +
                  staged(s.stages, s.tileN, plan.keyWidth);
  if (plan.route != AttentionPlan::InTurns)
    bytes += staged(s.stages, s.tileN, plan.valueWidth);
  if (!plan.holdsQueries)
    bytes +=
        staged(plan.copiesQueriesAhead ? s.stages : 1, s.tileM, plan.keyWidth);
  if (!plan.holdsWeights)
    bytes += staged(1, s.tileM, s.tileN);
  // The parts of each row's greatest score, and of its total, meet there too.
  if (parts > 1)
    bytes += 2 * llvm::alignTo(s.tileM * parts * kSumBytes, kMaxAccessBytes);
  return bytes;
}

/// What a lane of a team holds in a product: a run of f32 for each row, and a
/// batch of runs of K or V.
static double countTeamBytes(const Schedule &s, const AttentionPlan &plan,
                             const AttentionProblem &problem) {
  TeamLayout layout = planTeams(
      s.tileN, std::max(plan.keyWidth, plan.valueWidth), s.getThreads());
  return kMinRun * (double(s.tileM * kSumBytes) +
                    double(layout.batch) * getStoredBytes(problem.cache));
}

static int64_t estimateRegisters(const Schedule &s, const AttentionPlan &plan,
                                 const AttentionProblem &problem) {
  bool isStaggered = plan.route == AttentionPlan::Staggered;
  int64_t row = kSumBytes * (plan.valueWidth + s.tileN);
  if (plan.holdsQueries)
    row += plan.keyWidth * plan.stagedBytes;
  // Each column has a total; or else the last block's weights are still in use.
  if (plan.sharesRows || isStaggered)
    row += s.tileN * (isStaggered ? plan.stagedBytes : kSumBytes);
  int64_t inTransit = 0;
  if (s.stages > 0 && plan.copier == StagingLayout::Threads)
    inTransit = s.prefetch || plan.route == AttentionPlan::Together
                    ? plan.keyWidth + plan.valueWidth
                    : std::max(plan.keyWidth, plan.valueWidth);
  // NVIDIA's GPUs load misaligned blocks in halves of words.
  double stored = getStoredBytes(problem.cache) *
                  (plan.isSwizzled && problem.cache.format ? 2 : 1);
  double bytes = double(s.tileM * row) + double(s.tileN * inTransit) * stored;
  if (usesTeams(s))
    bytes += double(s.getThreads()) * countTeamBytes(s, plan, problem);
  return countRegisters(
      bytes / double(s.getThreads() - (isStaggered ? kWarpgroupThreads : 0)));
}

/// The registers that a thread can have.
static int64_t countMostRegisters(const Schedule &s, const AttentionPlan &plan,
                                  const Target &target) {
  return plan.route == AttentionPlan::Staggered
             ? getConsumerRegisters(s.getThreads() / kWarpgroupThreads - 1,
                                    plan.copier == StagingLayout::Decoder)
             : target.maxRegisters;
}

/// How K and V are staged, as a product's B would be, unless threads must help.
static StagingLayout planCache(const Schedule &s,
                               const AttentionProblem &problem) {
  Problem::Operand dense = problem.cache;
  dense.format.reset();
  StagingLayout staging = planStaging(s, {dense, dense}, /*isA=*/false);
  if (staging.copier == StagingLayout::Async && problem.cache.format)
    staging.copier = StagingLayout::Threads;
  if (staging.copier == StagingLayout::Producer &&
      (problem.cache.format || !dense.contiguous ||
       dense.alignBytes < kMaxAccessBytes ||
       problem.pageSize % kSwizzledRows != 0))
    staging.copier = StagingLayout::Decoder;
  return staging;
}

AttentionPlan mcemm::gemm::planAttention(const Schedule &s,
                                         const AttentionProblem &problem,
                                         const Target &target) {
  const UnitModel &model = getUnitModel(s.unit);
  // So many threads, or SIMD-groups, share out the columns of every tile.
  int64_t parts = s.tileN / (s.threadN ? s.threadN : s.warpN);
  int64_t step =
      std::lcm(s.threadN ? parts : parts * model.getFragmentSide(), kMinRun);
  AttentionPlan plan{};
  plan.keyWidth = llvm::alignTo(problem.headDim, step);
  plan.valueWidth = llvm::alignTo(problem.headDimV, step);
  if (usesTeams(s))
    for (int64_t *width : {&plan.keyWidth, &plan.valueWidth})
      *width = int64_t(llvm::PowerOf2Ceil(*width));

  StagingLayout staging = planCache(s, problem);
  plan.isSwizzled = staging.isSwizzled;
  plan.copier = staging.copier;
  plan.stagedBytes =
      model.stagesSumType() ? kSumBytes : problem.cache.elementBytes;
  plan.padding = llvm::divideCeil(s.paddingBytes, plan.stagedBytes);
  plan.route = s.stages == 0                      ? AttentionPlan::Direct
               : plan.hasProducer()               ? AttentionPlan::Staggered
               : plan.isSwizzled                  ? AttentionPlan::Together
               : plan.keyWidth == plan.valueWidth ? AttentionPlan::InTurns
                                                  : AttentionPlan::Apart;

  plan.holdsQueries = plan.holdsWeights =
      model.getAttentionTraits(s).takesAFromRegisters;
  plan.sharesRows = !plan.holdsWeights && !usesTeams(s);
  if (estimateRegisters(s, plan, problem) >
          countMostRegisters(s, plan, target) &&
      plan.isSwizzled)
    plan.holdsQueries = false;
  auto count = [&](const AttentionPlan &candidate) {
    return countThreadgroupBytes(s, candidate, parts) +
           getTableBytes(problem.cache, target);
  };
  if (plan.hasProducer() && problem.hasAlignedQueries && s.stages > 1 &&
      s.maxThreadgroups < INT32_MAX) {
    AttentionPlan ahead = plan;
    ahead.holdsQueries = false;
    ahead.copiesQueriesAhead = true;
    if (count(ahead) <= target.maxThreadgroupBytes)
      plan = ahead;
  }
  if (plan.route == AttentionPlan::Apart &&
      count(plan) > target.maxThreadgroupBytes) {
    plan.route = AttentionPlan::InTurns;
    plan.keyWidth = plan.valueWidth = std::max(plan.keyWidth, plan.valueWidth);
  }
  plan.used = {s.getThreads(), count(plan), estimateRegisters(s, plan, problem),
               2 * double(s.tileM) / getStoredBytes(problem.cache)};
  return plan;
}

/// Whether K and V must go through threadgroup memory to reach `unit`.
static bool needsStaging(Unit unit, const AttentionProblem &problem) {
  return getUnitModel(unit).canStage() &&
         (problem.cache.format || !problem.cache.contiguous ||
          problem.pageSize > 0);
}

/// `shape`, with what the user set, and the other sizes made to fit that.
static ScheduleRequest apply(const ScheduleRequest &user, Unit unit,
                             const UnitModel::AttentionShape &shape,
                             const AttentionProblem &problem,
                             const Target &target) {
  const UnitModel &model = getUnitModel(unit);
  ScheduleRequest r = user;
  r.ranges.reset();
  r.unit = unit;
  auto fill = [](std::optional<int64_t> &tile, std::optional<int64_t> &warp,
                 std::optional<int64_t> &thread, Split usual) {
    if (!warp && !tile && thread && usual.thread)
      warp = *thread * (usual.warp / usual.thread);
    if (!warp && tile && usual.warp == usual.tile)
      warp = tile;
    if (!warp)
      warp = std::gcd(tile.value_or(0), usual.warp);
    if (!tile)
      tile = *warp * (usual.tile / usual.warp);
    if (!thread && usual.thread)
      thread = std::max<int64_t>(*warp * usual.thread / usual.warp, 1);
  };
  fill(r.tileM, r.warpM, r.threadM, shape.rows);
  fill(r.tileN, r.warpN, r.threadN, shape.keys);
  if (model.usesField("unroll"))
    r.unroll = r.unroll.value_or(kMinRun);
  if (model.usesField("cluster")) {
    r.cluster = 1;
    // Only the GPU can share out tiles whose work depends on data.
    r.maxThreadgroups = r.maxThreadgroups.value_or(
        problem.hasLengths ? INT32_MAX : r.cores.value_or(target.cores));
  }
  // Only who asks for a unit gets more stages than its shapes have.
  r.stages = r.stages.value_or(std::max<int64_t>(
      shape.stages, user.unit && needsStaging(unit, problem)));
  if (!r.paddingBytes) {
    r.paddingBytes = kMaxAccessBytes;
    if (r.stages == 0 || llvm::errorToBool(model.check(r)))
      r.paddingBytes = 0;
  }
  r.splitK = r.swizzle = 1;
  return r;
}

static Error checkTeams(const Schedule &s, const AttentionProblem &problem,
                        const Target &target) {
  constexpr int64_t kMostColumns = kSimdWidth * kMinRun;
  if (!target.hasFixedSimdWidth() ||
      std::max(problem.headDim, problem.headDimV) > kMostColumns)
    return refuse("unit",
                  "unit is dot, which computes attention only for heads of up "
                  "to {0}, on a target whose SIMD width is known",
                  kMostColumns);
  if (s.warpN != s.tileN || !TeamLayout::suits(s.tileM, s.tileN, kMostColumns))
    return refuse("unit",
                  "unit is dot, which needs a tileM of 1, 2 or 4, and a tileN "
                  "that equals warpN and is a multiple of {0}",
                  kSimdWidth);
  return Error::success();
}

/// Checks each of the two products as one of its own.
static Expected<Schedule> complete(ScheduleRequest r,
                                   const AttentionProblem &problem,
                                   const Target &target) {
  Problem product{problem.cache, problem.cache};
  product.a.format = product.b.format = std::nullopt;
  if (Error error = checkFit(r, product, target))
    return error;
  if (r.stages == 0 && needsStaging(*r.unit, problem))
    return refuse("stages", "stages is 0, but K and V in pages or in a format "
                            "must be staged; 1 would work");
  r.tileK = r.warpK = r.unroll.value_or(1);
  Schedule s = *r.getIfComplete();
  if (Error error =
          usesTeams(s) ? checkTeams(s, problem, target) : Error::success())
    return error;
  AttentionPlan plan = planAttention(s, problem, target);
  s.tileK = s.warpK = plan.keyWidth;
  if (s.prefetch && plan.copier != StagingLayout::Threads)
    return refuse("prefetch",
                  "prefetch is true, but K and V pass through no registers");
  // A thread that ran out of registers would wait for each product in turn.
  if (int64_t most = countMostRegisters(s, plan, target);
      plan.hasProducer() && plan.used.registers > most)
    return refuse("tileN",
                  "{0} rows and {1} keys need {2} registers in each thread, "
                  "but the limit is {3}",
                  s.tileM, s.tileN, plan.used.registers, most);

  Schedule second = s;
  second.tileK = second.warpK = s.tileN;
  second.tileN = plan.valueWidth;
  second.warpN = plan.valueWidth / (s.tileN / s.warpN);
  if (s.threadN) {
    second.threadN = plan.valueWidth / (s.tileN / s.threadN);
    second.unroll = std::gcd(s.unroll, s.tileN);
  }
  for (const Schedule &each : {s, second}) {
    if (Error error = checkFit(ScheduleRequest::exactly(each), product, target))
      return refuse("warpN", "in the product with {0}, {1}",
                    each.tileN == s.tileN ? "K" : "V",
                    llvm::toString(std::move(error)));
    if (Error error = plan.hasProducer() ? getUnitModel(s.unit).checkLanes(
                                               each, product, target)
                                         : Error::success())
      return error;
    if (Error error = checkLimits(each, plan.used, product, target))
      return error;
  }
  return s;
}

/// The legal schedules that satisfy `request`, in their units' order. If there
/// are none, says what is wrong with the first.
static Expected<std::vector<Schedule>>
listLegal(const ScheduleRequest &request, bool isForFewRows,
          const AttentionProblem &problem, const Target &target) {
  std::vector<Schedule> legal;
  Error first = Error::success();
  auto refuseWith = [&](Error error) {
    if (first)
      llvm::consumeError(std::move(error));
    else
      first = std::move(error);
  };
  for (Unit unit :
       request.unit ? llvm::ArrayRef(*request.unit) : target.units) {
    // The dot unit suits only the fewest rows, whose range asks for it.
    if (isThin(unit) && !request.unit)
      continue;
    auto shapes = getUnitModel(unit).listAttentionShapes(isForFewRows);
    if (shapes.empty() && request.unit)
      shapes = getUnitModel(unit).listAttentionShapes(/*isForFewRows=*/false);
    for (const UnitModel::AttentionShape &shape : shapes) {
      // Prefetching ranks first, but is not what a refusal should be about.
      auto place = ptrdiff_t(legal.size());
      for (bool prefetch : {false, true}) {
        ScheduleRequest r = apply(request, unit, shape, problem, target);
        if (r.prefetch.value_or(prefetch) != prefetch)
          continue;
        r.prefetch = prefetch;
        if (Expected<Schedule> s = complete(r, problem, target))
          legal.insert(legal.begin() + place, *s);
        else
          refuseWith(s.takeError());
      }
    }
    // A producer that must load K and V itself cannot keep up with the
    // products.
    if (!request.unit)
      llvm::erase_if(legal, [&](const Schedule &s) {
        return planCache(s, problem).copier == StagingLayout::Decoder;
      });
    if (!legal.empty()) {
      llvm::consumeError(std::move(first));
      return legal;
    }
  }
  if (first)
    return first;
  return refuse("unit", "unit is {0}, which cannot compute attention",
                stringifyUnit(request.unit.value_or(target.units.front())));
}

/// Puts first those that keep within the target's budgets, and then those that
/// pass them by the least.
static void rank(std::vector<Schedule> &schedules,
                 const AttentionProblem &problem, const Target &target) {
  auto getExcess = [&](const Schedule &s) {
    Resources used = planAttention(s, problem, target).used;
    return std::max({double(used.registers) / double(target.maxRegisters),
                     double(used.threadgroupBytes) /
                         double(used.threads * target.budgetBytesPerThread),
                     1.0});
  };
  std::multimap<double, Schedule> ranked;
  for (const Schedule &s : schedules)
    ranked.emplace(getExcess(s), s);
  llvm::copy(llvm::make_second_range(ranked), schedules.begin());
}

static Expected<Choice> chooseFor(const ScheduleRequest &request,
                                  bool isForFewRows,
                                  const AttentionProblem &problem,
                                  const Target &target) {
  for (const ScheduleField &field : getScheduleFields())
    if (field.get(request) && !isAttentionField(field.key))
      return refuse(field.key, "{0} is {1}, but attention has no such setting",
                    field.key, field.spell(*field.get(request)));
  if (Error error = checkRequest(request))
    return error;
  Expected<std::vector<Schedule>> legal =
      listLegal(request, isForFewRows, problem, target);
  if (!legal)
    return legal.takeError();
  rank(*legal, problem, target);
  return Choice{legal->front()};
}

Expected<Choice>
mcemm::gemm::chooseAttentionSchedule(const ScheduleRequest &request,
                                     const AttentionProblem &problem,
                                     const Target &target) {
  Expected<Choice> choice =
      chooseFor(request, /*isForFewRows=*/false, problem, target);
  if (!choice)
    return choice;
  bool isOpen = llvm::none_of(getScheduleFields(), [&](auto &field) {
    return !field.isShared() && field.get(request);
  });
  for (const RangeRequest &range : request.ranges.value_or(
           std::vector<RangeRequest>(isOpen, {{kMostFewRows}, {}}))) {
    if (range.end.countsResults || request.isTransposed)
      return refuse("ranges", "a range of attention must count rows");
    Expected<Choice> own = chooseFor(
        range.schedule, range.end.most <= kMostFewRows, problem, target);
    if (!own)
      return own;
    own->end = range.end;
    choice->ranges.push_back(std::move(*own));
  }
  // The fewest rows would fill no more than half of an 8x8 matrix.
  if (!request.ranges && isOpen && target.hasFragments() &&
      getUnitModel(choice->ranges.front().schedule.unit).getFragmentSide() ==
          kFragmentSize) {
    ScheduleRequest dots;
    dots.unit = *llvm::find_if(target.units, isThin);
    if (std::optional<Choice> own = llvm::expectedToOptional(
            chooseFor(dots, /*isForFewRows=*/true, problem, target))) {
      own->end = {TeamLayout::kMostVectors};
      choice->ranges.insert(choice->ranges.begin(), std::move(*own));
    }
  }
  int64_t slices = request.splitK.value_or(kAutoSplitK);
  if (slices == kAutoSplitK)
    slices = choice->ranges.empty() && !request.splitK ? 1 : kUsualSlices;
  choice->schedule.splitK = slices;
  return choice;
}

std::optional<Schedule>
mcemm::gemm::chooseAttentionForLongStrides(const Schedule &schedule,
                                           const AttentionProblem &problem,
                                           const Target &target) {
  if (!getUnitModel(schedule.unit).needsShortStrides() || schedule.stages > 0)
    return std::nullopt;
  // Its own tiles would pass the budgets if they were staged.
  ScheduleRequest request;
  request.unit = *std::next(llvm::find(target.units, schedule.unit));
  return llvm::cantFail(
             chooseFor(request, /*isForFewRows=*/false, problem, target))
      .schedule;
}

ScheduleRequest mcemm::gemm::pinAttention(const Choice &choice,
                                          const ScheduleRequest &request) {
  ScheduleRequest pinned = choice.pin(request);
  for (const ScheduleField &field : getScheduleFields()) {
    if (isAttentionField(field.key))
      continue;
    field.set(pinned, std::nullopt);
    for (size_t i = 0; i < choice.ranges.size(); ++i)
      field.set((*pinned.ranges)[i].schedule, std::nullopt);
  }
  return pinned;
}

std::string mcemm::gemm::describeAttention(const Choice &choice,
                                           const AttentionProblem &problem,
                                           const Target &target) {
  std::string text;
  auto addLines = [&](const Schedule &s, StringRef newLine) {
    Resources used = planAttention(s, problem, target).used;
    text += formatv("{0}unit {1}: {2}{0}{3} rows and {4} keys at a step{5}",
                    newLine, stringifyUnit(s.unit),
                    getUnitModel(s.unit).explainUnit(), s.tileM, s.tileN,
                    s.prefetch ? ", loaded a step ahead" : "");
    text += formatv("{0}{1} threads, {2} of {3} bytes of threadgroup memory, "
                    "about {4} of {5} registers",
                    newLine, used.threads, used.threadgroupBytes,
                    target.maxThreadgroupBytes, used.registers,
                    target.maxRegisters);
  };
  addLines(choice.schedule, "\n  ");
  for (const Choice &range : choice.ranges) {
    text += llvm::formatv("\n  for up to {0} rows:", range.end.most);
    addLines(range.schedule, "\n    ");
  }
  if (choice.schedule.splitK > 1)
    text += llvm::formatv(
        "\n  with few tiles, keys are split into up to {0} slices",
        choice.schedule.splitK);
  return text;
}

std::vector<Schedule> mcemm::gemm::listAttentionSchedules(
    bool isForFewRows, const AttentionProblem &problem, const Target &target) {
  std::vector<Schedule> all;
  for (std::optional<int64_t> stages : {std::optional<int64_t>(), {1}, {2}}) {
    ScheduleRequest request;
    request.stages = stages;
    if (std::optional<std::vector<Schedule>> legal = llvm::expectedToOptional(
            listLegal(request, isForFewRows, problem, target)))
      for (const Schedule &s : *legal)
        if (llvm::none_of(all, [&](const Schedule &known) {
              return ScheduleRequest::exactly(known) ==
                     ScheduleRequest::exactly(s);
            }))
          all.push_back(s);
  }
  rank(all, problem, target);
  return all;
}
