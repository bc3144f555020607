// Pads the input with zeros and splits it into phases.
// A work-item makes one phase of one plane.
#include "phases.h"

__attribute__((vec_type_hint(float16)))
__kernel void split_phases(
    __global const float *restrict src,
    __global float *restrict dst, Layer s)
{
  const int phase = get_global_id(0);
  const int p = get_global_id(1);
  const int y0 = phase / s.stride_x - s.pad_top;
  const int x0 = phase % s.stride_x - s.pad_left;
  // The columns that lie inside the image.
  const int step = s.stride_x;
  const int from = clamp((step - 1 - x0) / step,
                         0, s.pitch);
  const int to = clamp((s.width - x0 + step - 1) / step,
                       from, s.pitch);
  dst += (p * get_global_size(0) + phase)
       * s.rows * s.pitch;

  for (int r = 0; r < s.rows; r++, dst += s.pitch) {
    const int y = y0 + r * s.stride_y;
    const int end = y >= 0 && y < s.height ? to : 0;
    const int at = s.first + p * s.plane + x0
                 + clamp(y, 0, s.height) * s.row;
    int x = 0;
    for (; x < from; x++) dst[x] = 0;
    for (; step == 1 && x + 8 <= end; x += 8)
      vstore8(vload8(0, src + at + x), 0, dst + x);
    for (; x < end; x++) dst[x] = src[at + x * step];
    for (; x < s.pitch; x++) dst[x] = 0;
  }
}
