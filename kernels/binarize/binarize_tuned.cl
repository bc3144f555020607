// binarize with no local memory: each value is used
// once, so staging it gains nothing. A work-item takes
// `run` vectors of a plane. Halves are compared as
// integers, which needs no conversion.
#include "streaming.h"

// In the order of the halves, with -0 equal to 0.
static short8 rank(short8 bits)
{
  const short8 size = bits & (short)0x7FFF;
  return bits < (short)0 ? -size : size;
}

static T8 choose(T8 v, short8 t, short low, short high)
{
  const short8 x = rank(as_short8(v));
  const short infinity = 0x7C00;  // beyond it is NaN
  const short8 is_low = x <= t && x >= (short)-infinity
                     && t <= infinity;
  return as_ushort8(is_low ? (short8)low : high);
}

STREAMING __kernel void binarize_tuned(
    __global const T *src, __global const T *thresholds,
    __global T *dst, int size, int run,
    int channels, short low, short high)
{
  const int p = get_global_id(1);
  const short bits = thresholds[p % channels];
  const short8 t = rank(bits);
  int i = get_global_id(0) * run * 8;
  const int end = min(i + run * 8, size);
  src += p * size, dst += p * size;

  for (; i + 8 <= end; i += 8) {
    const T8 v = get(src + i);
    put(choose(v, t, low, high), dst + i);
  }
  for (; i < end; i++)
    dst[i] = choose(src[i], t, low, high).s0;
}
