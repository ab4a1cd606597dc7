//===- Console.cpp - Messages, under a progress bar on a terminal ---------===//

#include "Console.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Process.h"

using namespace llvm;
using namespace mcemm::runner;

static constexpr StringLiteral kEraseLine = "\r\033[K";

void Console::print(StringRef text) {
  std::lock_guard lock(mutex);
  if (std::exchange(hasBar, false))
    errs() << kEraseLine;
  os << text;
  os.flush();
}

void Console::show(double fraction, const Twine &activity) {
  if (!sys::Process::StandardErrHasColors())
    return;
  constexpr size_t kWidth = 24;
  std::string bar(static_cast<size_t>(std::clamp(fraction, 0.0, 1.0) * kWidth),
                  '#');
  bar.resize(kWidth, '.');
  // A line that wraps could not be erased.
  unsigned columns = sys::Process::StandardErrColumns();
  std::string line = ("[" + bar + "] " + activity)
                         .str()
                         .substr(0, (columns ? columns : 80) - 1);
  std::lock_guard lock(mutex);
  errs() << (kEraseLine + line).str();
  hasBar = true;
}

std::string mcemm::runner::countOf(uint64_t count, StringRef noun) {
  return (Twine(count) + " " + noun + (count == 1 ? "" : "s")).str();
}
