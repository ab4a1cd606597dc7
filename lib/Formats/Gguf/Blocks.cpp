//===- Blocks.cpp - What GGUF's formats have in common --------------------===//

#include "Blocks.h"

#include "mcemm/Support/Hints.h"

#include <numeric>

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;
using namespace mcemm::gemm::gguf;

Span gguf::scaleAround(KernelBuilder &b, const Codes &code, float zero,
                       Value gain, Value d) {
  Value shift = named(arith::DivFOp::create(b, getF32(b, zero), gain), "zero");
  Span span;
  span.code = [=, &b](Index e) -> Value {
    return arith::SubFOp::create(b, code(e), shift);
  };
  span.scale = nameByteScale(b.multiply(d, gain));
  return span;
}

Index BitArray::getByte(Index i) const {
  int64_t numbersInStride = stride * 8 / bits;
  Index first = count > numbersInStride ? i / numbersInStride * stride : i * 0;
  return first + i % stride;
}

Index BitArray::getShift(Index i) const {
  return i / stride % (8 / bits) * bits;
}

Index Blocks::getBlockStart(KernelBuilder &, Index k) const {
  return (k / values * bytes).named("block");
}

Decoder::Field Blocks::at(StringRef name, Field::As as, int64_t start,
                          int64_t width,
                          const std::function<Index(Index)> &further) const {
  int64_t align = std::gcd(std::gcd(bytes, start), width);
  auto column = [=](Index k) {
    return (further ? further(k % values) : k * 0) + start;
  };
  return {name, 0, width, align, column, as};
}

Decoder::Field Blocks::codesIn(StringRef name, BitArray array,
                               int64_t span) const {
  auto further = [=](Index i) {
    return array.getByte(shape.getColumn(i, i * 0 + span));
  };
  return at(name, Field::Words, array.start, shape.getSpanLength(), further);
}

Index Blocks::getPlace(const Loaded &run) const {
  Index i = shape.length == values ? run.b.index(0) : run.k % values;
  return shape.getColumn(i, run.span).named("place");
}

Index Blocks::unpack(const Loaded &run, BitArray array, Index word) const {
  // All spans share the first shift, and the second is a constant.
  Index first = shape.getColumn(run.k % values, run.b.index(0));
  if (shape.spans * shape.gap < array.stride * 8 / array.bits)
    word = word >> array.getShift(shape.gap ? first.named("start") : first);
  if (shape.spans * shape.gap > array.stride)
    word = word >> run.span * shape.gap / array.stride * array.bits;
  return word & ((1 << array.bits) - 1) * 0x01010101;
}

Decoder::Field Nibbles::getCodes() const {
  auto place = [this](Index i) {
    if (shape.length == values)
      return i * 0;
    if (shape.gap)
      return i / 2;
    return BitArray{0, values, 4, gap}.getByte(i);
  };
  return at("codes", Field::Words, bytes - values / 2, shape.getSpanLength(),
            place);
}

Index Nibbles::getNibble(const Loaded &run) const {
  return shape.gap ? run.span : (run.k / gap % 2).named("nibble");
}

Codes Nibbles::maskCodes(const Loaded &run, Index nibble) {
  Index mask = (run.b.index(inBothHalves(15)) << nibble * 4).named("mask");
  return [=](Index e) {
    Index word = run.getBits(0, e / 4);
    return fromByte(run.b, word, e, mask);
  };
}

Value Nibbles::getGain(KernelBuilder &b, Index nibble) {
  return named(fromUnsigned(b, b.index(int64_t(kByteGain)) >> nibble * 4),
               "gain");
}

Codes Nibbles::addFifthBits(const Loaded &run, Index nibble,
                            const std::function<Index(Index)> &getFifths) {
  return [=](Index e) {
    Index low = run.getBits(0, e / 4);
    low = (low >> nibble * 4 & 0x0F0F0F0F).named("low");
    Index codes = low | getFifths(e / 4).named("high");
    return fromByte(run.b, codes, e, run.b.index(inBothHalves(31)));
  };
}

/// Two spans lie within four groups, and four within eight.
int64_t Sixteens::countScaleBytes(BitArray array) const {
  return std::min<int64_t>(shape.spans == 4 ? 8 : 4, array.stride);
}

Decoder::Field Sixteens::scalesIn(StringRef name, BitArray array) const {
  int64_t width = countScaleBytes(array);
  return at(name, Field::Words, array.start, width, [=](Index i) {
    return width == array.stride ? i * 0
                                 : array.getByte(i / (16 * width) * width);
  });
}

Index Sixteens::getScale(const Loaded &run, unsigned field, BitArray array,
                         Index place) const {
  Index word = countScaleBytes(array) == 8 ? run.span / 2 : run.b.index(0);
  Index group = place / 16, shift = group % 4 * 8;
  if (array.count > array.stride)
    shift = shift + group / array.stride * array.bits;
  return run.getBits(field, word) >> shift & (1 << array.bits) - 1;
}

Span Sixteens::decode(const Loaded &run) const {
  Index place = getPlace(run);
  if (shape.getSpanLength() <= 16)
    return decodeGroup(run, place, run.b.index(0));
  // This span has two scales, so its codes must come already scaled.
  return {[=](Index e) {
    Index group = (e / 16).named("part");
    Index start = (place + group * 16).named("part_place");
    return decodeGroup(run, start, group * 4).getElement(run.b, e % 16);
  }};
}
