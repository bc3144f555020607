// Sums n numbers. The 32 threads of a warp pass values
// from register to register, halving the distance each
// time, so they need no shared memory and no barrier.
// Lane 0 ends with its warp's sum.
__global__ void warp_sum(const int *in, int *total, int n)
{
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  // Every lane takes part, even one past the end.
  int sum = i < n ? in[i] : 0;

  for (int distance = 16; distance > 0; distance /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, distance);

  if (threadIdx.x % warpSize == 0) atomicAdd(total, sum);
}
