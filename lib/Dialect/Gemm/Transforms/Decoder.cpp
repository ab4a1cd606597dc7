//===- Decoder.cpp - What the formats share -------------------------------===//

#include "Decoder.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;

std::unique_ptr<Decoder> gemm::createDecoder(EncodingAttr encoding,
                                             int64_t length) {
  for (auto create : {createMlxDecoder, createGgufDecoder, createFp8Decoder,
                      createSparseDecoder})
    if (std::unique_ptr<Decoder> decoder = create(encoding, length))
      return decoder;
  llvm_unreachable("every format has a decoder");
}

Value Run::getElement(KernelBuilder &b, Index e) const {
  Value value = code(e), factor = scale;
  if (unit)
    factor = scale ? b.multiply(scale, unit(e)) : unit(e);
  if (factor)
    value = b.multiply(value, factor);
  return bias ? b.add(value, bias) : value;
}

Index Decoder::Loaded::getBits(unsigned field, Index e) const {
  return b.index(
      arith::IndexCastUIOp::create(b, b.getIndexType(), get(field, e)));
}

Value Decoder::Loaded::getFloat(unsigned field) const {
  Value first = get(field, b.index(0));
  if (isa<FloatType>(first.getType()))
    return b.convert(first, b.getF32Type());
  Index low = getBits(field, 0);
  return fromHalfBits(b, low | getBits(field, 1) << 8);
}

Value gemm::getF32(KernelBuilder &b, float value) {
  return b.constant(b.getF32FloatAttr(value));
}

static Value fromBits(KernelBuilder &b, Index bits, FloatType type) {
  Value integer =
      arith::IndexCastUIOp::create(b, b.getIntegerType(type.getWidth()), bits);
  return b.convert(arith::BitcastOp::create(b, type, integer), b.getF32Type());
}

Value gemm::fromUnsigned(KernelBuilder &b, Index value) {
  return arith::UIToFPOp::create(
      b, b.getF32Type(),
      arith::IndexCastUIOp::create(b, b.getI32Type(), value));
}

Value gemm::fromHalfBits(KernelBuilder &b, Index bits) {
  return fromBits(b, bits, b.getF16Type());
}

/// As the low bits of an f16's exponent and the top of its mantissa, the code
/// is worth 2^-14 of its value, subnormal or not.
Value gemm::fromE2M1(KernelBuilder &b, Index code) {
  Index magnitude = (code & 7) << 9;
  return b.multiply(fromHalfBits(b, magnitude | (code & 8) << 12),
                    getF32(b, 1 << 14));
}

Value gemm::fromE8M0(KernelBuilder &b, Index code) {
  // Code 0 is 2^-127, which is subnormal.
  Value bits = code << 23;
  return fromBits(b, b.index(arith::MaxUIOp::create(b, bits, b.index(1 << 22))),
                  b.getF32Type());
}
