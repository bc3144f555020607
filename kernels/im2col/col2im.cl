// Turns a product with one row per output pixel and one
// column per filter back into images, one per filter.
// One work-item moves one element.
//
//   a0 a1        a0 b0    a1 b1
//   b0 b1   ->   c0 d0    c1 d1
//   c0 c1
//   d0 d1
#include "portable.h"

__kernel void col2im(
    __global const uchar *src, __global T *dst,
    int first, int row_bytes, int plane_bytes,
    int filters, int pixels, int batch)
{
  const int f = get_global_id(0);      // 0..filters-1
  const int pixel = get_global_id(1);  // oy * OW + ox
  const int n = get_global_id(2);      // 0..batch-1
  if (f >= filters || pixel >= pixels || n >= batch)
    return;

  // Load. Neighbouring work-items read neighbours.
  __global const uchar *row =
      src + first + n * plane_bytes + pixel * row_bytes;
  const T value = ((__global const T *)row)[f];

  // Store. Here they write a whole image apart.
  dst[(n * filters + f) * pixels + pixel] = value;
}
