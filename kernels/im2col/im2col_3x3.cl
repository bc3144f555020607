// A work-item copies one 3x3 window, with no branch
// for padding: it loads first and masks afterwards.
// That is 3 loads and 2 stores, where im2col_generic
// makes 9 of each.
//
//   a b c
//   d e f   ->   [a b c d e f g h] [i]
//   g h i
#include "shape.h"

__kernel void im2col_3x3(
    __global const Element *src, __global Element *dst,
    Shape shape, Element pad, Element one)
{
  const int out_x = get_global_id(0);
  const int out_y = get_global_id(1);
  const int plane = get_global_id(2);
  if (is_idle(shape, plane, out_x, out_y)) return;
  const int2 at = corner_of(shape, out_x, out_y);  WATCH(at);
  const int x = at.x, y = at.y, pitch = shape.pitch;
  src += shape.offset + plane * shape.plane_pitch;
  dst += start_in_matrix(shape, plane, out_x, out_y);

  // Load. A row may overhang into the border.
  Element3 r0 = vload3(0, src + y * pitch + x);
  Element3 r1 = vload3(0, src + (y + 1) * pitch + x);
  Element3 r2 = vload3(0, src + (y + 2) * pitch + x);

  // Mask. Lanes outside the image become `pad`.
  const int3 xs = x + (int3)(0, 1, 2);
  const int3 ys = y + (int3)(0, 1, 2);
  const Mask3 in_x = to_mask3(xs >= 0 && xs < shape.width);
  const Mask3 in_y = to_mask3(ys >= 0 && ys < shape.height);
  const Element3 pads = pad;
  r0 = select(pads, r0, in_x & in_y.s0);  WATCH(r0);
  r1 = select(pads, r1, in_x & in_y.s1);  WATCH(r1);
  r2 = select(pads, r2, in_x & in_y.s2);  WATCH(r2);

  // Store. Vectors hold 8 or 16, so nine is 8 + 1.
  vstore8((Element8)(r0, r1, r2.s01), 0, dst);
  dst[8] = r2.s2;
  if (writes_bias(shape, plane)) dst[9] = one;
}
