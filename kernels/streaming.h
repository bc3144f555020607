// For kernels that only memory should slow. vloadN may
// be unaligned, so a GPU splits it into scalar loads;
// an aligned pointer gets one load of 16 bytes.
#include "portable.h"

#define is_aligned(p) ((size_t)(p) % 16 == 0)
#define V16 JOIN(T, L)

static V16 get16(__global const T *p)
{
  if (is_aligned(p)) return *(__global const V16 *)p;
  return JOIN(vload, L)(0, p);
}

static void put16(V16 v, __global T *p)
{
  if (is_aligned(p)) *(__global V16 *)p = v;
  else JOIN(vstore, L)(v, 0, p);
}

// A CPU's work-item takes a long run of vectors, and a
// GPU's one. The hint keeps a CPU's from being fused.
#define STREAMING __attribute__((vec_type_hint(int16)))
