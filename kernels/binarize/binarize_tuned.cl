// binarize with no local memory: each value is used
// once, so staging it gains nothing. A work-item takes
// `run` vectors of a plane. Halves are compared as
// integers, which needs no conversion.
#include "streaming.h"

typedef JOIN(short, L) Signed;

// In the order of the halves, with -0 equal to 0.
static Signed rank(Vector v)
{
  const Signed bits = JOIN(as_short, L)(v);
  const Signed size = bits & (short)0x7FFF;
  return bits < (short)0 ? -size : size;
}

static Vector choose(Vector v, Signed t, T low, T high)
{
  const Signed x = rank(v);
  const short infinity = 0x7C00;  // beyond it is NaN
  const Signed is_low = x <= t && x >= (short)-infinity
                     && t <= infinity;
  return select((Vector)high, (Vector)low, is_low);
}

STREAMING __kernel void binarize_tuned(
    __global const T *src, __global const T *thresholds,
    __global T *dst, int size, int run,
    int channels, T low, T high)
{
  const int p = get_global_id(1);
  const Signed t = rank(thresholds[p % channels]);
  int i = get_global_id(0) * run * L;
  const int end = min(i + run * L, size);
  src += p * size, dst += p * size;

  for (; i + L <= end; i += L) {
    const Vector v = get(src + i);
    put(choose(v, t, low, high), dst + i);
  }
  for (; i < end; i++)
    dst[i] = choose(src[i], t, low, high).s0;
}
