//===- Format.h - How encoded matrices are stored -------------------------===//
//
// Internal. The shapes of the arrays that hold a matrix in one format.
// FormatInfo.h lists the formats, and Decoder.h says what their bits mean.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_FORMATS_FORMAT_H
#define MCEMM_FORMATS_FORMAT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

namespace mcemm::gemm {

/// A run is the elements of a row that one thread loads and decodes together.
/// Its length is a power of two, and at least this.
constexpr int64_t kMinRun = 8;

/// A format whose arguments, if it takes any, are known.
struct Format {
  /// In order: i8, i32, f32, and whichever of f16, bf16 and f32 the user picks.
  enum class Element { Byte, Word, F32, Float };

  /// One of the arrays that hold an N x K matrix. It has `ceil(N / rows)` rows
  /// of `ceil(K / columns) * elements`.
  struct Part {
    /// "codes", "scales", "biases" or "indices".
    llvm::StringRef role;
    Element element;
    int64_t elements, columns;
    int64_t rows = 1;
  };

  llvm::SmallVector<Part, 3> parts;
  /// K must be a multiple of this.
  int64_t blockLength;
  /// The length of the longest run that the decoder takes.
  int64_t maxRun;
  /// If a byte holds bits of the codes of columns `k` and `k + gap`, a run can
  /// take both from one load. 0 if a byte's codes are neighbours.
  int64_t gap = 0;
  /// How many such columns are worth taking together.
  int64_t maxSpans = 2;
  /// The size of a table that a GPU's threads share, to look codes up in.
  int64_t tableBytes = 0;
  /// Whether the last part has one f32 scale for each block of FP8 codes.
  bool hasBlockScales = false;
  /// Whether values may lie outside the range of f16 by design, so that a
  /// 16-bit type to hold them must be bf16.
  bool exceedsF16 = false;
  /// Whether an element takes just a mask and a multiply-add to decode.
  bool isQuickToDecode = false;
  /// A config's kernel assumes that the codes start on so many bytes, even if
  /// `align` promises less.
  int64_t leastAlignBytes = 1;
  /// What some hardware can take the codes for, as they are stored. With
  /// `KeptPairs`, the next part has the positions of two numbers in each four.
  enum Native { Nothing, E4M3, E5M2, KeptPairs } native = Nothing;

  bool hasByteFloats() const { return native == E4M3 || native == E5M2; }
};

llvm::StringRef stringifyElement(Format::Element element);

/// Fails on an unknown name, or arguments that the format does not take.
llvm::Expected<Format> describeFormat(llvm::StringRef name,
                                      llvm::ArrayRef<int64_t> arguments);

} // namespace mcemm::gemm

#endif // MCEMM_FORMATS_FORMAT_H
