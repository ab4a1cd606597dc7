//===- Kernels.cpp - A kernel's interface and Metal's limits on it --------===//

#include "Compiler.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace clang;
using namespace mcemm::runner;
using namespace mcemm::runner::standin;
using llvm::formatv;

static constexpr uint64_t kMaxThreads = 1024;
static constexpr uint64_t kMaxThreadgroupBytes = 32768;
static constexpr uint64_t kMaxBuffers = 31;
static constexpr uint64_t kMaxConstantBuffersOnMac2 = 14;

ArrayRef<ThreadAttribute> standin::getThreadAttributes() {
  // mcemm_prelude.h defines their values.
  static constexpr ThreadAttribute kAttributes[] = {
      {"dispatch_simdgroups_per_threadgroup", false},
      {"dispatch_threads_per_threadgroup", true},
      {"simdgroup_index_in_threadgroup", false},
      {"simdgroups_per_threadgroup", false},
      {"thread_execution_width", false},
      {"thread_index_in_simdgroup", false},
      {"thread_index_in_threadgroup", false},
      {"thread_position_in_grid", true},
      {"thread_position_in_threadgroup", true},
      {"threadgroup_position_in_grid", true},
      {"threadgroups_per_grid", true},
      {"threads_per_grid", true},
      {"threads_per_simdgroup", false},
      {"threads_per_threadgroup", true}};
  return kAttributes;
}

const AnnotateAttr *standin::findAttribute(const Decl *decl, StringRef name) {
  for (const auto *attribute : decl->specific_attrs<AnnotateAttr>())
    if (attribute->getAnnotation() == name)
      return attribute;
  return nullptr;
}

std::string standin::getHostName(const FunctionDecl *kernel) {
  const AnnotateAttr *name = findAttribute(kernel, "host_name");
  if (name && name->args_size() == 1)
    if (auto *text =
            dyn_cast<StringLiteral>((*name->args_begin())->IgnoreParenCasts()))
      return text->getBytes().str();
  return kernel->getQualifiedNameAsString();
}

static bool isIn(QualType type, AddressSpace space) {
  return type.getAddressSpace() == getLangASFromTargetAS(space);
}

namespace {

/// The type of a built-in value: a scalar has one component.
struct IndexType {
  QualType element;
  uint64_t components = 1;

  explicit IndexType(QualType type)
      : element(type.getCanonicalType().getUnqualifiedType()) {
    auto *vector = dyn_cast_if_present<ClassTemplateSpecializationDecl>(
        type->getAsCXXRecordDecl());
    if (vector && vector->getQualifiedNameAsString() == "metal::vec") {
      element = vector->getTemplateArgs()[0].getAsType();
      components = vector->getTemplateArgs()[1].getAsIntegral().getZExtValue();
    }
  }
};

class KernelChecker {
public:
  KernelChecker(ASTContext &context, const Dialect &dialect,
                const Request &request, const FunctionDecl *kernel)
      : context(context), dialect(dialect), request(request), kernel(kernel) {}

  Signature checkInterface() {
    if (!kernel->getReturnType()->isVoidType())
      report(kernel, "a kernel must return void");
    if (isa<CXXMethodDecl>(kernel) || kernel->isStatic())
      report(kernel, "a kernel cannot be static or a member of a class");
    if (getHostName(kernel) == "main")
      report(kernel, "a kernel cannot be called 'main'");
    if (findAttribute(kernel, "required_threads_per_threadgroup") &&
        dialect.version < 400)
      report(kernel, "required_threads_per_threadgroup needs Metal 4.0");
    std::optional<uint64_t> cap = getThreadCap();
    if (cap && (*cap == 0 || *cap > kMaxThreads))
      report(kernel, formatv("the kernel allows {0} threads in a threadgroup, "
                             "but the limit is from 1 to {1}",
                             *cap, kMaxThreads));
    checkThreadgroupMemory();

    Signature signature{kernel, {}, {}};
    for (const ParmVarDecl *parameter : kernel->parameters())
      signature.parameters.push_back(checkParameter(parameter));
    checkAttributesAgree();
    if (request.target == "mac2" && numConstant > kMaxConstantBuffersOnMac2)
      report(kernel, formatv("the kernel has {0} constant buffers, but the "
                             "limit on mac2 is {1}",
                             numConstant, kMaxConstantBuffersOnMac2));
    return signature;
  }

