// What every im2col kernel knows. Sizes are arguments,
// not macros, so a new shape needs no new build.
#include "portable.h"

typedef struct {
  int first;        // bytes before element [0][0][0][0]
  int row_bytes;    // the pitch
  int plane_bytes;  // plane: one channel of an image
  int width, height, channels, planes;
  int out_w, out_h, columns;
  int window_w, window_h;
  int stride_x, stride_y;
  int pad_left, pad_top;
  int dilation_x, dilation_y;
  int has_bias;
} Shape;

// The input element at (y, x) of a plane.
static __global const T *pixel(
    __global const uchar *src, Shape s,
    int plane, int y, int x)
{
  const int bytes = s.first + plane * s.plane_bytes
                  + y * s.row_bytes;
  return (__global const T *)(src + bytes) + x;
}

// The top-left (x, y) of the window for (ox, oy).
static int2 window_at(Shape s, int ox, int oy)
{
  return (int2)(ox * s.stride_x - s.pad_left,
                oy * s.stride_y - s.pad_top);
}

// Where that window's values start in the matrix.
static int patch_at(Shape s, int plane, int ox, int oy)
{
  const int n = plane / s.channels;
  const int c = plane % s.channels;
  const int row = (n * s.out_h + oy) * s.out_w + ox;
  return row * s.columns + c * s.window_h * s.window_w;
}

// Work-groups are whole, so some items are left over.
static bool is_idle(Shape s, int plane, int ox, int oy)
{
  return ox >= s.out_w || oy >= s.out_h
      || plane >= s.planes;
}

// The bias column follows the last channel's values.
static bool writes_bias(Shape s, int plane)
{
  return s.has_bias
      && plane % s.channels == s.channels - 1;
}
