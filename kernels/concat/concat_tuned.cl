// concat with no sub-groups: each work-item moves `run`
// vectors of 16 bytes that are aligned in the output.
#include "activation.h"
#include "streaming.h"

STREAMING __kernel void concat_tuned(
    __global const T *src, __global T *dst,
    int size, int start, int total, Activation act,
    int run)
{
  const int n = get_global_id(1);
  const int place = n * total + start;
  __global const T *in = src + n * size;
  __global T *out = dst + place;
  const int id = get_global_id(0);
  const int first = id * run * L - place % L;
  const int end = min(first + run * L, size);

  // Only an input's two ends are not whole vectors.
  int i = max(first, 0);
  for (; first < 0 && i < min(first + L, end); i++)
    out[i] = activate(in[i], act);
  for (; i + L <= end; i += L) {
    Vector v = get(in + i);
    if (act.kind != NONE) {
      T lanes[L];
      JOIN(vstore, L)(v, 0, lanes);
      #pragma unroll
      for (int j = 0; j < L; j++)
        lanes[j] = activate(lanes[j], act);
      v = JOIN(vload, L)(0, lanes);
    }
    *(__global Vector *)(out + i) = v;
  }
  for (; i < end; i++) out[i] = activate(in[i], act);
}
