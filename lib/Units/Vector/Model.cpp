//===- Model.cpp - Scheduling a processor's vector registers --------------===//

#include "mcemm/Schedule/UnitModel.h"

#include <numeric>

using namespace mcemm::gemm;
using llvm::divideCeilSigned;
using llvm::Error;
using llvm::SmallVector;

/// The columns of the narrowest vector.
constexpr int64_t kMinColumns = 4;
/// A tile's sums are on the stack of one of the driver's threads.
constexpr int64_t kMaxSumBytes = 128 << 10;

/// Up to this many rows, packing B costs more than it saves.
constexpr int64_t kMaxUnpackedRows = 16;
/// The f32s of the widest vector, and the codes whose scales fill one.
constexpr int64_t kLanes = kMaxVectorBytes / 4, kChunk = kLanes * kLanes;

// Costs are in the time of one multiply-add of the widest vector.

/// The wait between two multiply-adds into the same sum.
constexpr double kLatency = 4;
/// Starting on a block, or on a row of a tile, which the processor has not
/// prefetched.
constexpr double kBlockStart = 12, kRowStart = 40;
/// For each byte that comes from beyond the core's own caches.
constexpr double kCopy = 0.15;
/// For each element.
constexpr double kTranspose = 1, kEpilogue = 2;

static double countPacking(const Schedule &s, const Problem &problem,
                           bool isA) {
  const Problem::Operand &operand = isA ? problem.a : problem.b;
  bool rowsAlongK = operand.transposed != isA;
  int64_t extent = isA ? s.tileM : s.tileN;
  return double(rowsAlongK ? extent : s.tileK) * kRowStart +
         double(extent * s.tileK) * (kCopy * double(problem.getSumBytes()) +
                                     (rowsAlongK && !isA ? kTranspose : 0));
}

/// Whether vectors run along K, so that each result has one of partial sums.
static bool runsAlongK(const Schedule &s, const Problem &problem) {
  return s.stages == 0 && problem.b.transposed;
}

/// How many sums are kept for each result.
static int64_t countSums(const Problem &problem) {
  return problem.products *
         (problem.a.kind == Problem::Operand::Complex ? 2 : 1);
}

/// Tiles of blocks that have `most` elements, or fewer
/// where the tile or the whole `size` calls for it, but at least `least`.
static SmallVector<Split> listBlockSplits(std::optional<int64_t> tile,
                                          std::optional<int64_t> warp,
                                          int64_t size, int64_t least,
                                          int64_t most) {
  if (tile)
    return {{*tile, warp.value_or(std::gcd(*tile, most))}};
  constexpr int64_t kMaxExtent = 256;
  int64_t block = warp.value_or(
      std::clamp<int64_t>(llvm::bit_ceil<uint64_t>(size), least, most));
  SmallVector<Split> splits{{block, block}};
  while (splits.back().tile < std::min(size, kMaxExtent))
    splits.push_back({2 * splits.back().tile, block});
  return splits;
}

/// The shapes of tiles that are read where they lie. Eight rows of B at a time
/// keep the processor's prefetchers busy.
static Shapes listUnpackedShapes(const Search &search) {
  const auto &[r, problem, target, workload] = search;
  constexpr int64_t kStreams = 8;
  int64_t rows = std::min(workload.getGroupRows(), kMaxUnpackedRows);
  if (!problem.b.transposed) {
    // A block has four sums, as when the tiles are packed.
    Split m = listBlockSplits(r.tileM, r.warpM, rows, 1, 4).back();
    int64_t vectors = std::max<int64_t>(4 / (m.warp * problem.products), 1);
    SmallVector<Split> alongN = listBlockSplits(
        r.tileN, r.warpN, workload.n, kLanes,
        std::max(kLanes, vectors * kMaxVectorBytes / problem.getSumBytes()));
    while (!r.tileN && alongN.back().tile < std::min<int64_t>(workload.n, 2048))
      alongN.push_back({2 * alongN.back().tile, alongN.back().warp});
    return {{{m}, alongN, listDepths(r, {kStreams})}};
  }
  // A block has a sum for each stream, and its rows share the decoding of a
  // code. One row does least work for each byte of f32, and reads long rows
  // fastest nearly in the order in which they lie.
  bool isBoundByMemory = rows == 1 && !problem.b.format &&
                         problem.b.elementBytes >= 4 && workload.k >= 1024;
  int64_t streams = isBoundByMemory ? 2 : kStreams;
  int64_t sums = streams / problem.products;
  Split m = listBlockSplits(r.tileM, r.warpM, rows, 1,
                            problem.b.format || workload.n == 1 ? sums : 4)
                .back();
  int64_t across = std::clamp<int64_t>(
      sums / m.warp, 1, problem.b.format ? 4 / problem.products : streams);
  // Rows of codes are short, and are read fastest one block of them at a time.
  int64_t columns = std::min(workload.n, problem.b.format ? across : streams);
  Split n = listBlockSplits(r.tileN, r.warpN, columns, 1, across).back();
  return {{{m}, {n}, listDepths(r, {kChunk})}};
}

