// A work-item writes a whole row of windows, from
// front to back. Each row of a window is one Vector,
// wider than it need be: the next store overwrites
// the extra lanes. The host defines the window's
// ROWS and WIDTH.
#include "shape.h"

#define UNROLL _Pragma("unroll")
#define LINE (64 / sizeof(Element))  // elements in a cache line
#define AHEAD 512                    // elements of dst to ask for in advance
typedef JOIN(Mask, LANES) Masks;
#define to_masks JOIN(convert_, JOIN(Mask, LANES))

// The hint keeps the compiler from fusing work-items
// into lanes.
__attribute__((vec_type_hint(float16)))
__kernel void im2col_tuned_cpu(
    __global const Element *src, __global Element *dst,
    Shape shape, Element pad, Element one)
{
  const int out_y = get_global_id(1);
  const int plane = get_global_id(2) * shape.channels;
  if (get_global_id(0) > 0 || is_idle(shape, plane, 0, out_y)) return;
  src += shape.offset + plane * shape.plane_pitch;
  dst += start_in_matrix(shape, plane, 0, out_y);
  __global Element *end = dst + shape.out_width * shape.columns;
  const int lane[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

  // The innermost loops step in bytes, which Intel's
  // compiler makes faster.
  const int element_bytes = sizeof(Element);
  const long down_bytes = element_bytes * shape.pitch * shape.dilation_y;
  const int plane_bytes = element_bytes * shape.plane_pitch;

  // These rows lie too far apart for the processor
  // to foresee, so ask for all their cache lines at
  // once.
  const int top = corner_of(shape, 0, out_y).y;
  for (int i = 0; i < shape.channels * ROWS; i++) {
    const int row = i / ROWS * shape.plane_pitch
                  + (top + i % ROWS) * shape.pitch;
    for (int x = 0; x < shape.width; x += LINE) prefetch(src + row + x, 1);
  }

  for (int out_x = 0; out_x < shape.out_width; out_x++) {
    const int2 at = corner_of(shape, out_x, out_y);
    const JOIN(int, LANES) xs = at.x + vloadn(0, lane);
    const Masks in_x = to_masks(xs >= 0 && xs < shape.width);
    Masks inside[ROWS];
    UNROLL for (int ky = 0; ky < ROWS; ky++) {
      const uint y = at.y + ky * shape.dilation_y;  // a negative y is huge
      inside[ky] = y < shape.height ? in_x : (Mask)0;
    }
    __global const uchar *corner =
        (__global const uchar *)(src + at.y * shape.pitch + at.x);

    for (int channel = 0; channel < shape.channels; channel++) {
      if (dst + AHEAD < end) prefetch(dst + AHEAD, 1);
      Vector rows[ROWS];
      UNROLL for (int ky = 0; ky < ROWS; ky++) {
        __global const uchar *row = corner + ky * down_bytes;
        rows[ky] = vloadn(0, (__global const Element *)row);
        rows[ky] = select((Vector)pad, rows[ky], inside[ky]);
      }

      // The extra lanes must not reach another
      // work-item's part.
      if (dst + (ROWS - 1) * WIDTH + LANES <= end) {
        UNROLL for (int ky = 0; ky < ROWS; ky++)
          vstoren(rows[ky], 0, dst + ky * WIDTH);
      } else {
        Element window[ROWS][LANES];
        UNROLL for (int ky = 0; ky < ROWS; ky++)
          vstoren(rows[ky], 0, window[ky]);
        for (int i = 0; i < ROWS * WIDTH; i++)
          dst[i] = window[i / WIDTH][i % WIDTH];
      }
      dst += ROWS * WIDTH;
      corner += plane_bytes;
    }
    if (shape.has_bias) *dst++ = one;
  }
}
