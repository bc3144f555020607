// f32: floats in memory and in the accumulators.
#include "plain.h"

#define rounded(v) (v)  // the hardware has done it
#define to_floats(v) (v)
#define from_floats(v) (v)
#include "floating.h"
