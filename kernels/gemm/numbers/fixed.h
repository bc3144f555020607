// Fixed point: an integer x stands for x / 2^p. Sums
// are kept in WIDE, which has twice the bits of T.
#include "plain.h"

typedef JOIN(WIDE, L) Sum;
typedef struct { int factor, p; } Format;  // alpha
#define widen JOIN(convert_, JOIN(WIDE, L))
#define narrow JOIN(JOIN(convert_, JOIN(T, L)), _sat)

// a * b has 2p fraction bits. Drop p of them, rounding.
static Sum times(WIDE a, VL b, int p)
{
  const WIDE one_half = 1 << (p - 1);
  return (a * widen(b) + one_half) >> (WIDE)p;
}

static Sum mul_add(Sum sum, V1 a, VL b, Format f)
{
  const Sum product = times(a, b, f.p);  WATCH(product);
  return add_sat(sum, product);
}

// These stop at the ends of T's range. None wraps.
static VL add(VL u, VL v) { return add_sat(u, v); }

static VL scale(VL v, Format f)
{
  return narrow(times(f.factor, v, f.p));
}

static VL finish(Sum sum, Format f)
{
  return scale(narrow(sum), f);
}
