#include "halves.h"

// The last W mod 8 values of a row, one at a time.
static void tail(
    __local T *at, int count, Value t,
    short low, short high)
{
  for (int i = 0; i < count; i++) {
    const Value one = vload_half(i, (__local half *)at);
    at[i] = one <= t ? low : high;
  }
}
