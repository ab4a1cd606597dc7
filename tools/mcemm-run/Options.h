//===- Options.h - mcemm-run's command line -------------------------------===//

#ifndef MCEMM_RUN_OPTIONS_H
#define MCEMM_RUN_OPTIONS_H

#include "mcemm/Runner/Case.h"
#include "mcemm/Runner/Device.h"

namespace mcemm::runner {

enum class Format { Table, CSV, JSON };

struct Options {
  /// A manifest, or a directory that --prepare made.
  std::string input;
  std::string device;
  std::map<std::string, std::string> deviceSettings;
  /// Names, or patterns with `*`. Empty means all.
  std::vector<std::string> kernels;
  Request request;
  /// The buffers to print, and the file to save each of some others in.
  std::vector<std::string> printed;
  std::map<std::string, std::string> saved;

  bool count = false, profile = false, tune = false, verbose = false;
  TimingOptions timing;
  double budgetSeconds = 0;
  unsigned maxCandidates = 0;
  std::string prepareDirectory;
  Format format = Format::Table;
  /// For the table or the tuned config; empty if the user named none.
  std::string output;
  unsigned jobs = 0;
};

/// Exits for --help, --version and a flag that does not parse.
llvm::Expected<Options> parseCommandLine(int argc, char **argv);

} // namespace mcemm::runner

#endif // MCEMM_RUN_OPTIONS_H
