// Quantised bytes. An offset moves each operand's zero,
// sums are exact in 32 bits, and a multiplier and a
// shift bring them back to a byte.
#include "plain.h"

typedef int16 Sum;
typedef struct {
  int a_offset, b_offset, c_offset, multiplier, shift;
} Format;

static Sum mul_add(Sum sum, V1 a, VL b, Format f)
{
  const int u = a + f.a_offset;
  const int16 v = convert_int16(b) + f.b_offset;
  const Sum product = u * v;  WATCH(product);
  return sum + product;
}

// In 64 bits: 32 would overflow in the multiplication.
static VL finish(Sum sum, Format f)
{
  const long16 moved = convert_long16(sum) + f.c_offset;
  const long16 scaled = moved * f.multiplier;
  return convert_uchar16_sat(scaled >> f.shift);
}
