//===- host-compiler.cpp - A compiler that embeds mcemm -------------------===//
//
// Hands the products of a linalg module to mcemm and keeps the rest. Writes
// kernels.metal and kernels.manifest.json, and prints what is left to compile.
//
//===----------------------------------------------------------------------===//

#include "mcemm/Conversion/Passes.h"
#include "mcemm/Pipelines/Pipelines.h"
#include "mcemm/Pipelines/SplitKernels.h"
#include "mcemm/Registration.h"
#include "mcemm/Target/MSL/TranslateToMSL.h"
#include "mcemm/Target/Manifest/TranslateToManifest.h"

#include "mlir/Parser/Parser.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;

static LogicalResult writeKernels(ModuleOp module) {
  std::string source;
  llvm::raw_string_ostream sourceStream(source);
  auto manifest = mcemm::buildManifest(module, "kernels.metal");
  if (failed(manifest) || failed(mcemm::translateToMSL(module, sourceStream)))
    return failure();

  llvm::Error error = llvm::joinErrors(
      llvm::writeToOutput("kernels.metal",
                          [&](raw_ostream &os) {
                            os << source;
                            return llvm::Error::success();
                          }),
      llvm::writeToOutput("kernels.manifest.json", [&](raw_ostream &os) {
        mcemm::manifest::write(*manifest, os);
        return llvm::Error::success();
      }));
  if (error)
    return emitError(module.getLoc(), toString(std::move(error)));
  return success();
}

int main(int argc, char **argv) {
  if (argc != 2) {
    llvm::errs() << "usage: host-compiler MODEL.mlir\n";
    return 1;
  }
  DialectRegistry registry;
  mcemm::registerDialects(registry);
  MLIRContext context(registry);
  context.printOpOnDiagnostic(false);
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler diagnostics(sources, &context);
  auto module = parseSourceFile<ModuleOp>(argv[1], sources, &context);
  if (!module)
    return 1;

  PassManager passes(&context);
  mcemm::ConvertLinalgToGemmOptions import;
  import.explain = true;
  passes.addPass(mcemm::createConvertLinalgToGemm(import));
  mcemm::buildGemmToMSLPipeline(passes);
  if (failed(passes.run(*module)) ||
      failed(writeKernels(*mcemm::takeKernels(*module))))
    return 1;

  // Each declaration left here stands for the manifest's kernel of that name.
  module->print(llvm::outs());
  return 0;
}
