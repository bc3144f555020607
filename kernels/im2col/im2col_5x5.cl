// A work-item copies one 5x5 window. No vector has
// five lanes, so a row is loaded as 4 + 1. That is
// 10 loads and 6 stores for 25 values.
//
//   a a a a A   ->   [a a a a A b b b] [b B]   twice,
//   b b b b B        and then the last row as 4 + 1
#include "shape.h"

#define SIDE 5

__kernel void im2col_5x5(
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

  const int4 xs = x + (int4)(0, 1, 2, 3);
  const Mask4 in_x = to_mask4(xs >= 0 && xs < shape.width);
  const bool in_x4 = x + 4 >= 0 && x + 4 < shape.width;
  const Element4 pads = pad;

  for (int ky = 0; ky < SIDE; ky += 2, dst += 2 * SIDE) {
    // Load a row, then mask what lies outside.
    int row = y + ky;
    Element4 a = vload4(0, src + row * pitch + x);
    Element a4 = src[row * pitch + x + 4];
    Mask in_y = row >= 0 && row < shape.height ? -1 : 0;
    a = select(pads, a, in_x & in_y);  WATCH(a);
    a4 = in_x4 && in_y ? a4 : pad;     WATCH(a4);

    // The last row has no partner.
    if (ky == SIDE - 1) {
      vstore4(a, 0, dst);
      dst[4] = a4;
      if (writes_bias(shape, plane)) dst[SIDE] = one;
      return;
    }

    row++;
    Element4 b = vload4(0, src + row * pitch + x);
    Element b4 = src[row * pitch + x + 4];
    in_y = row >= 0 && row < shape.height ? -1 : 0;
    b = select(pads, b, in_x & in_y);  WATCH(b);
    b4 = in_x4 && in_y ? b4 : pad;     WATCH(b4);

    // Store both rows: ten values as 8 + 2.
    vstore8((Element8)(a, a4, b.s012), 0, dst);
    vstore2((Element2)(b.s3, b4), 0, dst + 8);
  }
}
