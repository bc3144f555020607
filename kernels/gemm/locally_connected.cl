// Like a convolution, but each position has weights of
// its own: row m of A meets the m-th matrix in W. No
// weight is used twice, so nothing is reshaped.
// One work-item makes 4 outputs of one row.
#include "matrix.h"

__kernel void locally_connected(
    __global const uchar *lhs, Matrix A,
    __global const uchar *rhs, Matrix W,
    __global uchar *dst, Matrix D)
{
  const int n = get_global_id(0) * 4;
  const int m = get_global_id(1);
  if (n >= D.columns || m >= D.rows) return;
  const int K = A.columns;
  const int top = m * K;  // W's matrices are stacked
  float4 c = 0;

  int k = 0;
  for (; k + 2 <= K; k += 2) {  // unrolled by 2
    const float2 a = vload2(0, at(lhs, A, m, k));
    float4 b = vload4(0, at(rhs, W, top + k, n));
    c = fma((float4)a.s0, b, c);  WATCH(c);
    b = vload4(0, at(rhs, W, top + k + 1, n));
    c = fma((float4)a.s1, b, c);  WATCH(c);
  }
  for (; k < K; k++) {  // the remainder
    const float a = *at(lhs, A, m, k);
    const float4 b = vload4(0, at(rhs, W, top + k, n));
    c = fma((float4)a, b, c);  WATCH(c);
  }

  vstore4(c, 0, to(dst, D, m, n));
}
