// Lays each strip of B, WIDE vectors across, out as one
// row. A work-item moves eight rows of every strip.
#include "edge.h"

__kernel void pack_panels(
    __global const uchar *src, Matrix B,
    __global uchar *dst, Matrix D)
{
  const int top = 8 * get_global_id(0);
  const int end = min(top + 8, B.rows);
  for (int strip = 0; strip < D.rows; strip++)
    for (int k = top; k < end; k++)
      for (int j = 0; j < WIDE; j++) {
        const int n = (strip * WIDE + j) * L;
        const TL v = vloadL(0, at(src, B, k, n));
        vstoreL(zero_outside(v, B, k, n), k * WIDE + j,
                to(dst, D, strip, 0));
      }
}
