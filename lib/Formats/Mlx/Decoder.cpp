//===- Decoder.cpp - MLX's formats ----------------------------------------===//

#include "../Codes.h"
#include "../Decoders.h"

#include "mcemm/Support/Hints.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;
using namespace mcemm::simt;

namespace {

/// A row is one stream of codes of `bits`, filled from the lowest bit of its
/// 32-bit words.
class BitStream : public Decoder {
protected:
  BitStream(int64_t bits, int64_t length) : bits(bits), length(length) {}

  bool needsColumn() const override { return bits * length % 32 != 0; }

  /// A run that starts inside a word may spill into one more word, `last`.
  SmallVector<Field> getCodeFields() const {
    int64_t words = llvm::divideCeil(bits * length, 32);
    // k is a multiple of 8. Dividing first keeps the product within 32 bits.
    auto firstByte = [this](Index k) { return k / 8 * bits; };
    SmallVector<Field> fields{
        {"codes", 0, words, needsColumn() ? 1 : words & -words,
         [=](Index k) {
           return needsColumn() ? firstByte(k) / 4 : k / length * words;
         },
         Field::Words}};
    if (spills())
      fields.push_back({"last", 0, 1, 1,
                        [=](Index k) {
                          return (firstByte(k) + (bits * length / 8 - 1)) / 4;
                        },
                        Field::Words});
    return fields;
  }

  /// Code `e`, in the low bits of a word. The caller masks off the others.
  Index getShifted(const Loaded &run, Index e) const {
    KernelBuilder &b = run.b;
    Index at = e * bits;
    if (needsColumn())
      at = run.k * bits % 32 + at;
    at = at.named("bit");
    int64_t words = llvm::divideCeil(bits * length, 32);
    auto getWord = [&](Index number) {
      Index word = run.getBits(0, number.min(b.index(words - 1)));
      if (!spills())
        return word;
      Value inField = number < words;
      return inField ? b.index(arith::SelectOp::create(b, inField, word,
                                                       run.getBits(1)))
                     : word;
    };
    if (32 % bits == 0)
      return run.getBits(0, at / 32) >> at % 32;
    Index low = getWord(at / 32) >> at % 32;
    return low | getWord(at / 32 + 1) << 1 << (b.index(31) - at % 32);
  }

  int64_t bits, length;

private:
  bool spills() const { return needsColumn() && 32 % bits != 0; }
};

/// `scale * code + bias`, with a scale and a bias for each group.
class Affine : public BitStream {
public:
  Affine(int64_t bits, int64_t group, int64_t length)
      : BitStream(bits, length), group(group) {}

  SmallVector<Field> getFields() const override {
    SmallVector<Field> fields = getCodeFields();
    auto column = [this](Index k) { return k / group; };
    fields.append({{"scale", 1, 1, 1, column}, {"bias", 2, 1, 1, column}});
    return fields;
  }

  Span decode(const Loaded &run) const override {
    KernelBuilder &b = run.b;
    unsigned field = getCodeFields().size();
    Span span;
    span.scale = run.getFloat(field);
    int64_t mask = (1 << bits) - 1;
    if (needsColumn() || 32 % bits != 0) {
      span.code = [=, &b](Index e) {
        return fromUnsigned(b, getShifted(run, e) & mask);
      };
    } else {
      span.pairs = {bits, [=](Index w) { return run.getBits(0, w); },
                    run.get(field, b.index(0)), run.get(field + 1, b.index(0))};
      // Codes are masked but not shifted within their byte; `unit` corrects
      // for that.
      int64_t perByte = 8 / bits;
      auto getMasked = [=, &b](Index e) {
        Index word = run.getBits(0, e / (4 * perByte));
        word = word >> e / perByte % 2 * 8;
        return word & b.index(inBothHalves(mask)) << e % perByte * bits;
      };
      span.code = [=, &b](Index e) {
        Index masked = getMasked(e);
        return fromHalves(b, masked, e / perByte / 2 % 2);
      };
      if (perByte > 1)
        span.unit = [=, &b](Index e) -> Value {
          Value worth = fromUnsigned(b, b.index(1) << e % perByte * bits);
          return arith::DivFOp::create(b, getF32(b, 1), worth);
        };
      if (run.get(field, b.index(0)).getType().isF16()) {
        span.scale =
            nameByteScale(b.multiply(span.scale, getF32(b, kByteGain)));
      } else {
        span.gain = kByteGain;
        span.whole = [=, &b](Index e) -> Value {
          // The f16 0x6400 is 1024, and its last bit is worth 1, so or-ing in a
          // code gives 1024 + code. For a code that lies `place` bits higher,
          // the exponent is that much smaller.
          Index place = (e % perByte * bits).named("place");
          Index exponent =
              b.index(inBothHalves(0x6400)) - place * inBothHalves(0x0400);
          Index sums = getMasked(e) | exponent;
          Value sum = fromHalves(b, sums, e / perByte / 2 % 2);
          return arith::SubFOp::create(b, sum,
                                       fromUnsigned(b, b.index(1024) >> place));
        };
      }
    }
    named(span.scale, "scale");
    span.bias = named(run.getFloat(field + 1), "offset");
    return span;
  }

private:
  int64_t group;
};

/// Codes that are small floats, with one byte of scale for each group.
class Floats : public BitStream {
public:
  Floats(const Format &format, int64_t bits, int64_t length)
      : BitStream(bits, length), group(format.blockLength) {}

