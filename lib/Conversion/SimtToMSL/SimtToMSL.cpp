//===- SimtToMSL.cpp - The last conversion --------------------------------===//

#include "mcemm/Conversion/SimtToMSL/Passes.h"
#include "mcemm/Dialect/PTX/IR/PTX.h"
#include "mcemm/Dialect/Simt/Transforms/Passes.h"

#include "Lowering.h"
#include "mcemm/Support/Hints.h"

#include "mlir/Dialect/Math/IR/Math.h"

namespace mcemm {
#define GEN_PASS_DEF_CONVERTGEMMTOMSLPASS
#include "mcemm/Conversion/SimtToMSL/Passes.h.inc"
} // namespace mcemm

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;
using namespace mcemm::simt;

/// Checks that `launch` has the form that `--outline-kernels` gives it.
static LogicalResult checkLaunch(gpu::LaunchFuncOp launch,
                                 gpu::GPUFuncOp kernel, ProgramOp program) {
  auto scalars = llvm::to_vector(launch.getKernelOperands());
  scalars.erase(scalars.begin(), llvm::find_if(scalars, [](Value operand) {
                  return !operand.getDefiningOp<BufferOp>();
                }));
  while (!scalars.empty() && scalars.back().getDefiningOp<ptx::EncodeMapOp>())
    scalars.pop_back();
  auto params = llvm::to_vector_of<Value>(program.getOps<ParamOp>());
  if (!kernel || !kernel.getKnownBlockSize() ||
      !kernel.getBody().hasOneBlock() ||
      kernel.getNumArguments() != kernel.front().getNumArguments() ||
      (!scalars.empty() && scalars != params))
    return launch.emitOpError(
        "must pass buffers, then all parameters or none, to "
        "a kernel of one block with a known_block_size");
  return success();
}

/// Moves the functions that the kernels of `source` call to the module.
static LogicalResult adoptFunctions(gpu::GPUModuleOp source, Helpers &helpers) {
  for (auto function : llvm::to_vector(source.getOps<func::FuncOp>())) {
    auto name =
        StringAttr::get(source.getContext(), getLegalName(function.getName()));
    if (name != function.getNameAttr())
      (void)SymbolTable::replaceAllSymbolUses(function, name, source);
    function.setName(name);
    function->remove();
    if (failed(helpers.adopt(function, source)))
      return failure();
  }
  return success();
}

/// Ends each branch that has a barrier with another. PoCL 3.1 has been seen to
/// run the guarded stores at the end of such a branch for every thread.
static void closeBranchesWithBarriers(gpu::GPUFuncOp kernel) {
  for (scf::IfOp branch : collect<scf::IfOp>(kernel)) {
    Block *block = branch.thenBlock();
    if (block->walk([](gpu::BarrierOp) { return WalkResult::interrupt(); })
            .wasInterrupted()) {
      KernelBuilder b(block->getTerminator());
      gpu::BarrierOp::create(b);
    }
  }
}

/// The languages' own `clamp` would drop a NaN.
static void expandClamps(Operation *root) {
  for (math::ClampFOp clamp : collect<math::ClampFOp>(root)) {
    KernelBuilder b(clamp);
    Value below = arith::MinimumFOp::create(b, clamp.getValue(), clamp.getMax(),
                                            clamp.getFastmath());
    auto above = arith::MaximumFOp::create(b, below, clamp.getMin(),
                                           clamp.getFastmath());
    copyHints(clamp, above);
    clamp.replaceAllUsesWith(above.getResult());
    clamp.erase();
  }
}

/// Leaves the kernels of `source` with flat buffers, and only the arithmetic
/// that their language has.
static LogicalResult prepareKernels(gpu::GPUModuleOp source, Helpers &helpers,
                                    Language language) {
  expandClamps(source);
  if (failed(hoistAddresses(source)) ||
      failed(lowerScalarTypes(source, helpers)))
    return failure();
  if (language == Language::CUDA)
    scalarizeVectors(source);
  return adoptFunctions(source, helpers);
}

LogicalResult simt::convertSimtToMSL(ModuleOp module, AddPatterns addPatterns) {
  if (failed(outlineKernels(module, /*strict=*/false)))
    return failure();
  SmallVector<ProgramOp> programs = llvm::to_vector(module.getOps<ProgramOp>());
  if (programs.empty())
    return success();

  const Target &target = getTarget(programs.front());
  module->setAttr(msl::kTargetAttr,
                  StringAttr::get(module.getContext(), target.name));
  SymbolTableCollection symbols;
  Helpers helpers(module);
  KernelTypeConverter types;
  RewritePatternSet added(module.getContext());
  addPatterns(types, helpers, added);
  FrozenRewritePatternSet patterns(std::move(added));
  SetVector<Operation *> sources;
  for (ProgramOp program : programs) {
    if (&getTarget(program) != &target)
      return emitError(program.getLoc())
             << "a file has one target, but this is for "
             << getTarget(program).name << " and an earlier function for "
             << target.name;
    SmallVector<msl::KernelOp> kernels;
    DenseMap<Attribute, msl::KernelOp> converted;
    for (gpu::LaunchFuncOp launch : program.getOps<gpu::LaunchFuncOp>()) {
      if (msl::KernelOp shared = converted.lookup(launch.getKernel())) {
        kernels.push_back(shared);
        continue;
      }
      auto kernel =
          symbols.lookupSymbolIn<gpu::GPUFuncOp>(module, launch.getKernel());
      if (failed(checkLaunch(launch, kernel, program)))
        return failure();
      auto source = kernel->getParentOfType<gpu::GPUModuleOp>();
      if (sources.insert(source) &&
          failed(prepareKernels(source, helpers, target.language)))
        return failure();
      if (target.language == Language::OpenCL)
        closeBranchesWithBarriers(kernel);
      kernels.push_back(moveToKernel(kernel, getParamsType(program)));
      converted[launch.getKernel()] = kernels.back();
      if (failed(helpers.adopt(kernels.back(), source)) ||
          failed(convertKernel(kernels.back(), types, patterns)))
        return failure();
      if (target.name != kOpenCLProcessorTarget)
        shareTables(kernels.back());
      if (target.startsEarly)
        awaitEarlierKernels(kernels.back());
    }
    if (failed(lowerProgram(program, kernels)))
      return failure();
    program.erase();
  }

  for (Operation *source : sources)
    source->erase();
  if (module.getOps<gpu::GPUModuleOp>().empty())
    module->removeAttr(gpu::GPUDialect::getContainerModuleAttrName());
  module->removeAttr(kTargetAttr);
  return success();
}

namespace {
struct ConvertGemmToMSL
    : mcemm::impl::ConvertGemmToMSLPassBase<ConvertGemmToMSL> {
  void runOnOperation() override {
    if (failed(convertSimtToMSL(getOperation())))
      signalPassFailure();
  }
};
} // namespace
