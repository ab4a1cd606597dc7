//===- Layout.cpp - Which thread holds which element ----------------------===//

#include "mcemm/Schedule/UnitModel.h"

#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace mcemm::gemm;

/// Vectors of up to this many elements need only their elements' alignment.
constexpr int64_t kUnalignedWidth = 4;

int64_t mcemm::gemm::getMaxLoadWidth(const Problem::Operand &operand) {
  if (operand.format)
    return operand.format->maxRun;
  if (!operand.contiguous || operand.kind == Problem::Operand::Complex)
    return 1;
  int64_t bytes = std::min(operand.alignBytes, kMaxAccessBytes);
  return std::max(
      bytes / operand.elementBytes,
      std::min(kUnalignedWidth, kMaxAccessBytes / operand.elementBytes));
}

bool mcemm::gemm::scalesSums(const Schedule &s, const Problem &problem,
                             bool isA) {
  return getUnitModel(s.unit).scalesSums(problem, isA);
}

StagingLayout mcemm::gemm::planStaging(const Schedule &s,
                                       const Problem &problem, bool isA) {
  const Problem::Operand &operand = isA ? problem.a : problem.b;
  bool rowsAlongK = operand.transposed != isA;
  int64_t extent = isA ? s.tileM : s.tileN;
  StagingLayout layout{rowsAlongK ? extent : s.tileK,
                       rowsAlongK ? s.tileK : extent, false,
                       operand.elementBytes, 0};
  const UnitModel &model = getUnitModel(s.unit);
  if (model.stagesSumType())
    layout.elementBytes = problem.getSumBytes();
  model.adjustStaging(layout, s, problem, isA);
  layout.rowElements =
      (layout.transposed ? layout.rows : layout.columns) +
      llvm::divideCeilSigned(s.paddingBytes, layout.elementBytes);
  return layout;
}

bool mcemm::gemm::skipsZeros(const Schedule &s, const Problem &problem) {
  return planStaging(s, problem, false).isRaw &&
         problem.b.format->native == Format::KeptPairs;
}

CopyLayout mcemm::gemm::planCopy(int64_t rows, int64_t columns, int64_t threads,
                                 const Problem::Operand &operand) {
  // Narrower chunks are better than idle threads, up to a point.
  int64_t width = std::gcd(getMaxLoadWidth(operand), columns);
  int64_t least = operand.format ? kMinRun : kUnalignedWidth;
  while (width > least && rows * columns / width < threads)
    width /= 2;

  // Of the patterns with the fewest passes, the widest coalesces best.
  int64_t chunksPerRow = columns / width;
  std::optional<CopyLayout> best;
  for (int64_t across = std::min(chunksPerRow, threads); across > 0; --across) {
    if (chunksPerRow % across != 0)
      continue;
    int64_t down = std::min(threads / across, rows);
    CopyLayout layout{width, across, down, llvm::divideCeilSigned(rows, down),
                      chunksPerRow / across};
    if (!best || layout.getChunksPerThread() < best->getChunksPerThread())
      best = layout;
  }
  return *best;
}
