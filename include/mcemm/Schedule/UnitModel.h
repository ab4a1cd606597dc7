//===- UnitModel.h - What the compiler knows of a multiply unit -----------===//
//
// Internal. Each unit answers these questions in lib/Units/<Unit>/Model.cpp,
// with no IR. The defaults describe a GPU unit whose SIMD-groups each multiply
// fragments, from tiles that the threadgroup may stage.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_SCHEDULE_UNITMODEL_H
#define MCEMM_SCHEDULE_UNITMODEL_H

#include "mcemm/Schedule/CostModel.h"
#include "mcemm/Schedule/Layout.h"

#include "llvm/Support/FormatVariadic.h"

#include <array>

namespace mcemm::gemm {

/// One search for a schedule: what was asked for, and for which product.
struct Search {
  const ScheduleRequest &request;
  const Problem &problem;
  const Target &target;
  Workload workload{request, problem, target};
};

/// A tile's extent along one dimension, and a SIMD-group's part of it.
struct Split {
  int64_t tile, warp;
  /// One thread's part, or along K what is unrolled; 0 if the unit has neither.
  int64_t thread = 0;
};

/// The splits to try along M, N and K.
using Shapes = std::array<llvm::SmallVector<Split>, 3>;

/// The ways to split one dimension, given the `tile` and `warp` that the user
/// set. A warp is a multiple of `step`. If the tile is open, it is each of
/// `counts` times the warp; if that is open too, it is each of `warps`.
llvm::SmallVector<Split> listSplits(std::optional<int64_t> tile,
                                    std::optional<int64_t> warp, int64_t step,
                                    llvm::ArrayRef<int64_t> warps,
                                    llvm::ArrayRef<int64_t> counts);

/// The splits of K for a unit that does not share it among SIMD-groups: the
/// depth that the request sets, or else each of `depths`.
llvm::SmallVector<Split> listDepths(const ScheduleRequest &request,
                                    llvm::ArrayRef<int64_t> depths);

/// The requests that the tuner tries. The first is the user's.
struct Variations {
  std::vector<ScheduleRequest> requests;

  /// Adds the user's request with one more field set, unless the user set it.
  template <typename Member, typename T>
  void add(Member member, T value) {
    if (ScheduleRequest other = requests.front(); !(other.*member))
      requests.emplace_back(other).*member = value;
  }
};

/// A `ScheduleError` that blames `key`.
template <typename... Args>
llvm::Error refuse(llvm::StringRef key, const char *format, Args &&...args) {
  return llvm::make_error<ScheduleError>(
      key, llvm::formatv(format, std::forward<Args>(args)...).str());
}

/// Refuses the first of `keys` that is set, but not to a multiple of `step`.
llvm::Error checkMultiples(const ScheduleRequest &request,
                           llvm::ArrayRef<llvm::StringRef> keys, int64_t step,
                           const llvm::Twine &why);

/// A bound on the size of a schedule, and the key to blame for passing it.
struct Limit {
  llvm::StringRef key, what;
  int64_t needed, most;
  /// The words before `most` in the message.
  llvm::StringRef whose = "the limit is";
};

class UnitModel {
public:
  // What kind of unit it is.

  /// Whether it uses this EXTRA row of Fields.def. Its schedules must set each
  /// integer that it uses, and a request that sets one gets this unit.
  virtual bool usesField(llvm::StringRef key) const { return false; }
  /// Whether it is meant for products with a few rows or a few columns.
  virtual bool isForThinProducts() const { return false; }
  virtual int64_t getThreads(const Schedule &s) const {
    return s.getSimdGroups() * kSimdWidth;
  }
  /// Whether its operands can go through threadgroup memory.
  virtual bool canStage() const { return true; }
  /// Whether a threadgroup is a single thread, which copies each tile straight
  /// into one buffer without holding it in registers.
  virtual bool packsTiles() const { return false; }
  /// Whether staged elements are converted to the type of the sums.
  virtual bool stagesSumType() const { return false; }
  /// Whether the rows of an unstaged operand must be at most
  /// `kMaxTensorStride` elements apart.
  virtual bool needsShortStrides() const { return false; }

