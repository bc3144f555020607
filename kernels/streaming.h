// For a user's own kernel, which may include it:
// shared/aligned.h, under names that are fixed.
// Define L, the lanes in a vector, and portable.h's
// T and M.
#include "portable.h"

#define Vector JOIN(T, L)
#define is_aligned(p) \
  ((size_t)(p) % sizeof(Vector) == 0)

static Vector get(__global const T *p)
{
  if (is_aligned(p)) return *(__global Vector *)p;
  return JOIN(vload, L)(0, p);
}

static void put(Vector v, __global T *p)
{
  if (is_aligned(p)) *(__global Vector *)p = v;
  else JOIN(vstore, L)(v, 0, p);
}

// A CPU's work-item takes a long run of vectors, and
// a GPU's one. The hint keeps a CPU's from being
// fused.
#define STREAMING __attribute__((vec_type_hint(int16)))
