// A ladder of matrix products, with a C++ host.
#include <cassert>
#include <cstdio>
#include <iostream>
#include <vector>
#include <cuda_runtime.h>

#define CEIL_DIV(a, b) (((a) + (b) - 1) / (b))
constexpr int TILE = 8;
const int PAD = 1;

__global__ void sgemm_naive(int M, int N, int K, float alpha, const float *A, const float *B,
                            float beta, float *C) {
  const uint col = blockIdx.x * blockDim.x + threadIdx.x;
  const uint row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < M && col < N) {
    float acc = 0.0;
    for (int k = 0; k < K; ++k) acc += A[row * K + k] * B[k * N + col];
    C[row * N + col] = alpha * acc + beta * C[row * N + col];
  }
}

__global__ void sgemm_tiled(int M, int N, int K, const float *A, const float *B, float *C) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
  float acc = 0;
  for (int start = 0; start < K; start += TILE) {
    left[ty][tx] = row < M && start + tx < K ? A[row * K + start + tx] : 0.0f;
    right[ty][tx] = start + ty < K && col < N ? B[(start + ty) * N + col] : 0.0f;
    __syncthreads();
#pragma unroll
    for (int k = 0; k < TILE; ++k) acc += left[ty][k] * right[k][tx];
    __syncthreads();
  }
  if (row < M && col < N) C[row * N + col] = acc;
}

// Each thread works out TM results in one column.
template <const int BM, const int BN, const int BK, const int TM>
__global__ void __launch_bounds__(BM * BN / TM)
    sgemm_column(int M, int N, int K, const float *A, const float *B, float *C) {
  static_assert(BM * BK == BM * BN / TM && BK * BN == BM * BN / TM, "one load of each a thread");
  assert(blockDim.x == BM * BK);
  __shared__ float As[BM * BK];
  __shared__ float Bs[BK * BN];
  const int myCol = threadIdx.x % BN, myRow = threadIdx.x / BN;
  A += blockIdx.y * BM * K;
  B += blockIdx.x * BN;
  C += blockIdx.y * BM * N + blockIdx.x * BN;
  float results[TM] = {0.0};
  for (uint done = 0; done < K; done += BK, A += BK, B += BK * N) {
    As[threadIdx.x] = A[threadIdx.x / BK * K + threadIdx.x % BK];
    Bs[threadIdx.x] = B[myRow * N + myCol];
    __syncthreads();
    for (uint k = 0; k < BK; ++k) {
      const float b = Bs[k * BN + myCol];
      for (uint m = 0; m < TM; ++m) results[m] += As[(myRow * TM + m) * BK + k] * b;
    }
    __syncthreads();
  }
  for (uint m = 0; m < TM; ++m) C[(myRow * TM + m) * N + myCol] = results[m];
}

#define FLOAT4(place) (reinterpret_cast<float4 *>(&(place))[0])

// 16 threads, each with 4x4 results, and memory moved 16 bytes at a time.
template <int SIDE, int BK>
__global__ void sgemm_float4(int M, int N, int K, float *A, float *B, float *C) {
  __shared__ __align__(16) float As[BK][SIDE];
  __shared__ __align__(16) float Bs[BK][SIDE];
  constexpr int ACROSS = SIDE / 4;
  const int t = threadIdx.x, top = blockIdx.y * SIDE, left = blockIdx.x * SIDE;
  float acc[4][4] = {};
  for (int k0 = 0; k0 < K; k0 += BK) {
    const float4 a = FLOAT4(A[(top + t) * K + k0]);
    As[0][t] = a.x, As[1][t] = a.y, As[2][t] = a.z, As[3][t] = a.w;
    FLOAT4(Bs[t / ACROSS][t % ACROSS * 4]) = FLOAT4(B[(k0 + t / ACROSS) * N + left + t % ACROSS * 4]);
    __syncthreads();
    for (int k = 0; k < BK; k++) {
      __align__(16) float b[4];
      FLOAT4(b[0]) = FLOAT4(Bs[k][t % ACROSS * 4]);
      for (int m = 0; m < 4; m++)
        for (int n = 0; n < 4; n++) acc[m][n] += As[k][t / ACROSS * 4 + m] * b[n];
    }
    __syncthreads();
  }
  for (int m = 0; m < 4; m++)
    FLOAT4(C[(top + t / ACROSS * 4 + m) * N + left + t % ACROSS * 4]) =
        make_float4(acc[m][0], acc[m][1], acc[m][2], acc[m][3]);
}

template <typename T, bool Negate = false>
__global__ void transpose(T *out, const T *in, int rows, int cols) {
  __shared__ T tile[TILE][TILE + PAD];
  int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
  for (int j = 0; j < TILE; j += blockDim.y)
    if (x < cols && y + j < rows) tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * cols + x];
  __syncthreads();
  x = blockIdx.y * TILE + threadIdx.x, y = blockIdx.x * TILE + threadIdx.y;
  for (int j = 0; j < TILE; j += blockDim.y)
    if (x < rows && y + j < cols) {
      T value = tile[threadIdx.x][threadIdx.y + j];
      if constexpr (Negate) value = -value;
      out[(y + j) * rows + x] = value;
    }
}

namespace host {
template <typename T> class DeviceArray {
 public:
  explicit DeviceArray(const std::vector<T> &from) {
    cudaMalloc(&data, from.size() * sizeof(T));
    cudaMemcpy(data, from.data(), from.size() * sizeof(T), cudaMemcpyHostToDevice);
  }
  ~DeviceArray() { cudaFree(data); }
  T *data = nullptr;
};
}  // namespace host

int main() {
  const int n = 64;
  std::vector<float> ones(n * n, 1.0f);
  host::DeviceArray<float> a(ones), c(ones);
  dim3 grid(CEIL_DIV(n, 16), CEIL_DIV(n, 16));
  sgemm_column<16, 16, 4, 4><<<grid, 64>>>(n, n, n, a.data, a.data, c.data);
  std::cout << cudaGetErrorString(cudaDeviceSynchronize()) << std::endl;
  return 0;
}