  // Tiles at the edges of the matrices.

  /// Whether it checks bounds cheaply as it loads. It then needs no count of a
  /// tile's live rows and columns, and only its `getCostlyBounds` are worth a
  /// second copy of the loop.
  virtual bool hasCheapBounds() const { return false; }
  struct Bounds {
    bool rows, columns, depth;
  };
  /// The bounds whose checks slow the loop over K.
  virtual Bounds getCostlyBounds(const Schedule &s, const Problem &problem,
                                 const Target &target) const {
    return {true, true, true};
  }
  /// Whether the type of its sums depends on whether the operands have bounds,
  /// so that interior and edge tiles cannot share an accumulator.
  virtual bool sumTypeDependsOnBounds() const { return false; }
  /// Whether a tile takes one of two loops, for the interior or the edges,
  /// after any short step of K. Neither loop then holds what another needs in
  /// registers. Otherwise all tiles end in one checked loop, which is less
  /// code.
  virtual bool separatesEdgeTiles() const { return false; }

  // Which schedules it can carry out. Each check fails with a `ScheduleError`.

  /// Checks the fields that are set, whatever the product.
  virtual llvm::Error check(const ScheduleRequest &request) const;
  /// Checks the fields that are set against the operands.
  virtual llvm::Error checkOperands(const ScheduleRequest &request,
                                    const Problem &problem) const;
  /// Checks that the lanes of a SIMD-group can share out its part of a tile.
  virtual llvm::Error checkLanes(const Schedule &s, const Problem &problem,
                                 const Target &target) const {
    return llvm::Error::success();
  }
  /// Whether it cannot read the operands from device memory as they are.
  virtual bool needsStaging(const Problem &problem) const {
    return canStage() && (problem.a.format || problem.b.format);
  }
  /// A limit besides those on threads, memory, registers and code.
  virtual std::optional<Limit> getOwnLimit(const Schedule &s,
                                           const Problem &problem) const {
    return std::nullopt;
  }

  // What a schedule uses.

  /// Changes how an operand's tile is staged, from the way that it is stored.
  virtual void adjustStaging(StagingLayout &layout, const Schedule &s,
                             const Problem &problem, bool isA) const {}
  /// See the function of this name in Layout.h.
  virtual bool scalesSums(const Problem &problem, bool isA) const {
    return false;
  }
  struct Held {
    double sumBytes, operandBytes;
    /// Threadgroup memory for anything but staged tiles.
    int64_t threadgroupBytes = 0;
  };
  /// What one thread holds in registers while it multiplies.
  virtual Held countHeld(const Schedule &s, const Problem &problem,
                         const Target &target) const {
    return countHeldFragments(s, problem, kFragmentSize);
  }
  /// The multiplies that the source spells out in one step, for each real
  /// product; 0 if it loops over K.
  virtual int64_t countUnrolled(const Schedule &s) const { return 0; }

  // Choosing a schedule.

  /// Whether it should get a request that names no unit.
  virtual bool suits(const Search &search) const { return true; }
  virtual Shapes listShapes(const Search &search) const = 0;
  /// Whether staging pays even on a target that does best without it.
  virtual bool prefersStaging(const Search &search) const { return false; }
  /// Sets the stages, padding and prefetch of a schedule that has its shape.
  virtual void chooseStaging(Schedule &s, const Search &search) const;
  /// The swizzle for a B that fits in the cache.
  virtual int64_t getLeastSwizzle() const { return 1; }
  /// The most threads that a chosen schedule should have. An Apple pipeline
  /// that uses all its registers is allowed no more than 384.
  virtual int64_t getSensibleThreads(const Search &search) const { return 256; }
  /// The numbers of slices to rank, where `splitK` is left to the chooser.
  virtual llvm::SmallVector<int64_t> listSlices(const Schedule &s,
                                                const Search &search) const;
  /// K is split until each core has this many SIMD-groups.
  virtual int64_t getSimdGroupsToFillCore() const {
    return 3 * kSimdGroupsPerCore;
  }
  /// Whether `s` breaks a rule of thumb that the cost model does not capture.
  /// It then ranks below every schedule that does not.
  virtual bool isAwkward(const Schedule &s, const Search &search) const {
    return false;
  }
  /// Adds the tuner's variations, each of which overrules one of these rules.
  virtual void vary(Variations &variations, const Schedule &chosen,
                    const Search &search) const;
  /// The ranges of M that get their own schedules by default, on a target
  /// whose `getMainUnit` this is.
  virtual llvm::SmallVector<RangeEnd> listRanges(const Search &search) const;
  /// Whether `field` affects the order in which a result's terms are added.
  virtual bool affectsOrderOfSums(const ScheduleField &field) const {
    return llvm::is_contained({"unit", "tileK", "unroll", "splitK"}, field.key);
  }

