// transpose, in blocks. A work-item reads `block.y`
// strips side by side, to use whole cache lines, for
// `block.x` rows, to write whole ones. Neighbours in
// dimension 0 store to neighbours.
#include "edge.h"
#include "streaming.h"

STREAMING __kernel void transpose_tuned(
    __global const uchar *src, Matrix B,
    __global uchar *dst, Matrix D, int2 block)
{
  const int top = get_global_id(0) * block.x;
  const int left = get_global_id(1) * block.y;
  const int bottom = min(top + block.x, B.rows);
  const int right = min(left + block.y, D.rows);

  for (int x = left; x < right; x += 4)
    for (int k = top; k < bottom; k++) {
      TL v[4];
      #pragma unroll
      for (int i = 0; i < 4; i++)
        if (x + i < right)
          v[i] = get16(at(src, B, k, (x + i) * L));
      #pragma unroll
      for (int i = 0; i < 4; i++) {
        if (x + i == D.rows - 1)
          v[i] = zero_outside(v[i], B, k, (x + i) * L);
        if (x + i < right)
          put16(v[i], to(dst, D, x + i, L * k));
      }
    }
}
