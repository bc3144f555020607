// One work-item copies one 11x11 window, as in
// AlexNet's first layer. No padding, so no masks.
//
//   [a b c d e f g h] [i j k]   each row as 8 + 3
#include "shape.h"

__kernel void im2col_11x11(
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

  for (int k = 0; k < 11; k++, out += 11) {
    __global const T *row = pixel(src, s, p, y + k, x);

    // Load.
    const T8 head = vload8(0, row);
    const T3 tail = vload3(0, row + 8);

    // Store.
    vstore8(head, 0, out);
    vstore3(tail, 0, out + 8);
  }
  if (writes_bias(s, p)) *out = one;
}
