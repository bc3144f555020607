// Adds the vector src to every row of dst, in place.
// A work-item takes 16 elements whatever their size,
// so here LANES is 16 for every type.
#include "number.h"

__kernel void add_bias(
    int rows, int columns, __global const Element *src,
    __global Element *dst, int offset_dst, int ld_dst)
{
  const int col = LANES * get_global_id(0);
  const int row = get_global_id(1);
  if (row >= rows || col >= columns) return;
  dst += offset_dst + row * ld_dst + col;

  // Load. Every row reads the same bias.
  const Vector d = load_vector(dst);
  const Vector bias = load_vector(src + col);

  const Vector sum = add(d, bias);  WATCH(sum);

  // Store, over what was loaded.
  store_vector(sum, dst);
}
