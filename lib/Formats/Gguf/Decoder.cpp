//===- Decoder.cpp - GGUF's blocks ----------------------------------------===//

#include "Blocks.h"

#include "../Decoders.h"

#include "mcemm/Support/Hints.h"

#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;
using namespace mcemm::gemm::gguf;

/// `head` holds two f16s: the scale, and then the bias.
static void setScaleAndBias(Span &span, KernelBuilder &b, Index head,
                            Value gain) {
  span.scale = nameByteScale(b.multiply(fromHalves(b, head, b.index(0)), gain));
  span.bias = named(fromHalves(b, head, b.index(1)), "offset");
}

/// For `d * scale * code - dmin * minimum`. Word 0 of field 1 holds the f16s
/// `d` and `dmin`, and the halves of `bits` hold the integers that they scale.
static void setScaleAndMinimum(Span &span, const Decoder::Loaded &run,
                               Index bits, Value gain) {
  KernelBuilder &b = run.b;
  auto unpack = [&](int64_t which, Value byteGain) {
    Value factor = fromHalves(b, run.getBits(1, 0), b.index(which));
    factor = b.multiply(factor, byteGain);
    return b.multiply(factor, fromHalves(b, bits, b.index(which)));
  };
  span.scale = nameByteScale(b.multiply(unpack(0, getF32(b, kByteGain)), gain));
  span.bias = named(unpack(1, getF32(b, -kByteGain)), "offset");
}

/// `d * (bits - 32)`, for a 6-bit scale with a sign.
static Value applySignedScale(KernelBuilder &b, Value d, Index bits) {
  Value scale = fromUnsigned(b, bits.named("bits"));
  return b.multiply(d, arith::SubFOp::create(b, scale, getF32(b, 32)));
}

/// An IQ4 code picks one of 16 levels.
static Codes getLevels(const Decoder::Loaded &run, Index nibble) {
  static constexpr float kLevels[] = {-127, -104, -83, -65, -49, -35, -22, -10,
                                      1,    13,   25,  38,  53,  69,  89,  113};
  return [=](Index e) {
    Index word = run.getBits(0, e / 4), byte = e % 4 * 8;
    return named(lookUp(run.b, kLevels, word >> (byte + nibble * 4) & 15),
                 "weight");
  };
}

namespace {

//===----------------------------------------------------------------------===//
// Blocks of 32
//===----------------------------------------------------------------------===//

/// `d * (code - 8)`.
class Q40 : public Nibbles {
public:
  using Nibbles::Nibbles;

  SmallVector<Field> getFields() const override {
    return {getCodes(), at("d", Field::Half, 0, 2)};
  }

  Span decode(const Loaded &run) const override {
    Index nibble = getNibble(run);
    Value gain = getGain(run.b, nibble);
    Value d = run.getFloat(1);
    return scaleAround(run.b, maskCodes(run, nibble), 8, gain, d);
  }
};

/// `d * code + m`.
class Q41 : public Nibbles {
public:
  using Nibbles::Nibbles;

  SmallVector<Field> getFields() const override {
    return {getCodes(), at("head", Field::Words, 0, 4)};
  }

  Span decode(const Loaded &run) const override {
    Index nibble = getNibble(run), head = run.getBits(1);
    Span span{maskCodes(run, nibble)};
    setScaleAndBias(span, run.b, head, getGain(run.b, nibble));
    return span;
  }
};

/// 5-bit codes. Bit `i` of the word before the nibbles is the top of code `i`.
class FiveBits : public Nibbles {
public:
  using Nibbles::Nibbles;

protected:
  bool needsColumn() const override { return shape.length != values; }

  /// It must be field 1.
  Field getTopBits() const {
    return at("high", Field::Words, bytes - values / 2 - 4, 4);
  }

  Codes joinCodes(const Loaded &run) const {
    Index place = getPlace(run);
    Index bits = (run.getBits(1) >> place).named("bits");
    // The product has a copy of bit n at bit 8n + 4, and no copies overlap.
    return addFifthBits(run, getNibble(run), [=](Index word) {
      return (bits >> word * 4 & 15) * 0x02040810 & 0x10101010;
    });
  }
};

/// `d * (code - 16)`.
class Q50 : public FiveBits {
public:
  using FiveBits::FiveBits;

