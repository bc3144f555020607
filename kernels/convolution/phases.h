// The padded input, split by stride into phases. Phase
// (py, px) holds the cells whose y mod stride_y is py,
// and likewise x. Within one, neighbouring outputs read
// neighbouring cells, whatever the stride.
#include "portable.h"

typedef struct {
  int first, row, plane;  // of the input, in elements
  int width, height, channels;
  int stride_x, stride_y, pad_left, pad_top;
  int pitch, rows;        // of one phase
  int out_w, out_h, filters, depth;
} Layer;
