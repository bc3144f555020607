// Transposes src, which is rows x columns, into dst.
// A work-group of 16x16 moves one tile.

__kernel void turn(
    __global const float *src, __global float *dst,
    int rows, int columns)
{
  __local float tile[16][17];
  const int x = get_local_id(0), y = get_local_id(1);
  const int left = 16 * get_group_id(0);
  const int top = 16 * get_group_id(1);

  // Load.
  if (top + y < rows && left + x < columns)
    tile[y][x] = src[(top + y) * columns + left + x];

  // Store.
  barrier(CLK_LOCAL_MEM_FENCE);
  const int r = left + y, c = top + x;
  if (r < columns && c < rows)
    dst[r * rows + c] = tile[x][y];
}
