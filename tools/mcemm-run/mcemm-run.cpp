//===- mcemm-run.cpp - Runs, checks, profiles and tunes kernels -----------===//

#include "Session.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace mcemm::runner;

static Expected<bool> run(int argc, char **argv) {
  Expected<Options> options = parseCommandLine(argc, argv);
  if (!options)
    return options.takeError();
  Expected<std::unique_ptr<Session>> session = Session::create(*options);
  if (!session)
    return session.takeError();
  return (options->tune ? tuneKernels : runKernels)(**session, *options);
}

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  Expected<bool> passed = run(argc, argv);
  if (!passed)
    WithColor::error(errs(), "mcemm-run")
        << toString(passed.takeError()) << '\n';
  return passed && *passed ? 0 : 1;
}
