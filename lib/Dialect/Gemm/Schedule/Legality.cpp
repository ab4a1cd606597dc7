//===- Legality.cpp - Which schedules can be carried out ------------------===//

#include "CostModel.h"

#include "mcemm/Dialect/Gemm/Schedule/Layout.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace mcemm::gemm;
using llvm::Error;
using llvm::StringRef;

template <typename... Args>
static Error refuse(StringRef key, const char *format, Args &&...args) {
  return llvm::make_error<ScheduleError>(
      key, llvm::formatv(format, std::forward<Args>(args)...).str());
}

namespace {
struct Setting {
  StringRef key;
  std::optional<int64_t> value;
};
} // namespace

static Error checkRanges(const ScheduleRequest &r) {
  constexpr int64_t kMaxTile = 8192, kMaxSize = (int64_t(1) << 31) - 1;
  struct Range {
    Setting setting;
    int64_t least, most;
  };
  const Range ranges[] = {
      {{"tileM", r.tileM}, 1, kMaxTile},
      {{"tileN", r.tileN}, 1, kMaxTile},
      {{"tileK", r.tileK}, 1, kMaxTile},
      {{"warpM", r.warpM}, 1, kMaxTile},
      {{"warpN", r.warpN}, 1, kMaxTile},
      {{"warpK", r.warpK}, 1, kMaxTile},
      {{"threadM", r.threadM}, 1, 64},
      {{"threadN", r.threadN}, 1, 64},
      {{"unroll", r.unroll}, 1, kMaxTile},
      {{"stages", r.stages}, 0, 4},
      {{"padding", r.paddingBytes}, 0, 256},
      {{"swizzle", r.swizzle}, 1, 64},
      {{"hintM", r.hintM}, 1, kMaxSize},
      {{"hintN", r.hintN}, 1, kMaxSize},
      {{"hintK", r.hintK}, 1, kMaxSize},
      {{"splitK", r.splitK == kAutoSplitK ? 1 : r.splitK}, 1, 256}};
  for (auto [setting, least, most] : ranges)
    if (setting.value && (*setting.value < least || *setting.value > most))
      return refuse(setting.key, "{0} is {1}, but must be from {2} to {3}",
                    setting.key, *setting.value, least, most);
  return Error::success();
}

static Error checkMultiple(Setting setting, int64_t unit, StringRef why) {
  if (!setting.value || *setting.value % unit == 0)
    return Error::success();
  return refuse(setting.key,
                "{0} is {1}, which is not a multiple of {2}, {3}; {4} would "
                "work",
                setting.key, *setting.value, unit, why,
                llvm::alignTo(*setting.value, unit));
}

/// Refuses the settings of other units.
static Error checkForeignSettings(const ScheduleRequest &r) {
  if (!r.unit)
    return Error::success();
  for (Setting own : {Setting{"threadM", r.threadM},
                      {"threadN", r.threadN},
                      {"unroll", r.unroll}})
    if (own.value && r.unit != Unit::Thread)
      return refuse(own.key,
                    "{0} is {1}, but the {2} unit has no such setting; unit "
                    "thread would work",
                    own.key, *own.value, stringifyUnit(*r.unit));
  if (r.relaxedPrecision == true && r.unit != Unit::Tensor)
    return refuse(
        "relaxedPrecision",
        "relaxedPrecision is true, but only the tensor unit of apple10 "
        "can relax its precision; false would work");
  return Error::success();
}

static Error checkVectorUnit(const ScheduleRequest &r) {
  if (r.stages.value_or(1) != 1)
    return refuse("stages",
                  "stages is {0}, but the vector unit packs one copy of each "
                  "tile; 1 would work",
                  *r.stages);
  if (r.prefetch == true)
    return refuse("prefetch", "prefetch is true, but the vector unit has no "
                              "registers for a tile; false would work");
  for (Setting size : {Setting{"tileN", r.tileN}, {"warpN", r.warpN}})
    if (Error error =
            checkMultiple(size, kMinVectorColumns, "the shortest vector"))
      return error;
  return Error::success();
}

