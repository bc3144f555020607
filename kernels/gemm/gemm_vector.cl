// C = alpha * A * B, where A has one row. Each value
// of B is then used once, so in f32 a term costs 4
// bytes whatever we do. To reshape B first would
// read and write it once more. A work-item makes
// LANES outputs, walking down B.
#include "number.h"

__kernel void gemm_vector(
    int M, int N, int K, Scaling scaling,
    __global const Element *A, int offset_a, int lda,
    __global const Element *B, int offset_b, int ldb,
    __global Element *C, int ldc)
{
  const int col = LANES * get_global_id(0);
  if (get_global_id(1) >= M || col >= N) return;
  A += offset_a;
  B += offset_b;
  Sum c = 0;

  int k = 0;
  for (; k + 4 <= K; k += 4) {  // unrolled by 4
    const Number4 a = load_four(A + k);
    Vector b = load_vector(B + k * ldb + col);
    c = mul_add(c, a.s0, b, scaling);  WATCH(c);
    b = load_vector(B + (k + 1) * ldb + col);
    c = mul_add(c, a.s1, b, scaling);  WATCH(c);
    b = load_vector(B + (k + 2) * ldb + col);
    c = mul_add(c, a.s2, b, scaling);  WATCH(c);
    b = load_vector(B + (k + 3) * ldb + col);
    c = mul_add(c, a.s3, b, scaling);  WATCH(c);
  }
  for (; k < K; k++) {  // the remainder
    const Number a = load_one(A + k);
    const Vector b = load_vector(B + k * ldb + col);
    c = mul_add(c, a, b, scaling);  WATCH(c);
  }

  store_vector(finish(c, scaling), C + col);
}
