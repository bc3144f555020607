// Copies B into aligned rows, and fills D's larger
// shape with zeros.
#include "matrix.h"

__kernel void pack_aligned(
    __global const uchar *src, Matrix B,
    __global uchar *dst, Matrix D)
{
  const int n = get_global_id(0), k = get_global_id(1);
  const bool inside = k < B.rows && n < B.columns;
  *to(dst, D, k, n) = inside ? *at(src, B, k, n) : 0;
}