static Error checkUnit(const ScheduleRequest &r) {
  if (Error error = checkForeignSettings(r))
    return error;
  if (r.unit == Unit::Vector)
    if (Error error = checkVectorUnit(r))
      return error;
  if (r.unit == Unit::Dot) {
    for (Setting depth : {Setting{"tileK", r.tileK}, {"warpK", r.warpK}})
      if (Error error =
              checkMultiple(depth, kSimdWidth, "the lanes that share out K"))
        return error;
    if (r.stages > 0)
      return refuse("stages",
                    "stages is {0}, but the dot unit reads device memory "
                    "directly; 0 would work",
                    *r.stages);
    return Error::success();
  }
  for (Setting size : {Setting{"tileM", r.tileM},
                       {"tileN", r.tileN},
                       {"tileK", r.tileK},
                       {"warpM", r.warpM},
                       {"warpN", r.warpN},
                       {"warpK", r.warpK}})
    if (Error error =
            r.unit == Unit::Matrix
                ? checkMultiple(size, kFragmentSize, "the side of the 8x8 unit")
            : r.unit == Unit::Tensor
                ? checkMultiple(size, 2 * kFragmentSize,
                                "as tensor operations need")
                : Error::success())
      return error;
  if (r.unit && r.tileK && r.warpK && r.tileK != r.warpK)
    return refuse("warpK",
                  "warpK is {0} and tileK is {1}, but only the dot unit shares "
                  "out K; {1} would work",
                  *r.warpK, *r.tileK);
  return Error::success();
}

Error mcemm::gemm::checkRequest(const ScheduleRequest &r) {
  if (Error error = checkRanges(r))
    return error;
  if (Error error = checkUnit(r))
    return error;

  const std::pair<Setting, Setting> parts[] = {
      {{"tileM", r.tileM}, {"warpM", r.warpM}},
      {{"tileN", r.tileN}, {"warpN", r.warpN}},
      {{"tileK", r.tileK}, {"warpK", r.warpK}},
      {{"tileM", r.tileM}, {"threadM", r.threadM}},
      {{"tileN", r.tileN}, {"threadN", r.threadN}},
      {{"warpM", r.warpM}, {"threadM", r.threadM}},
      {{"warpN", r.warpN}, {"threadN", r.threadN}},
      {{"tileK", r.tileK}, {"unroll", r.unroll}}};
  for (auto [tile, warp] : parts)
    if (warp.value)
      if (Error error =
              checkMultiple(tile, *warp.value, ("its " + warp.key).str()))
        return error;

  if (Error error = checkMultiple({"padding", r.paddingBytes}, 4,
                                  "the bytes of the widest element"))
    return error;
  if (r.stages == 0 || r.unit == Unit::Dot) {
    if (r.prefetch == true)
      return refuse("prefetch", "prefetch is true, but this kernel stages no "
                                "tiles to fetch early; false would work");
    if (r.paddingBytes > 0)
      return refuse("padding",
                    "padding is {0}, but this kernel stages no tiles to pad; 0 "
                    "would work",
                    *r.paddingBytes);
  }
  return Error::success();
}

static Error checkDotLanes(const Schedule &s, const Problem &problem,
                           const Target &target) {
  DotLayout dot = planDot(s, problem, target);
  if (kSimdWidth % dot.lanesAcross == 0)
    return Error::success();
  StringRef key = dot.streamsB ? "warpN" : "warpM";
  return refuse(
      key,
      "{0} is {1}, which makes {2} loads of {3} elements, but their "
      "number must divide the {4} lanes; {5} would work",
      key, dot.lanesAcross * dot.outputsPerLane, dot.lanesAcross,
      dot.outputsPerLane, kSimdWidth,
      std::min<int64_t>(kSimdWidth, llvm::bit_floor<uint64_t>(
                                        dot.lanesAcross * dot.outputsPerLane)));
}

/// Says which single change would bring `s` within the memory limit.
static std::string suggestSmaller(Schedule s, const Problem &problem,
                                  const Target &target) {
  auto fits = [&](const Schedule &other) {
    return estimateResources(other, problem, target).threadgroupBytes <=
           target.maxThreadgroupBytes;
  };
  if (s.unit == Unit::Dot)
    return "smaller tiles would work";
  Schedule unpadded = s, single = s;
  unpadded.paddingBytes = 0;
  single.stages = 1;
  if (fits(unpadded))
    return "padding 0 would work";
  if (fits(single))
    return "stages 1 would work";
  while ((s.warpK = s.tileK -= s.unit == Unit::Tensor ? 16 : 8) > 0)
    if (fits(s))
      return llvm::formatv("tileK {0} would work", s.tileK);
  return s.unit == Unit::Vector ? "smaller tiles would work"
                                : "smaller tiles, or stages 0, would work";
}

