// The textbook kernel: one work-item, one output. Each
// multiply-add costs two loads from global memory.
#include "number.h"

__kernel void gemm_naive(
    __global const uchar *lhs, Matrix A,
    __global const uchar *rhs, Matrix B,
    __global uchar *dst, Matrix D, Format f)
{
  const int n = get_global_id(0);
  const int m = get_global_id(1);
  if (n >= D.columns || m >= D.rows) return;

  float c = 0;
  for (int k = 0; k < A.columns; k++) {
    const float a = *at(lhs, A, m, k);
    const float b = *at(rhs, B, k, n);
    c = fma(a, b, c);
  }
  *to(dst, D, m, n) = c * f.factor;
}
