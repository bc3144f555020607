// A 1x1 window makes im2col a transposition. A
// work-item takes four windows that lie side by
// side.
//
//                    a . . .
//   [a b c d]   ->   b . . .   one load, and four
//                    c . . .   scattered stores
//                    d . . .
#include "shape.h"

#define LANES 4

__kernel void im2col_1x1(
    __global const Element *src, __global Element *dst,
    Shape shape, Element pad, Element one)
{
  const int out_x = LANES * get_global_id(0);
  const int out_y = get_global_id(1);
  const int plane = get_global_id(2);
  if (is_idle(shape, plane, out_x, out_y)) return;
  const int2 at = corner_of(shape, out_x, out_y);  WATCH(at);
  const int x = at.x, y = at.y, pitch = shape.pitch;
  src += shape.offset + plane * shape.plane_pitch;
  dst += start_in_matrix(shape, plane, out_x, out_y);

  // Load. The row's last vector may overhang.
  Element4 v = vload4(0, src + y * pitch + x);

  // Clamp. A lane past the end repeats lane 0: the
  // same value goes to the same place, which needs
  // no branch.
  const int4 lane = (int4)(0, 1, 2, 3);
  const int4 inside = out_x + lane < shape.out_width;
  const int4 to = (lane & inside) * shape.columns;
  v = select((Element4)v.s0, v, to_mask4(inside));  WATCH(v);

  // Store. Each lane goes to a row of its own.
  dst[to.s0] = v.s0;
  dst[to.s1] = v.s1;
  dst[to.s2] = v.s2;
  dst[to.s3] = v.s3;
  if (writes_bias(shape, plane)) {
    dst[to.s0 + 1] = one;
    dst[to.s1 + 1] = one;
    dst[to.s2 + 1] = one;
    dst[to.s3 + 1] = one;
  }
}
