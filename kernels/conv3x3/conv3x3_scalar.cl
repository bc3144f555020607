// The textbook kernel, to compare with: one output for
// each work-item, all of it read from global memory.
#include "layer.h"

__kernel void conv3x3_scalar(
    __global const half *src,
    __global const half *filters,
    __global half *dst, Layer s)
{
  const int ox = get_global_id(0);
  const int oy = get_global_id(1);
  const int n = get_global_id(2) / s.filters;
  const int f = get_global_id(2) % s.filters;
  if (ox >= s.out_w) return;
  src += n * s.channels * s.height * s.width;
  filters += f * s.channels * 9;

  float sum = 0;
  for (int c = 0; c < s.channels; c++)
    for (int k = 0; k < 9; k++) {
      const int y = oy * s.stride - s.pad_top + k / 3;
      const int x = ox * s.stride - s.pad_left + k % 3;
      const int i = (c * s.height + y) * s.width + x;
      const bool inside = y >= 0 && y < s.height &&
                          x >= 0 && x < s.width;
      const float one = inside ? vload_half(i, src) : 0;
      sum += one * vload_half(9 * c + k, filters);
    }

  const int row = (n * s.filters + f) * s.out_h + oy;
  vstore_half(sum, row * s.out_w + ox, dst);
}
