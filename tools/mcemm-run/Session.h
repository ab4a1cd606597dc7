//===- Session.h - The kernels that were asked for, and their device ------===//

#ifndef MCEMM_RUN_SESSION_H
#define MCEMM_RUN_SESSION_H

#include "Options.h"

namespace mcemm::runner {

class Session {
public:
  /// Reads the manifest and its source, and checks the options against them.
  static llvm::Expected<std::unique_ptr<Session>>
  create(const Options &options);

  /// Copies the manifest and the source to the directory being prepared.
  llvm::Error finishPreparing() const;
  /// Fails if writing there would destroy the manifest or the source.
  llvm::Error checkOutputPath(llvm::StringRef path) const;

  /// With only the chosen kernels.
  manifest::Manifest manifest;
  Source source;
  std::string deviceName;
  std::unique_ptr<Toolchain> toolchain;
  std::unique_ptr<Device> device;
  /// Where --prepare is writing or has written, if anywhere.
  std::string preparedDirectory;

private:
  llvm::Error read(const Options &options);
  llvm::Error createDevice(const Options &options);

  std::string manifestPath;
};

/// Each returns whether all went well. `runKernels` also counts and profiles.
llvm::Expected<bool> runKernels(Session &session, const Options &options);
llvm::Expected<bool> tuneKernels(Session &session, const Options &options);

} // namespace mcemm::runner

#endif // MCEMM_RUN_SESSION_H