  SmallVector<Field> getFields() const override {
    return {getCodes(), getTopBits(), at("d", Field::Half, 0, 2)};
  }

  Span decode(const Loaded &run) const override {
    Codes codes = joinCodes(run);
    Value d = run.getFloat(2);
    return scaleAround(run.b, codes, 16, getF32(run.b, kByteGain), d);
  }
};

/// `d * code + m`.
class Q51 : public FiveBits {
public:
  using FiveBits::FiveBits;

  SmallVector<Field> getFields() const override {
    return {getCodes(), getTopBits(), at("head", Field::Words, 0, 4)};
  }

  Span decode(const Loaded &run) const override {
    Span span{joinCodes(run)};
    Index head = run.getBits(2);
    setScaleAndBias(span, run.b, head, getF32(run.b, kByteGain));
    return span;
  }
};

/// `d * level(code)`.
class Iq4Nl : public Nibbles {
public:
  using Nibbles::Nibbles;

  SmallVector<Field> getFields() const override {
    return {getCodes(), at("d", Field::Half, 0, 2)};
  }

  Span decode(const Loaded &run) const override {
    Span span{getLevels(run, getNibble(run))};
    span.scale = named(run.getFloat(1), "scale");
    return span;
  }
};

/// E2M1 codes, after an E8M0 scale.
class Mxfp4 : public Nibbles {
public:
  using Nibbles::Nibbles;

  SmallVector<Field> getFields() const override {
    return {getCodes(), at("scale", Field::Stored, 0, 1)};
  }

  Span decode(const Loaded &run) const override {
    Span span;
    span.code = [=, nibble = getNibble(run)](Index e) {
      Index word = run.getBits(0, e / 4), byte = e % 2 * 8;
      word = word >> (byte + nibble * 4);
      return fromE2M1(run.b, word, e / 2 % 2);
    };
    span.scale = named(fromE8M0(run.b, run.getBits(1)), "scale");
    span.setGain(run.b, kE2M1Gain);
    return span;
  }
};

/// `d * code`, for a signed byte.
class Q80 : public Blocks {
public:
  using Blocks::Blocks;

  bool needsColumn() const override { return false; }

  SmallVector<Field> getFields() const override {
    return {
        at("codes", Field::Words, 2, shape.length, [](Index i) { return i; }),
        at("d", Field::Half, 0, 2)};
  }

  Span decode(const Loaded &run) const override {
    KernelBuilder &b = run.b;
    Span span;
    // The f16 0x6480 is 1152, and its last bit is worth 1. A signed byte that
    // is xor-ed into it adds to it.
    span.code = [=, &b](Index e) -> Value {
      Index word = run.getBits(0, e / 4);
      Index bytes = word >> e % 2 * 8 & inBothHalves(0xFF);
      Value sums =
          arith::XOrIOp::create(b, bytes, b.index(inBothHalves(0x6480)));
      return arith::SubFOp::create(b, fromHalves(b, b.index(sums), e / 2 % 2),
                                   getF32(b, 1152));
    };
    span.whole = [=, &b](Index e) {
      Index word = run.getBits(0, e / 4);
      return fromSignedByte(b, word, e % 4 * 8);
    };
    span.scale = named(run.getFloat(1), "scale");
    return span;
  }
};

//===----------------------------------------------------------------------===//
// Blocks of 256
//===----------------------------------------------------------------------===//

/// 2-bit codes. Each 16 have a byte with a 4-bit scale and a 4-bit minimum.
class Q2K : public Sixteens {
public:
  using Sixteens::Sixteens;

  SmallVector<Field> getFields() const override {
    return {codesIn("codes", kCodes), at("head", Field::Words, 80, 4),
            scalesIn("scales", kScales)};
  }

