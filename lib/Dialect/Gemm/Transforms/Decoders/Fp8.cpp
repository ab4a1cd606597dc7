//===- Fp8.cpp - FP8, with or without block scales ------------------------===//

#include "../Decoder.h"

#include "mcemm/Support/Hints.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;

namespace {

/// Every value of either type is an f16, which is what they are decoded
/// through.
class Fp8 : public Decoder {
public:
  Fp8(bool isE4M3, ArrayRef<int64_t> block, int64_t length)
      : isE4M3(isE4M3), blockColumns(block.empty() ? 0 : block.back()),
        length(length) {}

  SmallVector<Field> getFields() const override {
    SmallVector<Field> fields{
        {"codes", 0, length, length, [](Index k) { return k; }}};
    if (blockColumns)
      fields.push_back(
          {"scale", 1, 1, 1, [this](Index k) { return k / blockColumns; }});
    return fields;
  }

  Run decode(const Loaded &run) const override {
    KernelBuilder &b = run.b;
    auto code = [=, &b](Index e) -> Value {
      Index byte = run.getBits(0, e);
      if (!isE4M3)
        return fromHalfBits(b, byte << 8);
      // With an f16's exponent bias, the bits are worth 2^-8 of their value.
      constexpr int64_t kNaN = 0x7F, kHalfNaN = 0x7E00;
      Index magnitude = (byte.named("code") & 0x7F).named("magnitude");
      Value isNaN = magnitude.equals(b.index(kNaN));
      Value bits =
          arith::SelectOp::create(b, isNaN, b.index(kHalfNaN), magnitude << 7);
      return b.multiply(fromHalfBits(b, b.index(bits) | (byte & 0x80) << 8),
                        getF32(b, 1 << 8));
    };
    return {code,
            {},
            blockColumns ? named(run.getFloat(1), "scale") : nullptr,
            nullptr};
  }

private:
  bool isE4M3;
  /// 0 without scales.
  int64_t blockColumns;
  int64_t length;
};

} // namespace

std::unique_ptr<Decoder> gemm::createFp8Decoder(EncodingAttr encoding,
                                                int64_t length) {
  if (!encoding.getFormat().starts_with("fp8_"))
    return nullptr;
  return std::make_unique<Fp8>(encoding.getFormat() == "fp8_e4m3",
                               encoding.getArguments(), length);
}
