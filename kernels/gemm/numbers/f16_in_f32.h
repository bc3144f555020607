// f16 in memory, summed in f32. A product of two halves
// is exact in a float. Only the store rounds to half.
#include "widened.h"

#define rounded(v) (v)
#define to_floats(v) (v)
#define from_floats(v) (v)
#include "floating.h"
