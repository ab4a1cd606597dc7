//===- Session.h - A context and a pipeline, for one thread ---------------===//

#ifndef MCEMM_LIB_DRIVER_SESSION_H
#define MCEMM_LIB_DRIVER_SESSION_H

#include "mcemm/Driver/Driver.h"
#include "mcemm/Target/MSL/TranslateToMSL.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace mcemm::driver {

/// All that is kept of one module.
struct Translation {
  MSLSource source;
  manifest::Manifest manifest;
};

/// Takes one module after another. Threads that each have a session share
/// nothing, so the context needs no locks.
class Session {
public:
  explicit Session(const CompileOptions &options);

  mlir::MLIRContext &getContext() { return context; }

  /// Brings upstream dialects to the problem level.
  mlir::LogicalResult import(mlir::ModuleOp module);
  /// Lowers a module from the problem level, and prints it.
  std::optional<Translation> translate(mlir::ModuleOp module);

  /// The diagnostics since the last call.
  std::vector<Message> takeMessages() { return std::exchange(messages, {}); }

private:
  void record(const mlir::Diagnostic &diagnostic);

  const CompileOptions &options;
  mlir::MLIRContext context;
  mlir::PassManager pipeline;
  std::vector<Message> messages;
};

std::string print(mlir::ModuleOp module);

} // namespace mcemm::driver

#endif // MCEMM_LIB_DRIVER_SESSION_H
