// A work-item fills one column of the matrix, for a
// row of windows. Neighbours store to neighbours, so
// in f32 a warp's 32 stores are 128 bytes in a row.
// The divisions are done once, outside the loop.
#include "shape.h"

__kernel void im2col_tuned_gpu(
    __global const Element *restrict src, __global Element *restrict dst,
    Shape shape, Element pad, Element one)
{
  const int column = get_global_id(0);
  const int out_y = get_global_id(1);
  const int plane = get_global_id(2) * shape.channels;
  if (column >= shape.columns || is_idle(shape, plane, 0, out_y)) return;

  // The cell of the window that this column holds.
  const int line = column / shape.window_width;
  const int channel = line / shape.window_height;
  const int2 at = corner_of(shape, 0, out_y);
  const int y = at.y + line % shape.window_height * shape.dilation_y;
  int x = at.x + column % shape.window_width * shape.dilation_x;

  const bool is_bias = channel >= shape.channels;
  const bool reads = !is_bias && y >= 0 && y < shape.height;
  const Element other = is_bias ? one : pad;
  src += shape.offset + (plane + channel) * shape.plane_pitch + y * shape.pitch;
  dst += start_in_matrix(shape, plane, 0, out_y);

  #pragma unroll 8
  for (int out_x = 0; out_x < shape.out_width; out_x++) {
    const bool inside = reads && (uint)x < shape.width;  // a negative x is huge
    const Element value = inside ? src[x] : other;
    dst[out_x * shape.columns + column] = value;
    x += shape.stride_x;
  }
}
