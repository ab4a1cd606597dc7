//===- MSLDialect.cpp - The dialect, and what it says of a module ---------===//

#include "mcemm/Dialect/MSL/IR/MSL.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mcemm::msl;

#include "mcemm/Dialect/MSL/IR/MSLDialect.cpp.inc"
#include "mcemm/Dialect/MSL/IR/MSLEnums.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "mcemm/Dialect/MSL/IR/MSLTypes.cpp.inc"

#define GET_OP_CLASSES
#include "mcemm/Dialect/MSL/IR/MSLOps.cpp.inc"

void MSLDialect::initialize() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "mcemm/Dialect/MSL/IR/MSLTypes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "mcemm/Dialect/MSL/IR/MSLOps.cpp.inc"
      >();
}

LogicalResult MSLDialect::verifyOperationAttribute(Operation *op,
                                                   NamedAttribute attribute) {
  if (attribute.getName() != kTargetAttr)
    return op->emitError() << "the msl dialect has no attribute "
                           << attribute.getName();
  auto name = dyn_cast<StringAttr>(attribute.getValue());
  if (!isa<ModuleOp>(op) || !name || name.empty() ||
      !llvm::all_of(name, [](char c) { return llvm::isAlnum(c); }))
    return op->emitError() << "'" << kTargetAttr
                           << "' must be a name such as \"apple7\" on a module";
  return success();
}

StringRef mcemm::msl::getTargetName(ModuleOp module) {
  auto name = module->getAttrOfType<StringAttr>(kTargetAttr);
  return name ? name.getValue() : "apple7";
}

std::string LanguageVersion::str() const {
  return (Twine(number / 100) + "." + Twine(number / 10 % 10)).str();
}

static bool holdsBfloat(Type type) {
  return TypeSwitch<Type, bool>(type)
      .Case<VectorType, PointerType, MatrixType, ArrayType>([](auto container) {
        return holdsBfloat(container.getElementType());
      })
      .Default([](Type scalar) { return scalar.isBF16(); });
}

LanguageVersion mcemm::msl::getLanguageVersion(ModuleOp module) {
  WalkResult search = module.walk([](Block *block) {
    bool found = llvm::any_of(block->getArgumentTypes(), holdsBfloat) ||
                 llvm::any_of(*block, [](Operation &op) {
                   return llvm::any_of(op.getResultTypes(), holdsBfloat);
                 });
    return found ? WalkResult::interrupt() : WalkResult::advance();
  });
  return search.wasInterrupted() ? LanguageVersion{310} : LanguageVersion{};
}
