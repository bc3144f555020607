// For conv_tuned_cpu: pads the input with zeros and
// splits it into phases.
// A work-item makes one phase of one plane.
#include "phases.h"

#define LANES 8

// The hint keeps the compiler from fusing work-items
// into lanes.
__attribute__((vec_type_hint(float16)))
__kernel void split_phases(
    __global const float *restrict src, __global float *restrict dst,
    Layer layer)
{
  const int phase = get_global_id(0), phases = get_global_size(0);
  const int plane = get_global_id(1);
  const int stride = layer.stride_x, columns = layer.phase_width;
  const int top = phase / stride - layer.pad_top;
  const int left = phase % stride - layer.pad_left;
  dst += (plane * phases + phase) * layer.phase_height * columns;

  // The phase's columns that lie inside the image.
  const int from = clamp((stride - 1 - left) / stride, 0, columns);
  const int to =
      clamp((layer.width - left + stride - 1) / stride, from, columns);

  for (int row = 0; row < layer.phase_height; row++, dst += columns) {
    const int y = top + row * layer.stride_y;
    const int end = y >= 0 && y < layer.height ? to : 0;
    const int at = layer.offset + plane * layer.plane_pitch
                 + clamp(y, 0, layer.height) * layer.pitch + left;
    int x = 0;
    for (; x < from; x++) dst[x] = 0;
    for (; stride == 1 && x + LANES <= end; x += LANES)
      vstore8(vload8(0, src + at + x), 0, dst + x);
    for (; x < end; x++) dst[x] = src[at + x * stride];
    for (; x < columns; x++) dst[x] = 0;
  }
}
