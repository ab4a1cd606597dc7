//===- Model.cpp - What the chooser knows of wgmma ------------------------===//

#include "../MmaSync/Model.h"

using namespace mcemm::gemm;
using llvm::Error;
using llvm::StringRef;

static int64_t countConsumers(const Schedule &s) { return s.getSimdGroups(); }

/// Whether both operands are FP8 codes that TMA can take.
static bool canTakeBytes(const Problem &problem) {
  auto fits = [](const Problem::Operand &operand) {
    return operand.format && operand.format->hasByteFloats() &&
           operand.hasAlignedCodes;
  };
  return fits(problem.a) && fits(problem.b) && !problem.a.transposed &&
         problem.b.transposed;
}

/// The registers in which each thread of the producer holds two steps' codes.
static int64_t countProducerRegisters(const Schedule &s,
                                      const Problem &problem) {
  double bytes = 0;
  for (bool isA : {true, false}) {
    StagingLayout tile = planStaging(s, problem, isA);
    if (tile.copier != StagingLayout::Decoder)
      continue;
    const Problem::Operand &operand = isA ? problem.a : problem.b;
    CopyLayout copy =
        planCopy(tile.rows, tile.columns, kWarpgroupThreads, operand);
    // Each run has its own copy of the scales, and what is misaligned comes in
    // halves of words.
    const Format::Part &codes = operand.format->parts.front();
    bool isMisaligned = codes.element == Format::Element::Byte &&
                        operand.format->blockLength > 1 &&
                        codes.elements % 4 != 0;
    // A long block may hold each code in pieces, whose bytes have other runs'
    // too.
    double ofPlanes = operand.format->blockLength > 128
                          ? double(copy.width) * (isMisaligned ? 2 : 0.5)
                          : 0;
    bytes +=
        double(2 * (isA ? 1 : problem.products) * copy.getChunksPerThread()) *
        (double(copy.width) * getStoredBytes(operand) * (isMisaligned ? 2 : 1) +
         16 + ofPlanes);
  }
  constexpr int64_t kForDecoding = 32;
  return bytes > 0 ? int64_t(bytes / 4) + kForDecoding : 0;
}

namespace {
struct WgmmaModel final : TensorCoreModel {
  static constexpr int64_t kMostStages = 8;

  bool usesField(StringRef key) const override {
    return llvm::is_contained({"relaxedPrecision", "cluster", "clusterAcross",
                               "maxThreadgroups", "directStore"},
                              key);
  }

  /// One more warpgroup starts the copies.
  int64_t getThreads(const Schedule &s) const override {
    return (countConsumers(s) + 1) * kWarpgroupThreads;
  }
  int64_t getSensibleThreads(const Search &) const override {
    return 4 * kWarpgroupThreads;
  }

  Error check(const ScheduleRequest &r) const override {
    if (r.prefetch == true)
      return refuse("prefetch", "prefetch is true, but with the wgmma unit no "
                                "tile passes through registers");
    return TensorCoreModel::check(r);
  }

  Error checkOperands(const ScheduleRequest &r,
                      const Problem &problem) const override {
    if (r.cluster > 1 && problem.grouped)
      return refuse("cluster",
                    "cluster is {0}, but the tiles of different "
                    "groups cannot share their B",
                    *r.cluster);
    if (Error error = canSkipZeros(problem) ? Error::success() : checkRows(r))
      return error;
    return TensorCoreModel::checkOperands(r, problem);
  }

  static Error checkRows(const ScheduleRequest &r) {
    return checkMultiples(r, {"tileM", "warpM"}, kWgmmaRows,
                          "the rows that a warpgroup multiplies");
  }

  /// Whether warpgroups can share out a tile of this shape.
  static Error checkShape(const Schedule &s) {
    if (Error error = checkRows(ScheduleRequest::exactly(s)))
      return error;
    if (s.tileN != s.warpN)
      return refuse("warpN",
                    "warpN is {0} and tileN is {1}, but a warpgroup takes all "
                    "the columns of its tile",
                    s.warpN, s.tileN);
    if (s.tileN > kMaxWgmmaColumns)
      return refuse("tileN", "tileN is {0}, but wgmma takes at most {1}",
                    s.tileN, kMaxWgmmaColumns);
    return Error::success();
  }

