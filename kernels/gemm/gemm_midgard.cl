// C = alpha * A * B. A work-item builds a tile of
// 4 x LANES cells in four vector accumulators, from
// one outer product for each k:
//
//            b
//   a.s0  [ c0 ]
//   a.s1  [ c1 ]
//   a.s2  [ c2 ]
//   a.s3  [ c3 ]
//
// A comes interleaved and B transposed, so the
// work-item reads one row of each, from front to
// back. In f32, two loads of 16 bytes feed 16 terms.
// That is 2 bytes a term, where gemm_naive takes 8.
//
// number.h has each type's arithmetic. For floats,
// `scaling` is alpha.
// The host rounds C up to whole tiles.
#include "number.h"

#define ROWS 4

__kernel void gemm_midgard(
    int M, int N, int K, Scaling scaling,
    __global const Element *A, int offset_a, int lda,
    __global const Element *B, int offset_b, int ldb,
    __global Element *C, int ldc)
{
  const int col = LANES * get_global_id(0);
  const int row = ROWS * get_global_id(1);
  if (row >= M || col >= N) return;
  A += offset_a + row / ROWS * lda;
  B += offset_b + col / LANES * ldb;
  Sum c0 = 0, c1 = 0, c2 = 0, c3 = 0;

  int k = 0;
  for (; k + 2 <= K; k += 2) {  // unrolled by 2
    Number4 a = load_four(A + ROWS * k);
    Vector b = load_vector(B + LANES * k);
    c0 = mul_add(c0, a.s0, b, scaling);  WATCH(c0);
    c1 = mul_add(c1, a.s1, b, scaling);  WATCH(c1);
    c2 = mul_add(c2, a.s2, b, scaling);  WATCH(c2);
    c3 = mul_add(c3, a.s3, b, scaling);  WATCH(c3);
    a = load_four(A + ROWS * (k + 1));
    b = load_vector(B + LANES * (k + 1));
    c0 = mul_add(c0, a.s0, b, scaling);  WATCH(c0);
    c1 = mul_add(c1, a.s1, b, scaling);  WATCH(c1);
    c2 = mul_add(c2, a.s2, b, scaling);  WATCH(c2);
    c3 = mul_add(c3, a.s3, b, scaling);  WATCH(c3);
  }
  for (; k < K; k++) {  // the remainder
    const Number4 a = load_four(A + ROWS * k);
    const Vector b = load_vector(B + LANES * k);
    c0 = mul_add(c0, a.s0, b, scaling);  WATCH(c0);
    c1 = mul_add(c1, a.s1, b, scaling);  WATCH(c1);
    c2 = mul_add(c2, a.s2, b, scaling);  WATCH(c2);
    c3 = mul_add(c3, a.s3, b, scaling);  WATCH(c3);
  }

  C += row * ldc + col;
  store_vector(finish(c0, scaling), C);
  store_vector(finish(c1, scaling), C + ldc);
  store_vector(finish(c2, scaling), C + 2 * ldc);
  store_vector(finish(c3, scaling), C + 3 * ldc);
}
