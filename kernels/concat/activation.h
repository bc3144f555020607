// Applied on the way through, so it costs no traffic.
#include "portable.h"

enum { NONE, RELU, LEAKY_RELU };
typedef struct { int kind; float slope; } Activation;

#if IS_HALF
static float to_float(T x)
{ return vload_half(0, (half *)&x); }
static T from_float(float x)
{ T h; vstore_half(x, 0, (half *)&h); return h; }
#else
#define to_float(x) (x)
#define from_float(x) (x)
#endif

static T activate(T x, Activation act)
{
  if (act.kind == NONE || !(to_float(x) < 0)) return x;
  if (act.kind == RELU) return 0;
  return from_float(to_float(x) * act.slope);
}
