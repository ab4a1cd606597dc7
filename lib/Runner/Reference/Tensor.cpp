//===- Tensor.cpp - Reference values, computed when asked for -------------===//

#include "Tensor.h"

#include <cmath>
#include <unordered_map>

using namespace llvm;
using namespace mcemm::runner;
using mcemm::manifest::ElementType;

void Tensor::readLine(Index start, unsigned axis, std::vector<double> &values,
                      std::vector<double> &errors) {
  for (; start[axis] < shape[axis]; ++start[axis]) {
    Approx element = at(start);
    values.push_back(element.value);
    errors.push_back(element.error);
  }
}

namespace {
class Input : public Tensor {
public:
  explicit Input(const View &view) : Tensor(view.shape), view(view) {}

  Approx at(IndexRef index) override { return {view.get(index)}; }

  void readLine(Index start, unsigned axis, std::vector<double> &values,
                std::vector<double> &) override {
    values.resize(shape[axis]);
    view.read(start, axis, values);
  }

private:
  View view;
};

/// Remembers its last element, or a chain of values that are each used twice
/// would take exponential time.
class Computed : public Tensor {
public:
  Computed(IndexRef shape, std::function<Approx(IndexRef)> compute)
      : Tensor(shape), compute(std::move(compute)) {}

  Approx at(IndexRef index) override {
    if (!last || IndexRef(lastIndex) != index) {
      last = compute(index);
      lastIndex.assign(index);
    }
    return *last;
  }

private:
  std::function<Approx(IndexRef)> compute;
  std::optional<Approx> last;
  Index lastIndex;
};

/// A row of A or a column of B.
struct Line {
  std::vector<double> values, errors;
  bool isSmallIntegers = false;
};

/// The lines of one factor that were used lately.
class Lines {
public:
  explicit Lines(Factor factor)
      : tensor(std::move(factor.tensor)), rank(tensor->shape.size()),
        kAxis(rank - (factor.kIsLast ? 1 : 2)),
        otherAxis(rank - (factor.kIsLast ? 2 : 1)) {}

  uint64_t getCount() const { return tensor->shape[otherAxis]; }
  std::optional<uint64_t> getBatch() const {
    return rank > 2 ? std::optional(tensor->shape[0]) : std::nullopt;
  }

  const Line &get(uint64_t batch, uint64_t which) {
    constexpr uint64_t kMaxValues = uint64_t(1) << 23;
    if (rank == 2)
      batch = 0;
    uint64_t key = batch * getCount() + which;
    if (auto found = lines.find(key); found != lines.end())
      return found->second;
    if (lines.size() * (tensor->shape[kAxis] + 16) > kMaxValues)
      lines.clear();

    Index start(rank, batch);
    start[kAxis] = 0;
    start[otherAxis] = which;
    Line &line = lines[key];
    tensor->readLine(start, kAxis, line.values, line.errors);
    if (all_of(line.errors, [](double error) { return error == 0; }))
      line.errors.clear();
    line.isSmallIntegers = line.errors.empty() && areSmallIntegers(line.values);
    return line;
  }

private:
  TensorPtr tensor;
  unsigned rank, kAxis, otherAxis;
  std::unordered_map<uint64_t, Line> lines;
};

class Product : public Tensor {
public:
  Product(Lines a, Lines b, ElementType sumType, double productError)
      : Tensor(getShape(a, b)), a(std::move(a)), b(std::move(b)),
        sumType(sumType), productError(productError) {}

  Approx at(IndexRef index) override {
    const Line &row = a.get(index.front(), index[index.size() - 2]);
    const Line &column = b.get(index.front(), index.back());
    auto [sum, magnitude] = dot(row.values, column.values);
    if (!mcemm::manifest::getInfo(sumType).isFloat())
      return {roundTo(sumType, sum)};
    if (row.isSmallIntegers && column.isSmallIntegers &&
        magnitude * getEpsilon(sumType) <= 2)
      return {sum};

    double inherited = dot(row.errors, column.values).second +
                       dot(row.values, column.errors).second +
                       dot(row.errors, column.errors).second;
    return {sum, inherited +
                     (magnitude + inherited) *
                         getSumError(row.values.size(), sumType, productError)};
  }

private:
  static Index getShape(const Lines &a, const Lines &b) {
    if (auto batch = a.getBatch() ? a.getBatch() : b.getBatch())
      return {*batch, a.getCount(), b.getCount()};
    return {a.getCount(), b.getCount()};
  }

  Lines a, b;
  ElementType sumType;
  double productError;
};
} // namespace

namespace mcemm::runner {

bool areSmallIntegers(ArrayRef<double> values) {
  // What f16 and tf32 hold exactly.
  return all_of(values, [](double value) {
    return std::abs(value) <= 2048 && value == static_cast<int>(value);
  });
}

std::pair<double, double> dot(ArrayRef<double> x, ArrayRef<double> y) {
  // Separate sums let the compiler use vectors.
  constexpr size_t kLanes = 8;
  std::array<double, kLanes> sums{}, sizes{};
  size_t length = std::min(x.size(), y.size()), at = 0;
  auto step = [&](size_t lane) {
    double product = x[at + lane] * y[at + lane];
    sums[lane] += product;
    sizes[lane] += std::abs(product);
  };
  for (; at + kLanes <= length; at += kLanes)
    for (size_t lane = 0; lane < kLanes; ++lane)
      step(lane);
  for (; at < length; ++at)
    step(0);
  return {sum_of(sums), sum_of(sizes)};
}

TensorPtr makeInput(const View &view) { return std::make_shared<Input>(view); }

TensorPtr makeComputed(IndexRef shape,
                       std::function<Approx(IndexRef)> compute) {
  return std::make_shared<Computed>(shape, std::move(compute));
}

TensorPtr makeReshape(TensorPtr source, IndexRef shape) {
  return makeComputed(shape, [source = std::move(source),
                              strides =
                                  getDenseStrides(shape)](IndexRef index) {
    uint64_t position = 0;
    for (auto [part, stride] : zip_equal(index, strides))
      position += part * stride;
    Index from(source->shape.size());
    for (size_t axis = from.size(); axis-- > 0; position /= source->shape[axis])
      from[axis] = position % source->shape[axis];
    return source->at(from);
  });
}

double getSumError(uint64_t k, ElementType sumType, double productError) {
  return double(k) * getEpsilon(sumType) + productError;
}

TensorPtr makeProduct(Factor a, Factor b, ElementType sumType,
                      double productError) {
  return std::make_shared<Product>(Lines(std::move(a)), Lines(std::move(b)),
                                   sumType, productError);
}

} // namespace mcemm::runner
