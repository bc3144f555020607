// Halves in memory, floats in registers. These
// built-ins convert, and need no extension.
#include "matrix.h"

typedef float V1;
typedef float4 V4;
typedef JOIN(float, L) VL;
#define vload_halfL JOIN(vload_half, L)
#define vstore_halfL JOIN(vstore_half, L)

#define HALVES(p) ((__global half *)(p))
#define load1(p) vload_half(0, HALVES(p))
#define load4(p) vload_half4(0, HALVES(p))
#define loadL(p) vload_halfL(0, HALVES(p))
#define storeL(v, p) vstore_halfL(v, 0, HALVES(p))
