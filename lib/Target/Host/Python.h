//===- Python.h - What the modules for PyTorch and MLX share --------------===//

#ifndef MCEMM_LIB_TARGET_HOST_PYTHON_H
#define MCEMM_LIB_TARGET_HOST_PYTHON_H

#include "Writers.h"

namespace mcemm::host {

struct PythonHost {
  /// The file in Runtime/ that completes Launcher.py.in.
  llvm::StringRef runtime;
  /// What that file's `@key@`s stand for.
  llvm::StringMap<std::string> values;
  /// Whether a caller may pass the tensors to write into.
  bool takesOutputs;
};

std::string writePython(const LaunchModel &file, const PythonHost &host);

/// A literal that keeps the lines of `text`.
std::string quoteLines(llvm::StringRef text);

/// "(a,)" or "(a, b)".
template <typename Range, typename Spell>
std::string spellTuple(Range &&range, Spell spell) {
  return "(" + joinMapped(range, spell) + (llvm::size(range) == 1 ? ",)" : ")");
}

} // namespace mcemm::host

#endif // MCEMM_LIB_TARGET_HOST_PYTHON_H
