// The same 4 x L tile, on A and B as they are. Each k
// takes four scalar loads down a column of A, and a
// vector from another row of B. It is here to show
// what the two layouts save.
#include "number.h"

__kernel void gemm_unshaped(
    __global const uchar *lhs, Matrix A,
    __global const uchar *rhs, Matrix B,
    __global uchar *dst, Matrix D, Format f)
{
  const int n = get_global_id(0) * L;
  const int m = get_global_id(1) * 4;
  if (n >= D.columns || m >= D.rows) return;
  Sum c0 = 0, c1 = 0, c2 = 0, c3 = 0;

  for (int k = 0; k < A.columns; k++) {
    const V1 a0 = load1(at(lhs, A, m, k));
    const V1 a1 = load1(at(lhs, A, m + 1, k));
    const V1 a2 = load1(at(lhs, A, m + 2, k));
    const V1 a3 = load1(at(lhs, A, m + 3, k));
    const VL b = loadL(at(rhs, B, k, n));
    c0 = mul_add(c0, a0, b, f);
    c1 = mul_add(c1, a1, b, f);
    c2 = mul_add(c2, a2, b, f);
    c3 = mul_add(c3, a3, b, f);
  }

  storeL(finish(c0, f), to(dst, D, m, n));
  storeL(finish(c1, f), to(dst, D, m + 1, n));
  storeL(finish(c2, f), to(dst, D, m + 2, n));
  storeL(finish(c3, f), to(dst, D, m + 3, n));
}
