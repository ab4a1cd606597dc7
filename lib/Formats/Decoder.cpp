//===- Decoder.cpp - What the formats share -------------------------------===//

#include "Codes.h"
#include "Decoders.h"

#include "mcemm/Support/Hints.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;

std::unique_ptr<Decoder> gemm::createDecoder(EncodingAttr encoding,
                                             RunShape shape) {
  for (auto create : {createMlxDecoder, createGgufDecoder, createFp8Decoder,
                      createSparseDecoder})
    if (std::unique_ptr<Decoder> decoder = create(encoding, shape))
      return decoder;
  llvm_unreachable("every format has a decoder");
}

Value Span::getElement(KernelBuilder &b, Index e) const {
  Value value = whole ? whole(e) : code(e), factor = scale;
  if (unit && !whole)
    factor = b.multiply(scale, unit(e));
  if (factor)
    value = b.multiply(value, factor);
  return bias ? b.add(value, bias) : value;
}

void Span::setGain(KernelBuilder &b, float value) {
  gain = value;
  // Metal converts f16s in its instructions. OpenCL would make a call.
  bool roundsToHalf = getTarget(b).language == Language::Metal;
  whole = [=, &b, code = code](Index e) {
    Value product = b.multiply(code(e), getF32(b, value));
    if (!roundsToHalf)
      return product;
    // The round trip is exact, and stops fast math from regrouping the product.
    return b.convert(b.convert(product, b.getF16Type()), b.getF32Type());
  };
}

Index RunShape::getColumn(Index k, Index span) const {
  if (int64_t extent = spans * gap; length < extent) {
    Index start = k / extent * extent;
    k = start + k % extent / spans;
  }
  return k + span * gap;
}

Index Decoder::Loaded::getBits(unsigned field, Index e) const {
  Value bits = get(field, e);
  return b.index(bits.getType().isIndex()
                     ? bits
                     : arith::IndexCastUIOp::create(b, b.getIndexType(), bits));
}

Value gemm::getF32(KernelBuilder &b, float value) {
  return b.constant(b.getF32FloatAttr(value));
}
