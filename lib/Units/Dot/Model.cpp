//===- Model.cpp - Scheduling dot products, for a few rows ----------------===//
//
// These kernels do little but wait for memory, which a count of work says
// little about. The limits in `isAwkward` come from timings on the stand-in
// GPU.
//
//===----------------------------------------------------------------------===//

#include "Model.h"

#include "../MmaSync/Model.h"
#include "mcemm/Schedule/Attention.h"

using namespace mcemm::gemm;
using namespace mcemm::gemm::cost;
using llvm::Error;
using llvm::StringRef;

/// With more rows, staging pays for itself.
constexpr int64_t kMaxFragmentRows = 4 * kFragmentSize;

/// The rows of a tile if B should be decoded into fragments; else 0.
static int64_t getFragmentRows(const Search &search) {
  const auto &[r, problem, target, workload] = search;
  int64_t rows = workload.getGroupRows();
  if (rows > kMaxFragmentRows || rows > workload.n)
    return 0;
  // Fragments pay only if they are mostly real rows, not padding. A format with
  // the shortest runs needs more rows still.
  const std::optional<Format> &format = problem.b.format;
  if (target.language == mcemm::Language::CUDA
          ? !strips::suits(search, rows)
          : rows <= (format && format->maxRun == kMinRun ? kFewRows : 4))
    return 0;
  // Registers hold two fragments of rows. Further rows go to further tiles.
  int64_t tall = kFragmentSize * (rows > kFragmentSize ? 2 : 1),
          depth = kMinRun * kSimdWidth;
  int64_t wide = 2 * kFragmentSize;
  Schedule trial{Unit::Dot, tall, wide, depth, tall, wide, depth};
  return planDot(trial, problem, target).method == DotLayout::Fragments ? tall
                                                                        : 0;
}

/// How many of the few rows, or columns, a tile should take.
static int64_t getVectors(const Search &search) {
  const Workload &workload = search.workload;
  int64_t tall = getFragmentRows(search);
  return tall ? tall
              : std::min({workload.getGroupRows(), workload.n, kFewRows});
}

/// Whether NVIDIA's asynchronous copies can bring B to the tensor cores as it
/// is stored. If B is wide, they do so as fast for any rows.
static bool isStreamed(const Search &search) {
  const auto &[r, problem, target, workload] = search;
  const Problem::Operand &b = problem.b;
  return target.language == mcemm::Language::CUDA && b.elementBytes <= 2 &&
         problem.a.alignBytes >= kMaxAccessBytes &&
         (b.format ? TensorCoreModel::canSkipZeros(problem)
                   : b.alignBytes >= kMaxAccessBytes) &&
         workload.n >= 64 * workload.cores;
}

static bool takesStrips(const Search &search) {
  return search.target.language == mcemm::Language::CUDA &&
         getFragmentRows(search) != 0;
}

/// Whether a costly A is one row that can be computed into threadgroup memory.
static bool stagesRow(const Search &search, const DotLayout &dot) {
  const Problem::Operand &a = search.problem.a;
  return a.isCostly && dot.streamsB && dot.vectors == 1 && dot.reducesLanes &&
         search.workload.k * a.elementBytes <= kMostStagedRowBytes;
}

static double countStep(const DotLayout &dot) {
  double depth = dot.runs * dot.runLength;
  if (dot.method == DotLayout::Fragments) {
    double across = double(dot.vectors) / kFragmentSize;
    return depth * dot.outputsPerLane * (kDecode + across * kMultiply / 2) +
           depth * across +
           dot.runs * (kDeviceLoad * (3 * dot.outputsPerLane + 4 * across) +
                       kLoopStep);
  }
  double matrixLoads =
      dot.matrixRowsAlongK ? dot.runs * dot.outputsPerLane : depth;
  double vectorLoads = dot.vectors * (dot.loadsWholeRuns ? dot.runs : depth);
  double conversions = depth * (dot.vectors + dot.outputsPerLane);
  // Lanes that lie side by side across a matrix should cover a cache line.
  double waste =
      dot.matrixRowsAlongK ? 1 : std::max(1.0, 8.0 / dot.lanesAcross);
  return depth * dot.vectors * dot.outputsPerLane + conversions +
         matrixLoads * waste * 3 * kDeviceLoad + vectorLoads * kDeviceLoad +
         kLoopStep;
}