  void checkDispatch(const Signature &signature,
                     const Request::Dispatch &dispatch) {
    uint64_t threads = 1;
    for (uint64_t side : dispatch.threads)
      threads = llvm::SaturatingMultiply(threads, side);
    uint64_t limit = getThreadCap().value_or(kMaxThreads);
    if (threads == 0 || threads > limit)
      report(kernel, formatv("the manifest launches {0} threads in a "
                             "threadgroup, but the limit is from 1 to {1}",
                             threads, limit));
    if (dispatch.numBindings > kMaxBuffers)
      report(kernel, formatv("the manifest binds {0} buffers, but the limit is "
                             "{1}",
                             dispatch.numBindings, kMaxBuffers));
    for (auto [decl, parameter] :
         zip_equal(kernel->parameters(), signature.parameters))
      if (parameter.buffer && *parameter.buffer >= dispatch.numBindings)
        report(decl, formatv("the manifest binds nothing at buffer index {0}",
                             *parameter.buffer));
  }

private:
  void report(const Decl *decl, const Twine &message) {
    reportError(context.getDiagnostics(), decl->getLocation(), message);
  }

  /// The argument of an attribute, if the declaration has it.
  std::optional<uint64_t> getNumber(const Decl *decl, StringRef name) {
    const AnnotateAttr *attribute = findAttribute(decl, name);
    if (!attribute)
      return std::nullopt;
    Expr::EvalResult result;
    if (attribute->args_size() == 1 && (*attribute->args_begin())
                                           ->IgnoreImplicit()
                                           ->EvaluateAsInt(result, context))
      return result.Val.getInt().getLimitedValue();
    report(decl, "'" + name + "' takes one integer");
    return std::nullopt;
  }

  std::optional<uint64_t> getThreadCap() {
    return getNumber(kernel, "max_total_threads_per_threadgroup");
  }

  void checkThreadgroupMemory() {
    uint64_t bytes = 0;
    for (const Decl *decl : kernel->decls()) {
      auto *variable = dyn_cast<VarDecl>(decl);
      if (variable &&
          isIn(context.getBaseElementType(variable->getType()), kThreadgroup))
        bytes = llvm::alignTo(bytes, context.getDeclAlign(decl).getAsAlign()) +
                context.getTypeSizeInChars(variable->getType()).getQuantity();
    }
    if (bytes > kMaxThreadgroupBytes)
      report(kernel,
             formatv("the kernel needs {0} bytes of threadgroup memory, "
                     "but the limit is {1}",
                     bytes, kMaxThreadgroupBytes));
  }

  Signature::Parameter checkParameter(const ParmVarDecl *parameter) {
    if (getNumber(parameter, "function_constant") == 0U)
      return {};
    QualType type = parameter->getType();
    for (const ThreadAttribute &attribute : getThreadAttributes()) {
      if (!findAttribute(parameter, attribute.name))
        continue;
      IndexType index(type);
      if ((index.element != context.UnsignedIntTy &&
           index.element != context.UnsignedShortTy) ||
          index.components > (attribute.isVector ? 3 : 1))
        report(parameter,
               "'" + attribute.name + "' must be uint or ushort" +
                   (attribute.isVector ? ", or 2 or 3 of them" : ""));
      else if (!attributes.try_emplace(attribute.name, parameter).second)
        report(parameter, "'" + attribute.name + "' is given twice");
      return {std::nullopt, attribute.name};
    }
    if (type->isPointerType() || type->isReferenceType())
      return {checkBuffer(parameter), {}};
    report(parameter, "a kernel's parameter must be a buffer or have an "
                      "attribute such as thread_position_in_grid");
    return {};
  }

