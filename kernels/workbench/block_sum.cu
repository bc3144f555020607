// Each block sums its share of the input, by folding
// it in half until one value is left. The sidebar names
// the template's instance, and the bytes for `part`.
template <typename Number, int THREADS>
__global__ void block_sum(
    const Number *in, Number *sums, int n)
{
  extern __shared__ Number part[];
  const int thread = threadIdx.x;
  const int i = blockIdx.x * THREADS + thread;
  part[thread] = i < n ? in[i] : 0;
  __syncthreads();

  for (int active = THREADS / 2; active > 0; active /= 2) {
    if (thread < active)
      part[thread] += part[thread + active];
    __syncthreads();
  }
  if (thread == 0) sums[blockIdx.x] = part[0];
}
