//===- Tensor.h - Reference values, computed when asked for ---------------===//
//
// Nothing is computed ahead, so checking a sample of a large product costs only
// that sample.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_LIB_RUNNER_REFERENCE_TENSOR_H
#define MCEMM_LIB_RUNNER_REFERENCE_TENSOR_H

#include "Approx.h"

#include <functional>
#include <memory>

namespace mcemm::runner {

class Tensor {
public:
  explicit Tensor(IndexRef shape) : shape(shape) {}
  virtual ~Tensor() = default;

  virtual Approx at(IndexRef index) = 0;
  /// All elements along `axis` through `start`, which is 0 there. `errors` may
  /// be left empty if they are all 0.
  virtual void readLine(Index start, unsigned axis, std::vector<double> &values,
                        std::vector<double> &errors);

  const Index shape;
};

using TensorPtr = std::shared_ptr<Tensor>;

/// A real tensor, or the real and imaginary parts of a complex one.
using Parts = llvm::SmallVector<TensorPtr, 2>;

Number getElement(const Parts &parts, IndexRef index);

Parts makeInput(const View &view);
Parts makeComputedParts(IndexRef shape, bool isComplex,
                        const std::function<Number(IndexRef)> &compute);
TensorPtr makeComputed(IndexRef shape, std::function<Approx(IndexRef)> compute);
/// The same elements in row-major order.
TensorPtr makeReshape(TensorPtr source, IndexRef shape);

} // namespace mcemm::runner

#endif // MCEMM_LIB_RUNNER_REFERENCE_TENSOR_H
