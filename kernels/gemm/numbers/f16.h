// f16 on a device with half arithmetic. Sums are halves
// too, with 11 bits: 2048 + 1 is 2048.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#include "matrix.h"

typedef half V1;
typedef half4 V4;
typedef JOIN(half, L) VL;

#define HALVES(p) ((__global half *)(p))
#define load1(p) (*HALVES(p))
#define load4(p) vload4(0, HALVES(p))
#define loadL(p) vloadL(0, HALVES(p))
#define storeL(v, p) vstoreL(v, 0, HALVES(p))

#define rounded(v) (v)  // the hardware has done it
#define to_floats JOIN(convert_float, L)
#define from_floats JOIN(convert_half, L)
#include "floating.h"
