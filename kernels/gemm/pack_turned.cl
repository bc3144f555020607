// Transposes A, and fills D's larger shape with zeros.
// A 32x32 tile turns in local memory, so that both the
// loads and the stores of a warp are neighbours.
#include "matrix.h"

__kernel void pack_turned(
    __global const uchar *src, Matrix A,
    __global uchar *dst, Matrix D)
{
  // 33: a column then lies in 32 different banks.
  __local T tile[32][33];
  const int x = get_local_id(0), y = get_local_id(1);
  const int k = 32 * get_group_id(0);
  const int m = 32 * get_group_id(1);

  #pragma unroll
  for (int j = 0; j < 8; j++) {
    const int i = y + 4 * j;
    const bool in = m + i < A.rows && k + x < A.columns;
    tile[i][x] = in ? *at(src, A, m + i, k + x) : 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  #pragma unroll
  for (int j = 0; j < 8; j++) {
    const int i = y + 4 * j;
    if (k + i < D.rows)
      *to(dst, D, k + i, m + x) = tile[x][i];
  }
}
