//===- Encoding.cpp - An encoded matrix as a tensor -----------------------===//

#include "Encoding.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;
using namespace mcemm::manifest;
using namespace mcemm::runner;

namespace {
class Decoded : public Tensor {
public:
  Decoded(IndexRef shape, Encoding encoding, ArrayRef<View> views,
          ElementType roundedType)
      : Tensor(shape), encoding(std::move(encoding)), views(views),
        roundedType(roundedType) {}

  Approx at(IndexRef index) override { return get(load(index), index.back()); }

  void readLine(Index start, unsigned axis, std::vector<double> &values,
                std::vector<double> &errors) override {
    if (axis + 1 != shape.size())
      return Tensor::readLine(start, axis, values, errors);
    Encoding::StoredRow row = load(start);
    values.resize(shape.back());
    errors.resize(shape.back());
    for (uint64_t k = 0; k < shape.back(); ++k) {
      Approx weight = get(row, k);
      values[k] = weight.value;
      errors[k] = weight.error;
    }
  }

private:
  Encoding::StoredRow load(IndexRef index) const {
    Encoding::StoredRow row;
    for (auto [which, part, view] : enumerate(encoding.parts, views)) {
      Index start(index);
      start[start.size() - 2] /= part.blockRows;
      start.back() = 0;
      if (part.isFloat) {
        row.floats[which].resize(view.shape.back());
        view.read(start, start.size() - 1, row.floats[which]);
      } else {
        row.bytes[which] = {reinterpret_cast<uint8_t *>(view.getAddress(start)),
                            view.shape.back() * getInfo(view.type).sizeBytes};
      }
    }
    return row;
  }

  Approx get(const Encoding::StoredRow &row, uint64_t k) const {
    auto [value, magnitude] = encoding.getWeight(row, k);
    double size = std::abs(value), error = 0;
    magnitude = std::max(magnitude, size);
    // Short numbers are exact in f32, whatever the order of operations.
    if (!isShort(value) || !isShort(magnitude)) {
      // A kernel may sum the terms that cancel apart, over all of K.
      constexpr double kEpsilon = 0x1p-23;
      error = kEpsilon * (2 * magnitude + shape.back() * (magnitude - size));
    }
    if (roundedType == ElementType::F32)
      return {value, error};
    // Rounding is monotonic, so the ends of the interval bound it.
    return {value, std::max({error, value - roundTo(roundedType, value - error),
                             roundTo(roundedType, value + error) - value})};
  }

  static bool isShort(double x) {
    return countr_zero(bit_cast<uint64_t>(x)) >= 52 - 13;
  }

  Encoding encoding;
  SmallVector<View, 3> views;
  ElementType roundedType;
};
} // namespace

Expected<TensorPtr> Encoding::decode(ArrayRef<View> views, uint64_t columns,
                                     ElementType roundedType) const {
  if (views.size() != parts.size() || views.front().shape.size() < 2)
    return createStringError(
        formatv("the format needs {0} matrices", parts.size()));
  Index shape = views.front().shape;
  shape.back() = columns;
  for (auto [part, view] : zip_equal(parts, views)) {
    const ElementInfo &info = getInfo(view.type);
    Index needed = shape;
    needed[needed.size() - 2] =
        divideCeil(shape[shape.size() - 2], part.blockRows);
    needed.back() = divideCeil(columns, part.blockColumns) * part.count;
    Index found = view.shape;
    if (!found.empty() && !part.isFloat)
      found.back() *= info.sizeBytes;
    if (found != needed ||
        (part.isFloat ? !info.isFloat() : !info.isInteger()) ||
        (view.shape.back() > 1 && view.strides.back() != 1))
      return createStringError(formatv("a part of an encoded {0} matrix needs "
                                       "{1} adjacent {2}, but is {3} of {4}",
                                       formatIndex(shape), formatIndex(needed),
                                       part.isFloat ? "floats" : "bytes",
                                       formatIndex(view.shape), info.name));
  }
  return std::make_shared<Decoded>(shape, *this, views, roundedType);
}
