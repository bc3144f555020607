// Eight values at once, with scalar comparisons.
#include "tail.h"

// low and high are the bits of -1 and +1, or swapped.
static void eight(
    __local T *at, Value t, short low, short high)
{
  const H8 v = load8(at);
  const Value8 x = values(v);

  // Compare. A scalar comparison gives 1 or 0.
  const short8 c = (short8)(
      x.s0 <= t, x.s1 <= t, x.s2 <= t,
      x.s3 <= t, x.s4 <= t, x.s5 <= t,
      x.s6 <= t, x.s7 <= t);  WATCH(c);

  // Mask.
  // TO DO: make it from c.
  const short8 mask = 0;  WATCH(mask);

  // Blend. The mask picks every bit, with no branch.
  const short8 bits =
      (mask & low) | (~mask & high);  WATCH(bits);
  vstore8(as_ushort8(bits), 0, at);
}
