// One work-item copies one window, element by element.
// It tests before it loads, so it can do any shape,
// at the price of a branch and an access per element.
#include "shape.h"

__kernel void im2col_generic(
    __global const uchar *src, __global T *dst,
    Shape s, T pad, T one)
{
  const int ox = get_global_id(0);
  const int oy = get_global_id(1);
  const int p = get_global_id(2);  // plane
  if (is_idle(s, p, ox, oy)) return;
  __global T *out = dst + patch_at(s, p, ox, oy);
  const int2 at = window_at(s, ox, oy);  WATCH(at);
  const int x = at.x, y = at.y;

  for (int ky = 0; ky < s.window_h; ky++) {
    for (int kx = 0; kx < s.window_w; kx++) {
      const int iy = y + ky * s.dilation_y;
      const int ix = x + kx * s.dilation_x;

      // Load, unless the cell is padding.
      T value;
      if (iy >= 0 && iy < s.height &&
          ix >= 0 && ix < s.width) {
        value = *pixel(src, s, p, iy, ix);
      } else {
        value = pad;  WATCH(value);
      }

      // Store.
      *out++ = value;
    }
  }
  if (writes_bias(s, p)) *out = one;
}
