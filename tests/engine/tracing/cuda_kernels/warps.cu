// Shuffles and votes.
#include <cooperative_groups.h>

#define FULL_MASK 0xffffffff

template <typename T> __inline__ __device__ T warp_sum(T value) {
  for (int offset = warpSize / 2; offset > 0; offset /= 2)
    value += __shfl_down_sync(FULL_MASK, value, offset);
  return value;
}

template <typename T> __global__ void block_sum(const T *in, T *sums, int n) {
  __shared__ T of_warp[32];
  const int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  T sum = warp_sum(i < n ? in[i] : T(0));
  if (lane == 0) of_warp[warp] = sum;
  __syncthreads();
  if (threadIdx.x < 32) {
    sum = warp_sum(lane < blockDim.x / warpSize ? of_warp[lane] : T(0));
    if (lane == 0) sums[blockIdx.x] = sum;
  }
}

__global__ void warp_scan(const int *in, int *out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  int sum = in[i];
#pragma unroll
  for (int reach = 1; reach < 32; reach *= 2) {
    int below = __shfl_up_sync(FULL_MASK, sum, reach);
    if ((threadIdx.x & 31) >= reach) sum += below;
  }
  out[i] = sum;
}

// In a block of 8x12, a warp is four rows.
__global__ void segments(const unsigned *in, unsigned *thirds, unsigned *sums, unsigned *next) {
  const int i = threadIdx.y * blockDim.x + threadIdx.x;
  unsigned value = in[i];
  thirds[i] = __shfl_sync(FULL_MASK, value, 2, 8);
  next[i] = __shfl_down_sync(FULL_MASK, value, 1, 16);
  for (int bit = 16; bit; bit >>= 1) value += __shfl_xor_sync(FULL_MASK, value, bit);
  sums[i] = value;
}

// The block's last warp is short.
__global__ void votes(const int *in, unsigned *ballots, int *any, int *all) {
  const int t = threadIdx.x;
  const unsigned present = t < 64 ? FULL_MASK : (1u << (blockDim.x - 64)) - 1;
  const unsigned ballot = __ballot_sync(present, in[t] > 0);
  const int some = __any_sync(present, t == 40), every = __all_sync(present, t != 3);
  if (t % 32 == 0) ballots[t / 32] = ballot, any[t / 32] = some != 0, all[t / 32] = every != 0;
}

// Only the lanes that have an element take part.
__global__ void differences(const float *in, float *out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned mask = __ballot_sync(FULL_MASK, i < n);
  if (i < n) {
    const float mine = in[i];
    out[i] = mine - __shfl_sync(mask, mine, 0);
  }
}

__global__ void compact(const int *in, int *kept, int *count) {
  const int lane = threadIdx.x, value = in[lane];
  const unsigned keepers = __ballot_sync(FULL_MASK, value > 0);
  if (value > 0) kept[__popc(keepers & ((1u << lane) - 1))] = value;
  if (lane == 0) *count = __popc(keepers);
}

__global__ void last_warp(const float *in, float *sums) {
  __shared__ float partial[64];
  const int t = threadIdx.x;
  partial[t] = in[blockIdx.x * 64 + t];
  __syncthreads();
  if (t >= 32) return;
  float sum = partial[t];
  for (int gap = 32; gap > 0; gap /= 2) {
    sum += partial[t + gap];
    __syncwarp();
    partial[t] = sum;
    __syncwarp();
  }
  if (t == 0) sums[blockIdx.x] = sum;
}

// Lane numbers wrap, and a xor may reach an earlier part of the warp but not a later one.
__global__ void shuffle_edges(const int *in, int *wrapped, int *crossed, int *raised) {
  const int lane = threadIdx.x, value = in[lane];
  wrapped[lane] = __shfl_sync(FULL_MASK, value, lane - 1, 8);
  crossed[lane] = __shfl_xor_sync(FULL_MASK, value, 16, 16);
  raised[lane] = __shfl_up_sync(FULL_MASK, value, 3, 4);
}

// One atomic for each warp, made by the first lane that has something to keep.
__global__ void tickets(const int *in, int *count, int *taken) {
  const bool keeps = in[threadIdx.x] > 0;
  const unsigned keepers = __ballot_sync(FULL_MASK, keeps);
  if (!keeps) return;
  const int lane = threadIdx.x % 32, leader = __ffs(keepers) - 1;
  int first;
  if (lane == leader) first = atomicAdd(count, __popc(keepers));
  first = __shfl_sync(keepers, first, leader);
  taken[first + __popc(keepers << (31 - lane)) - 1] = 1;
}

__global__ void quantize(const float *in, int *rounded, int *cut) {
  auto tile = cooperative_groups::tiled_partition<8>(cooperative_groups::this_thread_block());
  const float value = in[threadIdx.x];
  float most = fabsf(value);
  for (int bit = tile.size() / 2; bit > 0; bit /= 2) most = fmaxf(most, tile.shfl_xor(most, bit));
  rounded[threadIdx.x] = __float2int_rn(value / most * 127);
  cut[threadIdx.x] = ldexpf(most, 10);
}
