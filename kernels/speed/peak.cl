// Nothing but multiply-adds, to find the device's
// top rate. Each must wait for the one before it in
// its chain, so there are many chains to fill that
// time.
#define UNROLL _Pragma("unroll")
#define CHAINS 12
#define UNROLLED 8  // turns

__attribute__((vec_type_hint(Vector)))
__kernel void peak(
    __global const Vector *src, __global Vector *dst,
    float scale, float step, int turns)
{
  const int item = get_global_id(0);
  Vector chains[CHAINS], sum = 0;
  UNROLL for (int i = 0; i < CHAINS; i++)
    chains[i] = src[item] + (float)i;

  for (int turn = 0; turn < turns; turn += UNROLLED)
    UNROLL for (int again = 0; again < UNROLLED; again++)
      UNROLL for (int i = 0; i < CHAINS; i++)
        chains[i] = fma(chains[i], (Vector)scale, (Vector)step);

  UNROLL for (int i = 0; i < CHAINS; i++) sum += chains[i];
  dst[item] = sum;
}