namespace {
struct DotModel final : UnitModel {
  bool isForThinProducts() const override { return true; }
  bool canStage() const override { return false; }
  bool hasCheapBounds() const override { return true; }

  /// Of the rows and columns, only those that lanes load side by side matter.
  Bounds getCostlyBounds(const Schedule &s, const Problem &problem,
                         const Target &target) const override {
    DotLayout dot = planDot(s, problem, target);
    bool across = !dot.handlesEdges && !dot.matrixRowsAlongK;
    return {across && !dot.streamsB, across && dot.streamsB, !dot.handlesEdges};
  }

  Error check(const ScheduleRequest &r) const override {
    if (Error error = checkMultiples(r, {"tileK", "warpK"}, kSimdWidth,
                                     "the lanes that share out K"))
      return error;
    if (r.stages > 0)
      return refuse("stages",
                    "stages is {0}, but the dot unit reads device memory "
                    "directly",
                    *r.stages);
    return Error::success();
  }

  Error checkOperands(const ScheduleRequest &r,
                      const Problem &problem) const override {
    if (!problem.a.format && !problem.b.format)
      return Error::success();
    return checkMultiples(r, {"tileK", "warpK"}, kMinRun * kSimdWidth,
                          "the codes that are decoded together");
  }

  Error checkLanes(const Schedule &s, const Problem &problem,
                   const Target &target) const override {
    DotLayout dot = planDot(s, problem, target);
    if (kSimdWidth % dot.lanesAcross == 0)
      return Error::success();
    StringRef key = dot.streamsB ? "warpN" : "warpM";
    return refuse(
        key,
        "{0} is {1}, which makes {2} loads of {3} elements, but their "
        "number must divide the {4} lanes",
        key, dot.lanesAcross * dot.outputsPerLane, dot.lanesAcross,
        dot.outputsPerLane, kSimdWidth);
  }

  Held countHeld(const Schedule &s, const Problem &problem,
                 const Target &target) const override {
    DotLayout dot = planDot(s, problem, target);
    int64_t sum = problem.getSumBytes() * problem.products;
    double a = getStoredBytes(problem.a),
           b = getStoredBytes(problem.b) * double(problem.products);
    int64_t totals = dot.partials * s.tileM * (s.tileN + dot.padding) * sum;
    double depth = double(dot.getLaneDepth()),
           across = double(dot.vectors) / kFragmentSize;
    // NVIDIA's warps hold two strips of 16 rows at a time, and the sums of one.
    if (dot.method == DotLayout::Fragments && !target.hasFragments())
      return {across * 4 * double(problem.getSumBytes()),
              depth * (a * double(dot.countKeptFragments()) +
                       4 * getStoredBytes(problem.b)),
              totals + s.getThreads() * dot.getShelfWidth() *
                           problem.a.elementBytes};
    double perK = dot.method == DotLayout::Fragments
                      ? a * across + b * double(dot.outputsPerLane)
                      : (dot.streamsB ? a : b) * double(dot.vectors) +
                            (dot.streamsB ? b : a) *
                                double(dot.outputsPerLane * dot.runs);
    return {double(sum * dot.getSumsPerLane()), depth * perK,
            dot.partials > 1 ? totals : 0};
  }

  int64_t countUnrolled(const Schedule &s) const override {
    return s.warpM * s.warpN * s.warpK / kSimdWidth;
  }

