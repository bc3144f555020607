// Turns each value into +1 or -1. A work-group stages
// one channel's plane in local memory, a chunk at a
// time: some whole rows, or part of a very long one.
#include "eight.h"

__kernel void binarize(
    __global const T *src,
    __global const half *thresholds, __global T *dst,
    __local T *chunk, int2 plane, int2 step,
    int channels, short low, short high)
{
  const int p = get_group_id(1), c = p % channels;
  const Value t = vload_half(c, thresholds);

  for (int y = 0; y < plane.y; y += step.y)
    for (int x = 0; x < plane.x; x += step.x) {
      const int h = min(step.y, plane.y - y);
      const int w = min(step.x, plane.x - x);
      const int first = (p * plane.y + y) * plane.x + x;
      event_t copy = async_work_group_copy(
          chunk, src + first, h * w, 0);
      wait_group_events(1, &copy);

      // The work-items take turns at the vectors.
      const int across = (w + 7) / 8;
      for (int i = get_local_id(0); i < h * across;
           i += get_local_size(0)) {
        const int left = 8 * (i % across);
        __local T *at = chunk + i / across * w + left;
        if (left + 8 <= w) eight(at, t, low, high);
        else tail(at, w - left, t, low, high);
      }
      barrier(CLK_LOCAL_MEM_FENCE);

      copy = async_work_group_copy(
          dst + first, chunk, h * w, 0);
      wait_group_events(1, &copy);
      barrier(CLK_LOCAL_MEM_FENCE);
    }
}
