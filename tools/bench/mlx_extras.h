// What MLX's quantized headers use of Metal beyond the stand-in library.

#include <metal_stdlib>

// Only kernels that the benchmark does not instantiate use quad-groups.
#define quadgroup_index_in_threadgroup simdgroup_index_in_threadgroup
#define thread_index_in_quadgroup thread_index_in_simdgroup
float quad_sum(float);

// Eight activations in one load.
template <>
struct alignas(16) metal::vec<half, 8> {
  vec() = default;
  explicit vec(half fill)
      : lanes{fill, fill, fill, fill, fill, fill, fill, fill} {}
  half operator[](int index) const { return lanes[index]; }
  half lanes[8];
};

// These two headers cast half to bfloat, which clang does only by way of float.
template <typename To, typename From>
To cast_via_float(From value) {
  if constexpr (__is_same(From, half) && __is_same(To, bfloat))
    return To(float(value));
  else
    return static_cast<To>(value);
}
#include "mlx/backend/metal/kernels/utils.h"
#pragma clang diagnostic ignored "-Wkeyword-macro"
#define static_cast cast_via_float
#include "mlx/backend/metal/kernels/fp4.h"
#include "mlx/backend/metal/kernels/fp8.h"
#undef static_cast
