// One work-item copies one window of any size. With no
// padding, whole stretches of a row move as vectors.
//
//   [a b c d] [e f g]   fours, then the remainder
#include "shape.h"

__kernel void im2col_generic_nopad(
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

  for (int k = 0; k < s.window_h; k++) {
    __global const T *in = pixel(src, s, p, y + k, x);
    int left = s.window_w;  // still to copy in this row

    for (; left >= 4; left -= 4, in += 4, out += 4) {
      const T4 four = vload4(0, in);
      vstore4(four, 0, out);
    }
    if (left == 3) {
      const T3 rest = vload3(0, in);
      vstore3(rest, 0, out);
    } else if (left == 2) {
      const T2 rest = vload2(0, in);
      vstore2(rest, 0, out);
    } else if (left == 1) {
      const T rest = *in;
      *out = rest;
    }
    out += left;
  }
  if (writes_bias(s, p)) *out = one;
}
