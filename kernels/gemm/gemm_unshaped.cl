// gemm_midgard's tile, on A and B as they are, to
// show what reshaping saves. Each k takes four
// scalar loads down a column of A, and a vector from
// another row of B: five loads from five rows, where
// gemm_midgard makes two.
#include "number.h"

#define ROWS 4

__kernel void gemm_unshaped(
    int M, int N, int K, Scaling scaling,
    __global const Element *A, int offset_a, int lda,
    __global const Element *B, int offset_b, int ldb,
    __global Element *C, int ldc)
{
  const int col = LANES * get_global_id(0);
  const int row = ROWS * get_global_id(1);
  if (row >= M || col >= N) return;
  A += offset_a;
  B += offset_b;
  Sum c0 = 0, c1 = 0, c2 = 0, c3 = 0;

  for (int k = 0; k < K; k++) {
    const Number a0 = load_one(A + row * lda + k);
    const Number a1 = load_one(A + (row + 1) * lda + k);
    const Number a2 = load_one(A + (row + 2) * lda + k);
    const Number a3 = load_one(A + (row + 3) * lda + k);
    const Vector b = load_vector(B + k * ldb + col);
    c0 = mul_add(c0, a0, b, scaling);
    c1 = mul_add(c1, a1, b, scaling);
    c2 = mul_add(c2, a2, b, scaling);
    c3 = mul_add(c3, a3, b, scaling);
  }

  C += row * ldc + col;
  store_vector(finish(c0, scaling), C);
  store_vector(finish(c1, scaling), C + ldc);
  store_vector(finish(c2, scaling), C + 2 * ldc);
  store_vector(finish(c3, scaling), C + 3 * ldc);
}
