// The smallest useful kernel: a copy.
// It is written for one work-item. The device
// runs it once for each, with a different i.

__kernel void copy4(
    __global const float *src,
    __global float *dst, int vectors)
{
  // Which work-item am I?
  const int i = get_global_id(0);
  if (i >= vectors) return;

  // One load fills four vector lanes.
  const float4 v = vload4(i, src);

  // One store empties them.
  vstore4(v, i, dst);
}
