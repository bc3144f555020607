// A work-item copies one window of any size. With no
// padding, whole stretches of a row move as vectors,
// so a row of 7 takes 2 loads and not 7.
//
//   [a b c d] [e f g]   fours, then the remainder
#include "shape.h"

__kernel void im2col_generic_nopad(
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

  for (int ky = 0; ky < shape.window_height; ky++) {
    __global const Element *from = src + (y + ky) * pitch + x;
    int to_copy = shape.window_width;

    for (; to_copy >= 4; to_copy -= 4, from += 4, dst += 4) {
      const Element4 four = vload4(0, from);
      vstore4(four, 0, dst);
    }
    if (to_copy == 3) {
      const Element3 rest = vload3(0, from);
      vstore3(rest, 0, dst);
    } else if (to_copy == 2) {
      const Element2 rest = vload2(0, from);
      vstore2(rest, 0, dst);
    } else if (to_copy == 1) {
      const Element rest = *from;
      *dst = rest;
    }
    dst += to_copy;
  }
  if (writes_bias(shape, plane)) *dst = one;
}
