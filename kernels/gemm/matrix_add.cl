// dst += beta * src, in place: GEMM's last step. dst
// is the product, and src is the matrix to add. With
// beta = 0 this is not launched, so src is never
// read. In f32 a cell moves 12 bytes for 2 flops:
// only memory sets the pace.
#include "number.h"

__kernel void matrix_add(
    int rows, int columns, Scaling beta,
    __global const Element *src, int offset_src, int ld_src,
    __global Element *dst, int ld_dst)
{
  const int col = LANES * get_global_id(0);
  const int row = get_global_id(1);
  if (row >= rows || col >= columns) return;
  src += offset_src + row * ld_src + col;
  dst += row * ld_dst + col;

  // Load. The last vector of a row may overhang.
  const Vector d = load_vector(dst);
  const Vector c = load_vector(src);

  const Vector scaled = scale(c, beta);  WATCH(scaled);
  const Vector sum = add(d, scaled);  WATCH(sum);

  // Store, over what was loaded.
  store_vector(sum, dst);
}