namespace {
struct VectorModel final : UnitModel {
  int64_t getThreads(const Schedule &) const override { return 1; }
  bool packsTiles() const override { return true; }
  bool stagesSumType() const override { return true; }

  Error check(const ScheduleRequest &r) const override {
    if (r.stages > 1)
      return refuse("stages",
                    "stages is {0}, but the vector unit packs at most one copy "
                    "of each tile",
                    *r.stages);
    if (r.prefetch == true)
      return refuse("prefetch", "prefetch is true, but the vector unit has no "
                                "registers for a tile");
    return UnitModel::check(r);
  }

  Error checkOperands(const ScheduleRequest &r,
                      const Problem &problem) const override {
    bool mayRunAlongK = r.stages.value_or(0) == 0 && problem.b.transposed &&
                        !needsStaging(problem);
    if (!mayRunAlongK)
      if (Error error = checkMultiples(r, {"tileN", "warpN"}, kMinColumns,
                                       "the shortest vector"))
        return error;
    if (!mayRunAlongK || !r.stages)
      return UnitModel::checkOperands(r, problem);
    return checkMultiples(
        r, {"tileK", "warpK"}, problem.b.format ? kChunk : kLanes,
        problem.b.format ? "the codes that are scaled together"
                         : "the lanes that share out K");
  }

  bool needsStaging(const Problem &problem) const override {
    return problem.a.format || problem.a.kind == Problem::Operand::Complex ||
           problem.a.kind == Problem::Operand::Integer ||
           (problem.b.format &&
            !(problem.b.transposed && problem.getSumBytes() == 4));
  }

  /// Whether to read the operands where they lie. A request that shapes the
  /// tile must ask for that.
  bool skipsPacking(const Search &search) const {
    const auto &[r, problem, target, workload] = search;
    if (r.stages)
      return r.stages == 0;
    if (r.tileM || r.tileN || r.tileK || r.warpM || r.warpN || r.warpK ||
        r.paddingBytes > 0 || r.batchInvariant == true ||
        needsStaging(problem) || !problem.b.contiguous)
      return false;
    int64_t rows = workload.getGroupRows();
    if (!problem.b.transposed)
      return rows <= kMaxUnpackedRows && workload.n >= kLanes;
    // A short K does not repay adding up the lanes of each result.
    int64_t few = problem.b.format ? rows : std::min(rows, workload.n);
    return problem.a.contiguous && !problem.a.transposed &&
           few <= std::min(kMaxUnpackedRows, workload.k / kLanes);
  }

  std::optional<Limit> getOwnLimit(const Schedule &s,
                                   const Problem &problem) const override {
    int64_t each =
        runsAlongK(s, problem) ? kMaxVectorBytes : problem.getSumBytes();
    return Limit{"tileM", "bytes of sums",
                 s.tileM * s.tileN * each * countSums(problem), kMaxSumBytes,
                 "the vector unit keeps"};
  }

  /// Only B is read as vectors, so only B needs a row for each k.
  void adjustStaging(StagingLayout &layout, const Schedule &s,
                     const Problem &problem, bool isA) const override {
    layout.transposed = !isA && problem.b.transposed;
  }

