// C = alpha * A * B, as in the textbook: one
// work-item makes one cell of C. A is M x K, B is
// K x N and C is M x N, each stored row by row. As
// in BLAS, lda, ldb and ldc are the steps from one
// row to the next, in elements.
//
// Each term loads 8 bytes for 2 flops. Unless a
// cache helps, memory that gives 100 GB/s holds this
// kernel to 25 GFLOP/s, however fast the arithmetic
// is.
//
// Launch at least N x M work-items.
__kernel void gemm_naive(
    int M, int N, int K, float alpha,
    __global const float *A, int offset_a, int lda,
    __global const float *B, int offset_b, int ldb,
    __global float *C, int ldc)
{
  // With a size_t col, a CPU can merge the loads.
  const size_t col = get_global_id(0);  // 0..N-1
  const int row = get_global_id(1);     // 0..M-1
  if (row >= M || col >= N) return;
  A += offset_a;
  B += offset_b;

  float sum = 0;
  for (int k = 0; k < K; k++) {
    const float a = A[row * lda + k];
    const float b = B[k * ldb + col];
    sum = fma(a, b, sum);  // sum += a * b
  }
  C[row * ldc + col] = alpha * sum;
}