  // Ranking schedules. Each default calls the next.

  /// The time that `s` should take. Only costs on one target are compared.
  virtual double estimateCost(const Schedule &s, const Search &search) const;
  struct Work {
    /// Issue slots in one step of K, and after the last.
    double step, finish;
    /// The SIMD-groups that a core needs in order to hide the wait for memory.
    double simdGroupsNeeded = kSimdGroupsPerCore;
  };
  /// What one SIMD-group issues.
  virtual Work countWork(const Schedule &s, const Search &search) const;
  /// The issue slots of a step's multiplies, and the loads of their operands.
  virtual double countMultiplies(const Schedule &s,
                                 const Problem &problem) const;

  // Attention, which needs a lowering that has `Elements`.

  struct AttentionShape {
    Split rows, keys;
    int64_t stages = 1;
  };
  /// The tiles of scores to try, the best first. The chooser takes the first
  /// that keeps within the target's budgets. With none for few rows, the next
  /// unit gets those.
  virtual llvm::SmallVector<AttentionShape>
  listAttentionShapes(bool isForFewRows) const {
    return {};
  }
  struct AttentionTraits {
    /// Whether a tile can be a product's A where it lies.
    bool takesAFromRegisters = false;
    /// Threadgroup memory that the products need for themselves.
    int64_t threadgroupBytes = 0;
    /// Keys are split until the threadgroups of each core have so many rows.
    int64_t rowsPerCore = 256;
  };
  virtual AttentionTraits getAttentionTraits(const Schedule &s) const {
    return {};
  }
  /// A SIMD-group's part of any tile is a multiple of so many columns.
  virtual int64_t getFragmentSide() const { return kFragmentSize; }

  // The reasons that `--explain` gives.

  virtual llvm::StringRef explainUnit() const = 0;
  virtual std::string explainWarp(const Target &target) const;
  /// Takes a choice, whether the user made it, and otherwise its reason.
  using Say =
      llvm::function_ref<void(const llvm::Twine &, bool, const llvm::Twine &)>;
  virtual void explainStaging(const Schedule &s, const ScheduleRequest &r,
                              Say say) const;

protected:
  ~UnitModel() = default;

  /// What a thread holds if its SIMD-group loads `depth` of K at once.
  static Held countHeldFragments(const Schedule &s, const Problem &problem,
                                 int64_t depth);
  /// Refuses a step of K whose codes have several block scales.
  static llvm::Error checkScaleBlocks(const ScheduleRequest &request,
                                      const Problem &problem);
  /// Refuses a tile or a warp with a side that is no multiple of `step`.
  static llvm::Error checkSides(const ScheduleRequest &request, int64_t step,
                                llvm::StringRef why);
};

#define UNIT(Name, ...) const UnitModel &get##Name##Model();
#include "mcemm/Schedule/Units.def"

const UnitModel &getUnitModel(Unit unit);

/// The target's best unit for large products.
Unit getMainUnit(const Target &target);

/// The bytes of device memory for each element, scales included.
double getStoredBytes(const Problem::Operand &operand);

} // namespace mcemm::gemm

#endif // MCEMM_SCHEDULE_UNITMODEL_H
