//===- Decoder.h - What the bits of an encoded matrix mean ----------------===//

#ifndef MCEMM_LIB_DIALECT_GEMM_TRANSFORMS_DECODER_H
#define MCEMM_LIB_DIALECT_GEMM_TRANSFORMS_DECODER_H

#include "mcemm/Dialect/Gemm/IR/Gemm.h"
#include "mcemm/Dialect/Gemm/Transforms/KernelBuilder.h"

namespace mcemm::gemm {

/// Neighbours in a row of a matrix, in registers. Element `e` is
/// `code(e) * unit(e) * scale + bias`, in which all but the code may be null.
/// They are kept apart so that a dot product can be scaled as a whole.
struct Run {
  std::function<mlir::Value(Index e)> code;
  /// A power of two, for a code that was masked where it lay in its word.
  std::function<mlir::Value(Index e)> unit;
  mlir::Value scale, bias;

  mlir::Value getElement(KernelBuilder &b, Index e) const;
};

/// Builds the code that decodes runs of one length of one format. A run starts
/// at a column `k` that is a multiple of its length. Loading is apart from
/// decoding, so that a prefetched run waits in registers as it was stored.
class Decoder {
public:
  /// Neighbours in a row of one part, which a run needs.
  struct Field {
    llvm::StringRef name;
    unsigned part;
    int64_t width;
    /// Its first column is a multiple of this.
    int64_t alignElements;
    std::function<Index(Index k)> column;
  };

  /// The fields of one run, once they are loaded.
  struct Loaded {
    KernelBuilder &b;
    /// The run's column, if `needsColumn`.
    Index k;
    std::function<mlir::Value(unsigned field, Index e)> get;

    /// An integer element, without its sign.
    Index getBits(unsigned field, Index e) const;
    Index getBits(unsigned field, int64_t e = 0) const {
      return getBits(field, b.index(e));
    }
    /// A field of one float, or of the two bytes of an f16, as an f32.
    mlir::Value getFloat(unsigned field) const;
  };

  virtual ~Decoder() = default;
  virtual llvm::SmallVector<Field> getFields() const = 0;
  /// What the fields' columns count from.
  virtual Index getBlockStart(KernelBuilder &b, Index k) const {
    return b.index(0);
  }
  virtual bool needsColumn() const { return false; }
  /// Codes, scales and biases are f32.
  virtual Run decode(const Loaded &run) const = 0;
};

std::unique_ptr<Decoder> createDecoder(EncodingAttr encoding, int64_t length);

// One for each file of Decoders/. Each gives null for the others' formats.
std::unique_ptr<Decoder> createMlxDecoder(EncodingAttr encoding,
                                          int64_t length);
std::unique_ptr<Decoder> createGgufDecoder(EncodingAttr encoding,
                                           int64_t length);
std::unique_ptr<Decoder> createFp8Decoder(EncodingAttr encoding,
                                          int64_t length);
std::unique_ptr<Decoder> createSparseDecoder(EncodingAttr encoding,
                                             int64_t length);

// Conversions that several formats share. Each gives an f32.
mlir::Value fromUnsigned(KernelBuilder &b, Index value);
mlir::Value fromHalfBits(KernelBuilder &b, Index bits);
mlir::Value fromE2M1(KernelBuilder &b, Index code);
mlir::Value fromE8M0(KernelBuilder &b, Index code);
mlir::Value getF32(KernelBuilder &b, float value);

} // namespace mcemm::gemm

#endif // MCEMM_LIB_DIALECT_GEMM_TRANSFORMS_DECODER_H
