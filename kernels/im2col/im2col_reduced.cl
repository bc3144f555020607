// The window is the whole image, so the matrix has
// one row: the image, made flat. One window would
// keep one work-item busy, so each takes an element.
//
//   a b
//   c d   ->   a b c d
#include "shape.h"

__kernel void im2col_reduced(
    __global const Element *src, __global Element *dst,
    Shape shape, Element pad, Element one)
{
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  const int plane = get_global_id(2);
  if (x >= shape.width || y >= shape.height || plane >= shape.planes) return;
  const int2 at = (int2)(x, y);  WATCH(at);
  src += shape.offset + plane * shape.plane_pitch;
  dst += start_in_matrix(shape, plane, 0, 0);

  // Load, then store.
  const Element value = src[at.y * shape.pitch + at.x];
  const int column = y * shape.width + x;
  dst[column] = value;

  const bool is_last = column == shape.height * shape.width - 1;
  if (is_last && writes_bias(shape, plane)) dst[column + 1] = one;
}
