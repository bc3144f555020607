// C = alpha * A * B, with gemm_naive's parameters.
// The new idea: share loads. A work-group makes a
// tile of C. It walks along K, and brings one tile
// of A and one of B into local memory at a time, a
// value for each work-item.
//
//       A            B            C
//   . . . . .      . 1 .        . . .
//   1 2 3 4 5  *   . 2 .   ->   . # .
//   . . . . .      . : .        . . .
//
// Each value from global memory now serves 16
// work-items, so a term costs 8 / 16 = 0.5 bytes of
// it. A term still takes two loads from local
// memory.
//
// Launch at least N x M work-items, in work-groups
// of TILE x TILE.
#define TILE 16

__kernel void gemm_local(
    int M, int N, int K, float alpha,
    __global const float *A, int offset_a, int lda,
    __global const float *B, int offset_b, int ldb,
    __global float *C, int ldc)
{
  __local float tile_a[TILE][TILE];
  __local float tile_b[TILE][TILE];
  const int x = get_local_id(0);        // 0..TILE-1
  const int y = get_local_id(1);        // 0..TILE-1
  const size_t col = get_global_id(0);  // may pass N-1
  const int row = get_global_id(1);     // may pass M-1
  A += offset_a;
  B += offset_b;

  // A row or a column past the edge has no values.
  const int a_length = row < M ? K : 0;
  const int b_length = col < N ? K : 0;

  float sum = 0;
  for (int k = 0; k < K; k += TILE) {
    // Load. Past an edge, zeros add nothing.
    const bool in_a = k + x < a_length;
    const bool in_b = k + y < b_length;
    tile_a[y][x] = in_a ? A[row * lda + k + x] : 0;
    tile_b[y][x] = in_b ? B[(k + y) * ldb + col] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    // Compute.
    for (int i = 0; i < TILE; i++)
      sum = fma(tile_a[y][i], tile_b[i][x], sum);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < M && col < N)
    C[row * ldc + col] = alpha * sum;
}
