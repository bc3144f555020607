// transpose, in whole cache lines. A work-item takes
// `block.x` rows of `block.y` strips. On a GPU that is
// one row, and neighbours complete each other's lines.
#include "edge.h"
#include "streaming.h"

#define UNROLL _Pragma("unroll")
#define JOINED(a, b, c, d) (uint16)( \
  as_uint4(a), as_uint4(b), as_uint4(c), as_uint4(d))

// Four rows of four strips: four lines in, four out.
static void turn(__global const uchar *src, Matrix B,
                 __global uchar *dst, Matrix D,
                 int k, int x)
{
  TL v[4][4];
  UNROLL for (int i = 0; i < 4; i++)
    UNROLL for (int j = 0; j < 4; j++)
      v[i][j] = vloadL(j, at(src, B, k + i, x * L));
  UNROLL for (int j = 0; j < 4; j++)
    vstore16(JOINED(v[0][j], v[1][j], v[2][j], v[3][j]),
             0,
             (__global uint *)to(dst, D, x + j, L * k));
}

STREAMING __kernel void transpose_tuned(
    __global const uchar *src, Matrix B,
    __global uchar *dst, Matrix D, int2 block)
{
  const int top = get_global_id(0) * block.x;
  const int left = get_global_id(1) * block.y;
  const int bottom = min(top + block.x, B.rows);
  const int right = min(left + block.y, D.rows);

  for (int x = left; x < right; x += 4) {
    int k = top;
    if ((x + 4) * L <= B.columns)
      for (; k + 4 <= bottom; k += 4)
        turn(src, B, dst, D, k, x);
    for (; k < bottom; k++) {
      TL v[4];
      UNROLL for (int i = 0; i < 4; i++)
        if (x + i < right)
          v[i] = get(at(src, B, k, (x + i) * L));
      UNROLL for (int i = 0; i < 4; i++) {
        if (x + i == D.rows - 1)
          v[i] = zero_outside(v[i], B, k, (x + i) * L);
        if (x + i < right)
          put(v[i], to(dst, D, x + i, L * k));
      }
    }
  }
}
