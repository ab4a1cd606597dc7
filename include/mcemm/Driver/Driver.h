//===- Driver.h - Text in, source and manifest out ------------------------===//
//
// All that the `mcemm` command does, save reading and writing files. Nothing
// here prints or exits, and any number of threads may call it at once.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_DRIVER_DRIVER_H
#define MCEMM_DRIVER_DRIVER_H

#include "mcemm/Config/Message.h"
#include "mcemm/Manifest/Manifest.h"

#include <optional>
#include <string>
#include <vector>

namespace mcemm {

class MSLSource;

enum class InputKind { Config, MLIR };

/// Longer MLIR is refused. It leaves room for a model's weights.
constexpr size_t kMaxMLIRBytes = 1 << 30;

struct CompileOptions {
  InputKind kind = InputKind::Config;
  /// What messages call the input. No file is opened.
  std::string fileName = "<input>";
  /// If not empty, takes the place of the input's target.
  std::string target;
  /// If not empty, takes the place of a config's `output`.
  std::string output;
  /// For MLIR input, and unless 0: the `gemm.align` of each argument and result
  /// that has none.
  int64_t alignBytes = 0;
  /// Whether to say in remarks how each schedule was chosen.
  bool explain = false;
  /// The most threads to work on, or 0 for one for each core. The result does
  /// not depend on it.
  unsigned threads = 0;
};

/// What a table of kernels shows.
struct KernelSummary {
  std::string name;
  /// Such as "64x64x16"; empty for MLIR input.
  std::string tile;
  /// The most that any of the kernel's dispatches takes.
  uint64_t threads = 0, threadgroupBytes = 0;
  size_t dispatches = 0;
};

struct Compilation {
  /// Where the source is meant to go. The manifest names its last component.
  std::string output;
  std::string source;
  /// The same source, for a host that writes signatures itself.
  std::shared_ptr<const MSLSource> pieces;
  /// `manifest::write` gives its text.
  manifest::Manifest manifest;
  /// In the manifest's order.
  std::vector<KernelSummary> kernels;
};

/// Compiles a config or a module. Returns nothing if, and only if, it reported
/// an error. `handler` runs on the calling thread.
std::optional<Compilation> compile(llvm::StringRef text,
                                   const CompileOptions &options,
                                   MessageHandler handler);

/// The problem-level `gemm` IR that `compile` would start from.
std::optional<std::string> printProblem(llvm::StringRef text,
                                        const CompileOptions &options,
                                        MessageHandler handler);

/// mcemm's version, such as "0.1.0".
llvm::StringRef getVersion();

} // namespace mcemm

#endif // MCEMM_DRIVER_DRIVER_H
