// gemm_midgard's 4 x 4 tile, for a GPU whose lanes
// are work-items and not the components of a vector.
// The loads are the same, at 2 bytes a term. The
// sums are sixteen scalars, each with a fused
// multiply-add, and k is unrolled by 4.
#define TILE 4

// The compiler unrolls this, and keeps c in
// registers.
static void add_outer(float c[TILE][TILE], float4 a, float4 b)
{
  const float down[TILE] = {a.s0, a.s1, a.s2, a.s3};
  const float across[TILE] = {b.s0, b.s1, b.s2, b.s3};
  for (int i = 0; i < TILE; i++)
    for (int j = 0; j < TILE; j++) {
      float *s = &c[i][j];
      *s = fma(down[i], across[j], *s);  WATCH(*s);
    }
}

__kernel void gemm_bifrost(
    int M, int N, int K, float alpha,
    __global const float *A, int offset_a, int lda,
    __global const float *B, int offset_b, int ldb,
    __global float *C, int ldc)
{
  const int col = TILE * get_global_id(0);
  const int row = TILE * get_global_id(1);
  if (row >= M || col >= N) return;

  // A is interleaved and B transposed: the tile
  // needs one row of each.
  A += offset_a + row / TILE * lda;
  B += offset_b + col / TILE * ldb;
  float c[TILE][TILE] = {{0}};
  float4 a, b;

  int k = 0;
  for (; k + 4 <= K; k += 4) {  // unrolled by 4
    a = vload4(k, A);      b = vload4(k, B);
    add_outer(c, a, b);
    a = vload4(k + 1, A);  b = vload4(k + 1, B);
    add_outer(c, a, b);
    a = vload4(k + 2, A);  b = vload4(k + 2, B);
    add_outer(c, a, b);
    a = vload4(k + 3, A);  b = vload4(k + 3, B);
    add_outer(c, a, b);
  }
  for (; k < K; k++) {  // the remainder
    a = vload4(k, A);      b = vload4(k, B);
    add_outer(c, a, b);
  }

  for (int i = 0; i < TILE; i++) {
    const float4 scaled = alpha * vload4(0, c[i]);
    vstore4(scaled, 0, C + (row + i) * ldc + col);
  }
}
