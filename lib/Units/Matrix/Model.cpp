//===- Model.cpp - Scheduling 8x8 SIMD-group matrices ---------------------===//

#include "mcemm/Schedule/UnitModel.h"

using namespace mcemm::gemm;
using llvm::Error;
using llvm::StringRef;

bool mcemm::gemm::hasStepSums(const Schedule &s, const Problem &problem) {
  return s.unit == Unit::Matrix &&
         (problem.a.kind == Problem::Operand::Integer ||
          scalesSums(s, problem, true) || scalesSums(s, problem, false));
}

int64_t mcemm::gemm::getFragmentDepth(const Schedule &s,
                                      const Problem &problem) {
  const Problem::Operand &a = problem.a, &b = problem.b;
  bool isPaired = s.unit == Unit::Matrix && !a.transposed && b.transposed &&
                  a.elementBytes == 2 && b.elementBytes == 2 &&
                  a.kind == b.kind && s.tileK % (2 * kFragmentSize) == 0;
  return kFragmentSize * (isPaired ? 2 : 1);
}

/// With so many tiles for each core, one more is little more.
constexpr int64_t kTilesToEvenOut = 10;
/// For each thread: what the usual tile takes in f32.
constexpr int64_t kMostPrefetchedBytes = 64;

/// Whether a tile, or its division among SIMD-groups, has an unusual shape.
static bool isMisshapen(const Schedule &s, const Search &search) {
  const auto &[r, problem, target, workload] = search;
  int64_t side = std::min(s.tileM, s.tileN);
  // Four SIMD-groups share a tile as squarely as they can, up to 32x32 each.
  if (std::max(s.warpM, s.warpN) > 32 ||
      ((side >= 16 || s.tileM * s.tileN >= 32 * 32) &&
       s.getSimdGroups() != 4) ||
      (side >= 32 && std::min(s.warpM, s.warpN) < 16))
    return true;
  bool stagesPlainB = s.stages > 0 && !s.directB && !problem.b.format &&
                      problem.products == 1 && !hasStepSums(s, problem) &&
                      problem.b.kind != Problem::Operand::Complex;
  // A group's last tile is seldom full, so low and wide ones waste least.
  if (problem.grouped) {
    bool mayBeWide =
        stagesPlainB && problem.b.elementBytes == 2 && s.tileM <= 32;
    return s.tileM > 64 || s.tileN > (mayBeWide ? 128 : 64);
  }
  if (std::max(s.tileM, s.tileN) > 64)
    return true;
  // Thin tiles read the other operand more often, unless one covers that side.
  if (s.directB)
    return (s.tileN > 2 * s.tileM && workload.m > s.tileM) ||
           (s.tileM > 2 * s.tileN && workload.n > s.tileN);
  // The user's M is seldom round, and fewer SIMD-groups straddle its edge if
  // they lie along it.
  return stagesPlainB && s.tileM * s.tileN == 32 * 64 &&
         (r.isTransposed ? s.warpN > s.warpM : s.warpM > s.warpN);
}

namespace {
struct MatrixModel final : UnitModel {
  bool usesField(StringRef key) const override { return key == "directB"; }
  bool separatesEdgeTiles() const override { return true; }

  Error check(const ScheduleRequest &r) const override {
    if (Error error = checkSides(r, kFragmentSize, "the side of the 8x8 unit"))
      return error;
    return UnitModel::check(r);
  }

  Error checkOperands(const ScheduleRequest &r,
                      const Problem &problem) const override {
    if (Error error = UnitModel::checkOperands(r, problem))
      return error;
    if (r.directB == true && problem.b.format)
      return refuse("directB", "directB is true, but B must be decoded");
    // A step's sum of i8 products must stay below 2^24.
    if (problem.a.kind == Problem::Operand::Integer && r.tileK > 1024)
      return refuse(
          "tileK", "tileK is {0}, but so many i8 products are not exact in f32",
          *r.tileK);
    return checkScaleBlocks(r, problem);
  }

  void adjustStaging(StagingLayout &layout, const Schedule &s,
                     const Problem &problem, bool isA) const override {
    // 8x8 matrices have no integers, but f16 holds every i8 and every FP8 code.
    if ((isA ? problem.a : problem.b).kind == Problem::Operand::Integer ||
        scalesSums(problem, isA))
      layout.elementBytes = 2;
  }

  bool scalesSums(const Problem &problem, bool isA) const override {
    const Problem::Operand &own = isA ? problem.a : problem.b,
                           &other = isA ? problem.b : problem.a;
    // Unscaled codes times numbers with the range of f32 could overflow.
    bool isNarrow = other.format || (other.elementBytes == 2 &&
                                     other.kind == Problem::Operand::Float);
    return own.format && own.format->hasBlockScales && isNarrow;
  }

  Held countHeld(const Schedule &s, const Problem &problem,
                 const Target &) const override {
    Held held = countHeldFragments(s, problem, getFragmentDepth(s, problem));
    if (hasStepSums(s, problem))
      held.sumBytes *= 2;
    return held;
  }

  int64_t countUnrolled(const Schedule &s) const override {
    return s.warpM * s.warpN * s.warpK /
           (kFragmentSize * kFragmentSize * kFragmentSize);
  }

