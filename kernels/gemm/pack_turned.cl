// For gemm_tuned_gpu: transposes A into `depth`
// rows, with zeros past its edges. A tile turns in
// local memory, so that both the loads and the
// stores of a warp are neighbours. A work-group is
// TILE x GROUP_ROWS.
#define TILE 32
#define GROUP_ROWS 4

__kernel void pack_turned(
    int rows, int columns,
    __global const float *src, int offset_src, int ld_src,
    __global float *dst, int ld_dst, int depth)
{
  // With one more column, a column's cells lie in 32
  // different banks.
  __local float tile[TILE][TILE + 1];
  const int x = get_local_id(0);
  const int left = TILE * get_group_id(0);
  const int top = TILE * get_group_id(1);
  src += offset_src;

  #pragma unroll
  for (int turn = 0; turn < TILE / GROUP_ROWS; turn++) {
    const int y = get_local_id(1) + GROUP_ROWS * turn;
    const bool inside = top + y < rows && left + x < columns;
    tile[y][x] = inside ? src[(top + y) * ld_src + left + x] : 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  #pragma unroll
  for (int turn = 0; turn < TILE / GROUP_ROWS; turn++) {
    const int y = get_local_id(1) + GROUP_ROWS * turn;
    if (left + y < depth)
      dst[(left + y) * ld_dst + top + x] = tile[x][y];
  }
}
