// f16 with no half arithmetic: each step is done in
// float and rounded to half, which gives the same bits.
#include "widened.h"

static VL rounded(VL v)
{
  ushort halves[L];
  vstore_halfL(v, 0, (half *)halves);
  return vload_halfL(0, (half *)halves);
}

#define to_floats(v) (v)
#define from_floats rounded
#include "floating.h"
