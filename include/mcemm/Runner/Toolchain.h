//===- Toolchain.h - Running clang, and not running it twice --------------===//
//
// Internal. What a device builds is kept in a directory, under a hash of all
// that went into it. clang is looked for only when something is missing there,
// so a copy of the directory serves a machine that has no compiler.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_RUNNER_TOOLCHAIN_H
#define MCEMM_RUNNER_TOOLCHAIN_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

#include <mutex>
#include <string>

namespace mcemm::runner {

/// A temporary directory in which one thing is built.
class Workspace {
public:
  explicit Workspace(std::string directory) : directory(std::move(directory)) {}

  /// The absolute path of a file in the directory.
  std::string getPath(llvm::StringRef name) const;
  /// Writes a file, and any directories in its name.
  llvm::Error write(llvm::StringRef name, llvm::StringRef contents) const;
  llvm::Expected<std::string> read(llvm::StringRef name) const;

  /// Runs the clang that `MCEMM_CLANG` names, or else one of the LLVM release
  /// that mcemm was built with. Returns all that it printed, which is the
  /// error's message if it fails. Give it files by `getPath`.
  llvm::Expected<std::string>
  runClang(llvm::ArrayRef<std::string> arguments) const;

private:
  std::string directory;
};

/// Safe to use from several threads and processes at once.
class Toolchain {
public:
  /// `mcemm` in the user's cache directory.
  static std::string getDefaultDirectory();

  explicit Toolchain(std::string directory) : directory(std::move(directory)) {}

  /// Returns the path of the file called `name` that was made from `inputs`. If
  /// there is none, `make` is called to leave it in a workspace. `inputs` holds
  /// all that the file depends on (source, headers, flags) and nothing that
  /// differs between machines. `make` may itself call `getOrBuild`.
  llvm::Expected<std::string>
  getOrBuild(llvm::StringRef name, llvm::ArrayRef<llvm::StringRef> inputs,
             llvm::function_ref<llvm::Error(const Workspace &)> make);

private:
  std::string directory;
  /// One lock for each file, so that threads which want the same one wait for
  /// the first of them to make it.
  llvm::StringMap<std::mutex> fileLocks;
  std::mutex fileLocksMutex;
};

} // namespace mcemm::runner

#endif // MCEMM_RUNNER_TOOLCHAIN_H
