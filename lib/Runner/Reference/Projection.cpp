//===- Projection.cpp - Checking all of a large product at once -----------===//
//
// With random signs v, D v must equal alpha A (B v) + beta C v + bias v. If
// each element of a row is within its bound e, then by Hoeffding's inequality
// the two differ by more than 8 |e| with a probability below 10^-13. Where sums
// are exact, e is 0 and one wrong element shows.
//
//===----------------------------------------------------------------------===//

#include "../Random.h"
#include "Compare.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;
using namespace mcemm::runner;
using mcemm::manifest::ElementType;

namespace {
/// What one pass over a matrix gives.
struct RowSums {
  /// For each row: its product with a vector, the sum of the squares of its
  /// elements, and that of those which are at least a threshold in size.
  std::vector<double> products, squares, largeSquares;
  double largest = 0;
  bool isSmallIntegers = true;
};
} // namespace

static bool areSmallIntegers(ArrayRef<double> values) {
  // What f16 and tf32 hold exactly.
  return all_of(values, [](double value) {
    return std::abs(value) <= 2048 && value == static_cast<int>(value);
  });
}

static RowSums sumRows(const View &matrices, uint64_t batch,
                       ArrayRef<double> vector, double threshold = 0) {
  View matrix{matrices.getAddress({batch}), matrices.type,
              Index(drop_begin(matrices.shape)),
              Index(drop_begin(matrices.strides))};
  std::vector<double> zeros(matrix.shape[0]);
  RowSums sums{zeros, zeros, zeros};
  unsigned axis = matrix.getInnerAxis();
  matrix.forEachStretch(axis, [&](IndexRef at, MutableArrayRef<double> values) {
    matrix.read(at, axis, values);
    sums.isSmallIntegers = sums.isSmallIntegers && areSmallIntegers(values);
    double largest = 0;
    for (double value : values)
      largest = std::max(largest, std::abs(value));
    sums.largest = std::max(sums.largest, largest);
    auto large = [&](double x) { return std::abs(x) >= threshold ? x * x : 0; };
    if (axis == 0) {
      for (auto [row, value] : enumerate(values)) {
        sums.products[at[0] + row] += value * vector[at[1]];
        sums.squares[at[0] + row] += value * value;
        sums.largeSquares[at[0] + row] += large(value);
      }
      return;
    }
    sums.products[at[0]] += dot(values, vector.drop_front(at[1])).first;
    sums.squares[at[0]] += dot(values, values).first;
    if (threshold > 0 && largest >= threshold)
      for (double value : values)
        sums.largeSquares[at[0]] += large(value);
  });
  return sums;
}

std::optional<std::string> mcemm::runner::checkProjection(const Output &output,
                                                          uint64_t seed) {
  const LinearForm &form = *output.linear;
  const View &d = output.actual;
  uint64_t n = d.shape[2], k = form.a.shape[2];
  Random random(seed, "projection");
  std::vector<double> signs(n);
  for (double &sign : signs)
    sign = random.below(2) ? 1 : -1;
  ElementType sumType = getSumType(form.a.type);
  double sumEpsilon = getEpsilon(sumType), storeEpsilon = getEpsilon(d.type);

  double subnormalSpacing = d.type == ElementType::F16 ? 0x1p-24 : 0;
  // That of the sums here, which matters beside an f64 kernel's.
  double ownError = n * getEpsilon(ElementType::F64);

  for (uint64_t batch = 0; batch < d.shape[0]; ++batch) {
    RowSums b = sumRows(form.b, batch, signs);
    RowSums a = sumRows(form.a, batch, b.products);
    // D's type holds each integer below this threshold.
    RowSums actual = sumRows(d, batch, signs, 2 / storeEpsilon);
    SmallVector<std::pair<double, RowSums>, 2> addends;
    for (const auto &[scale, addend] : form.addends)
      addends.emplace_back(scale, sumRows(addend, batch, signs));

    bool isExact =
        a.isSmallIntegers && b.isSmallIntegers && areSmallIntegers(form.alpha);
    double largest = std::abs(form.alpha) * k * a.largest * b.largest;
    for (const auto &[scale, addend] : addends) {
      isExact &= addend.isSmallIntegers && areSmallIntegers(scale);
      largest += std::abs(scale) * addend.largest;
    }
    isExact &= largest * sumEpsilon <= 2;

    double normOfB = std::sqrt(sum_of(b.squares));
    for (uint64_t row = 0; row < d.shape[1]; ++row) {
      double expected = form.alpha * a.products[row];
      // By Cauchy and Schwarz, |a| |B| bounds the sums of the products' sizes.
      double error = std::abs(form.alpha) * std::sqrt(a.squares[row]) *
                     normOfB * getSumError(k + 3, sumType, form.productError);
      for (const auto &[scale, addend] : addends) {
        expected += scale * addend.products[row];
        error +=
            3 * sumEpsilon * std::abs(scale) * std::sqrt(addend.squares[row]);
      }
      if (isExact)
        error = storeEpsilon / 2 * std::sqrt(actual.largeSquares[row]);
      else
        error +=
            (storeEpsilon / 2 + ownError) * std::sqrt(actual.squares[row]) +
            subnormalSpacing * std::sqrt(n);
      // An element that overflowed, or a NaN that was given, hides its row.
      if (!std::isfinite(expected) || std::isinf(actual.squares[row]) ||
          std::abs(actual.products[row] - expected) <= 8 * error)
        continue;
      return formatv("row {0} of {1} is wrong: a random signed sum of it is "
                     "{2}; expected {3} within {4}",
                     output.rank > 2 ? formatIndex({batch, row}) : utostr(row),
                     output.name, formatValue(d.type, actual.products[row]),
                     formatValue(d.type, expected),
                     formatValue(d.type, 8 * error));
    }
  }
  return std::nullopt;
}
