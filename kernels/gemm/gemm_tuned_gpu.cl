// The idea: never wait. While one pair of tiles is
// multiplied the next is on its way, and so are the
// next registers. A comes transposed, so all loads are
// aligned vectors. A group of 128 makes 128x128, and
// each work-item 16x8 of that.
#include "number.h"

#define UNROLL _Pragma("unroll")
#define VECTORS(p) ((__global float4 *)(p))

__attribute__((reqd_work_group_size(128, 1, 1)))
__kernel void gemm_tuned_gpu(
    __global const uchar *lhs, Matrix A,
    __global const uchar *rhs, Matrix B,
    __global uchar *dst, Matrix D, Format f)
{
  // Two turns of 8 k, with 32 vectors for each k.
  __local float4 tile_a[2][256], tile_b[2][256];
  const int l = get_local_id(0), warp = l / 32;
  const int m = 128 * get_group_id(1);
  const int n = 128 * get_group_id(0);
  // A warp's lanes lie 4 down and 8 across, in pairs
  // that local memory can serve together.
  const int y = warp / 2 * 16 + l % 2 + l % 32 / 16 * 2;
  const int x = warp % 2 * 16 + l % 16 / 2;
  __global float4 *pa = VECTORS(at(lhs, A, warp, m));
  __global float4 *pb = VECTORS(at(rhs, B, warp, n));
  const int down_a = A.row_bytes / 4;  // four rows
  const int down_b = B.row_bytes / 4;
  pa += l % 32, pb += l % 32;
  float4 c[16][2] = {{0}}, a[2][4], b[2][2];
  float4 a0 = pa[0], a1 = pa[down_a];
  float4 b0 = pb[0], b1 = pb[down_b];
  tile_a[0][l] = a0, tile_a[0][l + 128] = a1;
  tile_b[0][l] = b0, tile_b[0][l + 128] = b1;
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL for (int i = 0; i < 4; i++)
    a[0][i] = tile_a[0][y + 4 * i];
  b[0][0] = tile_b[0][x], b[0][1] = tile_b[0][x + 8];

  int t = 0;  // the tiles in use
  for (int left = A.rows - 8; left >= 0; left -= 8) {
    if (left > 0) {  // Ask for the next tiles.
      pa += 2 * down_a, a0 = pa[0], a1 = pa[down_a];
      pb += 2 * down_b, b0 = pb[0], b1 = pb[down_b];
    }
    UNROLL for (int k = 0; k < 8; k++) {
      if (k == 7) {  // They have arrived by now.
        t ^= 1;
        tile_a[t][l] = a0, tile_a[t][l + 128] = a1;
        tile_b[t][l] = b0, tile_b[t][l + 128] = b1;
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      const int now = k & 1, next = (k + 1) % 8 * 32;
      UNROLL for (int i = 0; i < 4; i++)
        a[!now][i] = tile_a[t][next + y + 4 * i];
      b[!now][0] = tile_b[t][next + x];
      b[!now][1] = tile_b[t][next + x + 8];

      UNROLL for (int i = 0; i < 16; i += 4)
        UNROLL for (int j = 0; j < 2; j++) {
          const float4 u = a[now][i / 4], v = b[now][j];
          c[i][j] = fma(u.s0000, v, c[i][j]);
          c[i + 1][j] = fma(u.s1111, v, c[i + 1][j]);
          c[i + 2][j] = fma(u.s2222, v, c[i + 2][j]);
          c[i + 3][j] = fma(u.s3333, v, c[i + 3][j]);
        }
    }
  }
  UNROLL for (int i = 0; i < 16; i++) {
    const int row = m + 4 * y + i / 4 * 16 + i % 4;
    __global float4 *out = VECTORS(to(dst, D, row, n));
    out[x] = c[i][0] * f.factor;
    out[x + 8] = c[i][1] * f.factor;
  }
}
