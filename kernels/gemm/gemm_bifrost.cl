// Midgard's 4x4 tile, for a GPU whose lanes are
// work-items and not vector components: sixteen scalar
// accumulators, fused multiply-adds, unrolled by 4.
#include "number.h"

// The compiler unrolls this, and keeps c in registers.
static void outer(float c[4][4], float4 a, float4 b)
{
  const float as[4] = {a.s0, a.s1, a.s2, a.s3};
  const float bs[4] = {b.s0, b.s1, b.s2, b.s3};
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) {
      float *s = &c[i][j];
      *s = fma(as[i], bs[j], *s);  WATCH(*s);
    }
}

__kernel void gemm_bifrost(
    __global const uchar *lhs, Matrix A,
    __global const uchar *rhs, Matrix B,
    __global uchar *dst, Matrix D, Format f)
{
  const int x = get_global_id(0), n = 4 * x;
  const int y = get_global_id(1), m = 4 * y;
  if (n >= D.columns || m >= D.rows) return;
  const int K = A.columns / 4;
  __global const float *pa = at(lhs, A, y, 0);
  __global const float *pb = at(rhs, B, x, 0);
  float c[4][4] = {{0}};
  float4 a, b;

  int k = 0;
  for (; k + 4 <= K; k += 4) {  // unrolled by 4
    a = vload4(k, pa);      b = vload4(k, pb);
    outer(c, a, b);
    a = vload4(k + 1, pa);  b = vload4(k + 1, pb);
    outer(c, a, b);
    a = vload4(k + 2, pa);  b = vload4(k + 2, pb);
    outer(c, a, b);
    a = vload4(k + 3, pa);  b = vload4(k + 3, pb);
    outer(c, a, b);
  }
  for (; k < K; k++) {  // the remainder
    a = vload4(k, pa);      b = vload4(k, pb);
    outer(c, a, b);
  }

  for (int i = 0; i < 4; i++) {
    const float4 row = vload4(0, c[i]) * f.factor;
    vstore4(row, 0, to(dst, D, m + i, n));
  }
}
