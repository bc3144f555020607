// Each function adds `lines` staged rows to its sums.
// `at` points at the first row's middle column.
#include "align.h"

// Eight outputs at once, from aligned loads alone.
static float8 vector_sums(
    float8 acc, __local T *at, int pitch,
    __local half *weights, int lines)
{
  for (int i = 0; i < lines; i++, at += pitch) {
    const H8 prev = load8(at - 8);
    const H8 cur = load8(at);
    const H8 next = load8(at + 8);
    const float3 w = vload_half3(i, weights);

    // Every lane's neighbours, 2 bytes to each side.
    H8 left = alignvec(prev, cur, 14);  WATCH(left);
    H8 right = alignvec(cur, next, 2);  WATCH(right);

    // Each weight is broadcast to all eight lanes.
    acc += w.s0 * widen(left);   WATCH(acc);
    acc += w.s1 * widen(cur);    WATCH(acc);
    acc += w.s2 * widen(right);  WATCH(acc);
  }
  return acc;
}

// One output, for the columns that fill no vector.
static float scalar_sum(
    float sum, __local T *at, int pitch,
    __local half *weights, int lines)
{
  for (int i = 0; i < lines; i++, at += pitch)
    for (int k = 0; k < 3; k++) {
      __local half *cell = (__local half *)at + k - 1;
      const float pixel = vload_half(0, cell);
      const float weight =
          vload_half(3 * i + k, weights);
      sum += weight * pixel;  WATCH(sum);
    }
  return sum;
}
