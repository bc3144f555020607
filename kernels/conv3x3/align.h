#include "halves.h"

// The 16 bytes that start at byte n of u followed by v.
// Some chips have an instruction for it.
static H8 alignvec(H8 u, H8 v, uchar n)
{
  const uchar16 bytes = (uchar16)(
      0, 1, 2, 3, 4, 5, 6, 7,
      8, 9, 10, 11, 12, 13, 14, 15) + n;  WATCH(n);
  return as_H8(
      shuffle2(as_uchar16(u), as_uchar16(v), bytes));
}
