//===- Compare.h - Judging an output against the reference ----------------===//

#ifndef MCEMM_LIB_RUNNER_REFERENCE_COMPARE_H
#define MCEMM_LIB_RUNNER_REFERENCE_COMPARE_H

#include "Reference.h"
#include "mcemm/Runner/Checker.h"

namespace mcemm::runner {

struct CompareOptions {
  /// What computing the whole reference would take.
  uint64_t multiplyAdds = 0;

  bool isOneProduct = true;

  bool decodes = false;
  uint64_t seed = 0;
};

/// Compares all elements or, if that would take long, some. Adds to `result`.
void compare(const Output &output, const CompareOptions &options,
             Result &result);

/// Checks a random signed sum of each row of a linear output, which costs no
/// more than reading the operands. Describes the first row that is wrong.
std::optional<std::string> checkProjection(const Output &output, uint64_t seed);

} // namespace mcemm::runner

#endif // MCEMM_LIB_RUNNER_REFERENCE_COMPARE_H