  Span decodeGroup(const Loaded &run, Index place, Index first) const override {
    KernelBuilder &b = run.b;
    Span span{[=, &b](Index e) {
      Index codes = unpack(run, kCodes, run.getBits(0, first + e / 4));
      return fromByte(b, codes.named("codes"), e, b.index(inBothHalves(3)));
    }};
    Index both = getScale(run, 2, kScales, place).named("both");
    Index bits = ((both | both << 12) & inBothHalves(15)).named("bits");
    setScaleAndMinimum(span, run, bits, getF32(b, kByteGain));
    return span;
  }

private:
  static constexpr BitArray kScales{0, 16, 8, 16}, kCodes{16, 256, 2, 32};
};

/// `d * (scale - 32) * (code - 4)`, with 3-bit codes and a 6-bit scale for each
/// 16. The low and the high bits of each are in separate arrays.
class Q3K : public Sixteens {
public:
  using Sixteens::Sixteens;

  SmallVector<Field> getFields() const override {
    return {codesIn("low", kLow), codesIn("high", kHigh),
            scalesIn("scales_low", kScalesLow),
            scalesIn("scales_high", kScalesHigh), at("d", Field::Half, 108, 2)};
  }

  Span decodeGroup(const Loaded &run, Index place, Index first) const override {
    KernelBuilder &b = run.b;
    auto code = [=, &b](Index e) {
      Index word = first + e / 4;
      Index low = unpack(run, kLow, run.getBits(0, word)).named("low");
      Index high = unpack(run, kHigh, run.getBits(1, word)).named("high");
      return fromByte(b, low | high << 2, e, b.index(inBothHalves(7)));
    };
    Index low = getScale(run, 2, kScalesLow, place).named("scale_low");
    Index high = getScale(run, 3, kScalesHigh, place).named("scale_high");
    Value d = applySignedScale(b, run.getFloat(4), low | high << 4);
    return scaleAround(b, code, 4, getF32(b, kByteGain), d);
  }

private:
  static constexpr BitArray kHigh{0, 256, 1, 32}, kLow{32, 256, 2, 32},
      kScalesLow{96, 16, 4, 8}, kScalesHigh{104, 16, 2, 4};
};

/// Eight groups of 32, each with a 6-bit scale and a 6-bit minimum. Word 0
/// holds two f16s that multiply the scales and the minimums; words 1 to 3 pack
/// those.
class Q4K : public Nibbles {
public:
  using Nibbles::Nibbles;

  bool needsColumn() const override { return true; }

  SmallVector<Field> getFields() const override {
    Field head = at("head", Field::Words, 0, 16);
    head.isHead = shape.gap && shape.length == 32;
    return {getCodes(), head};
  }

  Span decode(const Loaded &run) const override {
    Index nibble = getNibble(run), bits = getScaleBits(run, nibble);
    Span span{maskCodes(run, nibble)};
    setScaleAndMinimum(span, run, bits, getGain(run.b, nibble));
    return span;
  }

protected:
  /// The span's scale and minimum, in the halves of a word.
  Index getScaleBits(const Loaded &run, Index nibble) const {
    KernelBuilder &b = run.b;
    Index shift = (run.k / 64 % 2 * 16).named("shift");
    auto getHalf = [&](int64_t word) {
      return run.getBits(1, word) >> shift & 0xFFFF;
    };
    // The bytes of `four` are the scales of two groups, then their minimums. In
    // groups 0 to 3 each is the low 6 bits of a byte of word 1 or 2. In groups
    // 4 to 7 it is a nibble of word 3, under the top 2 bits of such a byte.
    Index early = getHalf(1);
    early = (early | getHalf(2) << 16).named("early");
    Index last = getHalf(3).named("last");
    Index late = (last | last << 12) & 0x0F0F0F0F;
    late = (late | (early >> 2 & 0x30303030)).named("late");
    Index four = b.index(
        arith::SelectOp::create(b, run.k % values < values / 2, early, late));
    return (four.named("four") >> nibble * 8 & inBothHalves(63)).named("bits");
  }
};

/// Q4_K, with an array of fifth bits before the nibbles.
class Q5K : public Q4K {
public:
  using Q4K::Q4K;

  SmallVector<Field> getFields() const override {
    SmallVector<Field> fields = Q4K::getFields();
    fields.push_back(codesIn("high", kHigh));
    return fields;
  }

