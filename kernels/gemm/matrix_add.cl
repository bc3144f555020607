// D += beta * C, in place, L elements per work-item.
// It is launched only if beta is not 0, so otherwise
// C is never read, and may hold anything.
#include "number.h"

__kernel void matrix_add(
    __global const uchar *src, Matrix C,
    __global uchar *dst, Matrix D, Format f)
{
  const int n = get_global_id(0) * L;
  const int m = get_global_id(1);
  if (n >= D.columns || m >= D.rows) return;

  // Load. The last vector of a row may overhang.
  const VL d = loadL(at(dst, D, m, n));
  const VL c = loadL(at(src, C, m, n));

  // Here f.factor is beta.
  const VL scaled = scale(c, f);  WATCH(scaled);
  const VL sum = add(d, scaled);  WATCH(sum);

  // Store, over what was loaded.
  storeL(sum, to(dst, D, m, n));
}
