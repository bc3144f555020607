// A 1x1 window makes im2col a transposition. One
// work-item takes four windows that lie side by side.
//
//                    a . . .
//   [a b c d]   ->   b . . .   one load,
//                    c . . .   four scattered stores
//                    d . . .
#include "shape.h"

__kernel void im2col_1x1(
    __global const uchar *src, __global T *dst,
    Shape s, T pad, T one)
{
  const int ox = get_global_id(0) * 4;
  const int oy = get_global_id(1);
  const int p = get_global_id(2);  // plane
  if (is_idle(s, p, ox, oy)) return;
  __global T *out = dst + patch_at(s, p, ox, oy);
  const int2 at = window_at(s, ox, oy);  WATCH(at);

  // Load. The row's last vector may overhang.
  T4 v = vload4(0, pixel(src, s, p, at.y, at.x));

  // Clamp. A lane past the end repeats lane 0: the same
  // value to the same place, which needs no branch.
  const int4 lane = (int4)(0, 1, 2, 3);
  const int4 inside = ox + lane < s.out_w;
  const int4 to = (lane & inside) * s.columns;
  v = select((T4)v.s0, v, to_M4(inside));  WATCH(v);

  // Store. Each lane goes to a row of its own.
  out[to.s0] = v.s0;
  out[to.s1] = v.s1;
  out[to.s2] = v.s2;
  out[to.s3] = v.s3;
  if (writes_bias(s, p)) {
    out[to.s0 + 1] = one;
    out[to.s1 + 1] = one;
    out[to.s2 + 1] = one;
    out[to.s3 + 1] = one;
  }
}
