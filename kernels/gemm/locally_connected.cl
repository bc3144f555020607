// Like a convolution, but each position has weights
// of its own. B is a stack of M matrices of K x N,
// and each row of A meets its own. No weight is used
// twice, so a term costs 4 bytes of B, and nothing
// is gained by reshaping. A work-item makes four
// outputs of one row.
#define LANES 4

__kernel void locally_connected(
    int M, int N, int K,
    __global const float *A, int offset_a, int lda,
    __global const float *B, int offset_b, int ldb,
    __global float *C, int ldc)
{
  const int col = LANES * get_global_id(0);
  const int row = get_global_id(1);
  if (row >= M || col >= N) return;
  A += offset_a;
  B += offset_b + row * K * ldb;  // this row's matrix
  float4 c = 0;

  int k = 0;
  for (; k + 2 <= K; k += 2) {  // unrolled by 2
    const float2 a = vload2(0, A + row * lda + k);
    float4 b = vload4(0, B + k * ldb + col);
    c = fma((float4)a.s0, b, c);  WATCH(c);
    b = vload4(0, B + (k + 1) * ldb + col);
    c = fma((float4)a.s1, b, c);  WATCH(c);
  }
  for (; k < K; k++) {  // the remainder
    const float a = A[row * lda + k];
    const float4 b = vload4(0, B + k * ldb + col);
    c = fma((float4)a, b, c);  WATCH(c);
  }

  vstore4(c, 0, C + row * ldc + col);
}
