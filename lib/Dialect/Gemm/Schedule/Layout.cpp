//===- Layout.cpp - Which thread holds which element ----------------------===//

#include "mcemm/Dialect/Gemm/Schedule/Layout.h"

#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace mcemm::gemm;

/// Vectors of up to this many elements need only their elements' alignment.
constexpr int64_t kUnalignedWidth = 4;

int64_t mcemm::gemm::getMaxLoadWidth(const Problem::Operand &operand) {
  if (!operand.contiguous)
    return 1;
  int64_t bytes = std::min(operand.alignBytes, kMaxAccessBytes);
  return std::max(bytes / operand.elementBytes, kUnalignedWidth);
}

CopyLayout mcemm::gemm::planCopy(int64_t rows, int64_t columns, int64_t threads,
                                 const Problem::Operand &operand) {
  // Narrower chunks are better than idle threads, up to a point.
  int64_t width = std::gcd(getMaxLoadWidth(operand), columns);
  if (width > kUnalignedWidth && rows * columns / width < threads)
    width = kUnalignedWidth;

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

DotLayout mcemm::gemm::planDot(const Schedule &schedule,
                               const Problem &problem) {
  DotLayout layout;
  layout.streamsB = schedule.tileN >= schedule.tileM;
  const Problem::Operand &matrix = layout.streamsB ? problem.b : problem.a;
  const Problem::Operand &vector = layout.streamsB ? problem.a : problem.b;
  int64_t outputs = layout.streamsB ? schedule.warpN : schedule.warpM;
  layout.vectors = layout.streamsB ? schedule.warpM : schedule.warpN;

  // As stored, A has K along its rows, and B only if it is transposed.
  layout.matrixRowsAlongK = matrix.transposed == layout.streamsB;
  layout.loadsWholeRuns =
      vector.contiguous && vector.transposed != layout.streamsB;

  int64_t runLength = layout.loadsWholeRuns ? getMaxLoadWidth(vector) : 8;
  if (layout.matrixRowsAlongK) {
    layout.lanesAcross = 1;
    runLength = std::min(runLength, getMaxLoadWidth(matrix));
  } else {
    layout.lanesAcross = outputs / std::gcd(getMaxLoadWidth(matrix), outputs);
  }
  layout.outputsPerLane = outputs / layout.lanesAcross;
  layout.lanesAlongK = std::max<int64_t>(kSimdWidth / layout.lanesAcross, 1);
  int64_t depthPerLane = schedule.warpK / layout.lanesAlongK;
  layout.runLength = std::gcd(runLength, depthPerLane);
  layout.runs = depthPerLane / layout.runLength;
  return layout;
}
