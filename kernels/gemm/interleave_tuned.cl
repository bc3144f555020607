// interleave, with aligned accesses, `run` blocks for
// each work-item, and masks only at an edge.
#include "edge.h"
#include "streaming.h"

static TL zip(JOIN(T, HALF) u, JOIN(T, HALF) v)
{ TL z; z.even = u; z.odd = v; return z; }

STREAMING __kernel void interleave_tuned(
    __global const uchar *src, Matrix A,
    __global uchar *dst, Matrix D, int run)
{
  const int left = get_global_id(0) * run * L;
  const int right = min(left + run * L, A.columns);
  const int m = get_global_id(1) * 4;
  if (m >= A.rows) return;

  for (int k = left; k < right; k += L) {
    TL r[4];
    #pragma unroll
    for (int i = 0; i < 4; i++) {
      r[i] = get(at(src, A, m + i, k));
      if (m + 4 > A.rows || k + L > A.columns)
        r[i] = zero_outside(r[i], A, m + i, k);
    }
    const TL u = zip(r[0].lo, r[2].lo);
    const TL v = zip(r[1].lo, r[3].lo);
    const TL w = zip(r[0].hi, r[2].hi);
    const TL z = zip(r[1].hi, r[3].hi);
    __global T *out = to(dst, D, m / 4, 4 * k);
    put(zip(u.lo, v.lo), out);
    put(zip(u.hi, v.hi), out + L);
    put(zip(w.lo, z.lo), out + 2 * L);
    put(zip(w.hi, z.hi), out + 3 * L);
  }
}
