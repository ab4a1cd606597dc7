//===- Fill.cpp - Making up valid contents for inputs ---------------------===//

#include "Fill.h"

#include <cmath>

using namespace llvm;
using namespace mcemm::manifest;

namespace mcemm::runner {

void fillRandomly(const View &view, Data data, Random &random) {
  const ElementInfo &info = getInfo(view.type);
  // Whole numbers from `least` on, `count` of them, times `scale`.
  int64_t least = -3, count = 7;
  double scale = 1;
  if (data == Data::Random && info.isFloat())
    std::tie(least, count, scale) =
        std::tuple(-(1LL << 31), 1LL << 32, 0x1p-31);
  else if (data == Data::Random)
    std::tie(least, count) = std::tuple(-128, 256);
  if (info.kind == ElementInfo::Kind::Unsigned)
    std::tie(least, count) = std::tuple(0, info.precision == 1 ? 2 : count);

  // Row by row, so that a row's values do not depend on how many follow.
  unsigned axis = view.shape.empty() ? 0 : view.shape.size() - 1;
  view.forEachStretch(axis,
                      [&](IndexRef start, MutableArrayRef<double> values) {
                        for (double &value : values)
                          value = (least + random.below(count)) * scale;
                        view.write(start, axis, values);
                      });
}

Filler fillElements(std::function<double(Data, Random &)> make) {
  return [make = std::move(make)](const View &view, Data data, Random &random) {
    forEachIndex(view.shape, [&](IndexRef index) {
      view.write(index, 0, make(data, random));
    });
  };
}

Filler fillBlocks(uint64_t blockBytes,
                  std::function<void(uint8_t *, Data, Random &)> amend) {
  return [=, amend = std::move(amend)](const View &view, Data data,
                                       Random &random) {
    // Whatever decodes a view of another layout refuses it.
    if (view.shape.empty() ||
        (view.shape.back() > 1 && view.strides.back() != 1))
      return;
    uint64_t rowBytes = view.shape.back() * getInfo(view.type).sizeBytes;
    forEachIndex(IndexRef(view.shape).drop_back(), [&](IndexRef index) {
      auto *row = reinterpret_cast<uint8_t *>(view.getAddress(index));
      std::generate_n(row, rowBytes, [&] { return random.below(256); });
      for (uint64_t at = 0; amend && at + blockBytes <= rowBytes;
           at += blockBytes)
        amend(row + at, data, random);
    });
  };
}

Filler fillGroupOffsets(uint64_t rows) {
  return [rows](const View &view, Data data, Random &random) {
    std::vector<double> offsets = {0};
    for (uint64_t group = 1; group < view.shape[0]; ++group) {
      uint64_t share =
          data == Data::Random ? 48 + random.below(32) : 1 + random.below(128);
      bool isEmpty = data == Data::Integers && (group + rows) % 3 == 0;
      offsets.push_back(offsets.back() + (isEmpty ? 0 : share));
    }
    double total = std::max(offsets.back(), 1.0);
    for (double &offset : offsets)
      offset = std::floor(offset * rows / total);
    offsets.back() = rows;
    view.write({0}, 0, ArrayRef(offsets).take_front(view.shape[0]));
  };
}

} // namespace mcemm::runner
