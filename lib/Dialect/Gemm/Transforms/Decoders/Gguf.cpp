//===- Gguf.cpp - GGUF's blocks -------------------------------------------===//

#include "../Decoder.h"

#include "mcemm/Support/Hints.h"

#include <numeric>

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;

namespace {

/// A row is blocks of `values`, each of `bytes`, with no padding.
class Blocks : public Decoder {
protected:
  Blocks(int64_t values, int64_t bytes, int64_t length)
      : values(values), bytes(bytes), length(length) {}

  Index getBlockStart(KernelBuilder &, Index k) const override {
    return (k / values * bytes).named("block");
  }

  /// A field at byte `start` of the run's block and, if there is a `further`,
  /// what that gives for the run's place in the block: a multiple of the width.
  Field at(StringRef name, int64_t start, int64_t width,
           const std::function<Index(Index)> &further = {}) const {
    int64_t align = std::gcd(std::gcd(bytes, start), width);
    return {name, 0, width, align, [=](Index k) {
              return (further ? further(k % values) : k * 0) + start;
            }};
  }

  int64_t values, bytes, length;
};

/// Q4_0 and MXFP4: a header, then 16 bytes that hold positions i and i + 16.
class SplitNibbles : public Blocks {
public:
  SplitNibbles(bool isMxfp4, int64_t length)
      : Blocks(32, isMxfp4 ? 17 : 18, length), isMxfp4(isMxfp4) {}

  bool needsColumn() const override { return length < values; }

  SmallVector<Field> getFields() const override {
    Field codes = length < 16 ? at(
                                    "codes", bytes - 16, length,
                                    [](Index i) { return i % 16; })
                              : at("codes", bytes - 16, 16);
    return {codes, at("scale", 0, bytes - 16)};
  }

  Run decode(const Loaded &run) const override {
    KernelBuilder &b = run.b;
    auto code = [=, &b](Index e) -> Value {
      Index nibble = needsColumn() ? run.k / 16 % 2 : e / 16;
      Index bits = run.getBits(0, needsColumn() ? e : e % 16) >> nibble * 4;
      if (isMxfp4)
        return fromE2M1(b, bits.named("code"));
      return arith::SubFOp::create(b, fromUnsigned(b, bits & 15), getF32(b, 8));
    };
    return {
        code,
        {},
        named(isMxfp4 ? fromE8M0(b, run.getBits(1)) : run.getFloat(1), "scale"),
        nullptr};
  }

private:
  bool isMxfp4;
};

class Q80 : public Blocks {
public:
  explicit Q80(int64_t length) : Blocks(32, 34, length) {}

  SmallVector<Field> getFields() const override {
    return {at("codes", 2, length, [](Index i) { return i; }),
            at("scale", 0, 2)};
  }

  Run decode(const Loaded &run) const override {
    return {[=](Index e) {
              return run.b.convert(run.get(0, e), run.b.getF32Type());
            },
            {},
            named(run.getFloat(1), "scale"),
            nullptr};
  }
};

/// Eight parts of 32, each with a 6-bit scale and minimum packed into 12 bytes.
class Q4K : public Blocks {
public:
  explicit Q4K(int64_t length) : Blocks(256, 144, length) {}

  bool needsColumn() const override { return true; }

  SmallVector<Field> getFields() const override {
    auto quarter = [](Index i) { return i / 32 % 4; };
    return {
        at("codes", 16, length, [](Index i) { return i / 64 * 32 + i % 32; }),
        at("d", 0, 2),
        at("dmin", 2, 2),
        at("s0", 4, 1, quarter),
        at("s4", 8, 1, quarter),
        at("s8", 12, 1, quarter)};
  }

  Run decode(const Loaded &run) const override {
    KernelBuilder &b = run.b;
    Index part = (run.k / 32 % 8).named("part");
    // The first four parts have 6 bits of a byte. The others have a nibble of
    // a third byte, under the top 2 bits of the first four's.
    auto unpack = [&](unsigned field, int64_t nibble) {
      Index byte = run.getBits(field);
      Value early = byte & 63;
      Index low = run.getBits(5) >> nibble * 4 & 15;
      Value late = low | byte >> 6 << 4;
      return fromUnsigned(
          b, b.index(arith::SelectOp::create(b, part < 4, early, late)));
    };
    Value d = run.getFloat(1);
    Value scale = named(b.multiply(d, unpack(3, 0)), "scale");
    Value dmin = arith::NegFOp::create(b, run.getFloat(2));
    return {[=, &b](Index e) {
              return fromUnsigned(b, run.getBits(0, e) >> part % 2 * 4 & 15);
            },
            {},
            scale,
            named(b.multiply(dmin, unpack(4, 1)), "offset")};
  }
};

/// Two halves of 128, with the low 4 and the high 2 bits of each code apart.
class Q6K : public Blocks {
public:
  explicit Q6K(int64_t length) : Blocks(256, 210, length) {}

  bool needsColumn() const override { return true; }

  SmallVector<Field> getFields() const override {
    return {
        at("low", 0, length, [](Index i) { return i / 128 * 64 + i % 64; }),
        at("high", 128, length, [](Index i) { return i / 128 * 32 + i % 32; }),
        at("scale", 192, 1, [](Index i) { return i / 16; }), at("d", 208, 2)};
  }

  Run decode(const Loaded &run) const override {
    KernelBuilder &b = run.b;
    Index quarter = (run.k / 32 % 4).named("quarter");
    auto code = [=, &b](Index e) -> Value {
      Index low = run.getBits(0, e) >> quarter / 2 * 4 & 15;
      Index high = run.getBits(1, e) >> quarter * 2 & 3;
      return arith::SubFOp::create(b, fromUnsigned(b, low | high << 4),
                                   getF32(b, 32));
    };
    Value d = run.getFloat(3);
    return {
        code,
        {},
        named(b.multiply(d, b.convert(run.get(2, b.index(0)), b.getF32Type())),
              "scale"),
        nullptr};
  }
};

} // namespace

std::unique_ptr<Decoder> gemm::createGgufDecoder(EncodingAttr encoding,
                                                 int64_t length) {
  StringRef format = encoding.getFormat();
  if (format == "q4_0" || format == "gguf_mxfp4")
    return std::make_unique<SplitNibbles>(format == "gguf_mxfp4", length);
  if (format == "q8_0")
    return std::make_unique<Q80>(length);
  if (format == "q4_k")
    return std::make_unique<Q4K>(length);
  if (format == "q6_k")
    return std::make_unique<Q6K>(length);
  return nullptr;
}
