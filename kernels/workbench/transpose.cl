// Transposes a matrix through a tile in local memory,
// so that both its loads and its stores run along
// rows. Try it without the barrier, or a guard.
#define TILE 4

__kernel void transpose(
    __global const float *in, __global float *out,
    int rows, int columns)
{
  __local float tile[TILE][TILE];
  const int x = get_local_id(0), y = get_local_id(1);
  const int left = get_group_id(0) * TILE;
  const int top = get_group_id(1) * TILE;

  if (top + y < rows && left + x < columns) {
    const float loaded = in[(top + y) * columns + left + x];
    tile[y][x] = loaded;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (left + y < columns && top + x < rows) {
    const float turned = tile[x][y];
    out[(left + y) * rows + top + x] = turned;
  }
}
