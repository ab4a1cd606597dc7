//===- Model.h - What both kinds of NVIDIA's tensor cores tell the chooser
//-===//

#ifndef MCEMM_LIB_UNITS_MMASYNC_MODEL_H
#define MCEMM_LIB_UNITS_MMASYNC_MODEL_H

#include "mcemm/Schedule/UnitModel.h"

namespace mcemm::gemm {

/// The rows of a product that one warp holds, and the bytes of K that it takes.
constexpr int64_t kMmaRows = 16, kMmaBytes = 32;
/// The rows of a product that four warps make together, and its most columns.
constexpr int64_t kWgmmaRows = 4 * kMmaRows, kMaxWgmmaColumns = 256;

/// Whether 16-byte copies can take the rows of `operand` as they lie.
bool hasAlignedRows(const Problem::Operand &operand);

/// The K of a step whose B is sparse, and the most whose FP8 products may be
/// summed with the few bits that tensor cores keep of them.
constexpr int64_t kRawDepth = 128;

/// How many of its columns a warpgroup multiplies at once into a step's sums.
inline int64_t getStepColumns(int64_t columns, const Problem &problem) {
  return columns > 128 && problem.b.transposed ? columns / 2 : columns;
}

class TensorCoreModel : public UnitModel {
public:
  bool hasCheapBounds() const override { return true; }
  llvm::Error check(const ScheduleRequest &r) const override;
  llvm::Error checkOperands(const ScheduleRequest &r,
                            const Problem &problem) const override;
  bool needsStaging(const Problem &) const override { return true; }
  void adjustStaging(StagingLayout &layout, const Schedule &s,
                     const Problem &problem, bool isA) const override;
  bool scalesSums(const Problem &problem, bool isA) const override;
  bool suits(const Search &search) const override;
  int64_t getFragmentSide() const override { return kMmaRows; }
  int64_t getLeastSwizzle() const override { return 8; }
  llvm::SmallVector<int64_t> listSlices(const Schedule &s,
                                        const Search &search) const override;
  llvm::SmallVector<RangeEnd> listRanges(const Search &search) const override;
  /// In cycles of an H100.
  double estimateCost(const Schedule &s, const Search &search) const override;
  std::string explainWarp(const Target &) const override {
    return "the fewest reads of threadgroup memory that the registers allow";
  }
  /// Whether it could multiply B without its zeros, given a schedule for that.
  static bool canSkipZeros(const Problem &problem);

protected:
  ~TensorCoreModel() = default;

  /// The cycles that a core takes for one step of one threadgroup, if it never
  /// waits for device memory.
  virtual double countStepCycles(const Schedule &s,
                                 const Problem &problem) const = 0;
  /// Whether `s` also suits the transposed product.
  virtual bool fitsTransposed(const Schedule &s) const { return true; }
  /// Whether each step has sums of its own.
  static bool hasStepSums(const Schedule &s, const Problem &problem);
  /// The size of an element as tensor cores get it, unless it is raw.
  static int64_t getFactorBytes(const Problem &problem);
  /// The threadgroup memory for the positions of a sparse B.
  static int64_t getPositionBytes(const Schedule &s, const Problem &problem);
  /// The bytes of the tiles of one step.
  static double getStepBytes(const Schedule &s, const Problem &problem);
  /// Gives `s` as many stages as fit, up to `most`, unless the request says.
  static void chooseStages(Schedule &s, const Search &search, int64_t most);
};

} // namespace mcemm::gemm

#endif // MCEMM_LIB_UNITS_MMASYNC_MODEL_H
