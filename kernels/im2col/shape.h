// What the other im2col kernels take over from
// im2col_generic: its sizes, as one struct, and the
// index arithmetic that finds a window and its row.
// Sizes are arguments and not macros, so a new shape
// needs no new build.
typedef struct {
  int offset;       // elements before the first pixel
  int pitch;        // from one row to the next
  int plane_pitch;  // a plane is one channel of one image
  int width, height, channels, planes;
  int out_width, out_height, columns;
  int window_width, window_height, stride_x, stride_y;
  int pad_left, pad_top, dilation_x, dilation_y;
  int has_bias;
} Shape;

// Work-groups are whole, so some work-items are left
// over.
static bool is_idle(Shape shape, int plane, int out_x, int out_y)
{
  return out_x >= shape.out_width || out_y >= shape.out_height
      || plane >= shape.planes;
}

// The top-left (x, y) of a window.
static int2 corner_of(Shape shape, int out_x, int out_y)
{
  return (int2)(out_x * shape.stride_x - shape.pad_left,
                out_y * shape.stride_y - shape.pad_top);
}

// Where that window's values start in the matrix.
static int start_in_matrix(Shape shape, int plane, int out_x, int out_y)
{
  const int image = plane / shape.channels;
  const int channel = plane % shape.channels;
  const int row = (image * shape.out_height + out_y) * shape.out_width + out_x;
  const int window_size = shape.window_height * shape.window_width;
  return row * shape.columns + channel * window_size;
}

// The bias column follows the last channel's values.
static bool writes_bias(Shape shape, int plane)
{
  return shape.has_bias && plane % shape.channels == shape.channels - 1;
}

// The host defines Element, and Mask, the signed
// integer of the same width. select() wants a mask
// whose lanes are as wide as those that it picks
// from.
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
typedef JOIN(Element, 2) Element2;
typedef JOIN(Element, 3) Element3;
typedef JOIN(Element, 4) Element4;
typedef JOIN(Element, 8) Element8;
typedef JOIN(Mask, 3) Mask3;
typedef JOIN(Mask, 4) Mask4;
#define to_mask3 JOIN(convert_, JOIN(Mask, 3))
#define to_mask4 JOIN(convert_, JOIN(Mask, 4))
