// Each work-group sums its share of the input, by
// folding it in half until one value is left.
// One line is missing. The finding says where.
__kernel void reduction(
    __global const int *in, __global int *sums,
    __local int *part)
{
  const int l = get_local_id(0);
  const int first = in[get_global_id(0)];
  part[l] = first;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int n = get_local_size(0) / 2; n > 0; n /= 2) {
    if (l < n) {
      const int other = part[l + n];
      part[l] += other;
    }
  }

  if (l == 0) sums[get_group_id(0)] = part[0];
}
