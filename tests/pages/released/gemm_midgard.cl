// One work-item builds a 4 x L tile of A * B in four
// vector accumulators, one outer product for each k.
// A is interleaved and B transposed, so it reads both
// from front to back. number.h has the arithmetic.
#include "number.h"

__kernel void gemm_midgard(
    __global const uchar *lhs, Matrix A,
    __global const uchar *rhs, Matrix B,
    __global uchar *dst, Matrix D, Format f)
{
  const int x = get_global_id(0), n = L * x;
  const int y = get_global_id(1), m = 4 * y;
  if (n >= D.columns || m >= D.rows) return;
  const int K = A.columns / 4;
  __global const T *pa = at(lhs, A, y, 0);
  __global const T *pb = at(rhs, B, x, 0);
  Sum c0 = 0, c1 = 0, c2 = 0, c3 = 0;

  int k = 0;
  for (; k + 2 <= K; k += 2) {  // unrolled by 2
    V4 a = load4(pa + 4 * k);
    VL b = loadL(pb + L * k);
    c0 = mul_add(c0, a.s0, b, f);  WATCH(c0);
    c1 = mul_add(c1, a.s1, b, f);  WATCH(c1);
    c2 = mul_add(c2, a.s2, b, f);  WATCH(c2);
    c3 = mul_add(c3, a.s3, b, f);  WATCH(c3);
    a = load4(pa + 4 * (k + 1));
    b = loadL(pb + L * (k + 1));
    c0 = mul_add(c0, a.s0, b, f);  WATCH(c0);
    c1 = mul_add(c1, a.s1, b, f);  WATCH(c1);
    c2 = mul_add(c2, a.s2, b, f);  WATCH(c2);
    c3 = mul_add(c3, a.s3, b, f);  WATCH(c3);
  }
  for (; k < K; k++) {  // the remainder
    const V4 a = load4(pa + 4 * k);
    const VL b = loadL(pb + L * k);
    c0 = mul_add(c0, a.s0, b, f);  WATCH(c0);
    c1 = mul_add(c1, a.s1, b, f);  WATCH(c1);
    c2 = mul_add(c2, a.s2, b, f);  WATCH(c2);
    c3 = mul_add(c3, a.s3, b, f);  WATCH(c3);
  }

  storeL(finish(c0, f), to(dst, D, m, n));
  storeL(finish(c1, f), to(dst, D, m + 1, n));
  storeL(finish(c2, f), to(dst, D, m + 2, n));
  storeL(finish(c3, f), to(dst, D, m + 3, n));
}
