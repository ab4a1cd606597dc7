//===- Resources.cpp - How much of a GPU a schedule uses ------------------===//

#include "Choose.h"

#include "llvm/Support/MathExtras.h"

using namespace mcemm::gemm;

constexpr int64_t kRegisterBytes = 4;
/// Pointers, strides, counters and bounds.
constexpr int64_t kBookkeepingRegisters = 24;

int64_t mcemm::gemm::countRegisters(double bytes) {
  return kBookkeepingRegisters + int64_t(std::ceil(bytes / kRegisterBytes));
}

double mcemm::gemm::getStoredBytes(const Problem::Operand &operand) {
  if (!operand.format)
    return double(operand.elementBytes);
  double bytes = 0;
  for (const Format::Part &part : operand.format->parts) {
    int64_t size = part.element == Format::Element::Byte ? 1
                   : part.element == Format::Element::Float
                       ? operand.elementBytes
                       : 4;
    bytes += double(size * part.elements) / double(part.columns * part.rows);
  }
  return bytes;
}

int64_t mcemm::gemm::getTableBytes(const Problem::Operand &operand,
                                   const Target &target) {
  return operand.format && target.name != kOpenCLProcessorTarget
             ? operand.format->tableBytes
             : 0;
}

UnitModel::Held UnitModel::countHeldFragments(const Schedule &s,
                                              const Problem &problem,
                                              int64_t depth) {
  double sum = double(problem.getSumBytes() * problem.products);
  // A row of B's fragments is held while A's come one after another.
  int64_t element =
      std::max<int64_t>({problem.a.elementBytes, problem.b.elementBytes, 2});
  return {sum * double(s.warpM * s.warpN) / kSimdWidth,
          double((2 * kFragmentSize + s.warpN * problem.products) * depth *
                 element) /
              kSimdWidth};
}

Resources mcemm::gemm::estimateResources(const Schedule &s,
                                         const Problem &problem,
                                         const Target &target) {
  double flop = (problem.a.kind == Problem::Operand::Complex ? 8.0 : 2.0) *
                double(s.tileM * s.tileN * problem.products);
  Resources resources{
      s.getThreads(), 0, 0,
      flop / (double(s.tileM) * getStoredBytes(problem.a) +
              double(s.tileN * problem.products) * getStoredBytes(problem.b))};
  const UnitModel &model = getUnitModel(s.unit);
  UnitModel::Held held = model.countHeld(s, problem, target);
  resources.threadgroupBytes = held.threadgroupBytes +
                               getTableBytes(problem.a, target) +
                               getTableBytes(problem.b, target);

  double inTransit = 0;
  for (bool isA : {true, false}) {
    if (s.stages == 0 || (s.directB && !isA))
      break;
    const Problem::Operand &operand = isA ? problem.a : problem.b;
    int64_t count = isA ? 1 : problem.products;
    StagingLayout tile = planStaging(s, problem, isA);
    resources.threadgroupBytes +=
        count * llvm::alignTo(s.stages * tile.getBytes(), kMaxAccessBytes);
    if (model.packsTiles() || tile.copier != StagingLayout::Threads)
      continue;
    CopyLayout copy =
        planCopy(tile.rows, tile.columns, resources.threads, operand);
    // Other GPUs than Apple's may split a misaligned load, into a register for
    // each element and two for its address.
    bool isSplit = !target.hasFragments() && !operand.format &&
                   operand.elementBytes < kRegisterBytes &&
                   operand.alignBytes < copy.width * operand.elementBytes;
    inTransit += double(count * copy.getChunksPerThread()) *
                 (isSplit ? double((copy.width + 2) * kRegisterBytes)
                          : double(copy.width) * getStoredBytes(operand));
  }
  // Only a prefetched tile is held while the multiplies' operands are.
  double others = s.prefetch ? held.operandBytes + inTransit
                             : std::max(held.operandBytes, inTransit);
  resources.registers = countRegisters(held.sumBytes + others);
  return resources;
}
