// Write or paste your own kernel here, and press Run.
// Its parameters become the form in the sidebar.
#ifndef WATCH  // WATCH(x) shows a private value in the picture.
#define WATCH(x)
#endif

__kernel void add(
    __global const float *a, __global const float *b,
    __global float *out, int n)
{
  const int i = get_global_id(0);
  if (i >= n) return;
  const float sum = a[i] + b[i];  WATCH(sum);
  out[i] = sum;
}