  bool fitsTransposed(const Schedule &s) const override {
    return s.warpN % kWgmmaRows == 0 && s.tileM == s.warpM &&
           s.tileM <= kMaxWgmmaColumns;
  }

  /// Whether TMA loads the operand that a cluster would share.
  static bool canShare(const Schedule &s, const Problem &problem) {
    return planStaging(s, problem, /*isA=*/s.clusterAcross).copier ==
           StagingLayout::Producer;
  }

  Error checkLanes(const Schedule &s, const Problem &problem,
                   const Target &) const override {
    if (s.cluster > 1 && !canShare(s, problem))
      return refuse(
          "cluster",
          "cluster is {0}, but each threadgroup must decode its own {1}",
          s.cluster, s.clusterAcross ? "A" : "B");
    return skipsZeros(s, problem) ? Error::success() : checkShape(s);
  }

  /// More would spill, and the compiler then runs one product at a time.
  std::optional<Limit> getOwnLimit(const Schedule &s,
                                   const Problem &problem) const override {
    int64_t consumers = countConsumers(s),
            decoding = countProducerRegisters(s, problem);
    int64_t kept =
        consumers == 1 ? 255 : getProducerRegisters(consumers, decoding > 0);
    if (decoding > kept)
      return Limit{"tileK", "registers in each thread that decodes", decoding,
                   kept};
    constexpr int64_t kMostSums[] = {192, 192, 96, 64};
    int64_t most = consumers > 4 ? 32 : kMostSums[consumers - 1];
    if (skipsZeros(s, problem))
      most = std::min<int64_t>(most, 128);
    return Limit{"warpM", "sums in each thread", countSums(s, problem),
                 decoding > 0 && consumers > 1 ? most * 2 / 3 : most};
  }

  static int64_t countSums(const Schedule &s, const Problem &problem) {
    int64_t ofStep = hasStepSums(s, problem)
                         ? kWgmmaRows * getStepColumns(s.warpN, problem)
                         : 0;
    return (s.warpM * s.warpN * problem.products + ofStep) / kWarpgroupThreads;
  }

  void adjustStaging(StagingLayout &layout, const Schedule &s,
                     const Problem &problem, bool isA) const override {
    TensorCoreModel::adjustStaging(layout, s, problem, isA);
    if (canTakeBytes(problem) && s.tileK % kMmaBytes == 0 &&
        s.tileK <= kRawDepth) {
      layout.isRaw = true;
      layout.elementBytes = 1;
    }
    layout.copier = (isA ? problem.a : problem.b).format && !layout.isRaw
                        ? StagingLayout::Decoder
                        : StagingLayout::Producer;
  }

  /// Each warp has two panels of results on their way out. Barriers, and
  /// aligning the panels, take less than the rest.
  Held countHeld(const Schedule &s, const Problem &problem,
                 const Target &) const override {
    int64_t panels =
        s.directStore || skipsZeros(s, problem) ? 0 : 2 * 4 * countConsumers(s);
    return {double(4 * countSums(s, problem)), 0,
            panels * kMmaRows * kMaxPanelBytes + getPositionBytes(s, problem) +
                3072};
  }

