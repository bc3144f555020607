// concat with no sub-groups. Each work-item moves
// `run` vectors of 16 bytes that are aligned in the
// output.
#include "concat.cl"
#include "../shared/aligned.h"

STREAMING __kernel void concat_tuned(
    __global const Element *src, __global Element *dst,
    int size, int start, int total, int activation, float slope, int run)
{
  const int item = get_global_id(1);  // of the batch
  const int place = item * total + start;
  __global const Element *in = src + item * size;
  __global Element *out = dst + place;
  const int first = (int)get_global_id(0) * run * LANES - place % LANES;
  const int end = min(first + run * LANES, size);

  // Only an input's two ends are not whole vectors.
  int i = max(first, 0);
  for (; first < 0 && i < min(first + LANES, end); i++)
    out[i] = activate(in[i], activation, slope);
  for (; i + LANES <= end; i += LANES) {
    Vector v = load_whole(in + i);
    if (activation != NONE) {
      Element lanes[LANES];
      vstoren(v, 0, lanes);
      #pragma unroll
      for (int j = 0; j < LANES; j++)
        lanes[j] = activate(lanes[j], activation, slope);
      v = vloadn(0, lanes);
    }
    *(__global Vector *)(out + i) = v;
  }
  for (; i < end; i++)
    out[i] = activate(in[i], activation, slope);
}
