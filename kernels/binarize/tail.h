#include "halves.h"

// The last W mod 8 values of a row, one at a time.
static void tail(
    __local T *at, int count, Value t,
    short low, short high)
{
  for (int i = 0; i < count; i++) {
    const Value x = vload_half(i, (__local half *)at);
    at[i] = x <= t ? low : high;
  }
}
