//===- mcemm_builtins.h - The built-ins of Apple's compiler ---------------===//
//
// They are not documented, but MLX's headers call them to add bfloat overloads.
//
//===----------------------------------------------------------------------===//

#pragma once

#define __METAL_FAST_MATH__ true
#define __METAL_PRECISE_MATH__ false
#define __METAL_MAYBE_FAST_MATH__ bool(__MCEMM_FAST_MATH__)

#define MCEMM_FORWARD(name)                                                    \
  template <typename... A>                                                     \
  MCEMM_INLINE auto __metal_##name(A... a) {                                   \
    return metal::name(a...);                                                  \
  }
#define MCEMM_BUILTIN_1(name, ...)                                             \
  MCEMM_INLINE float __metal_##name(float x, bool fast) {                      \
    return fast ? metal::fast::name(x) : metal::precise::name(x);              \
  }
#define MCEMM_BUILTIN_2(name, ...)                                             \
  MCEMM_INLINE float __metal_##name(float x, float y, bool fast) {             \
    return fast ? metal::fast::name(x, y) : metal::precise::name(x, y);        \
  }
#define MCEMM_BUILTIN_3(name, ...)                                             \
  MCEMM_INLINE float __metal_##name(float x, float y, float z, bool = false) { \
    return metal::precise::name(x, y, z);                                      \
  }
MCEMM_MATH_1(MCEMM_BUILTIN_1)
MCEMM_MATH_2(MCEMM_BUILTIN_2)
MCEMM_MATH_3(MCEMM_BUILTIN_3)

MCEMM_INLINE float __metal_frexp(float x, int *exponent) {
  return metal::frexp(x, *exponent);
}
MCEMM_INLINE float __metal_ldexp(float x, int k, bool) {
  return metal::ldexp(x, k);
}
MCEMM_INLINE ushort __metal_get_simdgroup_size(ushort) {
  return __layer::simdWidth();
}

MCEMM_FORWARD(nextafter)
MCEMM_FORWARD(simd_broadcast)
MCEMM_FORWARD(simd_max)
MCEMM_FORWARD(simd_min)
MCEMM_FORWARD(simd_prefix_exclusive_product)
MCEMM_FORWARD(simd_prefix_exclusive_sum)
MCEMM_FORWARD(simd_prefix_inclusive_product)
MCEMM_FORWARD(simd_prefix_inclusive_sum)
MCEMM_FORWARD(simd_product)
MCEMM_FORWARD(simd_shuffle)
MCEMM_FORWARD(simd_shuffle_and_fill_down)
MCEMM_FORWARD(simd_shuffle_and_fill_up)
MCEMM_FORWARD(simd_shuffle_down)
MCEMM_FORWARD(simd_shuffle_rotate_down)
MCEMM_FORWARD(simd_shuffle_rotate_up)
MCEMM_FORWARD(simd_shuffle_up)
MCEMM_FORWARD(simd_shuffle_xor)
MCEMM_FORWARD(simd_sum)
/// MLX applies it to a float, for which there is no meaning to give.
float __metal_simd_xor(float);
