// One row of conv3x3's inner loop. src has a vector of margin at each end.
// A work-item makes eight outputs.
typedef ushort8 Halves;  // they travel as their bits
static float8 widen(Halves v) { return vload_half8(0, (half *)&v); }

// The 16 bytes that start at byte n of u followed by v.
static Halves alignvec(Halves u, Halves v, uchar n)
{
  const uchar16 bytes = n + (uchar16)(
      0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);  WATCH(n);
  return as_ushort8(shuffle2(as_uchar16(u), as_uchar16(v), bytes));
}

__kernel void filter_row(
    __global const ushort *src, __global float *dst, float3 w, int vectors)
{
  const int i = get_global_id(0);
  if (i >= vectors) return;
  const Halves prev = vload8(i, src);
  const Halves cur = vload8(i + 1, src);
  const Halves next = vload8(i + 2, src);

  // Every lane's neighbours.
  Halves left = alignvec(prev, cur, 14);  WATCH(left);
  Halves right = alignvec(cur, next, 2);  WATCH(right);

  // Each weight is broadcast to all eight lanes.
  float8 acc = w.s0 * widen(left);
  acc += w.s1 * widen(cur);
  acc += w.s2 * widen(right);  WATCH(acc);
  vstore8(acc, i, dst);
}
