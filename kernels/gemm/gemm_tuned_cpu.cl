// The idea: fit the machine. A CPU has no local memory,
// but caches and a few wide registers. A tile of
// TALL x WIDE vectors fills the registers. A work-item
// makes DOWN x ACROSS tiles, DEEP terms at a time, so
// that its part of A stays in the core's own cache.
#include "number.h"

#define UNROLL _Pragma("unroll")

static void add_to_tile(
    __global const float *pa, long pitch,
    __global const TL *pb, int terms, float alpha,
    __global TL *out, long down, bool is_first)
{
  TL c[TALL][WIDE] = {{0}}, b[WIDE];
  for (int k = 0; k < terms; k++, pa++) {
    UNROLL for (int j = 0; j < WIDE; j++) b[j] = *pb++;
    UNROLL for (int i = 0; i < TALL; i++) {
      const float a = pa[i * pitch];
      UNROLL for (int j = 0; j < WIDE; j++)
        c[i][j] = fma((TL)a, b[j], c[i][j]);
    }
  }
  UNROLL for (int i = 0; i < TALL; i++, out += down)
    UNROLL for (int j = 0; j < WIDE; j++) {
      const TL before = is_first ? 0 : out[j];
      out[j] = fma(c[i][j], alpha, before);
    }
}

// The hint keeps work-items from being fused as lanes.
__attribute__((vec_type_hint(TL)))
__kernel void gemm_tuned_cpu(
    __global const uchar *lhs, Matrix A,
    __global const uchar *rhs, Matrix B,
    __global uchar *dst, Matrix D, Format f)
{
  const int left = ACROSS * get_global_id(0);
  const int top = DOWN * TALL * get_global_id(1);
  const int right = min(left + ACROSS, B.rows);
  const int bottom = min(top + DOWN * TALL, D.rows);

  for (int k = 0; k < A.columns; k += DEEP)
    for (int x = left; x < right; x++)
      for (int m = top; m < bottom; m += TALL)
        add_to_tile(
            at(lhs, A, m, k), A.row_bytes / 4,
            (__global TL *)at(rhs, B, x, 0) + k * WIDE,
            min(DEEP, A.columns - k), f.factor,
            (__global TL *)to(dst, D, m, 0) + x * WIDE,
            D.row_bytes / sizeof(TL), k == 0);
}
