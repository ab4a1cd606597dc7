//===- Console.h - Messages, under a progress bar on a terminal -----------===//

#ifndef MCEMM_RUN_CONSOLE_H
#define MCEMM_RUN_CONSOLE_H

#include "llvm/Support/raw_ostream.h"

#include <mutex>

namespace mcemm::runner {

/// Safe to use from several threads.
class Console {
public:
  explicit Console(llvm::raw_ostream &os) : os(os) {}
  ~Console() { print(""); }

  /// Takes the bar away and prints `text`, which ends its own lines.
  void print(llvm::StringRef text);
  /// Draws the bar, if standard error is a terminal.
  void show(double fraction, const llvm::Twine &activity);

private:
  llvm::raw_ostream &os;
  std::mutex mutex;
  bool hasBar = false;
};

/// "1 case", "2 cases".
std::string countOf(uint64_t count, llvm::StringRef noun);

} // namespace mcemm::runner

#endif // MCEMM_RUN_CONSOLE_H
