// The arithmetic of each number format, so that one
// kernel serves them all. The host defines Element,
// the type in memory; LANES, how many fill a vector;
// and one of F32, F16, F16_EMULATED, F16_IN_F32,
// FIXED_POINT, U8 and INTEGER.
//
// Each format has a Sum, the type of an accumulator;
// mul_add(), which adds a term to one; and finish(),
// which scales it into a Vector that can be stored.
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)

#ifdef F16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif

// ---- From memory to registers, and back ----

#if defined(F16_EMULATED) || defined(F16_IN_F32)
// Halves in memory, floats in registers. These
// built-ins need no extension.
#define Number float
#define load_one(p) vload_half(0, p)
#define load_four(p) vload_half4(0, p)
#define load_vector(p) JOIN(vload_half, LANES)(0, p)
#define store_vector(v, p) JOIN(vstore_half, LANES)(v, 0, p)
#else
#define Number Element
#define load_one(p) (*(p))
#define load_four(p) vload4(0, p)
#define load_vector(p) JOIN(vload, LANES)(0, p)
#define store_vector(v, p) JOIN(vstore, LANES)(v, 0, p)
#endif

typedef JOIN(Number, 4) Number4;
typedef JOIN(Number, LANES) Vector;

#if defined(FIXED_POINT)
// ---- Fixed point: the integer x stands for
// x / 2^frac_bits ----

// Wide has twice the bits of an Element.
typedef JOIN(Wide, LANES) Sum;
typedef struct { int alpha, frac_bits; } Scaling;
#define widen JOIN(convert_, JOIN(Wide, LANES))
#define narrow JOIN(JOIN(convert_, JOIN(Element, LANES)), _sat)

// a * b has twice the fraction bits. Drop half of
// them, rounding.
static Sum times(Wide a, Vector b, int frac_bits)
{
  const Wide one_half = 1 << (frac_bits - 1);
  return (a * widen(b) + one_half) >> (Wide)frac_bits;
}

static Sum mul_add(Sum sum, Number a, Vector b, Scaling scaling)
{
  const Sum product = times(a, b, scaling.frac_bits);  WATCH(product);
  return add_sat(sum, product);
}

// These stop at the ends of an Element's range. None
// wraps.
static Vector add(Vector u, Vector v) { return add_sat(u, v); }

static Vector scale(Vector v, Scaling scaling)
{
  return narrow(times(scaling.alpha, v, scaling.frac_bits));
}

static Vector finish(Sum sum, Scaling scaling)
{
  return scale(narrow(sum), scaling);
}

#elif defined(U8)
// ---- Quantised bytes: offsets move each zero, and
// sums are exact ----

typedef int16 Sum;
typedef struct {
  int a_offset, b_offset, c_offset, multiplier, shift;
} Scaling;

static Sum mul_add(Sum sum, Number a, Vector b, Scaling scaling)
{
  const int wide_a = a + scaling.a_offset;
  const int16 wide_b = convert_int16(b) + scaling.b_offset;
  const Sum product = wide_a * wide_b;  WATCH(product);
  return sum + product;
}

// In 64 bits: the product would overflow 32.
static Vector finish(Sum sum, Scaling scaling)
{
  const long16 moved = convert_long16(sum) + scaling.c_offset;
  const long16 scaled = moved * scaling.multiplier;
  return convert_uchar16_sat(scaled >> scaling.shift);
}

#elif defined(INTEGER)
// ---- Integers, which wrap round as in NumPy ----

// Element is unsigned: the same bits, and overflow
// is defined.
static Vector add(Vector u, Vector v) { return u + v; }

#else
// ---- Floating point ----
// A half has 11 bits, so 2048 + 1 is 2048.

// No fusing, so that all devices round the same
// steps.
#pragma OPENCL FP_CONTRACT OFF

typedef Vector Sum;
typedef float Scaling;  // alpha

#ifdef F16_EMULATED
// Each step is done in float and rounded to half,
// which gives the same bits.
static Vector rounded(Vector v)
{
  ushort halves[LANES];
  store_vector(v, (half *)halves);
  return load_vector((half *)halves);
}
#else
#define rounded(v) (v)  // the hardware has done it
#endif

static Sum mul_add(Sum sum, Number a, Vector b, Scaling unused)
{
  const Sum product = rounded(a * b);  WATCH(product);
  return rounded(sum + product);
}

static Vector add(Vector u, Vector v) { return rounded(u + v); }

#define to_floats JOIN(convert_float, LANES)
#define to_vector JOIN(convert_, JOIN(Number, LANES))

static Vector scale(Vector v, Scaling alpha)
{
  return rounded(to_vector(to_floats(v) * alpha));
}

#define finish scale
#endif
