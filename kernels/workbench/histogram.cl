// Counts the values by their last digit. A group
// counts in local memory first, so that few atomics
// reach global memory. Try ++ in place of one.
#define BINS 10

__kernel void histogram(
    __global const uint *in, __global uint *counts)
{
  __local uint own[BINS];
  const int item = get_local_id(0);
  const int items = get_local_size(0);
  for (int bin = item; bin < BINS; bin += items)
    own[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint value = in[get_global_id(0)];
  atomic_inc(&own[value % BINS]);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int bin = item; bin < BINS; bin += items) {
    const uint total = own[bin];
    atomic_add(&counts[bin], total);
  }
}
