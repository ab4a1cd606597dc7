//===- ModelLayout.cpp - How lanes share out dot products -----------------===//

#include "Model.h"

#include <numeric>

using namespace mcemm::gemm;

bool mcemm::gemm::isMisaligned(const Format &format) {
  const Format::Part &codes = format.parts.front();
  return codes.element == Format::Element::Byte && format.blockLength > 1 &&
         codes.elements % 4 != 0;
}

DotLayout mcemm::gemm::planDot(const Schedule &schedule, const Problem &problem,
                               const Target &target) {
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
  // A run of codes is long, and meets several loads of the other operand.
  if (matrix.format || vector.format)
    runLength = std::min(getMaxLoadWidth(matrix.format ? matrix : vector),
                         getMaxLoadWidth(vector.format ? vector : matrix));
  bool streamsCodes = layout.streamsB && matrix.format &&
                      layout.loadsWholeRuns && problem.getSumBytes() == 4;
  layout.method = streamsCodes ? DotLayout::Codes : DotLayout::Elements;
  bool fillsFragments = layout.streamsB && layout.matrixRowsAlongK &&
                        matrix.contiguous && layout.loadsWholeRuns &&
                        !vector.format && problem.getSumBytes() == 4 &&
                        matrix.kind != Problem::Operand::Integer;
  // NVIDIA's take two fragments of B at once, of the type that A has.
  bool suitsTensorCores =
      target.language == Language::CUDA && matrix.elementBytes == 2 &&
      vector.elementBytes == 2 && matrix.kind == vector.kind &&
      outputs % (2 * kFragmentSize) == 0;
  if (fillsFragments && (target.hasFragments() || suitsTensorCores) &&
      layout.vectors % kFragmentSize == 0 && outputs % kFragmentSize == 0) {
    layout.method = DotLayout::Fragments;
    layout.lanesAcross = kFragmentSize;
    // Half a run of A is then one wide load.
    if (!matrix.format)
      runLength = 2 * kMaxAccessBytes / matrix.elementBytes;
  }
  // Where K is a whole number of long blocks, no run of codes crosses its end.
  layout.handlesEdges = layout.method == DotLayout::Fragments ||
                        (streamsCodes && matrix.format->blockLength > kMinRun);
  layout.outputsPerLane = outputs / layout.lanesAcross;
  layout.lanesAlongK = std::max<int64_t>(kSimdWidth / layout.lanesAcross, 1);
  int64_t depthPerLane = schedule.warpK / layout.lanesAlongK;
  layout.runLength = std::gcd(runLength, depthPerLane);
  layout.runs = depthPerLane / layout.runLength;
  if (layout.method == DotLayout::Fragments && suitsTensorCores) {
    // Neighbouring runs share the work on their scales.
    constexpr int64_t kMostElements = 64;
    if (matrix.format && !isMisaligned(*matrix.format) &&
        strips::isCompact(matrix) &&
        schedule.getSimdGroups() > strips::kFewWarps)
      layout.runsTogether =
          std::gcd(layout.runs, kMostElements / layout.runLength);
    layout.padding = 4;
  }
  layout.reducesLanes =
      target.hasFixedSimdWidth() && matrix.kind != Problem::Operand::Complex;
  layout.partials = schedule.tileK / schedule.warpK *
                    (layout.reducesLanes ? 1 : layout.lanesAlongK);
  return layout;
}
