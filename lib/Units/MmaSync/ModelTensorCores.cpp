//===- ModelTensorCores.cpp - What both kinds of tensor cores have in common
//-===//
//
// The numbers in `estimateCost` come from timings on an H100.
//
//===----------------------------------------------------------------------===//

#include "Model.h"

#include "llvm/Support/MathExtras.h"

using namespace mcemm::gemm;
using llvm::divideCeilSigned;
using llvm::Error;

bool mcemm::gemm::hasAlignedRows(const Problem::Operand &operand) {
  return !operand.format && operand.contiguous &&
         operand.alignBytes >= kMaxAccessBytes;
}

static bool hasByteFloats(const Problem::Operand &operand) {
  return operand.format && operand.format->hasByteFloats();
}

/// Whether one operand has FP8 codes, and f16 holds those and the other.
static bool takesCodesAsF16(const Problem &problem) {
  auto fits = [](const Problem::Operand &operand) {
    return operand.kind == Problem::Operand::Float &&
           (operand.elementBytes == 2 || hasByteFloats(operand));
  };
  return (hasByteFloats(problem.a) || hasByteFloats(problem.b)) &&
         fits(problem.a) && fits(problem.b);
}

int64_t TensorCoreModel::getFactorBytes(const Problem &problem) {
  return takesCodesAsF16(problem) ? 2 : problem.a.elementBytes;
}

bool TensorCoreModel::scalesSums(const Problem &problem, bool isA) const {
  const Problem::Operand &own = isA ? problem.a : problem.b;
  return own.format && own.format->hasBlockScales && takesCodesAsF16(problem);
}

bool TensorCoreModel::hasStepSums(const Schedule &s, const Problem &problem) {
  return mcemm::gemm::scalesSums(s, problem, true) ||
         mcemm::gemm::scalesSums(s, problem, false) ||
         planStaging(s, problem, true).isRaw;
}

bool TensorCoreModel::canSkipZeros(const Problem &problem) {
  const Problem::Operand &b = problem.b;
  return b.format && b.format->native == Format::KeptPairs &&
         b.hasAlignedCodes && b.transposed && b.elementBytes == 2 &&
         problem.products == 1 && !problem.a.format;
}

int64_t TensorCoreModel::getPositionBytes(const Schedule &s,
                                          const Problem &problem) {
  return skipsZeros(s, problem) ? s.stages * s.tileN * s.tileK / 8 : 0;
}

Error TensorCoreModel::check(const ScheduleRequest &r) const {
  if (Error error =
          checkMultiples(r, {"tileM", "tileN", "warpM", "warpN"}, kMmaRows,
                         "the side of a tensor core's tile"))
    return error;
  if (r.paddingBytes > 0)
    return refuse("padding",
                  "padding is {0}, but the {1} unit swizzles its tiles instead",
                  *r.paddingBytes, stringifyUnit(*r.unit));
  return UnitModel::check(r);
}

Error TensorCoreModel::checkOperands(const ScheduleRequest &r,
                                     const Problem &problem) const {
  const Problem::Operand &a = problem.a, &b = problem.b;
  bool isNative = a.kind == Problem::Operand::Integer ? a.elementBytes == 1
                  : a.elementBytes == 4 ? r.relaxedPrecision == true
                                        : a.elementBytes == 2;
  if (!takesCodesAsF16(problem) &&
      (!isNative || a.kind != b.kind || a.elementBytes != b.elementBytes))
    return refuse("unit",
                  "unit is {0}, which needs A and B to be both f16, both bf16, "
                  "both i8, or with relaxedPrecision both f32",
                  stringifyUnit(*r.unit));
  if (Error error = checkMultiples(r, {"tileK", "warpK"},
                                   kMmaBytes / getFactorBytes(problem),
                                   "what a tensor core takes at once"))
    return error;
  if (Error error = checkScaleBlocks(r, problem))
    return error;
  return UnitModel::checkOperands(r, problem);
}

void TensorCoreModel::adjustStaging(StagingLayout &layout, const Schedule &s,
                                    const Problem &problem, bool isA) const {
  const Problem::Operand &operand = isA ? problem.a : problem.b;
  layout.elementBytes = getFactorBytes(problem);
  // The hardware transposes only elements of 16 bits.
  layout.transposed = operand.transposed == isA && layout.elementBytes != 2;
  layout.isSwizzled = true;
  if (!isA && canSkipZeros(problem) && s.tileK == kRawDepth &&
      fitsTransposed(s)) {
    layout.isRaw = true;
    layout.columns /= 2;
  }
}

bool TensorCoreModel::suits(const Search &search) const {
  ScheduleRequest request = search.request;
  request.unit = *llvm::find_if(search.target.units, [&](Unit unit) {
    return &getUnitModel(unit) == this;
  });
  return !llvm::errorToBool(checkFit(request, search.problem, search.target));
}

llvm::SmallVector<int64_t>
TensorCoreModel::listSlices(const Schedule &s, const Search &search) const {
  constexpr int64_t kMinSteps = 4;
  const Workload &workload = search.workload;
  llvm::SmallVector<int64_t> slices{1};
  for (int64_t count : {2, 3, 4, 6, 8, 12, 16, 32, 64})
    if (workload.getTiles(s) * double(count) <= 2 * double(workload.cores) &&
        count * kMinSteps * s.tileK <= workload.k)
      slices.push_back(count);
  return slices;
}

