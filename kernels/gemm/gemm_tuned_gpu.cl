// C = alpha * A * B. The new idea: never wait. While
// one pair of tiles is multiplied, the next pair is
// on its way from global memory, and the next
// operands are on their way from local memory.
//
// A work-group makes 128 x 128 cells, so a term
// costs 8 / 128 bytes of global memory. A work-item
// makes 16 x 8, so 6 local loads feed 128 terms.
//
// A comes transposed, from pack_turned, so that
// every load is an aligned vector. The host rounds
// the matrices up to whole tiles, and K to whole
// turns.
#define UNROLL _Pragma("unroll")
#define TILE 128                // rows and columns of a work-group
#define GROUP 128               // work-items
#define WARP 32
#define WARPS (GROUP / WARP)
#define DEPTH 8                 // values of k in a turn
#define LANES 4                 // of a float4
#define VECTORS (TILE / LANES)  // in a tile, for each k
#define TALL 4                  // vectors of A for each work-item
#define WIDE 2                  // and of B
#define WARP_DOWN 4             // how a warp's work-items lie
#define WARP_ACROSS 8

__attribute__((reqd_work_group_size(GROUP, 1, 1)))
__kernel void gemm_tuned_gpu(
    int M, int N, int K, float alpha,
    __global const float *A, int offset_a, int lda,
    __global const float *B, int offset_b, int ldb,
    __global float *C, int ldc)
{
  // Two of each: one is in use while the other is
  // filled.
  __local float4 tile_a[2][DEPTH * VECTORS];
  __local float4 tile_b[2][DEPTH * VECTORS];
  const int item = get_local_id(0);
  const int warp = item / WARP, lane = item % WARP;
  const int top = TILE * get_group_id(1);
  const int left = TILE * get_group_id(0);

  // This work-item's first vectors in the tiles. The
  // warps lie 2 x 2, and a warp's lanes lie in pairs
  // that local memory can serve together.
  const int half_warp = lane / (WARP / 2), pair = lane % (WARP / 2) / 2;
  const int y = warp / 2 * TALL * WARP_DOWN + lane % 2 + half_warp * 2;
  const int x = warp % 2 * WIDE * WARP_ACROSS + pair;

  // In each turn, a warp fetches two rows of each
  // tile, WARPS rows apart.
  __global const float4 *from_a =
      (__global const float4 *)(A + offset_a + warp * lda + top) + lane;
  __global const float4 *from_b =
      (__global const float4 *)(B + offset_b + warp * ldb + left) + lane;
  const int down_a = lda * (WARPS / LANES);
  const int down_b = ldb * (WARPS / LANES);
  float4 sums[TALL * LANES][WIDE] = {{0}}, a[2][TALL], b[2][WIDE];

  // The first tiles, and the first operands.
  float4 a0 = from_a[0], a1 = from_a[down_a];
  float4 b0 = from_b[0], b1 = from_b[down_b];
  tile_a[0][item] = a0, tile_a[0][item + GROUP] = a1;
  tile_b[0][item] = b0, tile_b[0][item + GROUP] = b1;
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL for (int i = 0; i < TALL; i++)
    a[0][i] = tile_a[0][y + WARP_DOWN * i];
  UNROLL for (int j = 0; j < WIDE; j++)
    b[0][j] = tile_b[0][x + WARP_ACROSS * j];

  int in_use = 0;
  for (int to_come = K - DEPTH; to_come >= 0; to_come -= DEPTH) {
    // Ask for the next tiles.
    if (to_come > 0) {
      from_a += 2 * down_a, a0 = from_a[0], a1 = from_a[down_a];
      from_b += 2 * down_b, b0 = from_b[0], b1 = from_b[down_b];
    }
    UNROLL for (int k = 0; k < DEPTH; k++) {
      // By the last k they have arrived.
      if (k == DEPTH - 1) {
        in_use ^= 1;
        tile_a[in_use][item] = a0, tile_a[in_use][item + GROUP] = a1;
        tile_b[in_use][item] = b0, tile_b[in_use][item + GROUP] = b1;
        barrier(CLK_LOCAL_MEM_FENCE);
      }

      // Ask for the operands of the next k.
      const int now = k % 2, next = (k + 1) % DEPTH * VECTORS;
      UNROLL for (int i = 0; i < TALL; i++)
        a[!now][i] = tile_a[in_use][next + y + WARP_DOWN * i];
      UNROLL for (int j = 0; j < WIDE; j++)
        b[!now][j] = tile_b[in_use][next + x + WARP_ACROSS * j];

      // Compute with those of this k.
      UNROLL for (int i = 0; i < TALL * LANES; i += LANES)
        UNROLL for (int j = 0; j < WIDE; j++) {
          const float4 down = a[now][i / LANES], across = b[now][j];
          sums[i][j] = fma(down.s0000, across, sums[i][j]);
          sums[i + 1][j] = fma(down.s1111, across, sums[i + 1][j]);
          sums[i + 2][j] = fma(down.s2222, across, sums[i + 2][j]);
          sums[i + 3][j] = fma(down.s3333, across, sums[i + 3][j]);
        }
    }
  }

  UNROLL for (int i = 0; i < TALL * LANES; i++) {
    const int row = top + LANES * (y + i / LANES * WARP_DOWN) + i % LANES;
    __global float4 *out = (__global float4 *)(C + row * ldc + left);
    UNROLL for (int j = 0; j < WIDE; j++)
      out[x + WARP_ACROSS * j] = alpha * sums[i][j];
  }
}
