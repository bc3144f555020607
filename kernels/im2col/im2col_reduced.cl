// The window is the whole image, so the matrix has one
// row: the image, flattened. One window would keep one
// work-item busy, so each takes an element instead.
//
//   a b
//   c d   ->   a b c d
#include "shape.h"

__kernel void im2col_reduced(
    __global const uchar *src, __global T *dst,
    Shape s, T pad, T one)
{
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  const int p = get_global_id(2);  // plane
  if (x >= s.width || y >= s.height || p >= s.planes)
    return;
  __global T *out = dst + patch_at(s, p, 0, 0);
  const int2 at = (int2)(x, y);  WATCH(at);

  // Load, then store.
  const T value = *pixel(src, s, p, at.y, at.x);
  const int i = y * s.width + x;
  out[i] = value;

  const bool is_last = i == s.height * s.width - 1;
  if (is_last && writes_bias(s, p)) out[i + 1] = one;
}
