// One work-item writes a whole row of windows, front to
// back. Each row of a window is one vector of L, wider
// than it need be: the next store overwrites the extra.
#include "shape.h"

#define UNROLL _Pragma("unroll")
#define vloadL JOIN(vload, L)
#define vstoreL JOIN(vstore, L)
typedef JOIN(T, L) TL;

// The hint keeps work-items from being fused as lanes.
__attribute__((vec_type_hint(float16)))
__kernel void im2col_tuned_cpu(
    __global const uchar *src, __global T *dst,
    Shape s, T pad, T one)
{
  const int oy = get_global_id(1);
  const int p = get_global_id(2) * s.channels;
  if (get_global_id(0) || is_idle(s, p, 0, oy)) return;
  __global T *out = dst + patch_at(s, p, 0, oy);
  __global T *end = out + s.out_w * s.columns;
  const int lane[16] = {0, 1,  2,  3,  4,  5,  6,  7,
                        8, 9, 10, 11, 12, 13, 14, 15};
  const long down = s.row_bytes * s.dilation_y;

  // These rows lie too far apart for the processor to
  // foresee, so ask for all their cache lines at once.
  const int top = window_at(s, 0, oy).y;
  for (int i = 0; i < s.channels * ROWS; i++)
    for (int x = 0; x < s.width; x += 64 / sizeof(T))
      prefetch(pixel(src, s, p + i / ROWS,
                     top + i % ROWS, x), 1);

  for (int ox = 0; ox < s.out_w; ox++) {
    const int2 at = window_at(s, ox, oy);
    const JOIN(int, L) xs = at.x + vloadL(0, lane);
    const JOIN(M, L) in_x = JOIN(convert_, JOIN(M, L))(
        xs >= 0 && xs < s.width);
    JOIN(M, L) inside[ROWS];
    UNROLL for (int ky = 0; ky < ROWS; ky++) {
      const uint y = at.y + ky * s.dilation_y;
      inside[ky] = y < s.height ? in_x : (M)0;
    }
    __global const uchar *corner =
        (__global uchar *)pixel(src, s, p, at.y, at.x);

    for (int c = 0; c < s.channels; c++) {
      if (out + 512 < end) prefetch(out + 512, 1);
      TL v[ROWS];
      UNROLL for (int ky = 0; ky < ROWS; ky++) {
        v[ky] = vloadL(0,
            (__global T *)(corner + ky * down));
        v[ky] = select((TL)pad, v[ky], inside[ky]);
      }
      // The extra lanes must not reach another's rows.
      if (out + (ROWS - 1) * WIDTH + L <= end) {
        UNROLL for (int ky = 0; ky < ROWS; ky++)
          vstoreL(v[ky], 0, out + ky * WIDTH);
      } else {
        T lanes[ROWS][L];
        UNROLL for (int ky = 0; ky < ROWS; ky++)
          vstoreL(v[ky], 0, lanes[ky]);
        for (int i = 0; i < ROWS * WIDTH; i++)
          out[i] = lanes[i / WIDTH][i % WIDTH];
      }
      out += ROWS * WIDTH, corner += s.plane_bytes;
    }
    if (s.has_bias) *out++ = one;
  }
}
