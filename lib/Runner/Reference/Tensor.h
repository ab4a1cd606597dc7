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

TensorPtr makeInput(const View &view);
TensorPtr makeComputed(IndexRef shape, std::function<Approx(IndexRef)> compute);
/// The same elements in row-major order.
TensorPtr makeReshape(TensorPtr source, IndexRef shape);

/// A matrix, or a batch of them, as one side of a product.
struct Factor {
  TensorPtr tensor;
  /// Whether K is its last axis, as it is in A unless that is transposed.
  bool kIsLast = true;
};

/// Whether products of these are exact on every device.
bool areSmallIntegers(llvm::ArrayRef<double> values);

/// The sum of the products, and of their sizes; 0 if either side is empty.
std::pair<double, double> dot(llvm::ArrayRef<double> x,
                              llvm::ArrayRef<double> y);

/// The error of a sum of `k` products, relative to the sum of their sizes.
double getSumError(uint64_t k, manifest::ElementType sumType,
                   double productError);

/// The sums, in `sumType`, before any rounding to a result's type.
/// `productError` is the device's.
TensorPtr makeProduct(Factor a, Factor b, manifest::ElementType sumType,
                      double productError);

} // namespace mcemm::runner

#endif // MCEMM_LIB_RUNNER_REFERENCE_TENSOR_H
