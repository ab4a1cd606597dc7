//===- Host.h - Code that launches a file's kernels -----------------------===//
//
// Internal. docs/hosts.md describes what is written.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_TARGET_HOST_HOST_H
#define MCEMM_TARGET_HOST_HOST_H

#include "mcemm/Manifest/Manifest.h"

namespace mcemm {
class MSLSource;
} // namespace mcemm

namespace mcemm::host {

enum class Host { C, Swift, Torch, MLX, Gpumkat };

struct Request {
  const manifest::Manifest &manifest;
  const MSLSource &source;
  /// Whether C and Swift carry the source, as Python always does.
  bool embedsSource = false;
};

struct File {
  /// Takes the place of the source's extension, as ".h" and "_torch.py" do.
  std::string suffix;
  std::string text;
};

/// Fails if the host cannot launch the kernels.
llvm::Expected<std::vector<File>> write(Host host, const Request &request);

} // namespace mcemm::host

#endif // MCEMM_TARGET_HOST_HOST_H