  std::optional<unsigned> checkBuffer(const ParmVarDecl *parameter) {
    QualType pointee =
        context.getBaseElementType(parameter->getType()->getPointeeType());
    numConstant += isIn(pointee, kConstant);
    if (!isIn(pointee, kDevice) && !isIn(pointee, kConstant)) {
      report(parameter, isIn(pointee, kThreadgroup)
                            ? "a manifest cannot size threadgroup memory; "
                              "declare an array in the kernel"
                            : "a buffer must be device or constant");
      return std::nullopt;
    }
    uint64_t unused = 0;
    while (indices.count(unused))
      ++unused;
    uint64_t index = getNumber(parameter, "buffer").value_or(unused);
    if (index >= kMaxBuffers) {
      report(parameter, formatv("the buffer index is {0}, but the last is {1}",
                                index, kMaxBuffers - 1));
      return std::nullopt;
    }
    if (!indices.insert(index).second)
      report(parameter, formatv("buffer index {0} is used twice", index));
    return index;
  }

  void checkAttributesAgree() {
    const ParmVarDecl *first = nullptr;
    for (const ThreadAttribute &attribute : getThreadAttributes()) {
      const ParmVarDecl *parameter = attributes.lookup(attribute.name);
      if (!parameter || !attribute.isVector)
        continue;
      first = first ? first : parameter;
      if (IndexType(parameter->getType()).components !=
          IndexType(first->getType()).components)
        report(parameter, "'" + parameter->getName() + "' and '" +
                              first->getName() +
                              "' must have the same number of components");
    }
    auto has = [&](StringRef name, CanQualType element) {
      const ParmVarDecl *parameter = attributes.lookup(name);
      return parameter && IndexType(parameter->getType()).element == element;
    };
    auto forbidNarrower = [&](StringRef narrow, StringRef wide) {
      if (has(narrow, context.UnsignedShortTy) &&
          has(wide, context.UnsignedIntTy))
        report(attributes.lookup(narrow),
               "'" + narrow + "' must be uint, as '" + wide + "' is");
    };
    forbidNarrower("thread_index_in_threadgroup",
                   "thread_position_in_threadgroup");
    forbidNarrower("thread_index_in_simdgroup",
                   "simdgroup_index_in_threadgroup");
    forbidNarrower("simdgroup_index_in_threadgroup",
                   "thread_index_in_simdgroup");
  }

  ASTContext &context;
  const Dialect &dialect;
  const Request &request;
  const FunctionDecl *kernel;
  llvm::StringMap<const ParmVarDecl *> attributes;
  std::set<uint64_t> indices;
  uint64_t numConstant = 0;
};

} // namespace

std::vector<Signature>
standin::checkKernels(ASTContext &context, const Dialect &dialect,
                      ArrayRef<const FunctionDecl *> kernels,
                      const Request &request) {
  llvm::StringMap<const FunctionDecl *> byName;
  for (const FunctionDecl *kernel : kernels)
    if (!byName.try_emplace(getHostName(kernel), kernel).second)
      reportError(context.getDiagnostics(), kernel->getLocation(),
                  "two kernels are called '" + getHostName(kernel) + "'");

  std::vector<Signature> signatures;
  const SourceManager &sources = context.getSourceManager();
  for (const Request::Dispatch &dispatch : request.dispatches) {
    const FunctionDecl *kernel = byName.lookup(dispatch.function);
    if (!kernel) {
      reportError(context.getDiagnostics(),
                  sources.getLocForStartOfFile(sources.getMainFileID()),
                  "the source has no kernel called '" + dispatch.function +
                      "'");
      continue;
    }
    KernelChecker checker(context, dialect, request, kernel);
    signatures.push_back(checker.checkInterface());
    checker.checkDispatch(signatures.back(), dispatch);
  }
  return signatures;
}
