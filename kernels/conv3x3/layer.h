// What the 3x3 kernels know. T is ushort, the bits of
// a half.
#include "portable.h"

typedef struct {
  int width, height, channels, filters;
  int out_w, out_h;
  int stride, pad_left, pad_top;
  int chunk;  // channels that fit in local memory
} Layer;
