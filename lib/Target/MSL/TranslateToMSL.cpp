//===- TranslateToMSL.cpp - The file around the bodies of functions -------===//

#include "mcemm/Target/MSL/TranslateToMSL.h"

#include "MetalPrinter.h"
#include "mlir/IR/Threading.h"

#include <atomic>

using namespace mlir;
using namespace mcemm;
using namespace mcemm::source;

//===----------------------------------------------------------------------===//
// Definitions
//===----------------------------------------------------------------------===//

static std::string printComment(Operation *op) {
  SourceWriter out;
  if (StringRef comment = getComment(op); !comment.empty())
    out.comment(comment);
  return out.take();
}

static std::string printStruct(msl::ParamsType type,
                               const msl::ModulePlan &module) {
  const msl::ModulePlan::Struct &names = module.structs.find(type)->second;
  SourceWriter out;
  out.open("struct " + names.name);
  for (auto [field, name] : llvm::zip(type.getFieldTypes(), names.fields))
    out.line(getMetalDeclarationPrefix(field, module) + name + ";");
  out.close(";");
  return out.take();
}

static std::string printHelper(const msl::ModulePlan::Helper &helper,
                               const msl::ModulePlan &module,
                               std::atomic<bool> &unrolls) {
  func::FuncOp function = helper.function;
  msl::FunctionPlan plan(function, module);
  SmallVector<Expr> parameters;
  for (Value argument : function.getArguments())
    parameters.push_back(
        {getMetalDeclarationPrefix(argument.getType(), module) +
         plan.getVariable(argument)->name});
  std::string result =
      function.getNumResults() == 0
          ? "void "
          : getMetalDeclarationPrefix(function.getResultTypes()[0], module);

  SourceWriter head;
  head.open("static inline " + result + call(helper.name, parameters).text);
  MetalPrinter printer(module, plan);
  std::string body = printer.printBody(function.front());
  if (printer.usesUnrollMacro())
    unrolls = true;
  return printComment(function) + head.take() + body + "}\n";
}

static MSLKernel printKernel(msl::KernelOp op, const msl::ModulePlan &module,
                             std::atomic<bool> &unrolls) {
  msl::FunctionPlan plan(op, module);
  MSLKernel kernel;
  kernel.name = op.getSymName();
  kernel.comment = printComment(op);
  kernel.threads = op.getThreads();
  for (BlockArgument argument : op.getArguments())
    kernel.parameters.push_back(
        {getMetalDeclarationPrefix(argument.getType(), module),
         plan.getVariable(argument)->name,
         "buffer(" + std::to_string(argument.getArgNumber()) + ")"});
  for (const auto &[id, name] : plan.getIds())
    kernel.parameters.push_back({msl::hasAxes(id) ? "uint3 " : "uint ", name,
                                 msl::stringifyId(id).str()});

  MetalPrinter printer(module, plan);
  kernel.body = printer.printBody(op.front());
  kernel.body.shrink_to_fit();
  if (printer.usesUnrollMacro())
    unrolls = true;
  return kernel;
}

void MSLKernel::print(raw_ostream &os) const {
  unsigned limit = getThreadLimit();
  os << comment << "[[max_total_threads_per_threadgroup(" << limit << ")]]\n"
     << "kernel void " << name << "(";
  for (const Parameter &parameter : parameters)
    os << (&parameter == parameters.data() ? "\n    " : ",\n    ")
       << parameter.type << parameter.name << " [[" << parameter.attribute
       << "]]";
  os << ") {\n" << body << "}\n";
}

//===----------------------------------------------------------------------===//
// MSLSource
//===----------------------------------------------------------------------===//

void MSLSource::add(Definition definition) {
  if (names.try_emplace(definition.name, definitions.size()).second)
    definitions.push_back(std::move(definition));
}

void MSLSource::add(MSLKernel kernel) {
  names.try_emplace(kernel.name, std::nullopt);
  kernels.push_back(std::move(kernel));
}

FailureOr<MSLSource> MSLSource::create(ModuleOp module) {
  FailureOr<msl::ModulePlan> plan = msl::ModulePlan::create(module);
  if (failed(plan))
    return failure();

  MSLSource source;
  std::atomic<bool> unrolls = false;
  std::vector<Definition> structs, helpers, definitions;
  for (const auto &[type, params] : plan->structs)
    structs.push_back({params.name,
                       printStruct(cast<msl::ParamsType>(type), *plan),
                       params.firstUser});
  for (const auto &[symbol, helper] : plan->helpers)
    helpers.push_back(
        {helper.name, printHelper(helper, *plan, unrolls), helper.firstUser});
  std::merge(structs.begin(), structs.end(), helpers.begin(), helpers.end(),
             std::back_inserter(definitions),
             [](const auto &lhs, const auto &rhs) {
               return lhs.firstUser < rhs.firstUser;
             });
  for (Definition &definition : definitions)
    source.add(std::move(definition));

  std::vector<MSLKernel> kernels(plan->kernels.size());
  parallelFor(module.getContext(), 0, kernels.size(), [&](size_t i) {
    kernels[i] = printKernel(plan->kernels[i], *plan, unrolls);
  });
  for (MSLKernel &kernel : kernels)
    source.add(std::move(kernel));
  source.version = msl::getLanguageVersion(module);
  source.unrolls = unrolls;
  return source;
}

llvm::Error MSLSource::append(MSLSource &&other) {
  auto clash = [](StringRef name) {
    return llvm::createStringError("two different definitions are called '" +
                                   name + "'");
  };
  for (const Definition &definition : other.definitions)
    if (auto known = names.find(definition.name);
        known != names.end() &&
        (!known->second || definitions[*known->second].text != definition.text))
      return clash(definition.name);
  for (const MSLKernel &kernel : other.kernels)
    if (names.contains(kernel.name))
      return clash(kernel.name);

  for (Definition &definition : other.definitions) {
    definition.firstUser += kernels.size();
    add(std::move(definition));
  }
  for (MSLKernel &kernel : other.kernels)
    add(std::move(kernel));
  version.number = std::max(version.number, other.version.number);
  unrolls |= other.unrolls;
  return llvm::Error::success();
}

void MSLSource::printPreamble(raw_ostream &os) const {
  os << "#if __METAL_VERSION__ < " << version.number << "\n"
     << "#error \"These kernels need Metal " << version.str()
     << " or later.\"\n"
     << "#endif\n\n"
     << "#include <metal_stdlib>\n\n"
     << "using namespace metal;\n";
  if (unrolls)
    os << "\n#define " << msl::kUnrollMacro
       << " _Pragma(\"clang loop unroll(full)\")\n";
}

void MSLSource::printHeader(raw_ostream &os) const {
  printPreamble(os);
  for (const Definition &definition : definitions)
    os << "\n" << definition.text;
}

void MSLSource::print(raw_ostream &os) const {
  os << "// Generated by mcemm.\n\n";
  printPreamble(os);
  auto next = definitions.begin();
  for (auto [position, kernel] : llvm::enumerate(kernels)) {
    for (; next != definitions.end() && next->firstUser == position; ++next)
      os << "\n" << next->text;
    kernel.print(os << "\n");
  }
}

LogicalResult mcemm::translateToMSL(ModuleOp module, raw_ostream &os) {
  FailureOr<MSLSource> source = MSLSource::create(module);
  if (succeeded(source))
    source->print(os);
  return source;
}
