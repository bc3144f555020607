// Where a matrix lies in its buffer. The host leaves a
// border round it, so whole vectors may overhang.
#include "portable.h"

typedef struct {
  int first;      // bytes before element [0][0]
  int row_bytes;  // the pitch
  int rows, columns;
} Matrix;

static __global const T *at(
    __global const uchar *base, Matrix m, int y, int x)
{
  base += m.first + y * m.row_bytes;
  return (__global const T *)base + x;
}

static __global T *to(
    __global uchar *base, Matrix m, int y, int x)
{
  base += m.first + y * m.row_bytes;
  return (__global T *)base + x;
}

// The host defines L, the lanes in a vector.
typedef JOIN(T, L) TL;
#define vloadL JOIN(vload, L)
#define vstoreL JOIN(vstore, L)
