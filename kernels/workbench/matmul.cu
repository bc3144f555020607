// C = A * B. A is M x K and B is K x N, row by row.
// A block loads one tile of each into shared memory,
// and its threads then use each value TILE times.
// Try it without a __syncthreads(), or a guard.
#define TILE 4

__global__ void matmul(
    const float *A, const float *B, float *C,
    int M, int N, int K)
{
  __shared__ float tileA[TILE][TILE];
  __shared__ float tileB[TILE][TILE];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * TILE + y;
  const int column = blockIdx.x * TILE + x;

  float sum = 0;
  for (int start = 0; start < K; start += TILE) {
    const bool inA = row < M && start + x < K;
    const bool inB = start + y < K && column < N;
    tileA[y][x] = inA ? A[row * K + start + x] : 0;
    tileB[y][x] = inB ? B[(start + y) * N + column] : 0;
    __syncthreads();

    for (int k = 0; k < TILE; k++) {
      const float a = tileA[y][k], b = tileB[k][x];
      sum += a * b;
    }
    __syncthreads();
  }
  if (row < M && column < N) C[row * N + column] = sum;
}
