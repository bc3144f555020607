// Zero fill for a vector that overhangs its matrix.
#include "matrix.h"

// v was loaded from (y, x). Lanes outside m become 0.
static TL zero_outside(TL v, Matrix m, int y, int x)
{
  const int lane[16] = {0, 1,  2,  3,  4,  5,  6,  7,
                        8, 9, 10, 11, 12, 13, 14, 15};
  const int end = y < m.rows ? m.columns : 0;
  const JOIN(int, L) inside = x + vloadL(0, lane) < end;
  return select((TL)0, v,
                JOIN(convert_, JOIN(M, L))(inside));
}