  bool suits(const Search &search) const override {
    const auto &[r, problem, target, workload] = search;
    bool shaped = r.tileM || r.tileN || r.tileK || r.warpM || r.warpN ||
                  r.warpK || r.stages > 0 || r.paddingBytes > 0 ||
                  r.prefetch == true || r.relaxedPrecision == true ||
                  r.directB == true;
    int64_t vectors = std::min(workload.getGroupRows(), workload.n);
    return !shaped && (isStreamed(search) ? !problem.b.format && vectors <= 2
                                          : vectors <= kFewRows ||
                                                getFragmentRows(search) != 0);
  }

  Shapes listShapes(const Search &search) const override {
    const auto &[r, problem, target, workload] = search;
    if (takesStrips(search))
      return strips::listShapes(search, getVectors(search));
    llvm::SmallVector<int64_t> outputs{1, 2, 4, 8, 16, 32, 64, 128};
    if (problem.b.format)
      outputs.push_back(3);
    // One SIMD-group takes all of the few rows, so the matrix is read once. It
    // takes fewer only where they would not fit in its registers.
    llvm::SmallVector<int64_t> vectors{getVectors(search)};
    while (vectors.back() > 2)
      vectors.push_back((vectors.back() + 1) / 2);
    auto list = [&](std::optional<int64_t> tile, std::optional<int64_t> warp,
                    bool few) {
      return few ? listSplits(tile, warp, 1, vectors, {1})
                 : listSplits(tile, warp, 1, outputs, {1, 2, 4, 8});
    };
    bool fewRows = workload.getGroupRows() <= workload.n;
    return {list(r.tileM, r.warpM, fewRows), list(r.tileN, r.warpN, !fewRows),
            listSplits(r.tileK, r.warpK, kSimdWidth,
                       {32, 64, 128, 256, 512, 1024}, {1, 2, 4, 8})};
  }

  bool isAwkward(const Schedule &s, const Search &search) const override {
    const auto &[r, problem, target, workload] = search;
    DotLayout dot = planDot(s, problem, target);
    // With fewer vectors in a tile, the matrix is read more often.
    if (dot.vectors < getVectors(search))
      return true;
    if (takesStrips(search))
      return strips::isAwkward(s, search);
    bool wantsFragments = getFragmentRows(search) != 0;
    if (wantsFragments || dot.method == DotLayout::Fragments)
      return wantsFragments != (dot.method == DotLayout::Fragments) ||
             dot.outputsPerLane > 2 || s.tileN > s.warpN ||
             s.tileK > 4 * s.warpK || s.warpK > 256;

    // Loads from many rows at once take registers that are better spent on
    // threads, and so do long runs of many vectors. But a shorter run of codes
    // loads each scale once more.
    int64_t mostOutputs = 4;
    if (const std::optional<Format> &format = problem.b.format) {
      constexpr int64_t kMostElements = 64;
      int64_t run = std::clamp<int64_t>(
          llvm::bit_floor<uint64_t>(kMostElements / dot.vectors), kMinRun,
          format->maxRun);
      // Lanes load single bytes, or look codes up, faster if they lie closer.
      bool loadsOften = format->tableBytes ||
                        (isMisaligned(*format) && format->leastAlignBytes == 1);
      if (dot.runLength != (loadsOften && dot.vectors == 1 ? run / 2 : run))
        return true;
      if (stagesRow(search, dot)) {
        bool isNVIDIA = target.language == mcemm::Language::CUDA;
        return s.getSimdGroups() != kStagingSimdGroups || dot.runs > 1 ||
               dot.partials !=
                   (isNVIDIA && workload.k >= 4 * s.warpK ? 2 : 1) ||
               s.warpN * problem.products != (isNVIDIA ? 4 : 2);
      }
      // Narrow loads are many, so SIMD-groups should share them out.
      bool loadsNarrowly = loadsOften || isMisaligned(*format);
      if (loadsNarrowly && dot.partials == 1 && workload.k > 2 * s.tileK)
        return true;
      // NVIDIA's cores are short of loads, not of registers.
      if (target.language == mcemm::Language::CUDA &&
          workload.n * problem.products >= 16 * workload.cores) {
        if (dot.outputsPerLane < 4 / problem.products || dot.runs > 1)
          return true;
      } else if (dot.vectors == 1 && !loadsNarrowly) {
        mostOutputs = 2;
      }
    } else if (dot.matrixRowsAlongK && dot.streamsB && workload.k >= 1024) {
      // The work on each element of A should serve several rows of B, and many
      // threads should share what comes before it, as long as none runs out of
      // K.
      if (problem.a.isCostly && dot.vectors == 1)
        return s.getSimdGroups() != (workload.k % (8 * s.warpK) == 0 ? 8 : 4) ||
               s.tileN != s.warpN || s.warpN * problem.products != 4 ||
               s.warpK * problem.b.elementBytes != kSimdWidth * kMaxAccessBytes;
      // As in MLX, four SIMD-groups take a few rows of B and share out K, so
      // that even a small matrix gives each core many threadgroups. For one
      // vector that pays only if K is known to be long.
      bool sharesK = dot.vectors > 1 || problem.k || r.hintK;
      int64_t outputs =
          std::min<int64_t>(llvm::bit_floor<uint64_t>(dot.vectors), 4);
      if (s.getSimdGroups() != 4 || s.warpN > outputs ||
          (sharesK ? s.tileN > std::max<int64_t>(outputs, 2)
                   : s.tileK > s.warpK) ||
          s.warpK * problem.b.elementBytes != kSimdWidth * kMaxAccessBytes)
        return true;
    }
    // A step is unrolled, and should fit in a core's 12 KB of instruction
    // cache.
    return (dot.matrixRowsAlongK && dot.outputsPerLane > mostOutputs) ||
           dot.runs > 2;
  }

