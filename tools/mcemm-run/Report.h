//===- Report.h - Results as text, and measurements as tables -------------===//

#ifndef MCEMM_RUN_REPORT_H
#define MCEMM_RUN_REPORT_H

#include "Options.h"
#include "mcemm/Runner/Checker.h"

namespace mcemm::runner {

/// Such as "exact" or "within the bound (largest error 0.00012)".
std::string describe(const Accuracy &accuracy);
/// Counts `other` in.
void merge(Accuracy &accuracy, const Accuracy &other);

/// Prints indented, with the place in `sourcePath` where there is one.
void printFailures(llvm::raw_ostream &os, llvm::ArrayRef<Fault> failures,
                   llvm::StringRef sourcePath);
void printArray(llvm::raw_ostream &os, llvm::StringRef name,
                const Array &array);

/// "1.25 ms".
std::string formatSeconds(double seconds);

/// One case that passed.
struct Measurement {
  std::string kernel;
  Case theCase;
  Result result;
};

/// Has the columns of --count, of --profile, or both.
std::string formatReport(llvm::ArrayRef<Measurement> measurements,
                         const Options &options, llvm::StringRef deviceName);

} // namespace mcemm::runner

#endif // MCEMM_RUN_REPORT_H
