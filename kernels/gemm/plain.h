// For types that registers hold just as memory does.
#include "matrix.h"

typedef T V1;
typedef T4 V4;
typedef TL VL;
#define load1(p) (*(p))
#define load4(p) vload4(0, p)
#define loadL(p) vloadL(0, p)
#define storeL(v, p) vstoreL(v, 0, p)