Error mcemm::gemm::checkFit(const ScheduleRequest &r, const Problem &problem,
                            const Target &target) {
  if (Error error = checkRequest(r))
    return error;
  Unit unit = *r.unit;
  if (!target.has(unit))
    return refuse("unit",
                  "unit is {0}, which {1} does not have; {2} would work",
                  stringifyUnit(unit), target.name, stringifyUnit(target.unit));
  bool isComplex = problem.a.kind == Problem::Operand::Complex;
  if (problem.getSumBytes() > (isComplex ? 8 : 4) && !target.hasF64)
    return refuse(
        "dtype",
        "{0} has no double precision; target opencl would work, or f32 here",
        target.name);
  if (isComplex && unit == Unit::Tensor)
    return refuse("unit", "unit is tensor, but tensor operations have no "
                          "complex types; matrix would work");
  if (r.stages == 0 && needsStaging(unit, problem))
    return refuse(
        "stages",
        "stages is 0, but the {0} unit cannot take these operands as they are "
        "stored; 1 would work",
        stringifyUnit(unit));
  // A step's sum of i8 products must stay below 2^24.
  if (unit == Unit::Matrix && problem.a.kind == Problem::Operand::Integer &&
      r.tileK > 1024)
    return refuse("tileK",
                  "tileK is {0}, but so many i8 products are not exact in f32; "
                  "1024 would work",
                  *r.tileK);

  for (const Problem::Operand *operand : {&problem.a, &problem.b}) {
    if (!operand->format)
      continue;
    for (Setting depth : {Setting{"tileK", r.tileK}, {"warpK", r.warpK}})
      if (Error error = checkMultiple(
              depth, kMinRun * (unit == Unit::Dot ? kSimdWidth : 1),
              "the codes that are decoded together"))
        return error;
    int64_t block = operand->format->parts.back().columns;
    if (unit == Unit::Matrix && operand->format->hasBlockScales && r.tileK &&
        block % *r.tileK != 0)
      return refuse("tileK",
                    "tileK is {0}, but must divide the {1} columns that share "
                    "a scale; 16 would work",
                    *r.tileK, block);
  }
  return Error::success();
}

Error mcemm::gemm::checkSchedule(const Schedule &s, const Problem &problem,
                                 const Target &target) {
  if (Error error = checkFit(ScheduleRequest::exactly(s), problem, target))
    return error;
  if (s.unit == Unit::Dot)
    if (Error error = checkDotLanes(s, problem, target))
      return error;

  if (int64_t bytes = getVectorSumBytes(s, problem); bytes > kMaxVectorSumBytes)
    return refuse("tileM",
                  "a tile of {0}x{1} has {2} bytes of sums, but the vector "
                  "unit keeps {3}; smaller tiles would work",
                  s.tileM, s.tileN, bytes, kMaxVectorSumBytes);
  if (s.unit == Unit::Thread && s.getThreads() > target.maxThreads)
    return refuse("threadM",
                  "tiles of {0}x{1} with {2}x{3} for each thread need {4} "
                  "threads, but the "
                  "target has {5}; larger threadM and threadN, or smaller "
                  "tiles, would work",
                  s.tileM, s.tileN, s.threadM, s.threadN, s.getThreads(),
                  target.maxThreads);
  if (s.getThreads() > target.maxThreads) {
    Schedule fewer = s;
    while (fewer.getThreads() > target.maxThreads &&
           (fewer.warpM < s.tileM || fewer.warpN < s.tileN)) {
      bool growM = s.tileM / fewer.warpM >= s.tileN / fewer.warpN;
      int64_t &warp = growM ? fewer.warpM : fewer.warpN;
      do
        warp += s.unit == Unit::Dot ? 1 : s.unit == Unit::Tensor ? 16 : 8;
      while ((growM ? s.tileM : s.tileN) % warp != 0);
    }
    std::string fix =
        fewer.getThreads() > target.maxThreads
            ? llvm::formatv("warpK {0}", s.tileK).str()
            : llvm::formatv("warps of {0}x{1}", fewer.warpM, fewer.warpN).str();
    return refuse("warpM",
                  "tiles of {0}x{1} in warps of {2}x{3} need {4} threads, but "
                  "the target has {5}; {6} would work",
                  s.tileM, s.tileN, s.warpM, s.warpN, s.getThreads(),
                  target.maxThreads, fix);
  }

  int64_t bytes = estimateResources(s, problem, target).threadgroupBytes;
  if (bytes > target.maxThreadgroupBytes)
    return refuse(
        "tileK",
        "a tile of {0}x{1}x{2} needs {3} bytes of threadgroup memory, "
        "but the target has {4}; {5}",
        s.tileM, s.tileN, s.tileK, bytes, target.maxThreadgroupBytes,
        suggestSmaller(s, problem, target));
  return Error::success();
}
