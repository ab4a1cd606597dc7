//===- ElementType.cpp - The types of buffers and parameters --------------===//

#include "mcemm/Manifest/ElementType.h"

using namespace mcemm::manifest;
using Kind = ElementInfo::Kind;

static constexpr ElementInfo kTypes[] = {
    {ElementType::F16, "f16", Kind::Float, 2, 11},
    {ElementType::BF16, "bf16", Kind::Float, 2, 8},
    {ElementType::F32, "f32", Kind::Float, 4, 24},
    {ElementType::F64, "f64", Kind::Float, 8, 53},
    {ElementType::Bool, "bool", Kind::Unsigned, 1, 1},
    {ElementType::I8, "i8", Kind::Signed, 1, 8},
    {ElementType::U8, "u8", Kind::Unsigned, 1, 8},
    {ElementType::I16, "i16", Kind::Signed, 2, 16},
    {ElementType::U16, "u16", Kind::Unsigned, 2, 16},
    {ElementType::I32, "i32", Kind::Signed, 4, 32},
    {ElementType::U32, "u32", Kind::Unsigned, 4, 32},
    {ElementType::I64, "i64", Kind::Signed, 8, 64},
    {ElementType::U64, "u64", Kind::Unsigned, 8, 64},
    {ElementType::Complex64, "complex64", Kind::Complex, 8, 24},
    {ElementType::Complex128, "complex128", Kind::Complex, 16, 53},
};

llvm::ArrayRef<ElementInfo> mcemm::manifest::getElementTypes() {
  return kTypes;
}

const ElementInfo &mcemm::manifest::getInfo(ElementType type) {
  return kTypes[static_cast<size_t>(type)];
}

std::optional<ElementType>
mcemm::manifest::parseElementType(llvm::StringRef name) {
  for (const ElementInfo &info : kTypes)
    if (info.name == name)
      return info.type;
  return std::nullopt;
}

ElementType mcemm::manifest::getPartType(ElementType type) {
  if (type == ElementType::Complex64)
    return ElementType::F32;
  return type == ElementType::Complex128 ? ElementType::F64 : type;
}
