// Threads of a block working together through shared memory.
#include <cooperative_groups.h>
#include <stdint.h>
#include <float.h>

namespace cg = cooperative_groups;

__global__ void sum_interleaved(const int *in, int *sums, unsigned int n) {
  extern __shared__ int partial[];
  unsigned int tid = threadIdx.x, i = blockIdx.x * blockDim.x + tid;
  partial[tid] = i < n ? in[i] : 0;
  __syncthreads();
  for (unsigned int s = 1; s < blockDim.x; s *= 2) {
    if (tid % (2 * s) == 0) partial[tid] += partial[tid + s];
    __syncthreads();
  }
  if (tid == 0) sums[blockIdx.x] = partial[0];
}

template <class T, unsigned int BlockSize>
__global__ void reduce(const T *in, T *sums, int n) {
  __shared__ T partial[BlockSize];
  cg::thread_block block = cg::this_thread_block();
  const unsigned int tid = block.thread_rank();
  const int first = blockIdx.x * 2 * BlockSize + tid;
  T mine = first < n ? in[first] : T(0);
  if (first + BlockSize < n) mine += in[first + BlockSize];
  partial[tid] = mine;
  cg::sync(block);
  for (unsigned int half = BlockSize / 2; half > 0; half >>= 1) {
    if (tid < half) partial[tid] += partial[tid + half];
    block.sync();
  }
  if (tid == 0) sums[blockIdx.x] = partial[0];
}

// Two buffers that change places, carved out of one allocation.
__global__ void scan(const float *in, float *out) {
  extern __shared__ float both[];
  float *from = both, *to = &both[blockDim.x];
  const int t = threadIdx.x;
  from[t] = in[blockIdx.x * blockDim.x + t];
  __syncthreads();
  for (int reach = 1; reach < blockDim.x; reach <<= 1) {
    to[t] = t >= reach ? from[t] + from[t - reach] : from[t];
    __syncthreads();
    float *old = from;
    from = to;
    to = old;
  }
  out[blockIdx.x * blockDim.x + t] = from[t];
}

template <typename T> __device__ __forceinline__ void exchange(T &a, T &b) {
  T kept = a;
  a = b;
  b = kept;
}

__global__ void bitonic_sort(int32_t *keys) {
  __shared__ int32_t mine[32];
  const uint32_t t = threadIdx.x;
  mine[t] = keys[blockIdx.x * 32 + t];
  __syncthreads();
  for (uint32_t size = 2; size <= 32; size *= 2)
    for (uint32_t gap = size / 2; gap; gap /= 2) {
      const uint32_t other = t ^ gap;
      const bool rising = (t & size) == 0;
      if (other > t && (mine[t] > mine[other]) == rising) exchange(mine[t], mine[other]);
      __syncthreads();
    }
  keys[blockIdx.x * 32 + t] = mine[t];
}

// These two are called with global, shared and a thread's own memory.
__device__ float dot(const float *a, const float *b, int n) {
  float sum = 0.f;
  while (n--) sum += *a++ * *b++;
  return sum;
}

static __device__ void copy(float *to, const float *from, int n, int first = 0, int step = 1) {
  for (int i = first; i < n; i += step) to[i] = from[i];
}

__global__ void cosines(const float *rows, const float *query, float *out, int count) {
  constexpr int WIDTH = 5;
  __shared__ float staged[WIDTH];
  copy(staged, query, WIDTH, threadIdx.x, blockDim.x);
  __syncthreads();
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const auto *row = rows + i * WIDTH;
  float own[WIDTH];
  copy(own, row, WIDTH);
  out[i] = dot(row, staged, WIDTH) / sqrtf(dot(own, row, WIDTH) * dot(staged, staged, WIDTH));
}

__global__ void argmax(const float *in, float *best, int *where, int n) {
  extern __shared__ unsigned char room[];
  float *values = reinterpret_cast<float *>(room);
  int *places = (int *)(values + blockDim.x);
  const int t = static_cast<int>(threadIdx.x);
  values[t] = t < n ? in[blockIdx.x * n + t] : -FLT_MAX;
  places[t] = t;
  for (int s = blockDim.x / 2; s > 0; s /= 2) {
    __syncthreads();
    if (t < s && values[t + s] > values[t]) values[t] = values[t + s], places[t] = places[t + s];
  }
  if (!t) best[blockIdx.x] = *values, where[blockIdx.x] = *places;
}

__constant__ float taps[5];
__constant__ int SOBEL[3][3] = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}};

__global__ void filter_1d(const float *in, float *out, int n) {
  __shared__ float window[16 + 4];
  const int start = blockIdx.x * blockDim.x;
  for (int j = threadIdx.x; j < 16 + 4; j += blockDim.x) {
    const int i = start + j - 2;
    window[j] = 0 <= i && i < n ? in[i] : 0;
  }
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 5; k++) sum += window[threadIdx.x + k] * taps[k];
  if (start + threadIdx.x < n) out[start + threadIdx.x] = sum;
}

__global__ void sobel(const uint8_t *image, short *edges, int width, int height) {
  const int2 at = make_int2(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y);
  if (at.x >= width - 2 || at.y >= height - 2) return;
  int sum = 0;
  for (int j = 0; j < 3; j++)
    for (int i = 0; i < 3; i++) sum += SOBEL[j][i] * image[(at.y + j) * width + at.x + i];
  edges[at.y * (width - 2) + at.x] = static_cast<short>(sum);
}

void set_taps(const float *host) { cudaMemcpyToSymbol(taps, host, sizeof(taps)); }
