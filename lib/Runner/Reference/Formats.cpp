//===- Formats.cpp - What the bits of each weight format mean -------------===//

#include "Encoding.h"
#include "llvm/Support/Endian.h"

#include <cmath>

using namespace llvm;
using namespace mcemm::runner;
using mcemm::manifest::ElementType;
using Bytes = ArrayRef<uint8_t>;
using Row = const Encoding::StoredRow &;
using Weight = Encoding::Weight;

static unsigned getNibble(uint8_t byte, unsigned which) {
  return byte >> 4 * which & 15;
}

static double getHalf(Bytes bytes, size_t at) {
  uint16_t bits = support::endian::read16le(&bytes[at]);
  return View{reinterpret_cast<char *>(&bits), ElementType::F16}.get({});
}

/// A sign, a biased exponent and a fraction, with subnormal numbers.
static double getMinifloat(unsigned code, int exponentBits, int fractionBits) {
  int exponent =
      code >> fractionBits & maskTrailingOnes<unsigned>(exponentBits);
  unsigned significand = (code & maskTrailingOnes<unsigned>(fractionBits)) |
                         (exponent ? 1U << fractionBits : 0);
  int bias = (1 << (exponentBits - 1)) - 1;
  double size =
      std::ldexp(significand, std::max(exponent, 1) - bias - fractionBits);
  return code >> (exponentBits + fractionBits) & 1 ? -size : size;
}

static double getE4M3(uint8_t code) {
  return (code & 0x7f) == 0x7f ? NAN : getMinifloat(code, 4, 3);
}

static double getE5M2(uint8_t code) { return getHalf({0, code}, 0); }

static Weight getMXFP4(unsigned code, uint8_t exponent) {
  return {exponent == 255
              ? NAN
              : std::ldexp(getMinifloat(code, 2, 1), exponent - 127)};
}

/// `scale * code + offset`.
static Weight getAffine(double scale, double code, double offset) {
  return {scale * code + offset, std::abs(scale * code) + std::abs(offset)};
}

static Weight getQ40(Bytes b, unsigned i) {
  double d = getHalf(b, 0);
  return getAffine(d, getNibble(b[2 + i % 16], i / 16), -8 * d);
}

static Weight getQ80(Bytes b, unsigned i) {
  return {getHalf(b, 0) * int8_t(b[2 + i])};
}

static Weight getQ4K(Bytes b, unsigned i) {
  Bytes s = b.drop_front(4);
  unsigned j = i / 32;
  unsigned scale =
      j < 4 ? s[j] & 63 : getNibble(s[j + 4], 0) + 16 * (s[j - 4] >> 6);
  unsigned least =
      j < 4 ? s[j + 4] & 63 : getNibble(s[j + 4], 1) + 16 * (s[j] >> 6);
  return getAffine(getHalf(b, 0) * scale,
                   getNibble(b[16 + 32 * (i / 64) + i % 32], j % 2),
                   -getHalf(b, 2) * least);
}

static Weight getQ6K(Bytes b, unsigned i) {
  unsigned half = i / 128, quarter = i % 128 / 32, lane = i % 32;
  unsigned low =
      getNibble(b[64 * half + 32 * (quarter % 2) + lane], quarter / 2);
  unsigned high = b[128 + 32 * half + lane] >> 2 * quarter & 3;
  double scale = getHalf(b, 208) * int8_t(b[192 + i / 16]);
  return getAffine(scale, low + 16 * high, -32 * scale);
}

static Weight getGgufMXFP4(Bytes b, unsigned i) {
  return getMXFP4(getNibble(b[1 + i % 16], i / 16), b[0]);
}

/// Of either sign. With integers it is a power of two, which keeps sums exact.
static double makeScale(double codeRange, Data data, Random &random) {
  double size = data == Data::Integers ? 1 << random.below(2)
                                       : 0.25 + random.below(1 << 24) * 0x1p-24;
  return (random.below(2) ? size : -size) / codeRange;
}

static uint8_t makeExponent(Data, Random &random) {
  return 124 + random.below(4);
}

static Filler fillScales(double codeRange) {
  return fillElements([=](Data data, Random &random) {
    return makeScale(codeRange, data, random);
  });
}

static Filler
fillBytesFrom(const std::function<uint8_t(Data, Random &)> &make) {
  return fillBlocks(1, [=](uint8_t *byte, Data data, Random &random) {
    *byte = make(data, random);
  });
}

namespace {
struct GgufFormat {
  StringLiteral name;
  unsigned values, bytes;
  Weight (*get)(Bytes block, unsigned position);
  /// Where the block's f16 scales start, how many there are, and a power of two
  /// near the largest number that they multiply. With none, byte 0 is an
  /// exponent.
  unsigned scalesAt, numScales, codeRange;

  void makeValid(uint8_t *block, Data data, Random &random) const {
    if (numScales == 0)
      block[0] = makeExponent(data, random);
    for (unsigned i = 0; i < numScales; ++i) {
      uint16_t bits = 0;
      View{reinterpret_cast<char *>(&bits), ElementType::F16}.write(
          {}, 0, makeScale(codeRange, data, random));
      support::endian::write16le(block + scalesAt + 2 * i, bits);
    }
  }

