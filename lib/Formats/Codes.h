//===- Codes.h - From the bits of a code to an f32 ------------------------===//
//
// Most codes are turned into the bits of f16s, two to a 32-bit word. That takes
// half as many masks and shifts, and no conversion from an integer. Many of
// these f16s are subnormal, and arithmetic may flush those to zero, so they are
// first widened to f32. Metal's specification promises that widening is exact.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_LIB_FORMATS_CODES_H
#define MCEMM_LIB_FORMATS_CODES_H

#include "mcemm/Formats/Decoder.h"

namespace mcemm::gemm {

/// A 16-bit mask, in both halves of a word.
constexpr int64_t inBothHalves(int64_t mask) { return mask << 16 | mask; }

/// The low (0) or high (1) f16 of a word.
mlir::Value fromHalves(KernelBuilder &b, Index word, Index half);

/// Byte `byte % 4` of a word, masked, and divided by `kByteGain`. `mask` is a
/// mask of one byte, passed through `inBothHalves`.
mlir::Value fromByte(KernelBuilder &b, Index word, Index byte, Index mask);
constexpr float kByteGain = 1 << 24;
/// Names a scale that includes `kByteGain`, and explains that in the source.
mlir::Value nameByteScale(mlir::Value scale);

/// The signed byte at bit `shift` of a word.
mlir::Value fromSignedByte(KernelBuilder &b, Index word, Index shift);

/// The E2M1 code in the low 4 bits of one half of a word, divided by
/// `kE2M1Gain`.
mlir::Value fromE2M1(KernelBuilder &b, Index word, Index half);
constexpr float kE2M1Gain = 1 << 14;

/// The E4M3 code in the high 8 bits of one half of a word, divided by
/// `kE4M3Gain`: an f16's exponent has a bias of 15, and E4M3's of 7.
mlir::Value fromE4M3(KernelBuilder &b, Index word, Index half);
constexpr float kE4M3Gain = 1 << 8;
/// The same for byte `byte % 4` of a word.
mlir::Value fromE4M3Byte(KernelBuilder &b, Index word, Index byte);

/// The value that a code below 16 picks.
mlir::Value lookUp(KernelBuilder &b, llvm::ArrayRef<float> values, Index code);

/// The target of the kernel that `b` is building.
const Target &getTarget(KernelBuilder &b);

/// 2^(code - 127).
mlir::Value fromE8M0(KernelBuilder &b, Index code);
mlir::Value fromUnsigned(KernelBuilder &b, Index value);

} // namespace mcemm::gemm

#endif // MCEMM_LIB_FORMATS_CODES_H
