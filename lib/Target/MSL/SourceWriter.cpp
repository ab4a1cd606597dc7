//===- SourceWriter.cpp - Indented lines that fit the page ----------------===//

#include "SourceWriter.h"

#include "Expr.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace mcemm::source;

constexpr size_t kIndent = 2, kContinuationIndent = 4;

size_t SourceWriter::getIndent() const {
  return std::min(depth * kIndent, kColumns / 2);
}

void SourceWriter::write(size_t indent, StringRef content) {
  if (std::exchange(wantsEmptyLine, false))
    text += '\n';
  isAtBlockStart = false;
  text.append(indent, ' ').append(content) += '\n';
}

void SourceWriter::open(StringRef head) {
  line(head.str() + " {");
  ++depth;
  isAtBlockStart = true;
}

void SourceWriter::reopen(StringRef head) {
  --depth;
  wantsEmptyLine = false;
  open("} " + head.str());
}

void SourceWriter::close(StringRef suffix) {
  --depth;
  wantsEmptyLine = false;
  line("}" + suffix.str());
}

//===----------------------------------------------------------------------===//
// Long lines
//===----------------------------------------------------------------------===//

namespace {
/// A space at which a line may be broken.
struct Break {
  size_t position;
  /// How many brackets are open there, and where the innermost one's text
  /// starts.
  size_t depth, bracket;
  Precedence precedence;

  bool isTighterThan(const Break &other) const {
    return std::tie(depth, precedence) >
           std::tie(other.depth, other.precedence);
  }
};
} // namespace

/// Printed code holds no strings, and has spaces round each binary operator.
static SmallVector<Break> findBreaks(StringRef code) {
  SmallVector<Break> breaks;
  SmallVector<size_t> brackets = {0};
  size_t wordStart = 0;
  for (auto [position, c] : enumerate(code)) {
    if (c == '(' || c == '[') {
      brackets.push_back(position + 1);
    } else if (c == ')' || c == ']') {
      brackets.pop_back();
    } else if (c == ' ') {
      StringRef word = code.slice(wordStart, position);
      std::optional<Precedence> precedence =
          word.ends_with(",") || word.ends_with(";") ? Precedence::Comma
                                                     : getPrecedence(word);
      // `?` and `:` start a line; other operators end one.
      if (precedence)
        breaks.push_back(
            {precedence == Precedence::Conditional ? wordStart - 1 : position,
             brackets.size(), brackets.back(), *precedence});
      wordStart = position + 1;
    }
  }
  return breaks;
}

void SourceWriter::line(StringRef code) {
  size_t indent = getIndent();
  if (indent + code.size() <= kColumns)
    return write(indent, code);

  SmallVector<Break> breaks = findBreaks(code);
  ArrayRef<Break> ahead = breaks;
  // Where each line so far starts in `code`, and its indent.
  SmallVector<std::pair<size_t, size_t>> lines = {{0, indent}};
  size_t start = 0;
  while (indent + code.size() - start > kColumns && !ahead.empty()) {
    const Break *best = ahead.begin();
    for (const Break &candidate : ahead) {
      if (indent + candidate.position - start > kColumns)
        break;
      // A break after `=` gains little unless the rest then fits.
      bool isIdle =
          best->precedence == Precedence::Assignment &&
          indent + kContinuationIndent + code.size() - best->position >
              kColumns + 1;
      if (isIdle || !candidate.isTighterThan(*best))
        best = &candidate;
    }
    write(indent, code.slice(start, best->position));
    start = best->position + 1;
    ahead = ArrayRef(best + 1, ahead.end());

    // Line up under the open bracket, if that leaves room.
    auto [lineStart, lineIndent] = *std::prev(partition_point(
        lines, [&](auto line) { return line.first <= best->bracket; }));
    indent = lineIndent + best->bracket - lineStart;
    if (best->depth == 1 || indent > kColumns / 2)
      indent =
          getIndent() + kContinuationIndent * std::min<size_t>(best->depth, 2);
    lines.emplace_back(start, indent);
  }
  write(indent, code.drop_front(start));
}

//===----------------------------------------------------------------------===//
// Comments
//===----------------------------------------------------------------------===//

/// Leaves printable ASCII only, and no trigraph.
static std::string toCommentText(StringRef line) {
  std::string text;
  for (char c : line) {
    bool continuesCharacter = (c & 0xC0) == 0x80;
    if (continuesCharacter)
      continue;
    c = isPrint(c) ? c : isSpace(c) ? ' ' : '?';
    if (StringRef(text).ends_with("??") && StringRef("=/'()!<>-").contains(c))
      text += ' ';
    text += c;
  }
  return text;
}

void SourceWriter::comment(StringRef words) {
  size_t width = kColumns - getIndent() - StringRef("// .").size();
  for (StringRef paragraph : split(words.rtrim(), '\n')) {
    std::string safe = toCommentText(paragraph);
    StringRef rest = StringRef(safe).rtrim();
    std::string margin = " ";
    size_t hang = std::min(rest.size() - rest.ltrim().size(), width / 2);
    do {
      size_t room = width + 1 - margin.size();
      size_t end =
          rest.size() <= room ? rest.size() : rest.rfind(' ', room + 1);
      if (end == StringRef::npos || end < hang)
        end = rest.find(' ', room);
      StringRef part = rest.take_front(end).rtrim();
      // A backslash would join the next line of source to the comment.
      write(getIndent(), "//" + (part.empty() ? "" : margin + part.str()) +
                             (part.ends_with("\\") ? "." : ""));
      rest = rest.substr(end).ltrim();
      margin.assign(hang + 1, ' ');
    } while (!rest.empty());
  }
}