llvm::SmallVector<RangeEnd>
TensorCoreModel::listRanges(const Search &search) const {
  if (search.request.batchInvariant == true)
    return {{64}, {256}};
  // A group of 64 rows on average often has more.
  return {{1}, {2}, {4}, {8}, {16}, {search.problem.grouped ? 48 : 64}, {256}};
}

double TensorCoreModel::getStepBytes(const Schedule &s,
                                     const Problem &problem) {
  return double(planStaging(s, problem, true).getBytes() +
                problem.products * planStaging(s, problem, false).getBytes());
}

void TensorCoreModel::chooseStages(Schedule &s, const Search &search,
                                   int64_t most) {
  const auto &[r, problem, target, workload] = search;
  s.stages = r.stages.value_or(most);
  while (!r.stages && s.stages > 1 &&
         estimateResources(s, problem, target).threadgroupBytes >
             target.maxThreadgroupBytes)
    --s.stages;
}

/// Like the greatest of `times`, but more where others come close to that,
/// since such limits do not overlap perfectly.
static double combine(std::initializer_list<double> times) {
  constexpr double kSharpness = 10;
  double sum = 0;
  for (double time : times)
    sum += std::pow(time, kSharpness);
  return std::pow(sum, 1 / kSharpness);
}

/// How much more the cache works for rows of `length` elements that do not
/// start on its lines, or not even on its sectors.
static double getMisalignment(const Problem::Operand &operand, int64_t length) {
  int64_t bytes = length * operand.elementBytes;
  return !hasAlignedRows(operand) || bytes % 128 == 0 ? 1
         : bytes % 32 == 0                            ? 1.4
                                                      : 2.5;
}

double TensorCoreModel::estimateCost(const Schedule &s,
                                     const Search &search) const {
  // Bytes in a cycle: from device memory, and from the last cache to all cores
  // and to one.
  constexpr double kMemory = 1630, kCache = 8200, kCore = 61;
  // Cycles: for a load to arrive, to start a cluster, to start a threadgroup
  // where a persistent one would go on, and for a further launch.
  constexpr double kLatency = 720, kCluster = 1000, kRestart = 4000;
  const auto &[r, problem, target, workload] = search;
  double launch = target.startsEarly ? 3500 : 6000;
  int64_t cluster = std::max<int64_t>(s.cluster, 1);
  Schedule whole = s;
  whole.tileM *= s.getClusterSide(0);
  whole.tileN *= s.getClusterSide(1);
  double tiles = workload.getThreadgroups(whole) * double(cluster);
  auto cores = double(std::max(workload.cores / cluster * cluster, cluster));
  double waves = std::ceil(tiles / cores);
  if (problem.grouped) {
    // Sizes vary, so that each group's last tile is half empty, and waves blur.
    constexpr double kLeastGroups = 8;
    // With nothing known, this is for the groups that no range takes.
    double rows = problem.m || r.hintM ? double(workload.getGroupRows()) : 512;
    tiles = (rows / double(s.tileM) + 0.5) *
            std::max(double(workload.m * workload.batch) / rows, kLeastGroups) *
            double(divideCeilSigned(workload.n, s.tileN) * s.splitK);
    waves = tiles / cores + 0.25;
  }
  double ofA =
             double(s.tileK *
                    std::min(s.tileM, problem.grouped ? s.tileM : workload.m)) *
             getStoredBytes(problem.a),
         ofB = double(s.tileK * s.tileN * problem.products) *
               getStoredBytes(problem.b);
  double step = combine({countStepCycles(s, problem), (ofA + ofB) / kCore,
                         kLatency / std::max(double(s.stages) - 1, 0.5)});
  if (s.stages < 3)
    step += kLatency / double(s.stages);
  auto steps = double(divideCeilSigned(workload.k, s.tileK * s.splitK));
  double busy =
      waves * (steps * step + double(s.tileM * s.tileN * problem.products) / 8);
  if (s.maxThreadgroups == INT32_MAX && waves > 1)
    busy += waves * kRestart;
  double ownOfA = ofA / double(s.getClusterSide(1)),
         ownOfB = ofB / double(s.getClusterSide(0));
  // In a long run, each byte from the cache takes power that the clock lacks.
  constexpr double kLongRun = 200'000;
  if (busy > kLongRun)
    busy += (busy - kLongRun) * (ownOfA + ownOfB) / 400 / step;
  double cached =
      tiles * steps *
      (ownOfA * getMisalignment(problem.a, problem.a.transposed ? workload.m
                                                                : workload.k) +
       ownOfB * getMisalignment(problem.b, problem.b.transposed ? workload.k
                                                                : workload.n));
  double results = double(workload.batch) * double(workload.m) *
                   double(workload.n * problem.products);
  double bytes =
      double(workload.batch) * double(workload.k) *
      (double(workload.m) * getStoredBytes(problem.a) +
       double(workload.n * problem.products) * getStoredBytes(problem.b));
  // Cores that have run out of tiles no longer help to keep memory busy.
  if (waves > 1)
    bytes *= std::sqrt(waves * cores / tiles);
  return combine({busy, cached / kCache, bytes / kMemory}) +
         (cluster > 1 ? kCluster : 0) +
         (s.splitK > 1 ? launch + results * double(s.splitK) / 540 : 0);
}
