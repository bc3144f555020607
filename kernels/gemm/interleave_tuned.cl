// interleave, at the pace of memory: aligned
// accesses, `run` blocks for each work-item, and
// masks only at an edge.
#include "interleave.cl"
#include "../shared/aligned.h"

STREAMING __kernel void interleave_tuned(
    int rows, int columns,
    __global const Element *src, int offset_src, int ld_src,
    __global Element *dst, int ld_dst, int run)
{
  const int left = get_global_id(0) * run * LANES;
  const int right = min(left + run * LANES, columns);
  const int row = ROWS * get_global_id(1);
  if (row >= rows) return;
  src += offset_src;

  for (int col = left; col < right; col += LANES) {
    Vector block[ROWS];
    #pragma unroll
    for (int i = 0; i < ROWS; i++) {
      block[i] = load_whole(src + (row + i) * ld_src + col);
      if (row + ROWS > rows || col + LANES > columns)
        block[i] = keep_lanes(block[i], row + i < rows ? columns - col : 0);
    }
    const Vector low02 = zip_low(block[0], block[2]);
    const Vector low13 = zip_low(block[1], block[3]);
    const Vector high02 = zip_high(block[0], block[2]);
    const Vector high13 = zip_high(block[1], block[3]);
    __global Element *out = dst + row / ROWS * ld_dst + ROWS * col;
    store_whole(zip_low(low02, low13), out);
    store_whole(zip_high(low02, low13), out + LANES);
    store_whole(zip_low(high02, high13), out + 2 * LANES);
    store_whole(zip_high(high02, high13), out + 3 * LANES);
  }
}
