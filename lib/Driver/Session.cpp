//===- Session.cpp - A context and a pipeline, for one thread -------------===//

#include "Session.h"

#include "mcemm/Conversion/Passes.h"
#include "mcemm/Pipelines/Pipelines.h"
#include "mcemm/Registration.h"
#include "mcemm/Target/Manifest/TranslateToManifest.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::driver;

Session::Session(const CompileOptions &options)
    : options(options), context(MLIRContext::Threading::DISABLED),
      pipeline(&context, ModuleOp::getOperationName()) {
  DialectRegistry registry;
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler(
      [this](Diagnostic &diagnostic) { record(diagnostic); });

  // A config's schedules are chosen and explained before there is any IR, and
  // that IR is our own, so verifying it after every pass would find nothing.
  bool isMLIR = options.kind == InputKind::MLIR;
  GemmToMSLOptions pipelineOptions;
  pipelineOptions.strict = true;
  pipelineOptions.explain = isMLIR && options.explain;
  buildGemmToMSLPipeline(pipeline, pipelineOptions);
  pipeline.enableVerifier(isMLIR);
}

static Message::Severity convert(DiagnosticSeverity severity) {
  switch (severity) {
  case DiagnosticSeverity::Error:
    return Message::Severity::Error;
  case DiagnosticSeverity::Warning:
    return Message::Severity::Warning;
  case DiagnosticSeverity::Note:
    return Message::Severity::Note;
  case DiagnosticSeverity::Remark:
    return Message::Severity::Remark;
  }
  llvm_unreachable("unknown severity");
}

void Session::record(const Diagnostic &diagnostic) {
  Message message{convert(diagnostic.getSeverity()), options.fileName, 0, 0,
                  diagnostic.str()};
  if (auto place = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>()) {
    message.file = place.getFilename().str();
    message.line = place.getLine();
    message.column = place.getColumn();
  }
  messages.push_back(std::move(message));
  for (const Diagnostic &note : diagnostic.getNotes())
    record(note);
}

LogicalResult Session::import(ModuleOp module) {
  PassManager passes(&context, ModuleOp::getOperationName());
  ConvertLinalgToGemmOptions importOptions;
  importOptions.strict = true;
  passes.addPass(createConvertLinalgToGemm(importOptions));
  return passes.run(module);
}

std::optional<Translation> Session::translate(ModuleOp module) {
  if (failed(pipeline.run(module)))
    return std::nullopt;
  FailureOr<MSLSource> source = MSLSource::create(module);
  if (failed(source))
    return std::nullopt;
  FailureOr<manifest::Manifest> manifest = buildManifest(module, "");
  if (failed(manifest))
    return std::nullopt;
  return Translation{std::move(*source), std::move(*manifest)};
}

std::string driver::print(ModuleOp module) {
  std::string text;
  llvm::raw_string_ostream os(text);
  module.print(os);
  return text;
}
