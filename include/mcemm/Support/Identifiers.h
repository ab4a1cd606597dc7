//===- Identifiers.h - Names that can be written into source --------------===//
//
// Internal.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_SUPPORT_IDENTIFIERS_H
#define MCEMM_SUPPORT_IDENTIFIERS_H

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace mcemm {

inline bool isIdentifierChar(char c) { return llvm::isAlnum(c) || c == '_'; }

/// Whether `name` is ASCII letters, digits and `_`, with no digit first.
inline bool isIdentifier(llvm::StringRef name) {
  return !name.empty() && !llvm::isDigit(name.front()) &&
         llvm::all_of(name, isIdentifierChar);
}

/// The runs of ASCII letters and digits in `text`.
inline llvm::SmallVector<llvm::StringRef> splitWords(llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> words;
  while (!(text = text.drop_until(llvm::isAlnum)).empty()) {
    words.push_back(text.take_while(llvm::isAlnum));
    text = text.drop_front(words.back().size());
  }
  return words;
}

} // namespace mcemm

#endif // MCEMM_SUPPORT_IDENTIFIERS_H
