//===- Decoder.h - What the bits of an encoded matrix mean ----------------===//

#ifndef MCEMM_FORMATS_DECODER_H
#define MCEMM_FORMATS_DECODER_H

#include "mcemm/Dialect/Simt/IR/Simt.h"
#include "mcemm/Support/KernelBuilder.h"

namespace mcemm::gemm {

/// Consecutive elements of a row that share a scale, held in registers. Element
/// `e` is `code(e) * unit(e) * gain * scale + bias`; only `code` is required.
/// The factors are kept apart so that a unit can sum products with the bare
/// codes, and then scale the sum once.
struct Span {
  /// Its result is zero, or at least 2^-24 in magnitude.
  std::function<mlir::Value(Index e)> code;
  /// Corrects for a code that was masked without being shifted to the bottom of
  /// its byte. It is at most 1, and depends on `e` alone.
  std::function<mlir::Value(Index e)> unit;
  /// A power of two. It is not folded into the scale, which could overflow.
  float gain = 1;
  /// Set when there is a gain. Gives `code(e) * unit(e) * gain`, computed so
  /// that fast math cannot fold the gain into the scale. Also set where fewer
  /// but slower instructions give the code, which pays among other work.
  std::function<mlir::Value(Index e)> whole;
  mlir::Value scale, bias;

  /// The same elements, for hardware that works on both halves of a word at
  /// once. Each is `code * scale + bias`, for an unsigned code of `bits`.
  struct Pairs {
    int64_t bits;
    /// Word `w` of the codes, which fill it from its lowest bit.
    std::function<Index(Index w)> word;
    /// As they are stored.
    mlir::Value scale, bias;
  };
  std::optional<Pairs> pairs;

  mlir::Value getElement(KernelBuilder &b, Index e) const;
  /// Sets `gain` and `whole`. Each code times the gain must be exact in f16.
  void setGain(KernelBuilder &b, float value);
};

/// A run is the elements that a thread loads together. Usually it is one span.
/// Where a byte holds the codes of two columns that are `gap` apart, a run may
/// take both, and is then two spans; with narrower codes, four. With length 8,
/// gap 16 and two spans:
///
///     column   0 1 2 3 4 5 6 7 ... 16 17 18 19 20 21 22 23 ...
///     run      0 0 0 0 1 1 1 1 ...  0  0  0  0  1  1  1  1 ...
///     span     0 0 0 0 0 0 0 0 ...  1  1  1  1  1  1  1  1 ...
///
/// In both cases run number `r` is identified by `k = r * length`.
struct RunShape {
  int64_t length;
  int64_t gap = 0, spans = gap ? 2 : 1;

  int64_t getSpanLength() const { return length / spans; }
  /// The first column of one span of run `k`.
  Index getColumn(Index k, Index span) const;
};

/// Builds the IR that decodes one format, for runs of one shape. The caller
/// loads the fields that `getFields` lists, and later calls `decode`. A
/// prefetched run therefore stays in its compact form until it is used.
class Decoder {
public:
  /// `width` consecutive elements, from a row of one part, that a run needs.
  struct Field {
    llvm::StringRef name;
    unsigned part;
    int64_t width;
    /// Its first column is a multiple of this.
    int64_t alignElements;
    /// Its first column for run `k`, counted from `getBlockStart`.
    std::function<Index(Index k)> column;
    /// How `Loaded::get` returns it: as stored, as 32-bit words or as f16s.
    enum As { Stored, Words, Half } as = Stored;
    /// Whether it is a block's head, of one word for each two runs, and all
    /// that scales and biases need. Those two runs have the same ones.
    bool isHead = false;
  };

  /// The fields of one run, once they are loaded, and which span to decode.
  struct Loaded {
    KernelBuilder &b;
    /// The run's `k`. Valid only if `needsColumn` returns true.
    Index k;
    Index span;
    std::function<mlir::Value(unsigned field, Index e)> get;

    /// Word or byte `e` of a field, zero-extended.
    Index getBits(unsigned field, Index e) const;
    Index getBits(unsigned field, int64_t e = 0) const {
      return getBits(field, b.index(e));
    }
    /// A field of one number, as an f32.
    mlir::Value getFloat(unsigned field) const {
      return b.convert(get(field, b.index(0)), b.getF32Type());
    }
  };

  virtual ~Decoder() = default;
  virtual llvm::SmallVector<Field> getFields() const = 0;
  /// The column of a part at which the block that holds run `k` starts.
  virtual Index getBlockStart(KernelBuilder &b, Index k) const {
    return b.index(0);
  }
  /// Whether `decode` reads `Loaded::k`, which then takes a register.
  virtual bool needsColumn() const { return false; }
  /// All of a span's numbers are f32.
  virtual Span decode(const Loaded &run) const = 0;
};

std::unique_ptr<Decoder> createDecoder(EncodingAttr encoding, RunShape shape);

mlir::Value getF32(KernelBuilder &b, float value);

} // namespace mcemm::gemm

#endif // MCEMM_FORMATS_DECODER_H
