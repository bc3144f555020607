// One work-item copies one 5x5 window. No vector has
// five lanes, so a row is loaded as 4 + 1.
//
//   a a a a A   ->   [a a a a A b b b] [b B]   twice,
//   b b b b B        then the last row as 4 + 1
#include "shape.h"

__kernel void im2col_5x5(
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

  const int4 xs = x + (int4)(0, 1, 2, 3);
  const M4 in_x = to_M4(xs >= 0 && xs < s.width);
  const bool in_x4 = x + 4 >= 0 && x + 4 < s.width;

  for (int k = 0; k < 5; k += 2, out += 10) {
    // Load a row, then mask what lies outside.
    T4 a = vload4(0, pixel(src, s, p, y + k, x));
    T a4 = *pixel(src, s, p, y + k, x + 4);
    M in_y = y + k >= 0 && y + k < s.height ? -1 : 0;
    a = select((T4)pad, a, in_x & in_y);  WATCH(a);
    a4 = in_x4 && in_y ? a4 : pad;        WATCH(a4);

    if (k == 4) {  // the last row has no partner
      vstore4(a, 0, out);
      out[4] = a4;
      if (writes_bias(s, p)) out[5] = one;
      return;
    }

    T4 b = vload4(0, pixel(src, s, p, y + k + 1, x));
    T b4 = *pixel(src, s, p, y + k + 1, x + 4);
    in_y = y + k >= -1 && y + k + 1 < s.height ? -1 : 0;
    b = select((T4)pad, b, in_x & in_y);  WATCH(b);
    b4 = in_x4 && in_y ? b4 : pad;        WATCH(b4);

    // Store both rows: ten values as 8 + 2.
    vstore8((T8)(a, a4, b.s012), 0, out);
    vstore2((T2)(b.s3, b4), 0, out + 8);
  }
}
