//===- mcemm_prelude.h - What Metal has before any #include ---------------===//

#pragma once
#pragma clang system_header

#include <mcemm_layer.h>

#include <mcemm_device.h>

#define METAL_FUNC inline __attribute__((always_inline))

#if __METAL_VERSION__ >= 400 && __MCEMM_HAS_MATRICES__
#define __HAVE_TENSOR__ 1
#endif

typedef _Float16 half;
#if __METAL_VERSION__ >= 310
#define __HAVE_BFLOAT__ 1
typedef __bf16 bfloat;
#endif
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef uchar uint8_t;
typedef ushort uint16_t;
typedef uint uint32_t;
typedef ulong uint64_t;
typedef ulong size_t;
typedef long ptrdiff_t;
typedef long intptr_t;
typedef ulong uintptr_t;

#include <mcemm_vector.h>

template <typename To, typename From>
MCEMM_INLINE constexpr To as_type(From from) {
  static_assert(sizeof(To) == sizeof(From),
                "as_type needs two types of one size");
  static_assert(!__is_pointer(To) && !__is_pointer(From),
                "as_type does not take pointers");
  return __builtin_bit_cast(To, from);
}

namespace __mcemm {
// A manifest has no place for function constants, so the source sets them.
template <int Index>
struct FunctionConstant {
  static_assert(Index < 0, "this function constant has no value: put "
                           "MCEMM_FUNCTION_CONSTANT(index, value) before it");
  static constexpr int value = 0;
};
} // namespace __mcemm

#define MCEMM_FUNCTION_CONSTANT(index, constantValue)                          \
  template <>                                                                  \
  struct __mcemm::FunctionConstant<index> {                                    \
    static constexpr constant auto value = constantValue;                      \
  };
#define is_function_constant_defined(name) true

// The value of each attribute that a kernel's parameter may have, in dimension
// `dim` of a threadgroup of x * y * z threads. Entry functions call these.
#define MCEMM_ATTRIBUTE(name, value)                                           \
  extern "C" MCEMM_INLINE __attribute__((used)) uint __mcemm_##name(           \
      uint dim, uint x, uint y, uint z) {                                      \
    return value;                                                              \
  }
MCEMM_ATTRIBUTE(threadgroup_position_in_grid, __layer::groupPosition(dim))
MCEMM_ATTRIBUTE(threadgroups_per_grid, __layer::groupCount(dim))
MCEMM_ATTRIBUTE(threads_per_threadgroup, dim == 0 ? x : dim == 1 ? y : z)
MCEMM_ATTRIBUTE(dispatch_threads_per_threadgroup,
                __mcemm_threads_per_threadgroup(dim, x, y, z))
MCEMM_ATTRIBUTE(threads_per_grid,
                __mcemm_threads_per_threadgroup(dim, x, y, z) *
                    __layer::groupCount(dim))
MCEMM_ATTRIBUTE(thread_position_in_threadgroup,
                dim == 0   ? __layer::threadIndex() % x
                : dim == 1 ? __layer::threadIndex() / x % y
                           : __layer::threadIndex() / (x * y) % z)
MCEMM_ATTRIBUTE(thread_position_in_grid,
                __mcemm_threads_per_threadgroup(dim, x, y, z) *
                        __layer::groupPosition(dim) +
                    __mcemm_thread_position_in_threadgroup(dim, x, y, z))
MCEMM_ATTRIBUTE(thread_index_in_threadgroup, __layer::threadIndex())
MCEMM_ATTRIBUTE(thread_index_in_simdgroup,
                __layer::threadIndex() % __layer::simdWidth())
MCEMM_ATTRIBUTE(simdgroup_index_in_threadgroup,
                __layer::threadIndex() / __layer::simdWidth())
MCEMM_ATTRIBUTE(simdgroups_per_threadgroup,
                (x * y * z - 1) / __layer::simdWidth() + 1)
MCEMM_ATTRIBUTE(dispatch_simdgroups_per_threadgroup,
                (x * y * z - 1) / __layer::simdWidth() + 1)
MCEMM_ATTRIBUTE(threads_per_simdgroup, __layer::simdWidth())
MCEMM_ATTRIBUTE(thread_execution_width, __layer::simdWidth())
#undef MCEMM_ATTRIBUTE
