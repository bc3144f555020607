// Nothing but multiply-adds, to find the device's top
// rate. Twelve independent chains hide their latency.
#include "portable.h"

#define UNROLL _Pragma("unroll")
typedef JOIN(float, L) TL;

__attribute__((vec_type_hint(TL)))
__kernel void peak(
    __global const TL *src, __global TL *dst,
    float scale, float step, int turns)
{
  const int id = get_global_id(0);
  TL x[12], sum = 0;
  UNROLL for (int i = 0; i < 12; i++)
    x[i] = src[id] + (float)i;
  for (int turn = 0; turn < turns; turn += 8)
    UNROLL for (int again = 0; again < 8; again++)
      UNROLL for (int i = 0; i < 12; i++)
        x[i] = fma(x[i], (TL)scale, (TL)step);
  UNROLL for (int i = 0; i < 12; i++) sum += x[i];
  dst[id] = sum;
}
