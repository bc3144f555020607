// The idea: both at once. Tiles in local memory feed a
// 4x4 tile in each work-item's registers, and every
// access is a vector. A group of 16x16 makes 64x64.
#include "number.h"

__kernel void gemm_registers(
    __global const uchar *lhs, Matrix A,
    __global const uchar *rhs, Matrix B,
    __global uchar *dst, Matrix D, Format f)
{
  __local float4 tile_a[64][4], tile_b[16][16];
  const int x = get_local_id(0), y = get_local_id(1);
  const int n = 4 * get_global_id(0);
  const int top = 64 * get_group_id(1), K = A.columns;
  const int row = 4 * y + x / 4, part = x % 4;
  float4 c[4] = {0, 0, 0, 0};

  for (int k = 0; k < K; k += 16) {
    // Load one vector of each, with zeros past K.
    const int ka = k + 4 * part;
    const int4 ks = ka + (int4)(0, 1, 2, 3);
    float4 a = vload4(0, at(lhs, A, top + row, ka));
    float4 b = vload4(0, at(rhs, B, k + y, n));
    tile_a[row][part] = ks < K ? a : 0;
    tile_b[y][x] = k + y < K ? b : 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    // Compute: 64 multiply-adds for 8 loads.
    for (int i = 0; i < 4; i++) {
      const float4 b0 = tile_b[4 * i][x];
      const float4 b1 = tile_b[4 * i + 1][x];
      const float4 b2 = tile_b[4 * i + 2][x];
      const float4 b3 = tile_b[4 * i + 3][x];
      #pragma unroll
      for (int r = 0; r < 4; r++) {
        a = tile_a[4 * y + r][i];
        c[r] = fma(a.s0000, b0, c[r]);
        c[r] = fma(a.s1111, b1, c[r]);
        c[r] = fma(a.s2222, b2, c[r]);
        c[r] = fma(a.s3333, b3, c[r]);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  #pragma unroll
  for (int r = 0; r < 4; r++)
    vstore4(c[r] * f.factor, 0,
            to(dst, D, top + 4 * y + r, n));
}