  Shapes listShapes(const Search &search) const override {
    const auto &[r, problem, target, workload] = search;
    // A sparse B goes on the left, unless the request has no room for it there.
    bool swaps = canSkipZeros(problem) &&
                 r.tileK.value_or(kRawDepth) == kRawDepth &&
                 r.tileN.value_or(0) % kWgmmaRows == 0 &&
                 r.warpN.value_or(0) % kWgmmaRows == 0 &&
                 (!r.tileM || !r.warpM || r.tileM == r.warpM);
    auto listRows = [](std::optional<int64_t> tile,
                       std::optional<int64_t> warp) {
      return listSplits(tile, warp, kWgmmaRows, {kWgmmaRows, 2 * kWgmmaRows},
                        {1, 2, 3});
    };
    auto listColumns = [](std::optional<int64_t> tile,
                          std::optional<int64_t> warp, bool rowsAlongK) {
      llvm::SmallVector<int64_t> widths;
      // Rows that go along these columns are best cut into whole panels.
      int64_t step = rowsAlongK ? kMmaRows : kWgmmaRows;
      for (int64_t width = step; width <= kMaxWgmmaColumns; width += step)
        widths.push_back(width);
      return listSplits(tile ? tile : warp, warp ? warp : tile, kMmaRows,
                        widths, {1});
    };
    if (swaps)
      return {listColumns(r.tileM, r.warpM, !problem.a.transposed),
              listRows(r.tileN, r.warpN), listDepths(r, {kRawDepth})};
    int64_t depth = kMaxPanelBytes / getFactorBytes(problem);
    llvm::SmallVector<int64_t> depths{depth, 2 * depth};
    if (problem.a.format || problem.b.format) {
      // Shorter steps are only for scales that change sooner.
      int64_t most = 2 * depth;
      for (const Problem::Operand *operand : {&problem.a, &problem.b})
        if (operand->format && operand->format->hasBlockScales)
          most = std::min(most, operand->format->parts.back().columns);
      depths = {most};
      if (most > depth && !canTakeBytes(problem))
        depths.push_back(depth);
    }
    return {listRows(r.tileM, r.warpM),
            listColumns(r.tileN, r.warpN, problem.b.transposed),
            listDepths(r, depths)};
  }

  bool isAwkward(const Schedule &s, const Search &search) const override {
    const std::optional<Format> &format = search.problem.b.format;
    if (!format) {
      int64_t bytes = search.problem.b.elementBytes;
      bool isLong = s.tileK * bytes > kMaxPanelBytes;
      // Where memory sets the pace, longer rows come from it faster. Elsewhere,
      // long steps of large tiles leave too few stages.
      if (search.workload.m <= kWgmmaRows &&
          search.workload.k * bytes >= 16 * kMaxPanelBytes)
        return !isLong || s.stages < 4;
      return isLong && s.stages < 5;
    }
    // A warpgroup that straddles blocks of scales loads many in each step.
    return format->hasBlockScales && format->parts.back().rows >= kWgmmaRows &&
           std::gcd(format->parts.back().rows, s.warpN) !=
               std::min(format->parts.back().rows, s.warpN);
  }

  /// Whether the sizes are known, and leave no core a second tile.
  static bool isOneWave(const Schedule &s, const Search &search) {
    const auto &[r, problem, target, workload] = search;
    return (problem.m || r.hintM) && (problem.n || r.hintN) &&
           !problem.grouped && workload.getTiles(s) <= double(workload.cores);
  }

  /// Whether the memory that stores would pass through is better spent on one
  /// more stage: if there are few results, and fewer for each step of K.
  static bool prefersStage(const Schedule &s, const Search &search) {
    constexpr int64_t kMostResultsPerStep = 256, kMostResults = 16384;
    const Problem &problem = search.problem;
    if (problem.b.format || !isOneWave(s, search) ||
        s.tileM * s.tileN * problem.products >
            std::min(search.workload.k / s.tileK * kMostResultsPerStep,
                     kMostResults))
      return false;
    Schedule direct = s;
    direct.directStore = true;
    chooseStages(direct, search, kMostStages);
    return direct.stages > s.stages;
  }

  void chooseStaging(Schedule &s, const Search &search) const override {
    const auto &[r, problem, target, workload] = search;
    s.directStore = r.directStore.value_or(false);
    chooseStages(s, search, kMostStages);
    if (!r.directStore && prefersStage(s, search)) {
      s.directStore = true;
      chooseStages(s, search, kMostStages);
    }
    // With groups some tiles are empty. Threadgroups that took tiles in a fixed
    // order would drift apart, and no longer find each other's loads in L2.
    s.maxThreadgroups = r.maxThreadgroups.value_or(
        problem.grouped || isOneWave(s, search) ? INT32_MAX : workload.cores);
    s.splitK = 1;
    s.cluster = r.cluster.value_or(1);
    s.clusterAcross = r.clusterAcross.value_or(false);
    if (r.cluster || problem.grouped)
      return;
    for (bool isAcross : {false, true}) {
      Schedule paired = s;
      paired.cluster = 2;
      paired.clusterAcross = r.clusterAcross.value_or(isAcross);
      if ((paired.clusterAcross ? workload.n > s.tileN
                                : workload.m > s.tileM) &&
          canShare(paired, problem) &&
          estimateCost(paired, search) < estimateCost(s, search))
        s = paired;
    }
  }

