// Plain integers, which wrap round as NumPy's do. T is
// unsigned: the same bits, and overflow is defined.
#include "plain.h"

static VL add(VL u, VL v) { return u + v; }
