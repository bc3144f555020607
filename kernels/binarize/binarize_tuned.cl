// binarize with no local memory: each value is used
// once, so staging it gains nothing. A work-item
// takes `run` vectors of a plane. Halves are
// compared as integers, which needs no conversion.
#include "../shared/aligned.h"

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
typedef JOIN(short, LANES) Signed;
#define as_signed JOIN(as_short, LANES)

#define ALL_BUT_SIGN ((short)0x7FFF)
#define HALF_INFINITY ((short)0x7C00)  // beyond it lies NaN

// Integers in the order of the halves, with -0 equal
// to 0.
static Signed rank(Vector v)
{
  const Signed bits = as_signed(v);
  const Signed size = bits & ALL_BUT_SIGN;
  return bits < (short)0 ? -size : size;
}

static Vector choose(Vector v, Signed threshold, Element low, Element high)
{
  const Signed x = rank(v);
  const Signed is_low = x <= threshold && x >= (short)-HALF_INFINITY
                     && threshold <= HALF_INFINITY;
  return select((Vector)high, (Vector)low, is_low);
}

STREAMING __kernel void binarize_tuned(
    __global const Element *src, __global const Element *thresholds,
    __global Element *dst, int size, int run, int channels,
    Element low, Element high)
{
  const int plane = get_global_id(1);
  const Signed threshold = rank(thresholds[plane % channels]);
  int i = get_global_id(0) * run * LANES;
  const int end = min(i + run * LANES, size);
  src += plane * size;
  dst += plane * size;

  for (; i + LANES <= end; i += LANES) {
    const Vector v = load_whole(src + i);
    store_whole(choose(v, threshold, low, high), dst + i);
  }
  for (; i < end; i++)
    dst[i] = choose(src[i], threshold, low, high).s0;
}
