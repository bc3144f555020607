// The padded input, split by stride into phases. A
// phase holds the cells that share y mod stride_y
// and x mod stride_x. Within one, neighbouring
// outputs read neighbouring cells, whatever the
// stride.
typedef struct {
  int offset, pitch, plane_pitch;  // of the input, in elements
  int width, height, channels;
  int stride_x, stride_y, pad_left, pad_top;
  int phase_width, phase_height;
  int out_width, out_height, filters;
  int depth;  // terms in each sum
} Layer;
