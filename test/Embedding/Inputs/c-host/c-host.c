// Compiles standard input with MLIR's C API, and prints source and manifest.

#include <mcemm-c/IR.h>
#include <mlir-c/Pass.h>

#include <stdio.h>

static MlirStringRef ref(const char *text) {
  return mlirStringRefCreateFromCString(text);
}

static void print(MlirStringRef text, void *stream) {
  fwrite(text.data, 1, text.length, stream);
}

static bool loads(MlirDialectHandle handle, const char *op) {
  MlirContext context = mlirContextCreate();
  mlirDialectHandleLoadDialect(handle, context);
  bool isKnown = mlirContextIsRegisteredOperation(context, ref(op));
  mlirContextDestroy(context);
  return isKnown;
}

int main(void) {
  if (!loads(mlirGetDialectHandle__gemm__(), "gemm.matmul") ||
      !loads(mlirGetDialectHandle__msl__(), "msl.kernel"))
    return 1;

  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mcemmRegisterDialects(registry);
  // A host cannot know whether another of its libraries has done this.
  mcemmRegisterPasses();
  mcemmRegisterPasses();
  MlirContext context = mlirContextCreateWithRegistry(registry, false);

  static char text[1 << 16];
  size_t length = fread(text, 1, sizeof text - 1, stdin);
  MlirModule module =
      mlirModuleCreateParse(context, mlirStringRefCreate(text, length));
  MlirPassManager passes = mlirPassManagerCreate(context);
  if (mlirModuleIsNull(module) ||
      mlirLogicalResultIsFailure(mlirOpPassManagerAddPipeline(
          mlirPassManagerGetAsOpPassManager(passes),
          ref("convert-linalg-to-gemm,gemm-to-msl-pipeline"), print, stderr)) ||
      mlirLogicalResultIsFailure(
          mlirPassManagerRunOnOp(passes, mlirModuleGetOperation(module))))
    return 1;

  MlirModule kernels = mcemmTakeKernels(module);
  if (mlirLogicalResultIsFailure(mcemmTranslateToMSL(kernels, print, stdout)) ||
      mlirLogicalResultIsFailure(
          mcemmTranslateToManifest(kernels, ref("mlp.metal"), print, stdout)))
    return 1;

  mlirModuleDestroy(kernels);
  mlirModuleDestroy(module);
  mlirPassManagerDestroy(passes);
  mlirContextDestroy(context);
  mlirDialectRegistryDestroy(registry);
  return 0;
}
