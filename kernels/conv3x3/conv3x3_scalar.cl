// A 3x3 convolution of f16 images as in the
// textbook, to compare with. A work-item makes one
// output. Each multiply-add takes two loads, and 4
// bytes, from global memory.
//
// Launch out_width or more work-items across, by
// exactly out_height, by exactly
// batch * filter_count.
#define SIDE 3
#define TAPS (SIDE * SIDE)

__kernel void conv3x3_scalar(
    __global const half *src, __global const half *filters, __global half *dst,
    int width, int height, int channels, int filter_count,
    int out_width, int out_height, int stride, int pad_left, int pad_top)
{
  const int out_x = get_global_id(0);
  const int out_y = get_global_id(1);
  const int image = get_global_id(2) / filter_count;
  const int filter = get_global_id(2) % filter_count;
  if (out_x >= out_width) return;
  src += image * channels * height * width;
  filters += filter * channels * TAPS;
  dst += (image * filter_count + filter) * out_height * out_width;

  float sum = 0;
  for (int channel = 0; channel < channels; channel++)
    for (int tap = 0; tap < TAPS; tap++) {
      const int y = out_y * stride - pad_top + tap / SIDE;
      const int x = out_x * stride - pad_left + tap % SIDE;
      const bool inside = y >= 0 && y < height && x >= 0 && x < width;
      const int index = (channel * height + y) * width + x;
      const float pixel = inside ? vload_half(index, src) : 0;
      sum += pixel * vload_half(TAPS * channel + tap, filters);
    }
  vstore_half(sum, out_y * out_width + out_x, dst);
}
