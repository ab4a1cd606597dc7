//===- Nesting.cpp - Keeping MLIR's parser within the stack ---------------===//

#include "mcemm/Support/Nesting.h"

#include "llvm/ADT/StringExtras.h"

std::optional<size_t> mcemm::findExcessNesting(llvm::StringRef text) {
  // What closes each open bracket.
  std::string closers;
  // In an affine expression, each minus sign in a row is a level too.
  size_t negations = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    char c = text[i];
    llvm::StringRef pair = text.substr(i, 2);
    if (pair == "//") {
      i = std::min(text.find_first_of("\r\n", i), text.size());
      continue;
    }
    if (llvm::isSpace(c))
      continue;
    negations = c == '-' ? negations + 1 : 0;

    if (c == '"') {
      for (++i; i < text.size() && text[i] != '"'; ++i)
        i += text[i] == '\\';
    } else if (pair == "->" || pair == "<=") {
      ++i;
    } else if (size_t kind = llvm::StringRef("([{<").find(c);
               kind != llvm::StringRef::npos) {
      closers.push_back(")]}>"[kind]);
    } else if (!closers.empty() && closers.back() == c) {
      closers.pop_back();
    }
    if (closers.size() + negations > kMaxNesting)
      return i;
  }
  return std::nullopt;
}