  int64_t getSensibleThreads(const Search &search) const override {
    return takesStrips(search) ? strips::kMostThreads
                               : UnitModel::getSensibleThreads(search);
  }

  double estimateCost(const Schedule &s, const Search &search) const override {
    return takesStrips(search) ? strips::estimateCost(s, search)
                               : UnitModel::estimateCost(s, search);
  }

  /// Lanes share out K according to the shape of the whole tile.
  bool affectsOrderOfSums(const ScheduleField &field) const override {
    return UnitModel::affectsOrderOfSums(field) || field.entry == "tile" ||
           field.entry == "warp";
  }

  Work countWork(const Schedule &s, const Search &search) const override {
    DotLayout dot = planDot(s, search.problem, search.target);
    int64_t shuffles =
        dot.method == DotLayout::Fragments ? 0 : llvm::Log2_64(dot.lanesAlongK);
    return {
        countStep(dot),
        double(dot.getSumsPerLane()) * (kEpilogue + 4 * double(shuffles)) +
            (dot.partials > 1 ? 2 * kBarrier : 0),
        // It needs many loads in flight: many SIMD-groups, or two runs in each.
        kSimdGroupsPerCore * (6.0 / std::min<double>(dot.runs, 2))};
  }

  /// Each SIMD-group has a row. Long steps spread the cost of adding up.
  llvm::SmallVector<AttentionShape> listAttentionShapes(bool) const override {
    constexpr Split kRows{TeamLayout::kMostVectors, 1};
    return {{kRows, {256, 256}, /*stages=*/0}, {kRows, {128, 128}, 0}};
  }

  AttentionTraits getAttentionTraits(const Schedule &s) const override {
    int64_t row = s.tileN + TeamLayout::kPadding +
                  s.getSimdGroups() * TeamLayout::kColumnsAtOnce;
    return {/*takesAFromRegisters=*/false,
            s.tileM * row * int64_t(sizeof(float)), /*rowsPerCore=*/128};
  }

  int64_t getFragmentSide() const override { return kSimdWidth; }

  StringRef explainUnit() const override {
    return "with so few rows, the time goes in reading the other operand once";
  }
};
} // namespace

const UnitModel &mcemm::gemm::getDotModel() {
  static const DotModel model;
  return model;
}
