// WRONG ON PURPOSE: a vector comparison, followed by
// the step that only a scalar one needs.
#include "tail.h"

// low and high are the bits of -1 and +1, or swapped.
static void eight(
    __local T *at, Value t, short low, short high)
{
  const H8 v = load8(at);
  const Value8 x = values(v);

  // Compare. A vector comparison gives -1 or 0.
  const short8 c = convert_short8(x <= t);  WATCH(c);

  // The fault: ~(-1 - 1) is 1, a mask of one bit.
  const short8 mask = ~(c - (short)1);  WATCH(mask);

  // Blend. The mask picks every bit, with no branch.
  const short8 bits =
      (mask & low) | (~mask & high);  WATCH(bits);
  vstore8(as_ushort8(bits), 0, at);
}
