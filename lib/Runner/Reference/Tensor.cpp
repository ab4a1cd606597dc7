//===- Tensor.cpp - Reference values, computed when asked for -------------===//

#include "Tensor.h"

using namespace llvm;
using namespace mcemm::runner;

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

} // namespace

namespace mcemm::runner {

Parts makeInput(const View &view) {
  Parts parts;
  for (const View &part : view.getParts())
    parts.push_back(std::make_shared<Input>(part));
  return parts;
}

Number getElement(const Parts &parts, IndexRef index) {
  return {parts[0]->at(index),
          parts.size() > 1 ? parts[1]->at(index) : Approx()};
}

Parts makeComputedParts(IndexRef shape, bool isComplex,
                        const std::function<Number(IndexRef)> &compute) {
  Parts parts = {
      makeComputed(shape, [=](IndexRef index) { return compute(index).re; })};
  if (isComplex)
    parts.push_back(
        makeComputed(shape, [=](IndexRef index) { return compute(index).im; }));
  return parts;
}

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

} // namespace mcemm::runner
