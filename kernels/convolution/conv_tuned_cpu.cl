// The idea: never make the matrix. Row k of it is the
// padded input, shifted by offsets[k], so the multiply
// loads it from there. A work-item sums TALL filters
// over WIDE vectors of positions. Positions run through
// whole padded rows; those past out_w are not stored.
#include "phases.h"

#define UNROLL _Pragma("unroll")
#define vloadL JOIN(vload, L)
#define vstoreL JOIN(vstore, L)
typedef JOIN(float, L) TL;

// v's first lane is position (y, x).
static void put(TL v, __global float *out, Layer s,
                int y, int x)
{
  float lanes[L];
  vstoreL(v, 0, lanes);
  for (int i = 0; i < L && y < s.out_h; y++, x = 0) {
    const int real = min(L - i, s.out_w - x);
    for (int j = 0; j < real; j++)
      out[y * s.out_w + x + j] = lanes[i + j];
    i += s.pitch - x;
  }
}

__attribute__((vec_type_hint(TL)))
__kernel void conv_tuned_cpu(
    __global const float *phases,
    __global const int *offsets,
    __global const float *w, __global const float *bias,
    __global float *dst, Layer s)
{
  const int at = WIDE * L * get_global_id(0);
  const int f = TALL * get_global_id(1);
  const int n = get_global_id(2);
  phases += at + n * s.channels * s.rows * s.pitch
                   * s.stride_x * s.stride_y;
  w += f * s.depth;
  const long depth = s.depth;
  TL c[TALL][WIDE];
  UNROLL for (int i = 0; i < TALL; i++)
    UNROLL for (int j = 0; j < WIDE; j++)
      c[i][j] = bias[f + i];

  for (int k = 0; k < s.depth; k++, w++) {
    __global const float *row = phases + offsets[k];
    TL b[WIDE];
    UNROLL for (int j = 0; j < WIDE; j++)
      b[j] = vloadL(j, row);
    UNROLL for (int i = 0; i < TALL; i++) {
      const float a = w[i * depth];
      UNROLL for (int j = 0; j < WIDE; j++)
        c[i][j] = fma((TL)a, b[j], c[i][j]);
    }
  }

  const int plane = s.out_h * s.out_w;
  dst += (n * s.filters + f) * plane;
  UNROLL for (int j = 0; j < WIDE; j++) {
    const int y = (at + j * L) / s.pitch;
    const int x = (at + j * L) % s.pitch;
    const bool whole = y * s.out_w + x + L <= plane &&
        (x + L <= s.out_w || s.pitch == s.out_w);
    UNROLL for (int i = 0; i < TALL; i++) {
      __global float *out = dst + i * plane;
      if (f + i >= s.filters) continue;
      if (!whole) put(c[i][j], out, s, y, x);
      else vstoreL(c[i][j], 0, out + y * s.out_w + x);
    }
  }
}
