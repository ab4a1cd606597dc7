//===- Json.h - JSON values that know their line --------------------------===//
//
// `llvm::json` will not do for a file that people write: it takes no comments,
// forgets positions and the order of keys, and hides duplicate keys.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_LIB_CONFIG_JSON_H
#define MCEMM_LIB_CONFIG_JSON_H

#include "mcemm/Config/Message.h"

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <vector>

namespace mcemm::config {

struct Node {
  enum class Kind { Null, Boolean, Number, String, List, Object };

  Kind kind = Kind::Null;
  /// The line of the value, and of its key if it is a member of an object.
  unsigned line = 0, keyLine = 0;
  std::string key;
  /// A string's contents, or any other scalar as it was written.
  std::string text;
  /// In the file's order, duplicate keys included.
  std::vector<Node> children;

  /// For a message: `64`, `"f16"`, `a list`.
  std::string describe() const;
};

/// Returns nothing after reporting a syntax error or an exceeded limit.
std::optional<Node> parseJson(llvm::StringRef text, llvm::StringRef fileName,
                              MessageHandler handler);

/// A user's text in double quotes, cut short if long, and safe on a terminal.
std::string quote(llvm::StringRef text);

} // namespace mcemm::config

#endif // MCEMM_LIB_CONFIG_JSON_H
