//===- Legality.cpp - Which schedules can be carried out ------------------===//

#include "Choose.h"

using namespace mcemm::gemm;
using llvm::Error;
using llvm::StringRef;

static Error checkValues(const ScheduleRequest &r) {
  for (const ScheduleField &field : getScheduleFields()) {
    std::optional<int64_t> value = field.get(r);
    if (field.type == ScheduleField::Integer && value &&
        !(field.takesAuto() && value == kAutoSplitK) &&
        (*value < field.least || *value > field.most))
      return refuse(field.key, "{0} is {1}, but must be from {2} to {3}",
                    field.key, *value, field.least, field.most);
  }
  return Error::success();
}

Error mcemm::gemm::checkMultiples(const ScheduleRequest &r,
                                  llvm::ArrayRef<StringRef> keys, int64_t step,
                                  const llvm::Twine &why) {
  for (const ScheduleField &field : getScheduleFields())
    if (int64_t value = field.get(r).value_or(0);
        value % step != 0 && llvm::is_contained(keys, field.key))
      return refuse(field.key,
                    "{0} is {1}, which is not a multiple of {2}, {3}",
                    field.key, value, step, why.str());
  return Error::success();
}

Error UnitModel::checkSides(const ScheduleRequest &r, int64_t step,
                            StringRef why) {
  return checkMultiples(
      r, {"tileM", "tileN", "tileK", "warpM", "warpN", "warpK"}, step, why);
}

Error UnitModel::checkScaleBlocks(const ScheduleRequest &r,
                                  const Problem &problem) {
  for (const Problem::Operand *operand : {&problem.a, &problem.b}) {
    if (!operand->format || !operand->format->hasBlockScales)
      continue;
    int64_t block = operand->format->parts.back().columns;
    if (r.tileK && block % *r.tileK != 0)
      return refuse("tileK",
                    "tileK is {0}, but must divide the {1} columns that share "
                    "a scale",
                    *r.tileK, block);
  }
  return Error::success();
}

Error UnitModel::check(const ScheduleRequest &r) const {
  if (r.tileK && r.warpK && r.tileK != r.warpK)
    return refuse("warpK",
                  "warpK is {0} and tileK is {1}, but only the dot unit shares "
                  "out K",
                  *r.warpK, *r.tileK);
  return Error::success();
}

/// Refuses the settings of other units, and then whatever the unit refuses.
static Error checkUnit(const ScheduleRequest &r) {
  const UnitModel &model = getUnitModel(*r.unit);
  for (const ScheduleField &field : getScheduleFields())
    if (isExtraInteger(field) && field.get(r) && !model.usesField(field.key))
      return refuse(field.key,
                    "{0} is {1}, but the {2} unit has no such setting",
                    field.key, *field.get(r), stringifyUnit(*r.unit));
  if (r.directB == true && (!model.usesField("directB") || r.stages == 0))
    return refuse("directB", "directB is true, but only the matrix unit, with "
                             "stages, can stage A alone");
  if (r.relaxedPrecision == true && !model.usesField("relaxedPrecision"))
    return refuse(
        "relaxedPrecision",
        "relaxedPrecision is true, but only the units tensor, mma_sync and "
        "wgmma can relax their precision");
  if (r.directStore == true && !model.usesField("directStore"))
    return refuse("directStore", "directStore is true, but only the wgmma unit "
                                 "has another way to store");
  if (r.clusterAcross == true && !model.usesField("clusterAcross"))
    return refuse("clusterAcross", "clusterAcross is true, but only the wgmma "
                                   "unit has clusters");
  return model.check(r);
}

Error mcemm::gemm::checkRanges(llvm::ArrayRef<RangeRequest> ranges) {
  if (ranges.size() > kMaxRanges)
    return refuse("ranges", "there are {0} ranges, but the limit is {1}",
                  ranges.size(), kMaxRanges);
  RangeEnd before;
  for (const RangeRequest &range : ranges) {
    auto [most, countsResults] = range.end;
    if (before.countsResults && !countsResults)
      return refuse("ranges", "the ranges that count results must come last");
    if (most <= before.most || most >= INT32_MAX)
      return refuse("ranges",
                    "a range goes up to {0}, but must end above {1} and below "
                    "2^31 - 1",
                    most, before.most);
    before = range.end;
    for (const ScheduleField &field : getScheduleFields())
      if (field.isShared() && field.get(range.schedule))
        return refuse("ranges", "a range sets {0}, which is the kernel's",
                      field.key);
    if (range.schedule.ranges)
      return refuse("ranges", "a range has ranges of its own");
  }
  return Error::success();
}

Error mcemm::gemm::checkRequest(const ScheduleRequest &r) {
  if (Error error = checkValues(r))
    return error;
  if (Error error = r.ranges ? checkRanges(*r.ranges) : Error::success())
    return error;
  if (Error error = r.unit ? checkUnit(r) : Error::success())
    return error;

  struct Part {
    StringRef whole, key;
    std::optional<int64_t> value;
  };
  for (auto [whole, key, value] : {Part{"tileM", "warpM", r.warpM},
                                   {"tileN", "warpN", r.warpN},
                                   {"tileK", "warpK", r.warpK},
                                   {"tileM", "threadM", r.threadM},
                                   {"tileN", "threadN", r.threadN},
                                   {"warpM", "threadM", r.threadM},
                                   {"warpN", "threadN", r.threadN},
                                   {"tileK", "unroll", r.unroll}})
    if (value)
      if (Error error = checkMultiples(r, whole, *value, "its " + key))
        return error;

  if (Error error =
          checkMultiples(r, {"padding"}, 4, "the bytes of the widest element"))
    return error;
  if (r.stages == 0 || (r.unit && !getUnitModel(*r.unit).canStage())) {
    if (r.prefetch == true)
      return refuse("prefetch", "prefetch is true, but this kernel stages no "
                                "tiles to fetch early");
    if (r.paddingBytes > 0)
      return refuse("padding",
                    "padding is {0}, but this kernel stages no tiles to pad",
                    *r.paddingBytes);
  }
  return Error::success();
}

