// A work-item copies one 11x11 window, as in
// AlexNet's first layer. There is no padding, so
// there are no masks. 22 loads and 22 stores move
// 121 values.
//
//   [a b c d e f g h] [i j k]   each row as 8 + 3
#include "shape.h"

#define SIDE 11

__kernel void im2col_11x11(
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

  for (int ky = 0; ky < SIDE; ky++, dst += SIDE) {
    __global const Element *row = src + (y + ky) * pitch + x;

    // Load.
    const Element8 head = vload8(0, row);
    const Element3 tail = vload3(0, row + 8);

    // Store.
    vstore8(head, 0, dst);
    vstore3(tail, 0, dst + 8);
  }
  if (writes_bias(shape, plane)) *dst = one;
}
