// A convolution that never makes im2col's matrix,
// which for a 3x3 window is 9 times the input. Row k
// of that matrix is the padded input, shifted by
// offsets[k], so the multiply loads it from there.
//
// A work-item sums TALL filters over WIDE vectors of
// positions. Positions run through whole padded
// rows, and those past out_width are not stored.
#include "phases.h"

#define UNROLL _Pragma("unroll")

// For a vector that crosses the end of a row. Its
// first lane is at (y, x).
static void store_in_pieces(
    Vector v, __global float *out, Layer layer, int y, int x)
{
  float lanes[LANES];
  vstoren(v, 0, lanes);
  for (int i = 0; i < LANES && y < layer.out_height; y++, x = 0) {
    const int real = min(LANES - i, layer.out_width - x);
    for (int j = 0; j < real; j++)
      out[y * layer.out_width + x + j] = lanes[i + j];
    i += layer.phase_width - x;
  }
}

// The hint keeps the compiler from fusing work-items
// into lanes.
__attribute__((vec_type_hint(Vector)))
__kernel void conv_tuned_cpu(
    __global const float *phases, __global const int *offsets,
    __global const float *weights, __global const float *bias,
    __global float *dst, Layer layer)
{
  const int position = WIDE * LANES * get_global_id(0);
  const int filter = TALL * get_global_id(1);
  const int image = get_global_id(2);
  const int per_image = layer.channels * layer.stride_x * layer.stride_y;
  phases += image * per_image * layer.phase_height * layer.phase_width
          + position;
  weights += filter * layer.depth;
  const long depth = layer.depth;

  Vector sums[TALL][WIDE];
  UNROLL for (int i = 0; i < TALL; i++)
    UNROLL for (int j = 0; j < WIDE; j++)
      sums[i][j] = bias[filter + i];

  for (int k = 0; k < layer.depth; k++, weights++) {
    __global const float *row = phases + offsets[k];
    Vector b[WIDE];
    UNROLL for (int j = 0; j < WIDE; j++)
      b[j] = vloadn(j, row);
    UNROLL for (int i = 0; i < TALL; i++) {
      const float a = weights[i * depth];
      UNROLL for (int j = 0; j < WIDE; j++)
        sums[i][j] = fma((Vector)a, b[j], sums[i][j]);
    }
  }

  const int width = layer.out_width, pixels = layer.out_height * width;
  dst += (image * layer.filters + filter) * pixels;
  UNROLL for (int j = 0; j < WIDE; j++) {
    const int y = (position + j * LANES) / layer.phase_width;
    const int x = (position + j * LANES) % layer.phase_width;
    const bool is_whole = y * width + x + LANES <= pixels
        && (x + LANES <= width || layer.phase_width == width);
    UNROLL for (int i = 0; i < TALL; i++) {
      __global float *out = dst + i * pixels;
      if (filter + i >= layer.filters) continue;
      if (!is_whole) store_in_pieces(sums[i][j], out, layer, y, x);
      else vstoren(sums[i][j], 0, out + y * width + x);
    }
  }
}
