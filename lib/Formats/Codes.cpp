//===- Codes.cpp - From the bits of a code to an f32 ----------------------===//

#include "Codes.h"

#include "mcemm/Support/Hints.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;
using namespace mcemm::simt;

static Value toI32(KernelBuilder &b, Index word) {
  return arith::IndexCastUIOp::create(b, b.getI32Type(), word);
}

Value gemm::fromUnsigned(KernelBuilder &b, Index value) {
  return arith::UIToFPOp::create(b, b.getF32Type(), toI32(b, value));
}

Value gemm::fromHalves(KernelBuilder &b, Index word, Index half) {
  Value pair = ReinterpretOp::create(b, VectorType::get(2, b.getF16Type()),
                                     toI32(b, word));
  if (!half.getConstant())
    named(pair, "pair");
  return b.convert(b.extract(pair, half), b.getF32Type());
}

Value gemm::fromByte(KernelBuilder &b, Index word, Index byte, Index mask) {
  Index bits = word >> byte % 2 * 8 & mask;
  return fromHalves(b, bits, byte / 2 % 2);
}

Value gemm::fromSignedByte(KernelBuilder &b, Index word, Index shift) {
  Value atTop = toI32(b, word << (b.index(24) - shift));
  Value code =
      arith::ShRSIOp::create(b, atTop, b.constant(b.getI32IntegerAttr(24)));
  return arith::SIToFPOp::create(b, b.getF32Type(), code);
}

Value gemm::nameByteScale(Value scale) {
  setComment(
      scale.getDefiningOp(),
      "Codes are read two at a time, as halves whose last bit is worth 2^-24.");
  return named(scale, "scale");
}

/// A processor looks up all the lanes of a vector at once. Elsewhere the code's
/// bits become an f16's sign, the two low bits of its exponent and the top bit
/// of its mantissa.
Value gemm::fromE2M1(KernelBuilder &b, Index word, Index half) {
  if (getTarget(b).name == kOpenCLProcessorTarget) {
    SmallVector<float, 16> values;
    for (float sign : {1.0F, -1.0F})
      for (float size : {0.0F, 0.5F, 1.0F, 1.5F, 2.0F, 3.0F, 4.0F, 6.0F})
        values.push_back(sign * size / kE2M1Gain);
    return lookUp(b, values, word >> half * 16 & 15);
  }
  word.named("codes");
  setComment(Value(word).getDefiningOp(),
             "Two codes become halves that are worth 2^-14 of them.");
  Index magnitudes = word << 9 & inBothHalves(0x0E00);
  return fromHalves(b, magnitudes | (word << 12 & inBothHalves(0x8000)), half);
}

Value gemm::fromE4M3(KernelBuilder &b, Index word, Index half) {
  Index magnitudes = (word >> 1 & inBothHalves(0x3F80)).named("magnitudes");
  // The largest magnitude means NaN. Adding 1 to it, and to no other, carries
  // into the top bit of the f16's exponent, which makes the f16 a NaN too.
  Index nans =
      ((magnitudes + inBothHalves(0x80)) & inBothHalves(0x4000)).named("nans");
  return fromHalves(b, (word & inBothHalves(0x8000)) | nans | magnitudes, half);
}

Value gemm::fromE4M3Byte(KernelBuilder &b, Index word, Index byte) {
  word = (word << (b.index(8) - byte % 2 * 8)).named("codes");
  setComment(Value(word).getDefiningOp(),
             "Two codes become halves that are worth 2^-8 of them.");
  return fromE4M3(b, word, byte / 2 % 2);
}

Value gemm::lookUp(KernelBuilder &b, ArrayRef<float> values, Index code) {
  auto type = VectorType::get(int64_t(values.size()), b.getF32Type());
  Value table = b.constant(DenseElementsAttr::get(type, values));
  return b.extract(table, code.named("code"));
}

const Target &gemm::getTarget(KernelBuilder &b) {
  return getTarget(b.getInsertionBlock()->getParentOp());
}

Value gemm::fromE8M0(KernelBuilder &b, Index code) {
  // Code 0 is 2^-127, which is subnormal.
  Value shifted = code << 23;
  Value bits = arith::MaxUIOp::create(b, shifted, b.index(1 << 22));
  return arith::BitcastOp::create(b, b.getF32Type(), toI32(b, b.index(bits)));
}