Error UnitModel::checkOperands(const ScheduleRequest &r,
                               const Problem &problem) const {
  if (r.stages == 0 && needsStaging(problem))
    return refuse(
        "stages",
        "stages is 0, but the {0} unit cannot take these operands as they are "
        "stored",
        stringifyUnit(*r.unit));
  if (!problem.a.format && !problem.b.format)
    return Error::success();
  return checkMultiples(r, {"tileK", "warpK"}, kMinRun,
                        "the codes that are decoded together");
}

Error mcemm::gemm::checkFit(const ScheduleRequest &r, const Problem &problem,
                            const Target &target) {
  if (Error error = checkRequest(r))
    return error;
  Unit unit = *r.unit;
  if (!target.has(unit))
    return refuse("unit", "unit is {0}, which {1} does not have",
                  stringifyUnit(unit), target.name);
  bool isComplex = problem.a.kind == Problem::Operand::Complex;
  if (problem.getSumBytes() > (isComplex ? 8 : 4) && !target.hasF64)
    return refuse(
        "dtype",
        "{0} has no double precision; target opencl would work, or {1} here",
        target.name, isComplex ? "complex64" : "f32");
  return getUnitModel(unit).checkOperands(r, problem);
}

// These are many times what any GPU has, so a user may still set a schedule
// that spills. Beyond them, compilers take minutes and stacks overflow.
constexpr int64_t kMaxThreadRegisters = 1024, kMaxGroupRegisters = 1 << 18,
                  kMaxUnrolled = 1 << 14;

/// The multiplies that one step spells out, once its loops are unrolled.
static int64_t countUnrolled(const Schedule &s, const Problem &problem) {
  int64_t each =
      problem.products * (problem.a.kind == Problem::Operand::Complex ? 4 : 1);
  return each * getUnitModel(s.unit).countUnrolled(s);
}

static llvm::SmallVector<Limit, 6> listLimits(const Schedule &s,
                                              const Resources &used,
                                              const Problem &problem,
                                              const Target &target) {
  StringRef part = s.threadM > 0 ? "threadM" : "warpM";
  llvm::SmallVector<Limit, 6> limits{
      {part, "threads", used.threads, target.maxThreads, "the target has"},
      {"tileK", "bytes of threadgroup memory", used.threadgroupBytes,
       target.maxThreadgroupBytes, "the target has"},
      {"tileM", "registers in all", used.threads * used.registers,
       kMaxGroupRegisters},
      {part, "registers in each thread", used.registers, kMaxThreadRegisters},
      {s.unroll > 0 ? "unroll" : "tileK", "unrolled multiplies",
       countUnrolled(s, problem), kMaxUnrolled}};
  if (std::optional<Limit> own = getUnitModel(s.unit).getOwnLimit(s, problem))
    limits.insert(limits.begin(), *own);
  return limits;
}

double mcemm::gemm::measureExcess(const Schedule &s, const Resources &used,
                                  const Problem &problem,
                                  const Target &target) {
  double excess = 0;
  for (const Limit &limit : listLimits(s, used, problem, target))
    excess += std::max(0.0, double(limit.needed) / double(limit.most) - 1);
  return excess;
}

bool mcemm::gemm::isModest(const Schedule &s, const Problem &problem,
                           const Target &target) {
  constexpr int64_t kMargin = 4;
  Resources used = estimateResources(s, problem, target);
  return kMargin * used.registers <= kMaxThreadRegisters &&
         kMargin * used.registers * used.threads <= kMaxGroupRegisters &&
         kMargin * countUnrolled(s, problem) <= kMaxUnrolled;
}

Error mcemm::gemm::checkSchedule(const Schedule &s, const Problem &problem,
                                 const Target &target) {
  if (Error error = checkFit(ScheduleRequest::exactly(s), problem, target))
    return error;
  if (Error error = getUnitModel(s.unit).checkLanes(s, problem, target))
    return error;
  return checkLimits(s, estimateResources(s, problem, target), problem, target);
}

Error mcemm::gemm::checkLimits(const Schedule &s, const Resources &used,
                               const Problem &problem, const Target &target) {
  for (auto [key, what, needed, most, whose] :
       listLimits(s, used, problem, target)) {
    if (needed <= most)
      continue;
    bool isThread = s.threadM > 0;
    return refuse(
        key,
        "a tile of {0}x{1}x{2}, with {3}x{4} for each {5}, needs {6} {7}, "
        "but {8} {9}",
        s.tileM, s.tileN, s.tileK, isThread ? s.threadM : s.warpM,
        isThread ? s.threadN : s.warpN, isThread ? "thread" : "warp", needed,
        what, whose, most);
  }
  return Error::success();
}
