//===- Layout.h - Which thread holds which element ------------------------===//
//
// Internal. `--partition-warps` carries these plans out, and the register
// estimate counts them.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_SCHEDULE_LAYOUT_H
#define MCEMM_SCHEDULE_LAYOUT_H

#include "mcemm/Schedule/Schedule.h"

namespace mcemm::gemm {

/// The most elements of a row that a thread should load at once.
int64_t getMaxLoadWidth(const Problem::Operand &operand);

/// A swizzled tile is made of blocks of so many rows.
constexpr int64_t kSwizzledRows = 8;

/// An operand's tile on its way through threadgroup memory.
struct StagingLayout {
  /// As it is loaded from device memory.
  int64_t rows, columns;
  /// Whether threadgroup memory holds it the other way round.
  bool transposed;
  /// The size of an element there, which may have been widened, and of a row.
  int64_t elementBytes, rowElements;
  /// See the flags of `tile.ring`. With `Threads`, it goes through registers.
  bool isSwizzled = false;
  /// A producer leaves the copy to TMA, or else is a `Decoder` of the tile.
  enum Copier { Threads, Async, Producer, Decoder } copier = Threads;
  /// Whether it is a tile of an encoded operand's codes, as they are stored.
  bool isRaw = false;

  int64_t getBytes() const {
    return (transposed ? columns : rows) * rowElements * elementBytes;
  }
};

/// The registers that each thread of a producer keeps, beside two or more
/// warpgroups of `consumers`, which get the rest.
constexpr int64_t getProducerRegisters(int64_t consumers, bool decodes) {
  if (consumers > 2)
    return decodes ? 56 : 32;
  return decodes ? 120 : 40;
}

/// The registers that this leaves for each thread of the `consumers`.
constexpr int64_t getConsumerRegisters(int64_t consumers, bool decodes) {
  int64_t all = 512 / (consumers + 1) / 8 * 8 * (consumers + 1);
  return consumers == 1 ? 255
                        : (all - getProducerRegisters(consumers, decodes)) /
                              consumers / 8 * 8;
}

/// Whether a product may still run while the next step starts. That holds on to
/// one more slot, which a short ring or a cluster cannot spare.
constexpr bool freesSlotsLate(int64_t slots, int64_t cluster) {
  return slots > 3 && cluster == 1;
}

StagingLayout planStaging(const Schedule &schedule, const Problem &problem,
                          bool isA);

/// Whether codes are multiplied as they are, and the sum of each step scaled.
bool scalesSums(const Schedule &schedule, const Problem &problem, bool isA);

/// Whether B is sparse, and only the numbers that it keeps are multiplied.
bool skipsZeros(const Schedule &schedule, const Problem &problem);

/// Whether each step sums into a second accumulator, as integers and scaled
/// codes need on the matrix unit.
bool hasStepSums(const Schedule &schedule, const Problem &problem);

/// How much of K the matrix unit loads at once: one fragment's worth, or two
/// where that makes each lane's loads longer.
int64_t getFragmentDepth(const Schedule &schedule, const Problem &problem);

/// How a threadgroup shares out the copy of a tile. Neighbouring threads take
/// neighbouring chunks of a row, and the pattern repeats down and across:
///
///     t0 t1 t2 t3 | t0 t1 t2 t3     threadsPerRow = 4, rowsPerPass = 2,
///     t4 t5 t6 t7 | t4 t5 t6 t7     passesAcross = 2, passesDown = 2
///     ------------+------------
///     t0 t1 t2 t3 | t0 t1 t2 t3
///     t4 t5 t6 t7 | t4 t5 t6 t7
///
/// Threads that do not fill a row sit out, as do those past the last row.
struct CopyLayout {
  /// Elements in a chunk.
  int64_t width;
  int64_t threadsPerRow, rowsPerPass;
  int64_t passesDown, passesAcross;

  int64_t getChunksPerThread() const { return passesDown * passesAcross; }
};

CopyLayout planCopy(int64_t rows, int64_t columns, int64_t threads,
                    const Problem::Operand &operand);

/// How the lanes of a SIMD-group share out a tile of dot products. One operand,
/// the matrix, is streamed through once, with lanes side by side along its rows
/// as stored; every lane needs all of the other, the few vectors.
///
///     matrix stored with K along its rows:   stored with K down its columns:
///
///          k ->                                   output ->
///       |  l0  l1 ... l31  l0  l1 ...          |  l0  l1  l2  l3
///  output  l0  l1 ... l31  l0  l1 ...          k  l4  l5  l6  l7
struct DotLayout {
  enum Method {
    /// Each lane multiplies elements.
    Elements,
    /// The matrix is encoded, and each lane multiplies runs of its codes.
    Codes,
    /// Lanes put runs into 8x8 fragments, and the matrix unit multiplies.
    Fragments,
  } method;
  /// Whether its bounds checks are so cheap that edge tiles need no code of
  /// their own.
  bool handlesEdges;
  /// Whether the matrix is B, and so the vectors are the rows of A.
  bool streamsB;
  bool matrixRowsAlongK;
  int64_t vectors;
  /// Lane `l` has place `l % lanesAcross` among the outputs, and `l /
  /// lanesAcross` along K.
  int64_t lanesAcross, lanesAlongK;
  /// The outputs that a lane sums for each vector.
  int64_t outputsPerLane;
  /// In each step a lane takes `runs` runs of `runLength` neighbouring k.
  int64_t runs, runLength;
  /// So many of those runs follow each other.
  int64_t runsTogether = 1;
  /// Whether the vectors' elements are neighbours along K.
  bool loadsWholeRuns;
  /// Whether lanes add up their sums by SIMD-group functions, not in memory.
  bool reducesLanes;
  /// How many partial sums of each result meet in threadgroup memory.
  int64_t partials;
  /// The elements after each row of those, which move the next to other banks.
  int64_t padding = 0;

  int64_t getLaneDepth() const { return runsTogether * runLength; }
  /// On NVIDIA's tensor cores, each lane gets its elements of a vector from a
  /// padded row of threadgroup memory.
  int64_t getShelfWidth() const { return getLaneDepth() + 8; }
  /// It keeps so many fragments of vectors in registers. The last of several
  /// stays in that row.
  int64_t countKeptFragments() const {
    return std::max<int64_t>(vectors / kFragmentSize - 1, 1);
  }
  int64_t getSumsPerLane() const {
    return vectors * outputsPerLane / (method == Fragments ? lanesAlongK : 1);
  }
};

/// The outputs of a SIMD-group must be a power of two if the matrix has K down
/// its columns, and `warpK` a multiple of the SIMD width.
DotLayout planDot(const Schedule &schedule, const Problem &problem,
                  const Target &target);

/// A costly row of A, of up to so many bytes, is computed into threadgroup
/// memory by a threadgroup of the dot unit that has so many SIMD-groups.
constexpr int64_t kMostStagedRowBytes = 16384, kStagingSimdGroups = 8;

} // namespace mcemm::gemm

#endif // MCEMM_SCHEDULE_LAYOUT_H
