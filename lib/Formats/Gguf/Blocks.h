//===- Blocks.h - What GGUF's formats have in common ----------------------===//

#ifndef MCEMM_LIB_FORMATS_GGUF_BLOCKS_H
#define MCEMM_LIB_FORMATS_GGUF_BLOCKS_H

#include "../Codes.h"

namespace mcemm::gemm::gguf {

using Codes = std::function<mlir::Value(Index e)>;

/// The span of `d * (code * gain - zero)`. A bias of `-d * zero` would save a
/// subtraction for each code. But a weight of zero would then be two large
/// terms that cancel only in the final sum, and take small terms with them.
Span scaleAround(KernelBuilder &b, const Codes &code, float zero,
                 mlir::Value gain, mlir::Value d);

/// An array of `count` numbers of 1, 2, 4 or 8 bits, at byte `start` of a
/// block. The first `stride` numbers are the lowest bits of `stride` bytes, the
/// next `stride` lie above them, and so on until those bytes are full. With 4
/// bits and a stride of 2:
///
///     byte          0 1 2 3
///     high nibble   2 3 6 7
///     low nibble    0 1 4 5
struct BitArray {
  int64_t start, count, bits, stride;

  /// The byte that holds number `i`, counted from `start`.
  Index getByte(Index i) const;
  /// Where number `i` starts in that byte.
  Index getShift(Index i) const;
};

/// A row is a sequence of blocks, each of which stores `values` in `bytes`.
class Blocks : public Decoder {
public:
  Blocks(const Format &format, RunShape shape)
      : values(format.blockLength), bytes(format.parts.front().elements),
        gap(format.gap), shape(shape) {}

protected:
  Index getBlockStart(KernelBuilder &, Index k) const override;
  bool needsColumn() const override { return true; }

  /// A field of `width` bytes, at byte `start` of the run's block. `further`
  /// adds an offset, a multiple of `width`, for the run's place in the block.
  Field at(llvm::StringRef name, Field::As as, int64_t start, int64_t width,
           const std::function<Index(Index)> &further = {}) const;
  /// The bytes that hold the codes of one span of the run, in an array with one
  /// for each value. Spans that are a stride apart have the same.
  Field codesIn(llvm::StringRef name, BitArray array, int64_t span = 0) const;

  /// The position in its block of the span's first element.
  Index getPlace(const Loaded &run) const;
  /// The span's four numbers in a `word` of `array`, one in each byte.
  Index unpack(const Loaded &run, BitArray array, Index word) const;

  int64_t values, bytes, gap;
  RunShape shape;
};

/// Blocks that end with 4-bit codes. A byte holds the codes of two columns that
/// are `gap` apart. Subclasses list the codes as their field 0.
class Nibbles : public Blocks {
public:
  using Blocks::Blocks;

protected:
  bool needsColumn() const override { return !shape.gap; }

  Field getCodes() const;

  /// Whether the span has the low (0) or the high (1) nibbles.
  Index getNibble(const Loaded &run) const;

  /// The span's codes, divided by `getGain`.
  static Codes maskCodes(const Loaded &run, Index nibble);
  /// A high nibble is masked but not shifted down, so it needs 1/16 of the
  /// gain.
  static mlir::Value getGain(KernelBuilder &b, Index nibble);

  /// 5-bit codes, divided by `kByteGain`. For each word of codes, `getFifths`
  /// gives the four top bits, each as bit 4 of a byte.
  static Codes addFifthBits(const Loaded &run, Index nibble,
                            const std::function<Index(Index word)> &getFifths);
};

/// Blocks with a scale for each group of 16 values.
class Sixteens : public Blocks {
public:
  using Blocks::Blocks;

  Span decode(const Loaded &run) const final;

protected:
  /// The words that hold the run's numbers, of an array with one for each
  /// group.
  Field scalesIn(llvm::StringRef name, BitArray array) const;
  /// The number for the group at `place`, from such a field.
  Index getScale(const Loaded &run, unsigned field, BitArray array,
                 Index place) const;

  /// Decodes at most 16 values, from `place` in the block. Their codes start at
  /// word `first` of the fields that `codesIn` gave.
  virtual Span decodeGroup(const Loaded &run, Index place,
                           Index first) const = 0;

private:
  int64_t countScaleBytes(BitArray array) const;
};

} // namespace mcemm::gemm::gguf

#endif // MCEMM_LIB_FORMATS_GGUF_BLOCKS_H
