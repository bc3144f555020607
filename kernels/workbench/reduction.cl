// Each work-group sums its share of the input, by
// folding it in half until one value is left.
// One line is missing. The finding says where.
__kernel void reduction(
    __global const int *in, __global int *sums,
    __local int *part)
{
  const int item = get_local_id(0);
  const int first = in[get_global_id(0)];
  part[item] = first;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int active = get_local_size(0) / 2; active > 0; active /= 2) {
    if (item < active) {
      const int other = part[item + active];
      part[item] += other;
    }
  }

  if (item == 0) sums[get_group_id(0)] = part[0];
}
