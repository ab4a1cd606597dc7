//===- Attention.h - How attention is divided among threads ---------------===//
//
// Internal. The queries that share a key head are the rows of one problem:
// first the heads of query 0, then those of query 1, and so on. A schedule's M
// counts such rows, and its N counts keys. `splitK` is the most slices that the
// keys are cut into.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_SCHEDULE_ATTENTION_H
#define MCEMM_SCHEDULE_ATTENTION_H

#include "mcemm/Schedule/Layout.h"

namespace mcemm::gemm {

/// A head's size is a multiple of the first, and at most the second.
constexpr int64_t kHeadDimStep = 8, kMaxHeadDim = 576;

struct AttentionProblem {
  /// K and V. Q has their `elementBytes`.
  Problem::Operand cache;
  int64_t headDim, headDimV;
  /// 0 unless K and V lie in pages.
  int64_t pageSize = 0;
  bool hasLengths = false;
  /// Whether Q's rows are contiguous, and start on 16 bytes.
  bool hasAlignedQueries = false;
};

/// How the dot unit reads a block of K or V: a team of lanes takes a row, and
/// each lane a run of `kMinRun` elements.
struct TeamLayout {
  /// Of the block.
  int64_t rows;
  /// The lanes of a team, the teams, and the rows that each loads at once.
  int64_t lanes, teams, batch;

  /// The most rows of Q. A lane has a run of each in its registers.
  static constexpr int64_t kMostVectors = 4;
  /// Scores pass through threadgroup memory with so much padding in a row, and
  /// sums so many columns at a time.
  static constexpr int64_t kPadding = 8, kColumnsAtOnce = 64;

  /// Whether so many `vectors` can be multiplied by a block of that shape.
  static bool suits(int64_t vectors, int64_t rows, int64_t columns);
};

TeamLayout planTeams(int64_t rows, int64_t columns, int64_t threads);

/// Whether threads load K and V straight into their products, in teams.
bool usesTeams(const Schedule &schedule);

/// The keys of a slice are a multiple of this, which divides those of a step.
int64_t getSliceMultiple(const Schedule &schedule);

/// What follows from a schedule.
struct AttentionPlan {
  /// The columns of the tiles of K and V. Those past a head's size are zeros.
  int64_t keyWidth, valueWidth;
  /// How K and V reach the products.
  enum Route {
    /// Straight from device memory.
    Direct,
    /// Through one buffer, in turns, which takes the least memory.
    InTurns,
    /// Through a ring each.
    Apart,
    /// In the same slot of one ring, which takes the fewest barriers.
    Together,
    /// Through a ring each, V a step behind K. The softmax of one block then
    /// overlaps the product with V of the block before.
    Staggered,
  } route;
  /// The flags of their rings.
  bool isSwizzled;
  StagingLayout::Copier copier;
  /// The size of an element in threadgroup memory, and the elements of padding.
  int64_t stagedBytes, padding;
  /// Whether products take Q, and the weights, from registers. If not, they go
  /// through threadgroup memory.
  bool holdsQueries, holdsWeights;
  /// Whether a row's scores lie in threads that cannot shuffle with each other.
  bool sharesRows;
  /// Whether a threadgroup that takes tiles in turn copies Q a tile ahead.
  bool copiesQueriesAhead;
  Resources used;

  bool hasProducer() const {
    return copier == StagingLayout::Producer ||
           copier == StagingLayout::Decoder;
  }
};

AttentionPlan planAttention(const Schedule &schedule,
                            const AttentionProblem &problem,
                            const Target &target);

/// Whether attention has a use for the schedule field of this config key.
bool isAttentionField(llvm::StringRef key);

/// Completes `request`, or fails with a `ScheduleError`. If it leaves the
/// schedule open, the choice has a range for few rows.
llvm::Expected<Choice> chooseAttentionSchedule(const ScheduleRequest &request,
                                               const AttentionProblem &problem,
                                               const Target &target);

/// What stands in for `schedule` where the rows of K or V lie too far apart for
/// it, if that can happen.
std::optional<Schedule>
chooseAttentionForLongStrides(const Schedule &schedule,
                              const AttentionProblem &problem,
                              const Target &target);

/// As `Choice::pin`, with only the fields that attention has.
ScheduleRequest pinAttention(const Choice &choice,
                             const ScheduleRequest &request);

/// As `Choice::describe`.
std::string describeAttention(const Choice &choice,
                              const AttentionProblem &problem,
                              const Target &target);

/// The legal schedules that the tuner tries, the most promising first.
std::vector<Schedule> listAttentionSchedules(bool isForFewRows,
                                             const AttentionProblem &problem,
                                             const Target &target);

} // namespace mcemm::gemm

#endif // MCEMM_SCHEDULE_ATTENTION_H