  SmallVector<Field> getFields() const override {
    SmallVector<Field> fields = getCodeFields();
    fields.push_back({"scale", 1, 1, 1, [this](Index k) { return k / group; }});
    return fields;
  }

protected:
  static std::function<Value(Index)> getE2M1Codes(const Loaded &run) {
    return [=](Index e) {
      Index word = run.getBits(0, e / 8);
      word = word >> e % 4 * 4;
      return fromE2M1(run.b, word, e / 4 % 2);
    };
  }

private:
  int64_t group;
};

/// E2M1 codes and E8M0 scales.
class Mxfp4 : public Floats {
public:
  Mxfp4(const Format &format, int64_t length) : Floats(format, 4, length) {}

  Span decode(const Loaded &run) const override {
    Span span{getE2M1Codes(run)};
    span.scale = named(fromE8M0(run.b, run.getBits(1)), "scale");
    span.setGain(run.b, kE2M1Gain);
    return span;
  }
};

/// E4M3 codes and E8M0 scales.
class Mxfp8 : public Floats {
public:
  Mxfp8(const Format &format, int64_t length) : Floats(format, 8, length) {}

  Span decode(const Loaded &run) const override {
    Span span{
        [=](Index e) { return fromE4M3Byte(run.b, run.getBits(0, e / 4), e); }};
    span.scale = named(fromE8M0(run.b, run.getBits(1)), "scale");
    span.setGain(run.b, kE4M3Gain);
    return span;
  }
};

/// E2M1 codes and E4M3 scales. A scale is at most 448, so it can take both
/// gains without overflow.
class Nvfp4 : public Floats {
public:
  Nvfp4(const Format &format, int64_t length) : Floats(format, 4, length) {}

  Span decode(const Loaded &run) const override {
    KernelBuilder &b = run.b;
    Span span{getE2M1Codes(run)};
    Index bits = (run.getBits(1) << 8).named("scale_bits");
    Value scale = fromE4M3(b, bits, b.index(0));
    span.scale =
        named(b.multiply(scale, getF32(b, kE4M3Gain * kE2M1Gain)), "scale");
    return span;
  }
};

} // namespace

std::unique_ptr<Decoder> gemm::createMlxDecoder(EncodingAttr encoding,
                                                RunShape shape) {
  ArrayRef<int64_t> arguments = encoding.getArguments();
  if (encoding.getFormat() == "mlx_affine")
    return std::make_unique<Affine>(arguments[0], arguments[1], shape.length);
  if (encoding.getFormat() == "mlx_mxfp4")
    return std::make_unique<Mxfp4>(encoding.getDescription(), shape.length);
  if (encoding.getFormat() == "mlx_mxfp8")
    return std::make_unique<Mxfp8>(encoding.getDescription(), shape.length);
  if (encoding.getFormat() == "mlx_nvfp4")
    return std::make_unique<Nvfp4>(encoding.getDescription(), shape.length);
  return nullptr;
}
