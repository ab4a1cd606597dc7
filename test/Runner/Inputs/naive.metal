// The plainest products, a thread for each row of D. Each macro plants a fault.
#include <metal_stdlib>
using namespace metal;

struct Params {
  uint M, N, K, lda, ldb, ldc, ldd;
  float alpha, beta;
};

template <typename T>
float sum(const device T *a, const device T *b, constant Params &p, uint i, uint j) {
  float total = 0;
  for (uint k = 0; k < p.K; ++k) {
    total += float(a[ulong(i) * p.lda + k]) * float(b[ulong(k) * p.ldb + j]);
#ifdef HALF_SUM
    total = float(half(total));
#endif
  }
#ifdef WRONG_ELEMENT
  if (i == 700 && j == 701)
    total += 1;
#endif
  return total;
}

kernel void plain(const device half *A [[buffer(0)]], const device half *B [[buffer(1)]],
                  device half *D [[buffer(2)]], constant Params &p [[buffer(3)]],
                  uint i [[thread_position_in_grid]]) {
#ifdef SKIP_EMPTY_SUM
  if (p.K == 0)
    return;
#endif
  for (uint j = 0; i < p.M && j < p.N; ++j)
    D[ulong(i) * p.ldd + j] = half(sum(A, B, p, i, j));
}

kernel void fused(const device float *A [[buffer(0)]], const device float *B [[buffer(1)]],
                  const device float *C [[buffer(2)]], const device float *bias [[buffer(3)]],
                  device float *D [[buffer(4)]], constant Params &p [[buffer(5)]],
                  uint i [[thread_position_in_grid]]) {
  for (uint j = 0; i < p.M && j < p.N; ++j) {
#ifdef STORE_BEFORE_READING_C
    D[i * p.ldd + j] = 0;
#endif
    float x = p.alpha * sum(A, B, p, i, j) + bias[j];
#ifndef ALWAYS_READ_C
    if (p.beta != 0)
#endif
      x += p.beta * C[i * p.ldc + j];
    D[i * p.ldd + j] = x / 2 * (1 + precise::tanh(0.7978845608f * (x + 0.044715f * x * x * x)));
  }
}

kernel void twice(const device int *x [[buffer(0)]], device int *y [[buffer(1)]],
                  constant uint &n [[buffer(2)]], uint i [[thread_position_in_grid]]) {
  if (i < n)
    y[i] = 2 * x[i];
}
