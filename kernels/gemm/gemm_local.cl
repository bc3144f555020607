// The idea: share. A work-group of 16x16 brings a tile
// of A and one of B into local memory, one value for
// each work-item. Every value is then used 16 times.
#include "number.h"

__kernel void gemm_local(
    __global const uchar *lhs, Matrix A,
    __global const uchar *rhs, Matrix B,
    __global uchar *dst, Matrix D, Format f)
{
  __local float tile_a[16][16], tile_b[16][16];
  const int x = get_local_id(0), n = get_global_id(0);
  const int y = get_local_id(1), m = get_global_id(1);
  const int K = A.columns;

  float c = 0;
  for (int k = 0; k < K; k += 16) {
    // Load. Past the end of K, zeros add nothing.
    tile_a[y][x] = k + x < K ? *at(lhs, A, m, k+x) : 0;
    tile_b[y][x] = k + y < K ? *at(rhs, B, k+y, n) : 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    // Compute.
    for (int i = 0; i < 16; i++)
      c = fma(tile_a[y][i], tile_b[i][x], c);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  *to(dst, D, m, n) = c * f.factor;
}
