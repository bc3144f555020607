// For gemm_tuned_cpu: lays each strip of B, WIDE
// vectors across, out as one row. A work-item moves
// RUN rows of every strip.
#include "transpose.cl"

#define RUN 8

__kernel void pack_panels(
    int rows, int columns,
    __global const float *src, int offset_src, int ld_src,
    __global float *dst, int ld_dst)
{
  const int top = RUN * get_global_id(0);
  const int bottom = min(top + RUN, rows);
  src += offset_src;

  for (int strip = 0; strip * WIDE * LANES < columns; strip++)
    for (int row = top; row < bottom; row++)
      for (int j = 0; j < WIDE; j++) {
        const int col = (strip * WIDE + j) * LANES;
        const Vector v = vloadn(0, src + row * ld_src + col);
        const Vector real = keep_lanes(v, columns - col);
        vstoren(real, row * WIDE + j, dst + strip * ld_dst);
      }
}