  Encoding describe() const {
    Filler fill =
        fillBlocks(bytes, [this](uint8_t *block, Data data, Random &random) {
          makeValid(block, data, random);
        });
    return {{{"", false, bytes, values, 1, fill}}, [this](Row row, uint64_t k) {
              return get(row.bytes[0].drop_front(k / values * bytes),
                         k % values);
            }};
  }
};
} // namespace

static constexpr GgufFormat kGgufFormats[] = {
    {"q4_0", 32, 18, getQ40, 0, 1, 8},
    {"q8_0", 32, 34, getQ80, 0, 1, 128},
    {"q4_k", 256, 144, getQ4K, 0, 2, 512},
    {"q6_k", 256, 210, getQ6K, 208, 1, 2048},
    {"gguf_mxfp4", 32, 17, getGgufMXFP4, 0, 0, 0},
};

static Encoding describeAffine(unsigned bits, uint64_t groupSize) {
  return {{{"", false, 4 * bits, 32, 1, fillBlocks(1, nullptr)},
           {"_scales", true, 1, groupSize, 1, fillScales(1 << bits)},
           {"_biases", true, 1, groupSize, 1, fillScales(2)}},
          [=](Row row, uint64_t k) {
            // A row is one stream of bits, so a code may lie in two bytes.
            Bytes at = row.bytes[0].drop_front(k * bits / 8);
            unsigned pair = at[0] | (at.size() > 1 ? at[1] << 8 : 0);
            return getAffine(row.floats[1][k / groupSize],
                             pair >> k * bits % 8 &
                                 maskTrailingOnes<unsigned>(bits),
                             row.floats[2][k / groupSize]);
          }};
}

static Encoding describeMlxMXFP4() {
  return {{{"", false, 16, 32, 1, fillBlocks(1, nullptr)},
           {"_scales", false, 1, 32, 1, fillBytesFrom(makeExponent)}},
          [](Row row, uint64_t k) {
            return getMXFP4(getNibble(row.bytes[0][k / 2], k % 2),
                            row.bytes[1][k / 32]);
          }};
}

/// `block` is empty, or the rows and the columns that share a scale.
static Encoding describeFP8(double (*get)(uint8_t), ArrayRef<int64_t> block) {
  std::vector<double> values;
  // Small codes alone, or sums would overflow an f16 result.
  std::vector<uint8_t> small, whole;
  for (unsigned code = 0; code < 256; ++code) {
    double value = values.emplace_back(get(code));
    if (std::abs(value) <= 4)
      small.push_back(code);
    if (std::abs(value) <= 3 && value == std::trunc(value))
      whole.push_back(code);
  }
  Filler fill = fillBytesFrom([=](Data data, Random &random) {
    const std::vector<uint8_t> &codes = data == Data::Integers ? whole : small;
    return codes[random.below(codes.size())];
  });
  uint64_t columns = block.empty() ? 0 : block[1];
  Encoding encoding{{{"", false, 1, 1, 1, fill}}, [=](Row row, uint64_t k) {
                      return Weight{values[row.bytes[0][k]] *
                                    (columns ? row.floats[1][k / columns] : 1)};
                    }};
  if (columns)
    encoding.parts.push_back(
        {"_scales", true, 1, columns, uint64_t(block[0]), fillScales(1)});
  return encoding;
}

static Encoding describeSparse() {
  Filler fill = fillBytesFrom([](Data, Random &random) {
    constexpr uint8_t kNibbles[] = {0x4, 0x8, 0xc, 0x9, 0xd, 0xe};
    uint8_t low = kNibbles[random.below(6)];
    return low | kNibbles[random.below(6)] << 4;
  });
  return {
      {{"", true, 4, 8, 1, fillRandomly}, {"_indices", false, 1, 8, 1, fill}},
      [](Row row, uint64_t k) -> Weight {
        unsigned nibble = getNibble(row.bytes[1][k / 8], k / 4 % 2);
        unsigned first = nibble % 4, second = nibble / 4;
        if (first >= second)
          return {NAN};
        bool isKept = k % 4 == first || k % 4 == second;
        return {isKept ? row.floats[0][k / 4 * 2 + (k % 4 == second)] : 0};
      }};
}

Expected<Encoding> Encoding::get(StringRef name, ArrayRef<int64_t> arguments) {
  bool isPair = arguments.size() == 2 && arguments[0] > 0 && arguments[1] > 0;
  if (name == "mlx_affine" && isPair && arguments[0] <= 8)
    return describeAffine(arguments[0], arguments[1]);
  if ((name == "fp8_e4m3" || name == "fp8_e5m2") &&
      (isPair || arguments.empty()))
    return describeFP8(name == "fp8_e4m3" ? getE4M3 : getE5M2, arguments);
  if (name == "mlx_mxfp4")
    return describeMlxMXFP4();
  if (name == "sparse_2_4")
    return describeSparse();
  for (const GgufFormat &format : kGgufFormats)
    if (format.name == name)
      return format.describe();
  return createStringError("there is no reference for the format '" + name +
                           "' with these settings");
}
