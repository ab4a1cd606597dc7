//===- Schedule.h - How a product is divided among threads ----------------===//
//
// Internal. Plain structs and functions, with no IR: the config reader, the
// passes and the tuner all decide through them.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_DIALECT_GEMM_SCHEDULE_SCHEDULE_H
#define MCEMM_DIALECT_GEMM_SCHEDULE_SCHEDULE_H

#include "mcemm/Dialect/Gemm/Schedule/Format.h"
#include "mcemm/Dialect/Gemm/Schedule/Target.h"

#include "llvm/ADT/Hashing.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>
#include <vector>

namespace mcemm::gemm {

llvm::StringRef stringifyUnit(Unit unit);
std::optional<Unit> symbolizeUnit(llvm::StringRef name);

/// What the choice of a schedule may depend on.
struct Problem {
  struct Operand {
    int64_t elementBytes = 4;
    /// The pointer and each row start on a multiple of this.
    int64_t alignBytes = 4;
    bool transposed = false;
    /// Whether the elements of a row are neighbours in memory.
    bool contiguous = true;
    enum Kind { Float, BFloat, Integer, Complex } kind = Float;
    /// Set if it is decoded, to elements of `elementBytes`, as it is read.
    std::optional<Format> format;
  };
  Operand a, b;
  /// The sizes that are fixed.
  std::optional<int64_t> m, n, k;
  /// 0 if it is not fixed.
  int64_t batch = 1;
  /// How many B there are, each with sums of its own.
  int64_t products = 1;
  /// Whether the rows fall into groups, and how many if that is fixed.
  bool grouped = false;
  std::optional<int64_t> groups;

  int64_t getSumBytes() const {
    return std::max<int64_t>({a.elementBytes, b.elementBytes, 4});
  }
  /// How many sums the vector unit keeps for each result.
  int64_t getVectorSums() const {
    return products * (a.kind == Operand::Complex ? 2 : 1);
  }
};

/// Every choice, made.
struct Schedule {
  Unit unit = Unit::Matrix;
  /// The part of the product that one threadgroup does in one step of K.
  int64_t tileM = 0, tileN = 0, tileK = 0;
  /// One SIMD-group's part of that. Only the dot unit shares out K.
  int64_t warpM = 0, warpN = 0, warpK = 0;
  /// Copies of each operand's tile in threadgroup memory. With 0, operands are
  /// read from device memory where they are used.
  int64_t stages = 0;
  /// Unused bytes after each staged row.
  int64_t paddingBytes = 0;
  /// Whether a step loads the next step's tiles before it multiplies.
  bool prefetch = false;
  /// How many rows of tiles neighbouring threadgroups walk down together.
  int64_t swizzle = 1;
  /// Slices of K that are summed apart and added by a second dispatch.
  int64_t splitK = 1;
  /// One thread's part of the warp, and how much of a step of K is unrolled.
  /// They are 0 unless the unit is `Thread`, whose warp is a block of
  /// neighbouring threads, whatever the SIMD width.
  int64_t threadM = 0, threadN = 0, unroll = 0;
  /// Whether the tensor unit may cut the mantissas of f32 operands.
  bool relaxedPrecision = false;

  int64_t getSimdGroups() const {
    return (tileM / warpM) * (tileN / warpN) * (tileK / warpK);
  }
  int64_t getThreads() const {
    if (unit == Unit::Vector)
      return 1;
    return unit == Unit::Thread ? (tileM / threadM) * (tileN / threadN)
                                : getSimdGroups() * kSimdWidth;
  }
};

/// The value of `ScheduleRequest::splitK` that leaves it to the chooser.
constexpr int64_t kAutoSplitK = 0;

/// The choices that a user made. The rest are left to `chooseSchedule`.
struct ScheduleRequest {
  std::optional<Unit> unit;
  std::optional<int64_t> tileM, tileN, tileK, warpM, warpN, warpK;
  std::optional<int64_t> stages, paddingBytes;
  std::optional<bool> prefetch;
  std::optional<int64_t> swizzle;
  /// Unset means 1, not `kAutoSplitK`: splitting changes a kernel's bindings.
  std::optional<int64_t> splitK;
  /// Typical values of sizes that are given at run time.
  std::optional<int64_t> hintM, hintN, hintK;
  std::optional<int64_t> threadM, threadN, unroll;
  std::optional<bool> relaxedPrecision;

  /// The request that `schedule` alone satisfies.
  static ScheduleRequest exactly(const Schedule &schedule);
  /// The schedule, if every choice is made.
  std::optional<Schedule> getIfComplete() const;

  auto tie() const {
    return std::tie(unit, tileM, tileN, tileK, warpM, warpN, warpK, stages,
                    paddingBytes, prefetch, swizzle, splitK, hintM, hintN,
                    hintK, threadM, threadN, unroll, relaxedPrecision);
  }
  bool operator==(const ScheduleRequest &other) const {
    return tie() == other.tie();
  }
};

// NOLINTNEXTLINE(readability-identifier-naming): LLVM's hashing looks for it.
inline llvm::hash_code hash_value(const ScheduleRequest &request) {
  return llvm::hash_value(request.tie());
}

/// A request that no schedule satisfies. The message gives the value found, the
/// rule, and a value that would work.
class ScheduleError : public llvm::ErrorInfo<ScheduleError> {
public:
  static char ID; // NOLINT(readability-identifier-naming): LLVM's name.

  ScheduleError(llvm::StringRef key, std::string text)
      : key(key), text(std::move(text)) {}
  void log(llvm::raw_ostream &os) const override { os << text; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  /// The config key most to blame, such as "tileM". It may be unset.
  std::string key;
  std::string text;
};

/// What a schedule takes of a GPU.
struct Resources {
  int64_t threads;
  int64_t threadgroupBytes;
  /// An estimate of the 32-bit registers that each thread needs.
  int64_t registers;
  /// Arithmetic intensity: FLOP per byte that a threadgroup loads.
  double flopPerByte;
};

Resources estimateResources(const Schedule &schedule, const Problem &problem,
                            const Target &target);

/// The resources, against the target's limits, as a phrase.
std::string describeResources(const Schedule &schedule, const Problem &problem,
                              const Target &target);

/// Fails with a `ScheduleError` if a value that is set is out of range, or
/// contradicts another.
llvm::Error checkRequest(const ScheduleRequest &request);

/// As `checkRequest`, and also if what is set, which must include the unit,
/// does not suit the operands or the target.
llvm::Error checkFit(const ScheduleRequest &request, const Problem &problem,
                     const Target &target);

/// Fails with a `ScheduleError` unless the passes can carry out `schedule`
/// within the target's limits.
llvm::Error checkSchedule(const Schedule &schedule, const Problem &problem,
                          const Target &target);

struct Choice {
  Schedule schedule;
  /// A sentence for each decision, saying why.
  std::vector<std::string> reasons;
};

/// Completes `request`, or fails with a `ScheduleError`.
llvm::Expected<Choice> chooseSchedule(const ScheduleRequest &request,
                                      const Problem &problem,
                                      const Target &target);

/// The legal schedules that satisfy `request` and stay within the target's
/// registers, the most promising first, starting with `chooseSchedule`'s.
std::vector<Schedule> enumerateSchedules(const ScheduleRequest &request,
                                         const Problem &problem,
                                         const Target &target);

} // namespace mcemm::gemm

#endif // MCEMM_DIALECT_GEMM_SCHEDULE_SCHEDULE_H
