//===- TranslateToMSL.h - Source text from the msl dialect ----------------===//

#ifndef MCEMM_TARGET_MSL_TRANSLATETOMSL_H
#define MCEMM_TARGET_MSL_TRANSLATETOMSL_H

#include "mcemm/Dialect/MSL/IR/MSL.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace mcemm {

/// The text of one kernel, in the pieces that a host needs if it writes the
/// signature itself.
struct MSLKernel {
  struct Parameter {
    /// Such as "const device half *" or "uint3 ": the name can follow at once.
    std::string type;
    std::string name;
    /// Such as "buffer(0)" or "thread_index_in_simdgroup".
    std::string attribute;
  };

  std::string name;
  /// Whole lines, or nothing.
  std::string comment;
  unsigned threads = 0;
  /// For CUDA: the threadgroups in a cluster, and whether one of them is
  /// meant to have all the registers of a core.
  unsigned cluster = 1;
  bool takesAllRegisters = false;
  /// The buffers in binding order, then the ids.
  std::vector<Parameter> parameters;
  /// The lines between the braces.
  std::string body;

  /// What `max_total_threads_per_threadgroup` declares. Apple's compiler has
  /// miscompiled 8x8 matrices under a limit of exactly 32.
  unsigned getThreadLimit() const { return threads == 32 ? 64 : threads; }
  /// Prints the whole definition of a Metal kernel.
  void print(llvm::raw_ostream &os) const;
};

/// A file of Metal, OpenCL C or CUDA C++, as the target says. It refers to no
/// IR, so it may outlive its module.
class MSLSource {
public:
  /// Fails, with one located error, unless all of `module` can be printed. The
  /// module must have been verified, and is not changed.
  static mlir::FailureOr<MSLSource> create(mlir::ModuleOp module);

  /// Moves the kernels of `other` to the end of this file, with those structs
  /// and helpers that it lacks. Fails, and changes nothing, if a name would
  /// stand for two things.
  llvm::Error append(MSLSource &&other);

  msl::LanguageVersion getLanguageVersion() const { return version; }
  llvm::ArrayRef<MSLKernel> getKernels() const { return kernels; }

  /// Prints all that the kernels' bodies need before them.
  void printHeader(llvm::raw_ostream &os) const;
  void print(llvm::raw_ostream &os) const;

private:
  /// A type or a helper.
  struct Definition {
    std::string name, text;
    /// The position of the kernel that it must precede.
    size_t firstUser;
  };

  void add(Definition definition);
  void add(MSLKernel kernel);

  msl::LanguageVersion version;
  bool unrolls = false;
  /// In the order of the file.
  std::vector<Definition> definitions;
  std::vector<MSLKernel> kernels;
  /// For each name, its place in `definitions`; nothing if it is a kernel's.
  llvm::StringMap<std::optional<size_t>> names;
};

/// Prints `module`, whose target must have that language. Prints nothing on
/// failure.
mlir::LogicalResult translateToSource(mlir::ModuleOp module,
                                      llvm::raw_ostream &os, Language language);

inline mlir::LogicalResult translateToMSL(mlir::ModuleOp module,
                                          llvm::raw_ostream &os) {
  return translateToSource(module, os, Language::Metal);
}

} // namespace mcemm

#endif // MCEMM_TARGET_MSL_TRANSLATETOMSL_H
