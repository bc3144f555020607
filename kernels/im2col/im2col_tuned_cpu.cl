// One work-item writes a whole row of windows, front to
// back. Each row of a window is one vector of L, wider
// than it need be: the next store overwrites the extra.
#include "shape.h"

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

  for (int ox = 0; ox < s.out_w; ox++) {
    const int2 at = window_at(s, ox, oy);
    const JOIN(int, L) xs = at.x + vloadL(0, lane);
    const JOIN(M, L) in_x = JOIN(convert_, JOIN(M, L))(
        xs >= 0 && xs < s.width);
    JOIN(M, L) inside[ROWS];
    #pragma unroll
    for (int ky = 0; ky < ROWS; ky++) {
      const uint y = at.y + ky * s.dilation_y;
      inside[ky] = y < s.height ? in_x : (M)0;
    }
    __global const uchar *corner =
        (__global uchar *)pixel(src, s, p, at.y, at.x);

    for (int c = 0; c < s.channels; c++) {
      // The extra lanes must not reach another's rows.
      const bool roomy =
          out + ROWS * s.window_w + L <= end;
      #pragma unroll
      for (int ky = 0; ky < ROWS; ky++) {
        TL v = vloadL(0,
            (__global T *)(corner + ky * down));
        v = select((TL)pad, v, inside[ky]);
        if (roomy) vstoreL(v, 0, out);
        else
          for (int kx = 0; kx < s.window_w; kx++)
            out[kx] = ((T *)&v)[kx];
        out += s.window_w;
      }
      corner += s.plane_bytes;
    }
    if (s.has_bias) *out++ = one;
  }
}
