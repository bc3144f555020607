// Weaves four rows of A into one, so that the four
// values which a tile needs for each k lie together.
//
//   a0 a1 ..
//   b0 b1 ..   ->   a0 b0 c0 d0 a1 b1 c1 d1 ..
//   c0 c1 ..
//   d0 d1 ..        One work-item: 4 rows of L.
#include "edge.h"

// u0 v0 u1 v1 .., from the low or the high halves.
static TL zip_lo(TL u, TL v)
{ TL z; z.even = u.lo; z.odd = v.lo; return z; }
static TL zip_hi(TL u, TL v)
{ TL z; z.even = u.hi; z.odd = v.hi; return z; }

__kernel void interleave(
    __global const uchar *src, Matrix A,
    __global uchar *dst, Matrix D)
{
  const int k = get_global_id(0) * L;
  const int m = get_global_id(1) * 4;
  if (k >= A.columns || m >= A.rows) return;

  // Load. A ragged block overhangs into the border.
  TL r0 = vloadL(0, at(src, A, m, k));
  TL r1 = vloadL(0, at(src, A, m + 1, k));
  TL r2 = vloadL(0, at(src, A, m + 2, k));
  TL r3 = vloadL(0, at(src, A, m + 3, k));
  r0 = zero_outside(r0, A, m, k);      WATCH(r0);
  r1 = zero_outside(r1, A, m + 1, k);  WATCH(r1);
  r2 = zero_outside(r2, A, m + 2, k);  WATCH(r2);
  r3 = zero_outside(r3, A, m + 3, k);  WATCH(r3);

  // Turn. Two rounds of zips put columns together.
  const TL u = zip_lo(r0, r2), v = zip_lo(r1, r3);
  const TL w = zip_hi(r0, r2), z = zip_hi(r1, r3);
  const TL t0 = zip_lo(u, v);  WATCH(t0);
  const TL t1 = zip_hi(u, v);  WATCH(t1);
  const TL t2 = zip_lo(w, z);  WATCH(t2);
  const TL t3 = zip_hi(w, z);  WATCH(t3);

  // Store. 64 bytes in a row.
  __global T *out = to(dst, D, m / 4, 4 * k);
  vstoreL(t0, 0, out);
  vstoreL(t1, 1, out);
  vstoreL(t2, 2, out);
  vstoreL(t3, 3, out);
}
