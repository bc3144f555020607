// C = alpha * A * B, with gemm_naive's parameters.
// The new idea: reuse a value while it is in a
// register. Tiles pass through local memory as in
// gemm_local, but each work-item sums 4 x 4 cells of
// C, and moves whole float4 vectors.
//
// A work-group makes 64 x 64 cells, so a term costs
// 8 / 64 = 0.125 bytes of global memory. 8 loads
// from local memory feed 64 terms, where 128 did.
//
// Launch at least N/4 x M/4 work-items, in
// work-groups of GROUP x GROUP.
#define GROUP 16
#define LANES 4               // of a float4, and the rows of a work-item
#define TILE (GROUP * LANES)  // rows and columns of a work-group
#define DEPTH GROUP           // terms that are staged together

// Four neighbours in a row that has `end` columns.
// Zeros follow its end.
static float4 load_four(__global const float *row, int col, int end)
{
  if (col + LANES <= end) return vload4(0, row + col);
  return (float4)(col < end ? row[col] : 0,
                  col + 1 < end ? row[col + 1] : 0,
                  col + 2 < end ? row[col + 2] : 0, 0);
}

static void store_four(float4 v, __global float *row, int col, int end)
{
  if (col + LANES <= end) {
    vstore4(v, 0, row + col);
  } else {
    if (col < end) row[col] = v.s0;
    if (col + 1 < end) row[col + 1] = v.s1;
    if (col + 2 < end) row[col + 2] = v.s2;
  }
}

__kernel void gemm_registers(
    int M, int N, int K, float alpha,
    __global const float *A, int offset_a, int lda,
    __global const float *B, int offset_b, int ldb,
    __global float *C, int ldc)
{
  __local float4 tile_a[TILE][DEPTH / LANES];
  __local float4 tile_b[DEPTH][TILE / LANES];
  const int x = get_local_id(0);  // 0..GROUP-1
  const int y = get_local_id(1);  // 0..GROUP-1
  const int top = TILE * get_group_id(1);
  const int col = LANES * get_global_id(0);
  A += offset_a;
  B += offset_b;

  // The vector of tile_a that this work-item fills.
  const int a_row = LANES * y + x / LANES;  // 0..TILE-1
  const int a_part = x % LANES;             // 0..3

  float4 sums[LANES] = {0, 0, 0, 0};
  for (int k = 0; k < K; k += DEPTH) {
    // Load one vector of A and one of B.
    float4 a = 0, b = 0;
    if (top + a_row < M)
      a = load_four(A + (top + a_row) * lda, k + LANES * a_part, K);
    if (k + y < K)
      b = load_four(B + (k + y) * ldb, col, N);
    tile_a[a_row][a_part] = a;
    tile_b[y][x] = b;
    barrier(CLK_LOCAL_MEM_FENCE);

    // Compute, four values of k at a time.
    for (int part = 0; part < DEPTH / LANES; part++) {
      const float4 b0 = tile_b[LANES * part][x];
      const float4 b1 = tile_b[LANES * part + 1][x];
      const float4 b2 = tile_b[LANES * part + 2][x];
      const float4 b3 = tile_b[LANES * part + 3][x];
      #pragma unroll
      for (int i = 0; i < LANES; i++) {
        a = tile_a[LANES * y + i][part];
        sums[i] = fma(a.s0000, b0, sums[i]);
        sums[i] = fma(a.s1111, b1, sums[i]);
        sums[i] = fma(a.s2222, b2, sums[i]);
        sums[i] = fma(a.s3333, b3, sums[i]);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  #pragma unroll
  for (int i = 0; i < LANES; i++) {
    const int row = top + LANES * y + i;
    if (row < M)
      store_four(alpha * sums[i], C + row * ldc, col, N);
  }
}
