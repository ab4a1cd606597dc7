//===- Rows.cpp - The sizes of GGUF's blocks ------------------------------===//

#include "../Rows.h"

using namespace mcemm;
using namespace mcemm::gemm;
using Element = Format::Element;

/// One array of bytes, in which each block of `values` takes `bytes`.
static Format describeBlocks(int64_t values, int64_t bytes, int64_t maxRun,
                             int64_t gap) {
  return {{{"codes", Element::Byte, bytes, values}}, values, maxRun, gap};
}

/// Blocks whose scales are f16s, and aligned as such.
static FormatInfo withHalves(llvm::StringRef name, int64_t values,
                             int64_t bytes, int64_t maxRun, int64_t gap,
                             void (*adjust)(Format &) = nullptr) {
  Format format = describeBlocks(values, bytes, maxRun, gap);
  format.leastAlignBytes = 2;
  if (adjust)
    adjust(format);
  return makeRow(name, format);
}

static void isQuick(Format &format) { format.isQuickToDecode = true; }
static void hasFourSpans(Format &format) { format.maxSpans = 4; }
/// A code picks one of 16 levels.
static void hasLevels(Format &format) {
  format.tableBytes = 16 * sizeof(float);
}

/// Blocks whose scale is one byte, the exponent of a power of two.
static FormatInfo withExponent(llvm::StringRef name, int64_t values,
                               int64_t bytes, int64_t maxRun, int64_t gap) {
  Format format = describeBlocks(values, bytes, maxRun, gap);
  format.exceedsF16 = true;
  return makeRow(name, format);
}

std::vector<FormatInfo> gemm::listGgufFormats() {
  // The name, a block's values and bytes, the longest run and the gap.
  return {
      withHalves("q4_0", 32, 18, 32, 16),
      withHalves("q4_1", 32, 20, 32, 16),
      withHalves("q5_0", 32, 22, 32, 16),
      withHalves("q5_1", 32, 24, 32, 16),
      withHalves("q8_0", 32, 34, 16, 0),
      withHalves("q2_k", 256, 84, 32, 32),
      withHalves("q3_k", 256, 110, 32, 32, hasFourSpans),
      withHalves("q4_k", 256, 144, 32, 32, isQuick),
      withHalves("q5_k", 256, 176, 32, 32),
      withHalves("q6_k", 256, 210, 32, 32, hasFourSpans),
      withHalves("iq4_nl", 32, 18, 32, 16, hasLevels),
      withHalves("iq4_xs", 256, 136, 32, 16, hasLevels),
      withExponent("gguf_mxfp4", 32, 17, 32, 16),
  };
}
