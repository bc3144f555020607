// Copies each window of an image into one row of a
// matrix:
//
//   a b c        a b d e
//   d e f   ->   b c e f
//   g h i        d e g h
//                e f h i
//
// A work-item copies one window of one channel,
// element by element. It tests before it loads, so
// it can do any shape. The price is a branch, a load
// and a store for every element.
//
// With a 3x3 window and stride 1, a pixel is copied
// about 9 times. In f32 that is 72 bytes of loads
// and stores for 4 bytes of image, and no
// arithmetic.
//
// A plane is one channel of one image. offset and
// the pitches count elements. Launch at least
// out_width x out_height x planes work-items.
#ifndef Element  // The host sets this for other types.
#define Element float
#endif
#ifndef WATCH  // Kernelscope shows a watched value in its picture.
#define WATCH(x)
#endif

__kernel void im2col_generic(
    __global const Element *src, __global Element *dst,
    int offset, int pitch, int plane_pitch,
    int width, int height, int channels, int planes,
    int out_width, int out_height, int columns,
    int window_width, int window_height, int stride_x, int stride_y,
    int pad_left, int pad_top, int dilation_x, int dilation_y,
    int has_bias, Element pad, Element one)
{
  const int out_x = get_global_id(0);  // 0..out_width-1
  const int out_y = get_global_id(1);  // 0..out_height-1
  const int plane = get_global_id(2);  // 0..planes-1
  if (out_x >= out_width || out_y >= out_height || plane >= planes) return;
  const int image = plane / channels;
  const int channel = plane % channels;
  src += offset + plane * plane_pitch;

  // A window has a row of the matrix, and a channel
  // has a stretch of that row.
  const int row = (image * out_height + out_y) * out_width + out_x;
  dst += row * columns + channel * window_height * window_width;

  // The window's top-left corner.
  const int2 at = (int2)(out_x * stride_x - pad_left,
                         out_y * stride_y - pad_top);  WATCH(at);

  for (int ky = 0; ky < window_height; ky++) {
    for (int kx = 0; kx < window_width; kx++) {
      const int y = at.y + ky * dilation_y;
      const int x = at.x + kx * dilation_x;

      // Load, unless the cell is padding.
      Element value;
      if (y >= 0 && y < height && x >= 0 && x < width) {
        value = src[y * pitch + x];
      } else {
        value = pad;  WATCH(value);
      }

      // Store, in the next column.
      *dst++ = value;
    }
  }

  // The bias column follows the last channel's
  // values.
  if (has_bias && channel == channels - 1) *dst = one;
}
