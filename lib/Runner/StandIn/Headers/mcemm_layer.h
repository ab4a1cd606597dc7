//===- mcemm_layer.h - What a device gives the stand-in library -----------===//
//
// The Metal library is written once, over these functions. Each device brings
// a header that defines them and is read right after this one, as C++17 for
// nvptx64. One that it leaves out is an error only in a kernel that needs it.
//
//===----------------------------------------------------------------------===//

#pragma once

#include <mcemm_product.h>

#define MCEMM_INLINE inline __attribute__((always_inline, nodebug))

namespace __layer {

// Only the CPU device runs SIMD-groups of other widths, as `mac2` has them.
#if __MCEMM_ANY_SIMD_WIDTH__
using LaneMask = unsigned long;
MCEMM_INLINE unsigned simdWidth();
#else
using LaneMask = unsigned;
MCEMM_INLINE constexpr unsigned simdWidth() { return 32; }
#endif

// Where the thread is; `dim` is 0, 1 or 2. `threadIndex` counts through the
// threadgroup, and its low bits are the Metal lane.
MCEMM_INLINE unsigned groupPosition(unsigned dim);
MCEMM_INLINE unsigned groupCount(unsigned dim);
MCEMM_INLINE unsigned threadIndex();

// `flags` has 1 if device memory is ordered and 2 if threadgroup memory is.
MCEMM_INLINE void threadgroupBarrier(unsigned flags);
MCEMM_INLINE void simdgroupBarrier(unsigned flags);

/// A bit for each Metal lane that is here too. Reductions are butterflies of
/// `shuffleXor` when all are set, which a device may take for granted.
MCEMM_INLINE LaneMask activeLanes();
/// The `bits` of another Metal lane; `lane` and `mask` are below the width.
MCEMM_INLINE unsigned shuffle(unsigned bits, unsigned lane);
MCEMM_INLINE unsigned shuffleXor(unsigned bits, unsigned mask);

/// Comes before the per-lane accesses of `simdgroup_load` and
/// `simdgroup_store`.
MCEMM_INLINE void matrixAccess(unsigned long address, unsigned long stride);
/// `c += a * b` on 8x8 matrices. With b0..b4 the bits of the lane, its element
/// e is at row 4*b4 + 2*b2 + b1 and column 4*b3 + 2*b0 + e. A and B are
/// `float`, `_Float16` or `__bf16`.
template <typename A, typename B>
MCEMM_INLINE void multiplyAccumulate(float &c0, float &c1, A a0, A a1, B b0,
                                     B b1);

/// The tile's sums by rows, as ints or floats, until the thread's next call.
MCEMM_INLINE const void *multiplyTensors(mcemm_product::Product product);
/// Tensors state with this what Metal leaves undefined.
MCEMM_INLINE void require(bool condition, const char *fault);

// Fast math. The library builds its other fast functions from these.
MCEMM_INLINE float fastExp2(float x);
MCEMM_INLINE float fastLog2(float x);
MCEMM_INLINE float fastRsqrt(float x);
MCEMM_INLINE float fastSin(float x);
MCEMM_INLINE float fastCos(float x);
MCEMM_INLINE float fastDivide(float x, float y);

// Precise math.
MCEMM_INLINE float exp(float x);
MCEMM_INLINE float exp2(float x);
MCEMM_INLINE float log(float x);
MCEMM_INLINE float log2(float x);
MCEMM_INLINE float log10(float x);
MCEMM_INLINE float pow(float x, float y);
MCEMM_INLINE float fmod(float x, float y);
MCEMM_INLINE float sin(float x);
MCEMM_INLINE float cos(float x);
MCEMM_INLINE float tan(float x);
MCEMM_INLINE float asin(float x);
MCEMM_INLINE float acos(float x);
MCEMM_INLINE float atan(float x);
MCEMM_INLINE float atan2(float y, float x);
MCEMM_INLINE float sinh(float x);
MCEMM_INLINE float cosh(float x);
MCEMM_INLINE float tanh(float x);
MCEMM_INLINE float asinh(float x);
MCEMM_INLINE float acosh(float x);
MCEMM_INLINE float atanh(float x);

} // namespace __layer
