// Adds one vector to every row, in place. A work-item
// takes 16 elements whatever their size: here L is 16.
#include "number.h"

__kernel void add_bias(
    __global const uchar *src, Matrix Bias,
    __global uchar *dst, Matrix D)
{
  const int n = get_global_id(0) * L;
  const int m = get_global_id(1);
  if (n >= D.columns || m >= D.rows) return;

  // Load. Every row reads the same bias.
  const VL d = loadL(at(dst, D, m, n));
  const VL bias = loadL(at(src, Bias, 0, n));

  const VL sum = add(d, bias);  WATCH(sum);

  // Store, over what was loaded.
  storeL(sum, to(dst, D, m, n));
}
