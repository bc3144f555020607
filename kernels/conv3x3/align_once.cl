// One call of conv3x3's alignvec, to try byte
// offsets with.
#include "conv3x3.cl"

__kernel void align_once(
    __global const uchar *src, __global uchar *dst, uchar n)
{
  const uchar16 u = vload16(0, src);
  const uchar16 v = vload16(1, src);
  const Halves aligned = alignvec(as_halves(u), as_halves(v), n);
  vstore16(as_uchar16(aligned), 0, dst);
}