  Shapes listShapes(const Search &search) const override {
    const ScheduleRequest &r = search.request;
    const int64_t warps[] = {8, 16, 32, 64}, counts[] = {1, 2, 4};
    // A tile that is a little taller than a group saves starting another.
    const int64_t heights[] = {8, 16, 24, 32, 40, 48, 64};
    return {listSplits(r.tileM, r.warpM, kFragmentSize,
                       search.problem.grouped ? llvm::ArrayRef<int64_t>(heights)
                                              : warps,
                       counts),
            listSplits(r.tileN, r.warpN, kFragmentSize, warps, counts),
            listDepths(r, {8, 16, 32, 64})};
  }

  bool prefersStaging(const Search &search) const override {
    return search.problem.a.kind == Problem::Operand::Integer;
  }

  void chooseStaging(Schedule &s, const Search &search) const override {
    const auto &[r, problem, target, workload] = search;
    // Whoever asks for stages expects both operands to have them.
    s.directB = r.directB.value_or(target.readsBDirectly && !r.stages &&
                                   !problem.b.format && !problem.b.isComputed &&
                                   problem.b.kind != Problem::Operand::Integer);
    UnitModel::chooseStaging(s, search);
    s.directB &= s.stages > 0;
    // Nothing shows that a prefetch pays on Apple's GPUs, so it must be cheap.
    double bytes = double(s.tileM) * getStoredBytes(problem.a);
    if (!s.directB)
      bytes += double(s.tileN * problem.products) * getStoredBytes(problem.b);
    if (!r.prefetch &&
        bytes * double(s.tileK) > double(kMostPrefetchedBytes * s.getThreads()))
      s.prefetch = false;
  }

  bool isAwkward(const Schedule &s, const Search &search) const override {
    const auto &[r, problem, target, workload] = search;
    // A step should fit in a core's instruction cache.
    if (countUnrolled(s) > (s.stages > 0 ? 128 : 64))
      return true;
    // Neither Apple's own kernels nor MLX's take such tiles.
    // A batch in `nt`, such as attention's scores, seldom has a long K. Unless
    // K is known, it gets the short steps of a staged B.
    bool isShort = problem.batch != 1 && !problem.grouped && !problem.k &&
                   !r.hintK && getFragmentDepth(s, problem) > kFragmentSize;
    int64_t staged =
        s.tileM + (s.directB && !isShort ? 0 : s.tileN * problem.products);
    bool isTooDeep = s.stages > 0 && !problem.b.format && s.tileK > 16 &&
                     staged * s.tileK > 96 * 32;
    bool isTooFew =
        s.tileM * s.tileN > 32 * 32 &&
        workload.getThreadgroups(s) <= kTilesPerCore * workload.cores;
    return isTooDeep || isTooFew || isMisshapen(s, search);
  }

  llvm::SmallVector<RangeEnd> listRanges(const Search &search) const override {
    const auto &[r, problem, target, workload] = search;
    llvm::SmallVector<RangeEnd> ends = UnitModel::listRanges(search);
    // So few results would leave cores idle in the general schedule's tiles.
    llvm::SmallVector<int64_t> counts{kTilesPerCore};
    // With somewhat more, the cores' shares are still uneven. But a smaller
    // tile would decode an encoded B more often.
    if (!problem.b.format)
      counts.push_back(kTilesToEvenOut);
    int64_t columns = (r.isTransposed ? problem.m : problem.n).value_or(1);
    double least = double(columns) * double(ends.back().most) *
                   double(std::max<int64_t>(problem.batch, 1));
    for (int64_t tiles : counts)
      if (int64_t results = tiles * workload.cores * 64 * 64;
          !problem.grouped && least < double(results))
        ends.push_back({results, /*countsResults=*/true});
    return ends;
  }

  double countMultiplies(const Schedule &s,
                         const Problem &problem) const override {
    int64_t fragments = problem.products * (s.warpM / kFragmentSize) *
                        (s.warpN / kFragmentSize);
    return UnitModel::countMultiplies(s, problem) +
           (hasStepSums(s, problem) ? 6 * double(fragments) : 0);
  }

  llvm::SmallVector<AttentionShape>
  listAttentionShapes(bool isForFewRows) const override {
    // With few rows, SIMD-groups share out the keys, and then V's columns.
    if (isForFewRows)
      return {{{8, 8}, {64, 16}},
              {{8, 8}, {32, 8}},
              {{8, 8}, {16, 8}},
              {{8, 8}, {8, 8}}};
    return {{{64, 16}, {32, 32}}, {{64, 8}, {32, 32}}, {{32, 8}, {32, 32}},
            {{64, 8}, {16, 16}},  {{32, 8}, {16, 16}}, {{32, 8}, {8, 8}},
            {{16, 8}, {16, 8}},   {{8, 8}, {16, 8}}};
  }

  AttentionTraits getAttentionTraits(const Schedule &s) const override {
    return {s.warpN == s.tileN};
  }

  StringRef explainUnit() const override {
    return "8x8 matrices do the most arithmetic for each load";
  }
};
} // namespace

const UnitModel &mcemm::gemm::getMatrixModel() {
  static const MatrixModel model;
  return model;
}
