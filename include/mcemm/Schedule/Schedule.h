//===- Schedule.h - How a product is divided among threads ----------------===//
//
// Internal. Plain structs and functions, with no IR: the config reader, the
// passes and the tuner all decide through them.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_SCHEDULE_SCHEDULE_H
#define MCEMM_SCHEDULE_SCHEDULE_H

#include "mcemm/Formats/Format.h"
#include "mcemm/Schedule/Target.h"

#include "llvm/ADT/Hashing.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>
#include <vector>

namespace mcemm::gemm {

llvm::StringRef stringifyUnit(Unit unit);
std::optional<Unit> symbolizeUnit(llvm::StringRef name);
std::vector<llvm::StringRef> getUnitNames();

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
    /// Whether it need not be stored at all, if threads load it one by one.
    bool isComputed = false;
    /// The same, but each element takes so much work, as in a norm, that only
    /// a single row is left unstored.
    bool isCostly = false;
    /// With a format: whether the rows of its codes start on 16 bytes.
    bool hasAlignedCodes = false;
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
  /// Whether rows name their groups, in any order. It implies `grouped`.
  bool routed = false;

  int64_t getSumBytes() const {
    return std::max<int64_t>({a.elementBytes, b.elementBytes, 4});
  }
};

/// Every choice, made. Fields.def says what each means.
struct Schedule {
#define CHOICE(Type, member, ...) Type member{};
#define EXTRA CHOICE
#define ADVICE(...)
#include "mcemm/Schedule/Fields.def"

  int64_t getSimdGroups() const {
    return (tileM / warpM) * (tileN / warpN) * (tileK / warpK);
  }
  int64_t getThreads() const;
  /// The threadgroups that a cluster has along an axis: 0 for M, 1 for N.
  int64_t getClusterSide(unsigned axis) const {
    return cluster > 1 && clusterAcross == (axis == 1) ? cluster : 1;
  }
  /// With the tile and the warp of the transposed product.
  Schedule transposed() const {
    Schedule other = *this;
    std::swap(other.tileM, other.tileN);
    std::swap(other.warpM, other.warpN);
    return other;
  }
};

/// The value of `ScheduleRequest::splitK` that leaves it to the chooser.
constexpr int64_t kAutoSplitK = 0;

struct RangeRequest;

/// The choices that a user made. `chooseSchedule` makes the rest, but splits K
/// only on request, since that changes a kernel's bindings.
struct ScheduleRequest {
#define FIELD(Type, member, ...) std::optional<Type> member;
#include "mcemm/Schedule/Fields.def"
  /// Other schedules for the smallest values of M, in ascending order.
  std::optional<std::vector<RangeRequest>> ranges;
  /// Whether the user's M is N here, as in a column-major product.
  bool isTransposed = false;

  /// The request that sets every choice as `schedule` has it.
  static ScheduleRequest exactly(const Schedule &schedule);
  /// The schedule, if every choice is made.
  std::optional<Schedule> getIfComplete() const;

  /// The value of each field, in the order of Fields.def.
  llvm::SmallVector<std::optional<int64_t>, 24> getValues() const;
  bool operator==(const ScheduleRequest &other) const;
};

/// Where a range ends. It starts above the M at which the range before ends.
struct RangeEnd {
  int64_t most = 0;
  /// Whether `most` counts all the results, and not just their rows. Such
  /// ranges come last.
  bool countsResults = false;

  bool operator==(const RangeEnd &other) const {
    return most == other.most && countsResults == other.countsResults;
  }
};

struct RangeRequest {
  RangeEnd end;
  ScheduleRequest schedule;

  bool operator==(const RangeRequest &other) const {
    return end == other.end && schedule == other.schedule;
  }
};

/// Each range is a function in the source.
constexpr size_t kMaxRanges = 16;

// NOLINTNEXTLINE(readability-identifier-naming): LLVM's hashing looks for it.
llvm::hash_code hash_value(const ScheduleRequest &request);

/// A row of Fields.def, for code that treats all rows alike. Flags and units
/// pass through it as integers.
struct ScheduleField {
  enum Kind { Choice, Extra, Advice } kind;
  enum Type { Integer, Flag, UnitName } type;
  llvm::StringLiteral key, entry;
  int64_t least, most;
  llvm::StringLiteral prefix, description;
  std::optional<int64_t> (*get)(const ScheduleRequest &);
  void (*set)(ScheduleRequest &, std::optional<int64_t>);

  /// A value as a user writes it.
  std::string spell(int64_t value) const;
  /// Whether it also takes the word "auto", as `kAutoSplitK`.
  bool takesAuto() const { return key == "splitK"; }
  /// Whether all the ranges of a kernel must have the same value.
  bool isShared() const {
    return kind == Advice || key == "splitK" || key == "relaxedPrecision";
  }
};

llvm::ArrayRef<ScheduleField> getScheduleFields();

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

/// How much of a GPU's resources a schedule uses.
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
  /// Set if this is a range.
  RangeEnd end;
  /// The choices for the smallest values of M, in ascending order.
  std::vector<Choice> ranges;

  /// `request`, with every choice made as it is here.
  ScheduleRequest pin(const ScheduleRequest &request) const;
  /// The reasons and the resources of each range, as indented lines.
  std::string describe(const Problem &problem, const Target &target) const;
};

/// Completes `request`, or fails with a `ScheduleError`. If the request leaves
/// both M and the schedule open, the choice has ranges.
llvm::Expected<Choice> chooseSchedule(const ScheduleRequest &request,
                                      const Problem &problem,
                                      const Target &target);

/// A row's bits depend on the order of its sums. Sets whatever decides that
/// order in `request` as it is in `model`, or fails if the request says
/// otherwise.
llvm::Error keepOrderOfSums(ScheduleRequest &request, const Schedule &model);

/// The schedule to use in place of `schedule` where the rows of an operand are
/// more than `kMaxTensorStride` apart. Most need none.
std::optional<Schedule> chooseForLongStrides(const Schedule &schedule,
                                             const Problem &problem,
                                             const Target &target);

/// The legal schedules that satisfy `request` and stay within the target's
/// registers, the most promising first, starting with `chooseSchedule`'s.
std::vector<Schedule> enumerateSchedules(const ScheduleRequest &request,
                                         const Problem &problem,
                                         const Target &target);

} // namespace mcemm::gemm

#endif // MCEMM_SCHEDULE_SCHEDULE_H
