// C = alpha * A * B^T + beta * C, column-major, with one thread for each element.
kernel void naive(const global float *A, const global float *B, global float *C,
                  int size, float alpha, float beta) {
  const int m = get_global_id(0), n = get_global_id(1);
  float sum = 0.0f;
  for (int k = 0; k < size; ++k)
    sum += A[k * size + m] * B[k * size + n];
  C[n * size + m] = alpha * sum + beta * C[n * size + m];
}
