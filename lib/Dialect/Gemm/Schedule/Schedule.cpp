//===- Schedule.cpp - What a schedule costs, and which are legal ----------===//

#include "mcemm/Dialect/Gemm/Schedule/Schedule.h"

#include "mcemm/Dialect/Gemm/Schedule/Layout.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace mcemm::gemm;
using llvm::Error;
using llvm::StringRef;

char ScheduleError::ID;

StringRef mcemm::gemm::stringifyUnit(Unit unit) {
  return unit == Unit::Matrix ? "matrix" : "dot";
}

std::optional<Unit> mcemm::gemm::symbolizeUnit(StringRef name) {
  return llvm::StringSwitch<std::optional<Unit>>(name)
      .Case("matrix", Unit::Matrix)
      .Case("dot", Unit::Dot)
      .Default(std::nullopt);
}

ScheduleRequest ScheduleRequest::exactly(const Schedule &s) {
  return {s.unit,  s.tileM,  s.tileN,        s.tileK,    s.warpM,   s.warpN,
          s.warpK, s.stages, s.paddingBytes, s.prefetch, s.swizzle, s.splitK};
}

std::optional<Schedule> ScheduleRequest::getIfComplete() const {
  if (!unit || !tileM || !tileN || !tileK || !warpM || !warpN || !warpK ||
      !stages || !paddingBytes || !prefetch || !swizzle ||
      splitK.value_or(kAutoSplitK) == kAutoSplitK)
    return std::nullopt;
  return Schedule{*unit,  *tileM,  *tileN,        *tileK,    *warpM,   *warpN,
                  *warpK, *stages, *paddingBytes, *prefetch, *swizzle, *splitK};
}

//===----------------------------------------------------------------------===//
// Resources
//===----------------------------------------------------------------------===//

constexpr int64_t kRegisterBytes = 4;
constexpr int64_t kSumBytes = 4;
/// Pointers, strides, counters and bounds.
constexpr int64_t kBookkeepingRegisters = 24;

/// Adds what the operand, whose tile is `extent` x `tileK`, takes on its way
/// through threadgroup memory. Returns the bytes that a thread holds in
/// transit.
static int64_t addStaging(Resources &resources, const Schedule &schedule,
                          const Problem::Operand &operand, int64_t extent,
                          bool rowsAlongK) {
  int64_t rows = rowsAlongK ? extent : schedule.tileK;
  int64_t columns = rowsAlongK ? schedule.tileK : extent;
  resources.threadgroupBytes +=
      schedule.stages * rows *
      (columns * operand.elementBytes + schedule.paddingBytes);
  CopyLayout copy = planCopy(rows, columns, resources.threads, operand);
  return copy.getChunksPerThread() * copy.width * operand.elementBytes;
}

Resources mcemm::gemm::estimateResources(const Schedule &s,
                                         const Problem &problem) {
  int64_t bytesA = problem.a.elementBytes, bytesB = problem.b.elementBytes;
  Resources resources{s.getThreads(), 0, 0,
                      2.0 * s.tileM * s.tileN /
                          double(s.tileM * bytesA + s.tileN * bytesB)};

  int64_t sums, operandBytes;
  if (s.unit == Unit::Dot) {
    DotLayout dot = planDot(s, problem);
    sums = dot.vectors * dot.outputsPerLane;
    operandBytes = dot.runLength * std::max(bytesA, bytesB) *
                   (dot.vectors + dot.outputsPerLane * dot.runs);
    if (s.warpK != s.tileK)
      resources.threadgroupBytes =
          s.tileK / s.warpK * s.tileM * s.tileN * kSumBytes;
  } else {
    sums = s.warpM * s.warpN / kSimdWidth;
    operandBytes = (s.warpM + s.warpN) * kFragmentSize *
                   std::max(bytesA, bytesB) / kSimdWidth;
  }
  if (s.stages > 0) {
    int64_t inTransit =
        addStaging(resources, s, problem.a, s.tileM, !problem.a.transposed) +
        addStaging(resources, s, problem.b, s.tileN, problem.b.transposed);
    // Only a prefetched tile is held while the fragments are.
    operandBytes = s.prefetch ? operandBytes + inTransit
                              : std::max(operandBytes, inTransit);
  }
  resources.registers = kBookkeepingRegisters + sums +
                        llvm::divideCeilSigned(operandBytes, kRegisterBytes);
  return resources;
}

//===----------------------------------------------------------------------===//
// Legality
//===----------------------------------------------------------------------===//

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

static Error checkUnit(const ScheduleRequest &r) {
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
            checkMultiple(size, kFragmentSize, "the side of the 8x8 unit"))
      return error;
  if (r.tileK && r.warpK && r.tileK != r.warpK)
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
      {{"tileK", r.tileK}, {"warpK", r.warpK}}};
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

static Error checkDotLanes(const Schedule &s, const Problem &problem) {
  DotLayout dot = planDot(s, problem);
  if (kSimdWidth % dot.lanesAcross == 0)
    return Error::success();
  StringRef key = dot.streamsB ? "warpN" : "warpM";
  return refuse(key,
                "{0} is {1}, which makes {2} loads of {3} elements, but their "
                "number must divide the {4} lanes; {5} would work",
                key, dot.lanesAcross * dot.outputsPerLane, dot.lanesAcross,
                dot.outputsPerLane, kSimdWidth, kSimdWidth);
}

/// Says which single change would bring `s` within the memory limit.
static std::string suggestSmaller(Schedule s, const Problem &problem,
                                  const Target &target) {
  auto fits = [&](const Schedule &other) {
    return estimateResources(other, problem).threadgroupBytes <=
           target.maxThreadgroupBytes;
  };
  if (s.unit == Unit::Dot)
    return llvm::formatv("warpK {0} would work", s.tileK);
  Schedule unpadded = s, single = s;
  unpadded.paddingBytes = 0;
  single.stages = 1;
  if (fits(unpadded))
    return "padding 0 would work";
  if (fits(single))
    return "stages 1 would work";
  while ((s.warpK = s.tileK -= kFragmentSize) > 0)
    if (fits(s))
      return llvm::formatv("tileK {0} would work", s.tileK);
  return "smaller tiles, or stages 0, would work";
}

Error mcemm::gemm::checkSchedule(const Schedule &s, const Problem &problem,
                                 const Target &target) {
  if (Error error = checkRequest(ScheduleRequest::exactly(s)))
    return error;
  if (s.unit == Unit::Dot)
    if (Error error = checkDotLanes(s, problem))
      return error;

  if (s.getThreads() > target.maxThreads) {
    Schedule fewer = s;
    while (fewer.getThreads() > target.maxThreads &&
           (fewer.warpM < s.tileM || fewer.warpN < s.tileN)) {
      bool growM = s.tileM / fewer.warpM >= s.tileN / fewer.warpN;
      int64_t &warp = growM ? fewer.warpM : fewer.warpN;
      do
        warp += s.unit == Unit::Matrix ? kFragmentSize : 1;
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

  int64_t bytes = estimateResources(s, problem).threadgroupBytes;
  if (bytes > target.maxThreadgroupBytes)
    return refuse(
        "tileK",
        "a tile of {0}x{1}x{2} needs {3} bytes of threadgroup memory, "
        "but the target has {4}; {5}",
        s.tileM, s.tileN, s.tileK, bytes, target.maxThreadgroupBytes,
        suggestSmaller(s, problem, target));
  return Error::success();
}
