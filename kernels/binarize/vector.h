// Eight values at once, with one vector comparison.
#include "tail.h"

// low and high are the bits of -1 and +1, or swapped.
static void eight(
    __local T *at, Value t, short low, short high)
{
  const H8 v = load8(at);
  const Value8 x = values(v);

  // Compare. A vector comparison gives -1 or 0.
  const short8 c = convert_short8(x <= t);  WATCH(c);

  // Mask. -1 is all ones already.
  const short8 mask = c;  WATCH(mask);

  // Blend. The mask picks every bit, with no branch.
  const short8 bits =
      (mask & low) | (~mask & high);  WATCH(bits);
  vstore8(as_ushort8(bits), 0, at);
}
