//===- ModulePlan.cpp - The order and names of what is at file scope ------===//

#include "Naming.h"
#include "mcemm/Dialect/PTX/IR/PTX.h"

using namespace mlir;
using namespace mcemm::msl;

static SmallVector<func::CallOp> getCalls(Operation *function) {
  SmallVector<func::CallOp> calls;
  function->walk([&](func::CallOp call) { calls.push_back(call); });
  return calls;
}

/// The callees of `helper` must be in `plan`.
static bool isExpression(func::FuncOp helper, const ModulePlan &plan) {
  WalkResult walk = helper.walk([&](Operation *op) {
    auto call = dyn_cast<func::CallOp>(op);
    bool isQuiet = call ? plan.getCallee(call).isExpression
                        : !isa<StoreOp, PrefetchOp, MatrixFillOp, MatrixLoadOp,
                               MatrixStoreOp, MatrixMmaOp, BarrierOp, SimdSumOp,
                               SimdShuffleOp, SimdShuffleXorOp>(op) &&
                              !mcemm::ptx::isInstruction(op);
    return isQuiet ? WalkResult::advance() : WalkResult::interrupt();
  });
  return !walk.wasInterrupted();
}

/// Adds the helpers that `kernel` needs, depth first.
static LogicalResult addHelpers(KernelOp kernel, const SymbolTable &symbols,
                                NameScope &names, ModulePlan &plan) {
  llvm::MapVector<Operation *, SmallVector<func::CallOp>> path;
  auto enter = [&](Operation *function) {
    return path
        .try_emplace(function,
                     llvm::to_vector(llvm::reverse(getCalls(function))))
        .second;
  };
  enter(kernel);
  while (!path.empty()) {
    auto &[function, calls] = path.back();
    if (calls.empty()) {
      if (auto helper = dyn_cast<func::FuncOp>(function))
        plan.helpers.insert(
            {helper.getSymNameAttr(),
             {helper, names.claim(helper.getSymName()),
              isExpression(helper, plan), plan.kernels.size()}});
      path.pop_back();
      continue;
    }
    func::CallOp call = calls.pop_back_val();
    StringAttr callee = call.getCalleeAttr().getAttr();
    if (!plan.helpers.contains(callee) && !enter(symbols.lookup(callee)))
      return call.emitOpError() << "is recursive, which a kernel cannot be";
  }
  return success();
}

static void addStruct(ParamsType type, NameScope &names, ModulePlan &plan) {
  if (plan.types.contains(type))
    return;
  ModulePlan::NamedType &named = plan.types[type];
  named.name = names.claim(type.getName().empty() ? "Params" : type.getName());
  named.firstUser = plan.kernels.size();
  NameScope fields(isLegalLocalName);
  for (StringAttr field : type.getFieldNames())
    named.fields.push_back(fields.claim(field));
}

/// Gives `!msl.tensor<device f16>` the name "DeviceF16Tensor".
static void addTensor(TensorViewType type, NameScope &names, ModulePlan &plan) {
  if (plan.types.contains(type))
    return;
  std::string element;
  llvm::raw_string_ostream(element) << type.getElementType();
  StringRef space =
      type.getAddressSpace() == AddressSpace::Device ? "Device" : "Threadgroup";
  std::string name = space.str() + StringRef(element).upper() + "Tensor";
  if (type.getRows())
    name += "Of" + std::to_string(type.getRows()) + "Rows";
  if (type.getColumns())
    name += "Of" + std::to_string(type.getColumns()) + "Columns";
  plan.types[type] = {names.claim(name), {}, plan.kernels.size()};
}

FailureOr<ModulePlan> ModulePlan::create(ModuleOp module) {
  if (failed(verifyPrintable(module)))
    return failure();

  ModulePlan plan;

  llvm::StringSet<> kernelNames;
  for (auto kernel : module.getOps<KernelOp>())
    kernelNames.insert(kernel.getSymName());

  SymbolTable symbols(module);
  auto isFreeInCUDA = [](StringRef name) {
    return isLegalName(name) && !isTakenInCUDA(name);
  };
  NameScope names(getLanguageOf(module) == mcemm::Language::CUDA ? +isFreeInCUDA
                                                                 : isLegalName,
                  &kernelNames);
  for (auto kernel : module.getOps<KernelOp>()) {
    for (Type type : kernel.getArgumentTypes())
      if (auto params = dyn_cast<ParamsType>(type))
        addStruct(params, names, plan);
    kernel.walk([&](CooperativeTensorOp destination) {
      addTensor(destination.getLeft(), names, plan);
      addTensor(destination.getRight(), names, plan);
    });
    if (failed(addHelpers(kernel, symbols, names, plan)))
      return failure();
    plan.kernels.push_back(kernel);
  }

  for (const auto &[type, definition] : plan.types)
    plan.globalNames.insert(definition.name);
  for (const auto &[symbol, helper] : plan.helpers)
    plan.globalNames.insert(helper.name);
  return plan;
}
