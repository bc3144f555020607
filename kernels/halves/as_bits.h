// The same lanes with no extension: halves travel as
// their bits, and become floats to be worked on.
#include "portable.h"

typedef ushort8 H8;
#define as_H8 as_ushort8
#define load8(p) vload8(0, (__local ushort *)(p))
static float8 widen(H8 v)
{ return vload_half8(0, (half *)&v); }

// For comparisons.
typedef float Value;
typedef float8 Value8;
#define values widen
