//===- Message.cpp - A diagnostic about a user's input --------------------===//

#include "mcemm/Config/Message.h"

#include "llvm/ADT/StringRef.h"

using namespace mcemm;

std::string Message::str() const {
  static constexpr llvm::StringLiteral labels[] = {"error", "warning", "note",
                                                   "remark"};
  std::string place = file;
  if (line)
    place += ":" + std::to_string(line);
  if (line && column)
    place += ":" + std::to_string(column);
  if (!place.empty())
    place += ": ";
  return place + labels[static_cast<int>(severity)].str() + ": " + text;
}
