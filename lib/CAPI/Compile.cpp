//===- Compile.cpp - The driver, from C -----------------------------------===//

#include "mcemm-c/Compile.h"

#include "mcemm/Driver/Driver.h"

using namespace mcemm;

namespace {
struct Texts {
  std::string source, manifest;
};
} // namespace

/// `text` must be followed by a zero byte.
static McemmStringRef wrap(llvm::StringRef text) {
  return {text.data(), text.size()};
}

static llvm::StringRef unwrap(McemmStringRef text) {
  return text.length ? llvm::StringRef(text.data, text.length) : "";
}

static CompileOptions &unwrap(McemmOptions options) {
  return *static_cast<CompileOptions *>(options.ptr);
}

static Texts *unwrap(McemmCompilation compilation) {
  return static_cast<Texts *>(compilation.ptr);
}

static McemmSeverity wrap(Message::Severity severity) {
  switch (severity) {
  case Message::Severity::Error:
    return McemmSeverityError;
  case Message::Severity::Warning:
    return McemmSeverityWarning;
  case Message::Severity::Note:
    return McemmSeverityNote;
  case Message::Severity::Remark:
    return McemmSeverityRemark;
  }
  llvm_unreachable("unknown severity");
}

McemmStringRef mcemmGetVersion() { return wrap(getVersion()); }

McemmOptions mcemmOptionsCreate() { return {new CompileOptions}; }

void mcemmOptionsDestroy(McemmOptions options) {
  delete static_cast<CompileOptions *>(options.ptr);
}

void mcemmOptionsSetInputName(McemmOptions options, McemmStringRef name) {
  unwrap(options).fileName = unwrap(name);
}

void mcemmOptionsSetSourceName(McemmOptions options, McemmStringRef name) {
  unwrap(options).output = unwrap(name);
}

void mcemmOptionsSetTarget(McemmOptions options, McemmStringRef target) {
  unwrap(options).target = unwrap(target);
}

void mcemmOptionsSetAlignment(McemmOptions options, uint32_t bytes) {
  unwrap(options).alignBytes = bytes;
}

void mcemmOptionsSetExplain(McemmOptions options, bool explain) {
  unwrap(options).explain = explain;
}

static McemmCompilation compileText(InputKind kind, McemmStringRef text,
                                    McemmOptions given,
                                    McemmDiagnosticHandler handler,
                                    void *userData) {
  CompileOptions options = given.ptr ? unwrap(given) : CompileOptions();
  options.kind = kind;
  // An engine has its own plans for the other cores.
  options.threads = 1;
  std::optional<Compilation> compiled =
      compile(unwrap(text), options, [&](const Message &message) {
        McemmDiagnostic diagnostic = {wrap(message.severity),
                                      wrap(message.file), message.line,
                                      message.column, wrap(message.text)};
        if (handler)
          handler(&diagnostic, userData);
      });
  if (!compiled)
    return {nullptr};
  auto *texts = new Texts{std::move(compiled->source), ""};
  llvm::raw_string_ostream os(texts->manifest);
  manifest::write(compiled->manifest, os);
  return {texts};
}

McemmCompilation mcemmCompileConfig(McemmStringRef text, McemmOptions options,
                                    McemmDiagnosticHandler handler,
                                    void *userData) {
  return compileText(InputKind::Config, text, options, handler, userData);
}

McemmCompilation mcemmCompileMLIR(McemmStringRef text, McemmOptions options,
                                  McemmDiagnosticHandler handler,
                                  void *userData) {
  return compileText(InputKind::MLIR, text, options, handler, userData);
}

McemmStringRef mcemmCompilationGetSource(McemmCompilation compilation) {
  return compilation.ptr ? wrap(unwrap(compilation)->source) : wrap("");
}

McemmStringRef mcemmCompilationGetManifest(McemmCompilation compilation) {
  return compilation.ptr ? wrap(unwrap(compilation)->manifest) : wrap("");
}

void mcemmCompilationDestroy(McemmCompilation compilation) {
  delete unwrap(compilation);
}
