#include <cuda.h>

#define BINS 7

__global__ void histogram(const unsigned char *data, unsigned int length, unsigned int *bins) {
  __shared__ unsigned int own[BINS];
  if (threadIdx.x < BINS) own[threadIdx.x] = 0u;
  __syncthreads();
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < length; i += blockDim.x * gridDim.x)
    atomicAdd(&own[data[i] % BINS], 1);
  __syncthreads();
  if (threadIdx.x < BINS && own[threadIdx.x] > 0) atomicAdd(bins + threadIdx.x, own[threadIdx.x]);
}

__global__ void dot_product(const float *a, const float *b, float *total, int n) {
  __shared__ float of_block;
  if (threadIdx.x == 0) of_block = 0;
  __syncthreads();
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&of_block, a[i] * b[i]);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(total, of_block);
}

__global__ void every_atomic(const int *in, int *results, unsigned *tickets, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  atomicMin(&results[0], in[i]);
  atomicMax(&results[1], in[i]);
  atomicSub(&results[2], in[i]);
  atomicAnd(&results[3], in[i] | 0x55);
  atomicOr(&results[4], in[i] & 0x133);
  atomicXor(&results[5], in[i]);
  atomicExch(&results[6], 9);
  atomicInc(&tickets[0], 9);  // wraps to 0 after 9
  atomicDec(&tickets[1], 9);
}

__device__ float atomic_max_float(float *address, float value) {
  int *bits = (int *)address, seen = *bits, expected;
  do {
    expected = seen;
    seen = atomicCAS(bits, expected, __float_as_int(fmaxf(value, __int_as_float(expected))));
  } while (seen != expected);
  return __int_as_float(seen);
}

__global__ void largest(const float *in, float *result, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomic_max_float(result, in[i]);
}
