//===- TranslateToMSL.cpp - The file around the bodies of functions -------===//

#include "mcemm/Target/MSL/TranslateToMSL.h"
#include "mcemm/Dialect/PTX/IR/PTX.h"

#include "FileSyntax.h"
#include "mcemm/Support/Hints.h"
#include "mlir/IR/Threading.h"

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

static const FileSyntax &getSyntax(msl::LanguageVersion version) {
  constexpr std::array kGetters{getMetalSyntax, getOpenCLSyntax, getCUDASyntax};
  return kGetters[size_t(version.language)]();
}

static std::pair<std::string, Needs>
printHelper(const msl::ModulePlan::Helper &helper,
            const msl::ModulePlan &module, const FileSyntax &syntax) {
  func::FuncOp function = helper.function;
  msl::FunctionPlan plan(function, module);
  std::unique_ptr<StatementPrinter> printer =
      syntax.createPrinter(module, plan);
  SmallVector<Expr> parameters;
  for (Value argument : function.getArguments())
    parameters.push_back({printer->getDeclarationPrefix(argument.getType()) +
                          plan.getVariable(argument)->name});
  std::string result =
      function.getNumResults() == 0
          ? "void "
          : printer->getDeclarationPrefix(function.getResultTypes()[0]);

  SourceWriter head;
  head.open(printer->getQualifiers() + result +
            call(helper.name, parameters).text);
  std::string body = printer->printBody(function.front());
  return {printComment(function) + head.take() + body + "}\n",
          printer->takeNeeds()};
}

static std::pair<MSLKernel, Needs> printKernel(msl::KernelOp op,
                                               const msl::ModulePlan &module,
                                               const FileSyntax &syntax) {
  msl::FunctionPlan plan(op, module);
  std::unique_ptr<StatementPrinter> printer =
      syntax.createPrinter(module, plan);
  MSLKernel kernel;
  kernel.name = op.getSymName();
  kernel.comment = printComment(op);
  if (uint64_t bytes = op.getThreadgroupMemoryBytes();
      bytes > 0 && msl::getLanguageOf(op) == Language::CUDA)
    kernel.comment += "// It needs " + std::to_string(bytes) +
                      " bytes of dynamic shared memory.\n";
  kernel.threads = op.getThreads();
  kernel.cluster = op.getCluster();
  // Unless it is told so, NVIDIA's compiler delays loads to make room for a
  // second threadgroup, even of so many threads with their sums.
  op.walk([&](Operation *inner) {
    kernel.takesAllRegisters |=
        isa<ptx::SetRegistersOp>(inner) ||
        (isa<ptx::MmaOp>(inner) && kernel.threads > 256);
  });
  for (BlockArgument argument : op.getArguments())
    kernel.parameters.push_back(
        {printer->getDeclarationPrefix(argument.getType()),
         plan.getVariable(argument)->name,
         "buffer(" + std::to_string(argument.getArgNumber()) + ")"});
  for (const auto &[id, name] : plan.getIds())
    syntax.declareId(kernel, id, name);
  kernel.body += printer->printBody(op.front());
  kernel.body.shrink_to_fit();
  return {std::move(kernel), printer->takeNeeds()};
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
  source.version = msl::getLanguageVersion(module);
  const FileSyntax &syntax = getSyntax(source.version);
  std::vector<std::pair<MSLKernel, Needs>> kernels(plan->kernels.size());
  parallelFor(module.getContext(), 0, kernels.size(), [&](size_t i) {
    kernels[i] = printKernel(plan->kernels[i], *plan, syntax);
  });

  auto define = [&](std::string name, std::string text) {
    source.add(
        Definition{std::move(name), std::move(text), source.kernels.size()});
  };
  auto provide = [&](const Needs &needs) {
    source.unrolls |= needs.unrolls;
    for (const auto &[name, text] : needs.functions)
      define(name, text);
  };
  auto types = plan->types.getArrayRef();
  auto helpers = plan->helpers.getArrayRef();
  auto takeDue = [&](auto &pending) {
    auto due = pending.take_while([&](const auto &entry) {
      return entry.second.firstUser == source.kernels.size();
    });
    pending = pending.drop_front(due.size());
    return due;
  };
  for (auto &[kernel, needs] : kernels) {
    for (const auto &[type, named] : takeDue(types))
      define(named.name, syntax.printType(type, *plan));
    for (const auto &[symbol, helper] : takeDue(helpers)) {
      auto [text, ownNeeds] = printHelper(helper, *plan, syntax);
      provide(ownNeeds);
      define(helper.name, std::move(text));
    }
    provide(needs);
    source.add(std::move(kernel));
  }
  return source;
}

llvm::Error MSLSource::append(MSLSource &&other) {
  auto clash = [](StringRef name) {
    return llvm::createStringError("two different definitions are called '" +
                                   name + "'");
  };
  if (!kernels.empty() && version.language != other.version.language)
    return llvm::createStringError("two languages cannot share a file");
  for (const Definition &definition : other.definitions)
    if (auto known = names.find(definition.name);
        known != names.end() &&
        (!known->second || definitions[*known->second].text != definition.text))
      return clash(definition.name);
  for (const MSLKernel &kernel : other.kernels)
    if (names.contains(kernel.name))
      return clash(kernel.name);

  if (kernels.empty())
    version = other.version;
  for (Definition &definition : other.definitions) {
    definition.firstUser += kernels.size();
    add(std::move(definition));
  }
  for (MSLKernel &kernel : other.kernels)
    add(std::move(kernel));
  version.number = std::max(version.number, other.version.number);
  version.hasF64 |= other.version.hasF64;
  unrolls |= other.unrolls;
  return llvm::Error::success();
}

void MSLSource::printHeader(raw_ostream &os) const {
  getSyntax(version).printPreamble(os, version, unrolls);
  for (const Definition &definition : definitions)
    os << "\n" << definition.text;
}

void MSLSource::print(raw_ostream &os) const {
  os << "// Generated by mcemm.\n\n";
  getSyntax(version).printPreamble(os, version, unrolls);
  auto next = definitions.begin();
  for (auto [position, kernel] : llvm::enumerate(kernels)) {
    for (; next != definitions.end() && next->firstUser == position; ++next)
      os << "\n" << next->text;
    getSyntax(version).printKernel(os << "\n", kernel);
  }
}

LogicalResult mcemm::translateToSource(ModuleOp module, raw_ostream &os,
                                       Language language) {
  FailureOr<MSLSource> source = MSLSource::create(module);
  if (failed(source))
    return failure();
  if (Language own = source->getLanguageVersion().language; own != language)
    return emitError(module.getLoc())
           << "the module's target is " << msl::getTargetName(module)
           << ", whose language is " << getLanguageName(own);
  source->print(os);
  return success();
}
