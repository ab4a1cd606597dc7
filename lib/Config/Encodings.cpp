//===- Encodings.cpp - What follows from `weights` and `encodingA` --------===//

#include "Encodings.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace mcemm;
using namespace mcemm::config;

static std::optional<Encoding> describe(const Settings &s, StringRef name,
                                        int64_t blockRows) {
  if (name == "dense")
    return std::nullopt;
  Encoding encoding;
  encoding.name = name;
  if (name == "mlx_affine")
    encoding.arguments = {s.bits.value_or(kDefaultBits),
                          s.groupSize.value_or(kDefaultGroupSize)};
  else if (isFp8(name) && s.scaleBlockK)
    encoding.arguments = {blockRows, *s.scaleBlockK};
  encoding.format = cantFail(gemm::describeFormat(name, encoding.arguments));

  // Never a type that holds less than the stored values or the other operand.
  if (encoding.format.hasBlockScales || s.getTypeA() != s.getTypeB())
    encoding.decodedType = "f32";
  else
    encoding.decodedType = name.ends_with("mxfp4") ? "bf16" : s.getTypeB();
  return encoding;
}

std::optional<Encoding> config::getEncodingOfA(const Settings &s) {
  return describe(s, s.encodingA, s.scaleBlockM.value_or(1));
}

std::optional<Encoding> config::getEncodingOfB(const Settings &s) {
  return describe(s, s.weights,
                  s.scaleBlockN.value_or(s.scaleBlockK.value_or(1)));
}

StringRef config::getPartType(const Settings &s,
                              const gemm::Format::Part &part) {
  switch (part.element) {
  case gemm::Format::Element::Byte:
    return "i8";
  case gemm::Format::Element::Word:
    return "i32";
  case gemm::Format::Element::F32:
    return "f32";
  case gemm::Format::Element::Float:
    return s.getTypeB();
  }
  llvm_unreachable("unknown element");
}

int64_t config::getAlignOfCodes(const Settings &s, const Encoding &encoding) {
  const gemm::Format &format = encoding.format;
  const gemm::Format::Part &codes = format.parts.front();
  // The f16 scale in a GGUF block counts as an element.
  int64_t align = s.alignBytes.value_or(1);
  if (encoding.name.starts_with("q"))
    align = std::max<int64_t>(align, 2);

  // With a byte for each element, rows are as the caller promises. Otherwise K
  // should need to be no multiple of more than a block.
  if (!s.k && format.blockLength == 1)
    return align;
  int64_t rowBytes = s.k.value_or(format.blockLength) / codes.columns *
                     codes.elements * getElementBytes(getPartType(s, codes));
  return MinAlign(align, rowBytes);
}
