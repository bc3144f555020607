// A work-group makes one output row of one filter, from
// local memory. Each work-item takes eight columns; a
// longer row takes several passes, and many channels
// take several chunks.
#include "stage.h"
#include "sums.h"

// Without the hint, Intel's compiler can crash.
__attribute__((vec_type_hint(float8)))
__kernel void conv3x3(
    __global const T *src, __global const T *filters,
    __global T *dst, __local T8 *staged,
    __local T *weights, __local T *line, Layer s)
{
  const int l = get_local_id(0), oy = get_group_id(1);
  const int n = get_group_id(2) / s.filters;
  const int f = get_group_id(2) % s.filters;
  const int span = 8 * get_local_size(0);
  const int pitch = span + 16, per_item = 8 / s.stride;
  __local T *rows = (__local T *)staged;
  __local T *at = rows + 8 + 8 * l;
  __local half *w = (__local half *)weights;
  __local half *mine =
      (__local half *)line + l * per_item;
  src += n * s.channels * s.height * s.width;
  filters += f * s.channels * 9;
  dst += ((n * s.filters + f) * s.out_h + oy) * s.out_w;

  for (int x = 0; x < s.out_w; x += span / s.stride) {
    const int todo = s.out_w - x - l * per_item;
    const int tails = todo < per_item ? todo : 0;
    float8 acc = 0;
    float tail[8] = {0};
    clear(rows, 3 * s.chunk * pitch / 8);

    for (int c = 0; c < s.channels; c += s.chunk) {
      const int count = min(s.chunk, s.channels - c);
      stage(rows, weights, pitch,
            src + c * s.height * s.width,
            filters + 9 * c, s, count,
            oy * s.stride - s.pad_top,
            x * s.stride - s.pad_left + 1);
      if (todo >= per_item)
        acc = vector_sums(acc, at, pitch, w, 3 * count);
      for (int i = 0; i < tails; i++)
        tail[i] = scalar_sum(tail[i], at + i * s.stride,
                             pitch, w, 3 * count);
      barrier(CLK_LOCAL_MEM_FENCE);
    }

    // Stride 2 has computed all eight, and keeps four.
    if (todo >= per_item && s.stride == 1)
      vstore_half8(acc, 0, mine);
    if (todo >= per_item && s.stride == 2)
      vstore_half4(acc.even, 0, mine);
    for (int i = 0; i < tails; i++)
      vstore_half(tail[i], i, mine);
    barrier(CLK_LOCAL_MEM_FENCE);

    const int done = min(span / s.stride, s.out_w - x);
    event_t copy =
        async_work_group_copy(dst + x, line, done, 0);
    wait_group_events(1, &copy);
  }
}
