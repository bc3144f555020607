// Brings input rows and weights into local memory. A
// staged row is whole vectors, with one more at each
// end, so every vector has a previous and a next:
//
//   [margin] [vector 0] [vector 1] .. [margin]
//             ^ input column x0
#include "layer.h"

// What is not copied in afterwards is the zero border.
static void clear(__local T *rows, int vectors)
{
  const int items = get_local_size(0);
  for (int i = get_local_id(0); i < vectors; i += items)
    vstore8((T8)0, i, rows);
  barrier(CLK_LOCAL_MEM_FENCE);
}

// `count` channels, each three rows from y0.
static void stage(
    __local T *rows, __local T *weights, int pitch,
    __global const T *planes, __global const T *filter,
    Layer s, int count, int y0, int x0)
{
  const int from = max(x0 - 1, 0);
  const int to = min(x0 + pitch - 15, s.width);
  event_t copies = async_work_group_copy(
      weights, filter, 9 * count, 0);
  for (int i = 0; i < 3 * count && from < to; i++) {
    const int c = i / 3, y = y0 + i % 3;
    if (y < 0 || y >= s.height) continue;
    copies = async_work_group_copy(
        rows + i * pitch + 8 + from - x0,
        planes + (c * s.height + y) * s.width + from,
        to - from, copies);
  }
  wait_group_events(1, &copies);
  barrier(CLK_LOCAL_MEM_FENCE);
}
