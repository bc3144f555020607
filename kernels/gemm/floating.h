// Floating-point arithmetic on VL, the type of the
// registers. Each result passes through rounded().

// No fusing, so that all devices round the same steps.
#pragma OPENCL FP_CONTRACT OFF

typedef VL Sum;
typedef struct { float factor; } Format;  // alpha

static Sum mul_add(Sum sum, V1 a, VL b, Format f)
{
  const Sum product = rounded(a * b);  WATCH(product);
  return rounded(sum + product);
}

static VL add(VL u, VL v) { return rounded(u + v); }

static VL scale(VL v, Format f)
{
  return from_floats(to_floats(v) * f.factor);
}

#define finish scale
