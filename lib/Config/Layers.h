//===- Layers.h - A config as it was written ------------------------------===//

#ifndef MCEMM_LIB_CONFIG_LAYERS_H
#define MCEMM_LIB_CONFIG_LAYERS_H

#include "Keys.h"

#include "llvm/ADT/StringSet.h"

namespace mcemm::config {

/// Reports errors: each once, though many kernels may share it, and only the
/// first few.
class Reporter {
public:
  Reporter(llvm::StringRef fileName, MessageHandler handler)
      : fileName(fileName), handler(handler) {}

  void error(unsigned line, const llvm::Twine &text, unsigned noteLine = 0,
             const llvm::Twine &note = "");
  bool hasFailed() const { return !seen.empty(); }
  bool isFull() const { return seen.size() >= 20; }

private:
  llvm::StringRef fileName;
  MessageHandler handler;
  llvm::StringSet<> seen;
};

struct Assignment {
  const KernelKey *key;
  KeyValue value;
  unsigned line;
};

/// Assignments that are laid over those before them.
struct Layer {
  unsigned line = 1;
  std::vector<Assignment> assignments;
};

/// The parts of a config, with each value checked alone.
struct Layers {
  std::optional<std::string> output;
  const gemm::Target *target = nullptr;
  Layer defaults;
  unsigned matrixLine = 0;
  /// For each key of `matrix`, its alternatives.
  std::vector<std::vector<Assignment>> axes;
  std::vector<Layer> kernels;
};

/// What was not reported as an error is in the result.
Layers readLayers(const Node &root, Reporter &reporter);

} // namespace mcemm::config

#endif // MCEMM_LIB_CONFIG_LAYERS_H
