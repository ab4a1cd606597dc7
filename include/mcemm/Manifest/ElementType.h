//===- ElementType.h - The types of buffers and parameters ----------------===//

#ifndef MCEMM_MANIFEST_ELEMENTTYPE_H
#define MCEMM_MANIFEST_ELEMENTTYPE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <optional>

namespace mcemm::manifest {

/// In the order of the table in ElementType.cpp.
enum class ElementType {
  F16,
  BF16,
  F32,
  F64,
  Bool,
  I8,
  U8,
  I16,
  U16,
  I32,
  U32,
  I64,
  U64,
  Complex64,
  Complex128,
};

struct ElementInfo {
  enum class Kind { Float, Signed, Unsigned, Complex };

  ElementType type;
  /// As the manifest writes it: "f16".
  llvm::StringLiteral name;
  Kind kind;
  unsigned sizeBytes;
  /// The bits of a float's significand, the implied one included, or of an
  /// integer's value.
  unsigned precision;

  bool isFloat() const { return kind == Kind::Float; }
  bool isInteger() const {
    return kind == Kind::Signed || kind == Kind::Unsigned;
  }
  bool isComplex() const { return kind == Kind::Complex; }
};

llvm::ArrayRef<ElementInfo> getElementTypes();
const ElementInfo &getInfo(ElementType type);
std::optional<ElementType> parseElementType(llvm::StringRef name);
/// The type of each of a complex type's two parts, or else `type` itself.
ElementType getPartType(ElementType type);

} // namespace mcemm::manifest

#endif // MCEMM_MANIFEST_ELEMENTTYPE_H
