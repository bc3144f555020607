// C = alpha * A * B. The new idea: fit the machine.
// A CPU has no local memory, but it has caches and a
// few wide registers. A tile of TALL x WIDE vectors
// fills the registers. With AVX-512 that is 8 x 3
// vectors of 16, so for each k 11 loads feed 24
// vector multiply-adds: 224 bytes for 384 terms.
//
// A work-item makes DOWN x ACROSS tiles, DEEP terms
// at a time, so that its part of A stays in the
// core's own cache. B comes in strips, from
// pack_panels. The host defines all these sizes, and
// rounds A and C up to whole tiles.
#define UNROLL _Pragma("unroll")
#define STRIP (WIDE * LANES)  // columns of a tile

// Each pointer is at the tile's own corner. Here ldc
// counts vectors.
static void add_to_tile(
    __global const float *A, long lda, __global const Vector *B,
    __global Vector *C, long ldc, int terms, float alpha, bool is_first)
{
  Vector sums[TALL][WIDE] = {{0}}, b[WIDE];
  for (int k = 0; k < terms; k++, A++) {
    UNROLL for (int j = 0; j < WIDE; j++) b[j] = *B++;
    UNROLL for (int i = 0; i < TALL; i++) {
      const float a = A[i * lda];
      UNROLL for (int j = 0; j < WIDE; j++)
        sums[i][j] = fma((Vector)a, b[j], sums[i][j]);
    }
  }
  UNROLL for (int i = 0; i < TALL; i++, C += ldc)
    UNROLL for (int j = 0; j < WIDE; j++) {
      const Vector before = is_first ? 0 : C[j];
      C[j] = fma(sums[i][j], alpha, before);
    }
}

// The hint keeps the compiler from fusing work-items
// into lanes.
__attribute__((vec_type_hint(Vector)))
__kernel void gemm_tuned_cpu(
    int M, int N, int K, float alpha,
    __global const float *A, int offset_a, int lda,
    __global const float *B, int offset_b, int ldb,
    __global float *C, int ldc)
{
  const int first_strip = ACROSS * get_global_id(0);
  const int end_strip = min(first_strip + ACROSS, (N + STRIP - 1) / STRIP);
  const int top = DOWN * TALL * get_global_id(1);
  const int bottom = min(top + DOWN * TALL, M);
  A += offset_a;
  B += offset_b;

  for (int k = 0; k < K; k += DEEP)
    for (int strip = first_strip; strip < end_strip; strip++)
      for (int row = top; row < bottom; row += TALL)
        add_to_tile(
            A + row * lda + k, lda,
            (__global const Vector *)(B + strip * ldb + k * STRIP),
            (__global Vector *)(C + row * ldc + strip * STRIP), ldc / LANES,
            min(DEEP, K - k), alpha, k == 0);
}
