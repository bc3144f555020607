// A has one row. Each value of B is then read once, so
// reshaping it first would only double the traffic.
// One work-item makes L outputs, walking down B.
#include "number.h"

__kernel void gemm_vector(
    __global const uchar *lhs, Matrix A,
    __global const uchar *rhs, Matrix B,
    __global uchar *dst, Matrix D, Format f)
{
  const int n = get_global_id(0) * L;
  if (n >= D.columns || get_global_id(1) > 0) return;
  const int K = A.columns;
  Sum c = 0;

  int k = 0;
  for (; k + 4 <= K; k += 4) {  // unrolled by 4
    const V4 a = load4(at(lhs, A, 0, k));
    VL b = loadL(at(rhs, B, k, n));
    c = mul_add(c, a.s0, b, f);  WATCH(c);
    b = loadL(at(rhs, B, k + 1, n));
    c = mul_add(c, a.s1, b, f);  WATCH(c);
    b = loadL(at(rhs, B, k + 2, n));
    c = mul_add(c, a.s2, b, f);  WATCH(c);
    b = loadL(at(rhs, B, k + 3, n));
    c = mul_add(c, a.s3, b, f);  WATCH(c);
  }
  for (; k < K; k++) {  // the remainder
    const V1 a = load1(at(lhs, A, 0, k));
    const VL b = loadL(at(rhs, B, k, n));
    c = mul_add(c, a, b, f);  WATCH(c);
  }

  storeL(finish(c, f), to(dst, D, 0, n));
}
