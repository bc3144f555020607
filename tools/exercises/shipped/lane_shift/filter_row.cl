// One row of conv3x3's inner loop. src has a vector of
// margin at each end. A work-item makes eight outputs.
#include "conv3x3/align.h"

__kernel void filter_row(
    __global const T *src, __global float *dst,
    float3 w, int vectors)
{
  const int i = get_global_id(0);
  if (i >= vectors) return;
  const H8 prev = vload8(i, src);
  const H8 cur = vload8(i + 1, src);
  const H8 next = vload8(i + 2, src);

  // Every lane's neighbours.
  H8 left = alignvec(prev, cur, 14);  WATCH(left);
  H8 right = alignvec(cur, next, 2);  WATCH(right);

  // Each weight is broadcast to all eight lanes.
  float8 acc = w.s0 * widen(left);
  acc += w.s1 * widen(cur);
  acc += w.s2 * widen(right);  WATCH(acc);
  vstore8(acc, i, dst);
}
