//===- Reference.h - What a kernel should compute -------------------------===//
//
// Written from the documented meaning of a config and of the problem-level ops.
// It shares no code with the compiler, but for the parser of the IR.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_LIB_RUNNER_REFERENCE_REFERENCE_H
#define MCEMM_LIB_RUNNER_REFERENCE_REFERENCE_H

#include "Tensor.h"
#include "mcemm/Manifest/Manifest.h"
#include "mcemm/Runner/Case.h"

namespace mcemm::runner {

struct Problem {
  manifest::Expr m, n, k;
};

/// `alpha * a * b + beta * c + bias`, with each operand seen as a batch of
/// matrices and `bias` repeated down the rows.
struct LinearForm {
  View a, b;
  std::optional<View> c, bias;
  double alpha = 1, beta = 0;
  manifest::ElementType sumType = manifest::ElementType::F32;
};

struct Output {
  std::string name;
  /// How many of the last axes to name in messages.
  size_t rank = 0;
  /// Where the kernel leaves it.
  View actual;
  /// Before it is rounded to the buffer's type.
  TensorPtr expected;
  /// Present if that is what `expected` is.
  std::optional<LinearForm> linear;
};

/// The buffers of one launch, by name.
struct Bindings {
  const Case &theCase;
  const llvm::StringMap<View> &before, &after;
  /// See `Device::getProductError`.
  double productError = 0;
};

class Reference {
public:
  virtual ~Reference() = default;

  /// The inputs that a kernel must not read with these parameters.
  virtual std::vector<std::string> getUnread(const Case &theCase) const {
    return {};
  }
  virtual llvm::Expected<std::vector<Output>>
  getOutputs(const Bindings &bindings) const = 0;

  /// Present if the kernel is one product.
  std::optional<Problem> problem;
  /// The useful ones, of all products.
  manifest::Expr multiplyAdds;
};

using ReferenceOrError = llvm::Expected<std::unique_ptr<Reference>>;

/// For a kernel with `config`, and for one with `reference`. The kernel must
/// outlive the result.
ReferenceOrError createConfigReference(const manifest::Kernel &kernel);
ReferenceOrError createIRReference(const manifest::Kernel &kernel);

} // namespace mcemm::runner

#endif // MCEMM_LIB_RUNNER_REFERENCE_REFERENCE_H