  Span decode(const Loaded &run) const override {
    Index nibble = getNibble(run), bits = getScaleBits(run, nibble);
    Span span{addFifthBits(run, nibble, [=](Index word) {
      return unpack(run, kHigh, run.getBits(2, word)) << 4;
    })};
    setScaleAndMinimum(span, run, bits, getF32(run.b, kByteGain));
    return span;
  }

private:
  static constexpr BitArray kHigh{16, 256, 1, 32};
};

/// 6-bit codes, whose low 4 bits and high 2 bits are in separate arrays, and a
/// signed 8-bit scale for each 16.
class Q6K : public Sixteens {
public:
  using Sixteens::Sixteens;

  SmallVector<Field> getFields() const override {
    SmallVector<Field> fields{
        codesIn("high", kHigh), scalesIn("scales", kScales),
        at("d", Field::Half, 208, 2), codesIn("low", kLow)};
    // Odd spans have their low bits in other bytes than even ones.
    if (shape.gap)
      fields.push_back(codesIn("low_odd", kLow, /*span=*/1));
    return fields;
  }

  Span decodeGroup(const Loaded &run, Index place, Index first) const override {
    KernelBuilder &b = run.b;
    auto code = [=, &b](Index e) {
      Index word = first + e / 4, low = run.getBits(3, word);
      if (Value isEven = (run.span % 2).equals(b.index(0))) {
        Index odd = run.getBits(4, word);
        low = b.index(b.createOrFold<arith::SelectOp>(isEven, low, odd));
      }
      low = unpack(run, kLow, low).named("low");
      Index high = unpack(run, kHigh, run.getBits(0, word)).named("high");
      return fromByte(b, low | high << 4, e, b.index(inBothHalves(63)));
    };
    Value scale =
        fromSignedByte(b, getScale(run, 1, kScales, place), b.index(0));
    Value d = b.multiply(run.getFloat(2), scale);
    return scaleAround(b, code, 32, getF32(b, kByteGain), d);
  }

private:
  static constexpr BitArray kLow{0, 256, 4, 64}, kHigh{128, 256, 2, 32},
      kScales{192, 16, 8, 16};
};

/// `d * (scale - 32) * level(code)`, with a 6-bit scale for each 32. Word 0
/// holds `d` and the scales' high 2 bits, and word 1 their low 4.
class Iq4Xs : public Nibbles {
public:
  using Nibbles::Nibbles;

  bool needsColumn() const override { return true; }

  SmallVector<Field> getFields() const override {
    return {getCodes(), at("head", Field::Words, 0, 8)};
  }

  Span decode(const Loaded &run) const override {
    KernelBuilder &b = run.b;
    Span span{getLevels(run, getNibble(run))};
    Index group = (run.k / 32 % 8).named("part");
    Index first = run.getBits(1, 0), second = run.getBits(1, 1);
    Index low = (second >> group * 4 & 15).named("low");
    Index high = (first >> (group * 2 + 16) & 3).named("high");
    Value d = fromHalves(b, first, b.index(0));
    span.scale = named(applySignedScale(b, d, low | high << 4), "scale");
    return span;
  }
};

} // namespace

template <typename T>
static std::unique_ptr<Decoder> create(const Format &format, RunShape shape) {
  return std::make_unique<T>(format, shape);
}

std::unique_ptr<Decoder> gemm::createGgufDecoder(EncodingAttr encoding,
                                                 RunShape shape) {
  auto *make = llvm::StringSwitch<decltype(&create<Q40>)>(encoding.getFormat())
                   .Case("q4_0", create<Q40>)
                   .Case("q4_1", create<Q41>)
                   .Case("q5_0", create<Q50>)
                   .Case("q5_1", create<Q51>)
                   .Case("q8_0", create<Q80>)
                   .Case("q2_k", create<Q2K>)
                   .Case("q3_k", create<Q3K>)
                   .Case("q4_k", create<Q4K>)
                   .Case("q5_k", create<Q5K>)
                   .Case("q6_k", create<Q6K>)
                   .Case("iq4_nl", create<Iq4Nl>)
                   .Case("iq4_xs", create<Iq4Xs>)
                   .Case("gguf_mxfp4", create<Mxfp4>)
                   .Default(nullptr);
  return make ? make(encoding.getDescription(), shape) : nullptr;
}
