// One work-item fills one column of the matrix, for a
// row of windows. Neighbours store to neighbours, and
// the divisions are done once, outside the loop.
#include "shape.h"

__kernel void im2col_tuned_gpu(
    __global const uchar *restrict src,
    __global T *restrict dst, Shape s, T pad, T one)
{
  const int column = get_global_id(0);
  const int oy = get_global_id(1);
  const int p = get_global_id(2) * s.channels;
  if (column >= s.columns || is_idle(s, p, 0, oy))
    return;
  const int line = column / s.window_w;
  const int c = line / s.window_h;
  const int2 at = window_at(s, 0, oy);
  const int y = at.y + line % s.window_h * s.dilation_y;
  int x = at.x + column % s.window_w * s.dilation_x;
  const bool reads =
      c < s.channels && y >= 0 && y < s.height;
  const T other = c < s.channels ? pad : one;
  __global const T *row = pixel(src, s, p + c, y, 0);
  __global T *out = dst + patch_at(s, p, 0, oy);

  #pragma unroll 8
  for (int ox = 0; ox < s.out_w; ox++) {
    const bool inside = reads && (uint)x < s.width;
    const T value = inside ? row[x] : other;
    out[ox * s.columns + column] = value;
    x += s.stride_x;
  }
}