  Held countHeld(const Schedule &s, const Problem &problem,
                 const Target &) const override {
    if (runsAlongK(s, problem))
      return {double(kMaxVectorBytes * s.warpM * s.warpN * problem.products),
              double(kMaxVectorBytes * (s.warpM + 1))};
    double row = double(problem.getSumBytes() * s.warpN);
    return {row * double(s.warpM * countSums(problem)), row + kMaxVectorBytes};
  }

  bool suits(const Search &search) const override {
    return search.request.stages.value_or(1) == 1 &&
           search.request.prefetch != true;
  }

  Shapes listShapes(const Search &search) const override {
    const auto &[r, problem, target, workload] = search;
    if (skipsPacking(search))
      return listUnpackedShapes(search);
    // Four of the widest vectors hide the latency of a multiply-add, and leave
    // room for the factors in the registers of AVX2 and NEON. Broadcasting a
    // complex factor takes shuffles, which two vectors can share.
    int64_t across = problem.a.kind == Problem::Operand::Complex ? 2 : 1;
    int64_t down = std::max<int64_t>(4 / (across * countSums(problem)), 1);
    return {listBlockSplits(r.tileM, r.warpM, workload.m, 1, down),
            listBlockSplits(r.tileN, r.warpN, workload.n, kMinColumns,
                            across * kMaxVectorBytes / problem.getSumBytes()),
            listDepths(r, {8, 16, 32, 64, 128})};
  }

  void chooseStaging(Schedule &s, const Search &search) const override {
    s.stages = skipsPacking(search) ? 0 : 1;
    s.paddingBytes = search.request.paddingBytes.value_or(0);
  }

  int64_t getSimdGroupsToFillCore() const override { return 1; }

  /// Larger blocks, for a processor with more registers, and packing for a few
  /// rows.
  void vary(Variations &variations, const Schedule &chosen,
            const Search &) const override {
    if (chosen.stages == 0)
      variations.add(&ScheduleRequest::stages, 1);
    for (int64_t factor : {2, 4}) {
      variations.add(&ScheduleRequest::warpM, factor * chosen.warpM);
      variations.add(&ScheduleRequest::warpN, factor * chosen.warpN);
    }
  }

  SmallVector<RangeEnd> listRanges(const Search &) const override {
    return {{1}, {4}, {kMaxUnpackedRows}};
  }

  bool affectsOrderOfSums(const ScheduleField &field) const override {
    return UnitModel::affectsOrderOfSums(field) || field.key == "stages";
  }

  double estimateCost(const Schedule &s, const Search &search) const override {
    const auto &[r, problem, target, workload] = search;
    int64_t columns =
        std::gcd(s.warpN, kMaxVectorBytes / problem.getSumBytes());
    int64_t vectors = s.warpN / columns * s.warpM * countSums(problem);
    double block = double(s.tileK) * std::max(double(vectors), kLatency) +
                   2 * double(vectors) + kBlockStart;
    int64_t blocks = divideCeilSigned(std::min(s.tileM, workload.m), s.warpM) *
                     (s.tileN / s.warpN);
    double step = double(blocks) * block;
    if (s.stages > 0)
      step += countPacking(s, problem, true) +
              double(problem.products) * countPacking(s, problem, false);
    else if (runsAlongK(s, problem))
      step = double(s.tileM * s.tileN * s.tileK * problem.products) / kLanes;
    else
      step += double(problem.products * s.tileK) * kRowStart;
    double steps =
        divideCeilSigned(divideCeilSigned(workload.k, s.tileK), s.splitK);
    double tile = steps * step + kEpilogue * double(s.tileM * s.tileN);
    // The busiest core sets the time, and gets a quarter of a tile more than
    // the mean.
    double share = workload.getThreadgroups(s) / double(workload.cores);
    return tile * std::max(share + 0.25, 1.0);
  }

  llvm::StringRef explainUnit() const override {
    return "a processor core does most with one thread and wide vectors";
  }
  std::string explainWarp(const Target &) const override {
    return "a block that the registers of AVX2 and NEON hold too";
  }
};
} // namespace

const UnitModel &mcemm::gemm::getVectorModel() {
  static const VectorModel model;
  return model;
}
