// One work-item copies one 3x3 window, with no branch
// for padding: it loads first and masks afterwards.
//
//   a b c
//   d e f   ->   [a b c d e f g h] [i]
//   g h i         one 8-wide store + 1
#include "shape.h"

__kernel void im2col_3x3(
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

  // Load. A row may overhang into the border.
  T3 r0 = vload3(0, pixel(src, s, p, y, x));
  T3 r1 = vload3(0, pixel(src, s, p, y + 1, x));
  T3 r2 = vload3(0, pixel(src, s, p, y + 2, x));

  // Mask. Lanes outside the image become `pad`.
  const int3 xs = x + (int3)(0, 1, 2);
  const int3 ys = y + (int3)(0, 1, 2);
  const M3 in_x = to_M3(xs >= 0 && xs < s.width);
  const M3 in_y = to_M3(ys >= 0 && ys < s.height);
  r0 = select((T3)pad, r0, in_x & in_y.s0); WATCH(r0);
  r1 = select((T3)pad, r1, in_x & in_y.s1); WATCH(r1);
  r2 = select((T3)pad, r2, in_x & in_y.s2); WATCH(r2);

  // Store. Vectors hold 8 or 16, so nine is 8 + 1.
  vstore8((T8)(r0, r1, r2.s01), 0, out);
  out[8] = r2.s2;
  if (writes_bias(s, p)) out[9] = one;
}
