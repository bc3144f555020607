// Cuts B into strips 16 bytes wide, and lays each strip
// out as one row. What is transposed is a matrix of
// vectors: the lanes of a vector keep their order.
//
//   [a b c d] [e f g h]  ->  [a b c d] [i j k l]
//   [i j k l] [m n o p]      [e f g h] [m n o p]
#include "edge.h"

__kernel void transpose(
    __global const uchar *src, Matrix B,
    __global uchar *dst, Matrix D)
{
  const int strip = get_global_id(0);
  const int k = get_global_id(1);
  const int n = strip * L;
  if (n >= B.columns || k >= B.rows) return;

  // Load. The last strip may overhang.
  TL v = vloadL(0, at(src, B, k, n));
  v = zero_outside(v, B, k, n);  WATCH(v);

  // Store. Row and column change places.
  vstoreL(v, 0, to(dst, D, strip, L * k));
}
