// One alignvec, to try offsets with.
#include "align.h"

__kernel void align_once(
    __global const uchar *src, __global uchar *dst,
    uchar n)
{
  const uchar16 u = vload16(0, src);
  const uchar16 v = vload16(1, src);
  const H8 aligned = alignvec(as_H8(u), as_H8(v), n);
  vstore16(as_uchar16(aligned), 0, dst);
}