  void vary(Variations &variations, const Schedule &chosen,
            const Search &search) const override {
    const ScheduleRequest &r = search.request;
    variations.add(&ScheduleRequest::cluster, 1);
    variations.add(&ScheduleRequest::cluster, 2);
    if (!r.cluster && !r.clusterAcross) {
      variations.add(&ScheduleRequest::cluster, 2);
      variations.requests.back().clusterAcross = true;
    }
    variations.add(&ScheduleRequest::directStore, !chosen.directStore);
    variations.add(&ScheduleRequest::swizzle, 4);
  }

  double countStepCycles(const Schedule &s,
                         const Problem &problem) const override {
    bool isSparse = skipsZeros(s, problem);
    auto bytes = double(s.tileK * planStaging(s, problem, true).elementBytes);
    auto rows = double(isSparse ? s.tileN : s.tileM),
         columns = double(isSparse ? s.tileM : s.tileN * problem.products);
    double multiplies = rows * columns * bytes / (isSparse ? 8192 : 4096);
    // Each instruction reads all of its B.
    double reads = rows / kWgmmaRows *
                   (kWgmmaRows / (isSparse ? 2.0 : 1.0) + columns) * bytes;
    double decoding = 0;
    for (bool isA : {true, false})
      if (planStaging(s, problem, isA).copier == StagingLayout::Decoder)
        decoding +=
            250 +
            double(s.tileK * (isA ? s.tileM : s.tileN * problem.products)) / 11;
    // A warpgroup waits for its products, and only another can use that time.
    double waiting = freesSlotsLate(s.stages, s.cluster) ? 40
                     : countConsumers(s) > 1             ? 65
                                                         : 180;
    if (hasStepSums(s, problem))
      waiting += countConsumers(s) > 1 ? 240 : multiplies;
    if (countConsumers(s) > 2)
      waiting += multiplies / 20;
    // As measured, it is 15% slower with nobody to share its B and positions.
    if (isSparse && s.getClusterSide(0) == 1)
      waiting += multiplies / 4;
    // One thread starts all copies, a panel at a time.
    double copies = 90 + 120 * bytes / kMaxPanelBytes;
    return std::max({std::max(multiplies, reads / kMaxPanelBytes) + waiting,
                     copies, decoding > 0 ? std::max(decoding, 800.0) : 0});
  }

  llvm::SmallVector<AttentionShape>
  listAttentionShapes(bool isForFewRows) const override {
    if (isForFewRows)
      return {};
    return {{{192, 64}, {128, 128}, 2},
            {{128, 64}, {128, 128}, 2},
            {{128, 64}, {96, 96}, 2},
            {{128, 64}, {80, 80}, 2},
            {{128, 64}, {64, 64}, 2}};
  }

  /// Barriers, and aligning the panels, take some threadgroup memory.
  AttentionTraits getAttentionTraits(const Schedule &s) const override {
    return {true, /*threadgroupBytes=*/3072, /*rowsPerCore=*/s.tileM};
  }

  StringRef explainUnit() const override {
    return "tensor cores that read threadgroup memory do the most arithmetic";
  }

  void explainStaging(const Schedule &s, const ScheduleRequest &r,
                      Say say) const override {
    say(llvm::formatv("stages {0}", s.stages), r.stages.has_value(),
        "as many as fit, so that the producer runs ahead");
    if (s.directStore)
      say("directStore", r.directStore.has_value(),
          "K is long, so that memory is better spent on a stage");
    say(llvm::formatv("cluster {0}", s.cluster), r.cluster.has_value(),
        s.cluster == 1 ? "pairs of tiles would gain nothing"
        : s.clusterAcross != r.isTransposed
            ? "two threadgroups side by side share each load of A"
            : "two threadgroups share each load of B");
    say(llvm::formatv("maxThreadgroups {0}", s.maxThreadgroups),
        r.maxThreadgroups.has_value(),
        s.maxThreadgroups == INT32_MAX
            ? "each tile has its own, since they are few or some are empty"
            : "one for each core, which loads its next tile while it stores "
              "the last");
  }
};
} // namespace

const UnitModel &mcemm::gemm::getWgmmaModel() {
  static const WgmmaModel model;
  return model;
}
