//===- Message.h - A diagnostic about a user's input ----------------------===//

#ifndef MCEMM_CONFIG_MESSAGE_H
#define MCEMM_CONFIG_MESSAGE_H

#include "llvm/ADT/STLFunctionalExtras.h"

#include <string>

namespace mcemm {

/// Plain data, unlike `mlir::Diagnostic`, so that it outlives any context.
struct Message {
  /// A note adds to the message before it.
  enum class Severity { Error, Warning, Note, Remark };

  Severity severity = Severity::Error;
  std::string file;
  /// Both count from 1, and are 0 where unknown.
  unsigned line = 0, column = 0;
  std::string text;

  /// As compilers print it, "gemm.json:7: error: ...", with no final newline.
  std::string str() const;
};

using MessageHandler = llvm::function_ref<void(const Message &)>;

} // namespace mcemm

#endif // MCEMM_CONFIG_MESSAGE_H
