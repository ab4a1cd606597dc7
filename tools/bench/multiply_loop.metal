// The ceiling for any GEMM: a loop of 8x8 multiplies and nothing else.
// With K = 8, D is REPEATS times A * B, which lets the result be checked.

#include <metal_stdlib>
using namespace metal;

#define UNROLL _Pragma("clang loop unroll(full)")

struct Sizes {
  uint M, N, K, lda, ldb, ldd;
};

[[max_total_threads_per_threadgroup(128)]]
kernel void multiply_loop(const device half *A [[buffer(0)]],
                          const device half *B [[buffer(1)]],
                          device half *D [[buffer(2)]],
                          constant Sizes &sizes [[buffer(3)]],
                          uint3 group [[threadgroup_position_in_grid]],
                          uint warp [[simdgroup_index_in_threadgroup]],
                          uint lane [[thread_index_in_simdgroup]]) {
  const uint row = group.y * 64 + warp / 2 * 32;
  const uint column = group.x * 64 + warp % 2 * 32;

  simdgroup_half8x8 a[4], b[4];
  simdgroup_float8x8 sums[4][4];
  UNROLL for (uint i = 0; i < 4; ++i) {
    simdgroup_load(a[i], A + (row + 8 * i) * sizes.lda, sizes.lda);
    simdgroup_load(b[i], B + column + 8 * i, sizes.ldb);
    UNROLL for (uint j = 0; j < 4; ++j)
      sums[i][j] = make_filled_simdgroup_matrix<float, 8>(0.0f);
  }

  for (uint step = 0; step < REPEATS; ++step)
    UNROLL for (uint i = 0; i < 4; ++i)
      UNROLL for (uint j = 0; j < 4; ++j)
        simdgroup_multiply_accumulate(sums[i][j], a[i], b[j], sums[i][j]);

  D += (row + (lane & 16) / 4 + (lane & 6) / 2) * sizes.ldd + column +
       (lane & 8) / 2 + (lane & 1) * 2;
  UNROLL for (uint i = 0; i < 4; ++i)
    UNROLL for (uint j = 0; j < 4; ++j)
      UNROLL for (uint e = 0; e < 2; ++e)
        D[8 * i * sizes.ldd + 8 * j + e] = half(sums[i][j].thread_elements()[e]);
}
