// Real halves, on a device with cl_khr_fp16.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#include "portable.h"

typedef half8 H8;
#define as_H8 as_half8
#define load8(p) vload8(0, (__local half *)(p))
#define widen convert_float8

// For comparisons.
typedef half Value;
typedef half8 Value8;
#define values(v) (v)
