// What nvcc and its headers declare, and what each becomes in OpenCL C. Clang reads this first.
//
//   AS       the value of a function that touches no memory. $R is its result's type.
//   INLINE   text that replaces the call. $0 is the first argument.
//   ATOMIC   OpenCL's name for the operation, and the value that it leaves in place of `old`.
//
// A function with a body is translated as a user's is, at the line that calls it.

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __maxnreg__(...)
#define __grid_constant__

#define AS(value) __attribute__((annotate("as " value)))
#define INLINE(text) __attribute__((annotate("inline " text)))
#define ATOMIC(name, value) __attribute__((annotate("atomic " #name " " value)))
#define REFUSED(what) __attribute__((annotate("refused " what)))
// Overloading prefers what is no template, so a file's own function of the same name wins.
#define F template <int = 0>
#define BARRIER __attribute__((annotate("barrier")))
#define FENCE INLINE("mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)")

#pragma clang force_cuda_host_device begin

// Types

typedef unsigned char uint8_t;
typedef unsigned short ushort, uint16_t;
typedef unsigned uint, uint32_t;
typedef unsigned long ulong, uint64_t, size_t, uintptr_t;
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t, ptrdiff_t, intptr_t, ssize_t;
typedef _Float16 __half;
typedef __half half;

#define VECTORS(name, T)                                                       \
  struct name##1 { T x; };                                                     \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                           \
  struct name##3 { T x, y, z; };                                               \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
  F name##1 make_##name##1(T x) AS("($R){x}");                                 \
  F name##2 make_##name##2(T x, T y) AS("($R){x, y}");                         \
  F name##3 make_##name##3(T x, T y, T z) AS("($R){x, y, z}");                 \
  F name##4 make_##name##4(T x, T y, T z, T w) AS("($R){x, y, z, w}");
VECTORS(char, signed char) VECTORS(uchar, unsigned char)
VECTORS(short, short) VECTORS(ushort, unsigned short)
VECTORS(int, int) VECTORS(uint, unsigned)
VECTORS(long, long) VECTORS(ulong, unsigned long)
VECTORS(longlong, long long) VECTORS(ulonglong, unsigned long long)
VECTORS(float, float) VECTORS(double, double)

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};

namespace std {
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t;
using ::size_t, ::ptrdiff_t, ::intptr_t, ::uintptr_t;
template <class T, T v> struct integral_constant { static constexpr T value = v; };
template <bool v> using bool_constant = integral_constant<bool, v>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;
template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { using type = T; };
template <bool c, class T = void> using enable_if_t = typename enable_if<c, T>::type;
template <bool, class A, class B> struct conditional { using type = A; };
template <class A, class B> struct conditional<false, A, B> { using type = B; };
template <bool c, class A, class B> using conditional_t = typename conditional<c, A, B>::type;
template <class A, class B> struct is_same : bool_constant<__is_same(A, B)> {};
template <class A, class B> constexpr bool is_same_v = __is_same(A, B);
#define TRAIT(name)                                                 \
  template <class T> struct name : bool_constant<__##name(T)> {};   \
  template <class T> constexpr bool name##_v = __##name(T);
TRAIT(is_integral) TRAIT(is_floating_point) TRAIT(is_arithmetic) TRAIT(is_signed) TRAIT(is_unsigned)

template <class T> struct numeric_limits;
#define LIMITS(T, least, smallest, most, step, endless)       \
  template <> struct numeric_limits<T> {                      \
    static constexpr T lowest() { return least; }             \
    static constexpr T min() { return smallest; }             \
    static constexpr T max() { return most; }                 \
    static constexpr T epsilon() { return step; }             \
    static constexpr T infinity() { return endless; }         \
  };
#define WHOLE_LIMITS(T, most)                      \
  LIMITS(signed T, -most - 1, -most - 1, most, 0, 0) LIMITS(unsigned T, 0, 0, 2UL * most + 1, 0, 0)
WHOLE_LIMITS(char, 127) WHOLE_LIMITS(short, 32767) WHOLE_LIMITS(int, __INT_MAX__)
WHOLE_LIMITS(long, __LONG_MAX__) WHOLE_LIMITS(long long, __LONG_MAX__)
LIMITS(float, -__FLT_MAX__, __FLT_MIN__, __FLT_MAX__, __FLT_EPSILON__, __builtin_inff())
LIMITS(double, -__DBL_MAX__, __DBL_MIN__, __DBL_MAX__, __DBL_EPSILON__, __builtin_inf())
}

// Threads

extern const __device__ uint3 threadIdx INLINE("get_local_id"), blockIdx INLINE("get_group_id");
extern const __device__ dim3 blockDim INLINE("get_local_size"), gridDim INLINE("get_num_groups");
constexpr int warpSize = 32;
unsigned ks__thread_rank()
    AS("get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2))");
unsigned ks__block_size() AS("get_local_size(0) * get_local_size(1) * get_local_size(2)");
unsigned long long ks__block_rank()
    AS("get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2))");
unsigned long long ks__grid_size() AS("get_num_groups(0) * get_num_groups(1) * get_num_groups(2)");

#define __syncthreads ks__hidden___syncthreads  // Clang has one of its own, for the host
F void __syncthreads() BARRIER;
F void __threadfence() FENCE;
F void __threadfence_block() FENCE;
F void __threadfence_system() FENCE;
F void __nanosleep(unsigned) INLINE("(void)($0)");
void ks__watch(int) INLINE("ks__watch");
void ks__assert(bool) INLINE("ks__lib_assert($0)");
int printf(const char *, ...) INLINE("printf");

#define LOAD(name) template <class T> T name(const T *p) { return *p; }
#define STORE(name) template <class T> void name(T *p, std::enable_if_t<true, T> v) { *p = v; }
LOAD(__ldg) LOAD(__ldca) LOAD(__ldcg) LOAD(__ldcs) LOAD(__ldlu) LOAD(__ldcv)
STORE(__stwb) STORE(__stcg) STORE(__stcs) STORE(__stwt)

template <class A, class B> A *memcpy(A *to, const B *from, size_t bytes) {
  for (size_t i = 0; i < bytes; i++) ((char *)to)[i] = ((const char *)from)[i];
  return to;
}
template <class A> A *memset(A *to, int byte, size_t bytes) {
  for (size_t i = 0; i < bytes; i++) ((char *)to)[i] = byte;
  return to;
}

// Warps

F void __syncwarp(unsigned mask = 0xffffffff) INLINE("__syncwarp($0)");
F unsigned __activemask() INLINE("__activemask()");
F unsigned __ballot_sync(unsigned mask, int) INLINE("__ballot_sync($0, $1)");
F int __any_sync(unsigned mask, int) INLINE("__any_sync($0, $1)");
F int __all_sync(unsigned mask, int) INLINE("__all_sync($0, $1)");
#define SHUFFLE_OF(T, name, Lane) \
  F T name(unsigned mask, T, Lane, int width = 32) INLINE(#name "($0, $1, $2, $3)");
#define SHUFFLE(name, Lane)                                                                 \
  SHUFFLE_OF(int, name, Lane) SHUFFLE_OF(unsigned, name, Lane) SHUFFLE_OF(long, name, Lane) \
  SHUFFLE_OF(unsigned long, name, Lane) SHUFFLE_OF(long long, name, Lane)                   \
  SHUFFLE_OF(unsigned long long, name, Lane) SHUFFLE_OF(float, name, Lane)                  \
  SHUFFLE_OF(double, name, Lane)                                                            \
  F __half name(unsigned mask, __half value, Lane lane, int width = 32) {                   \
    return name(mask, (float)value, lane, width);                                           \
  }
SHUFFLE(__shfl_sync, int) SHUFFLE(__shfl_xor_sync, int)
SHUFFLE(__shfl_up_sync, unsigned) SHUFFLE(__shfl_down_sync, unsigned)

// Maths

#define BOTH(name, parameters, value)           \
  F float name##f parameters(float) AS(value);  \
  F float name parameters(float) AS(value);     \
  F double name parameters(double) AS(value);
#define X(T) (T x)
#define XY(T) (T x, T y)
#define XYZ(T) (T x, T y, T z)
#define XN(T) (T x, int n)
#define UNARY_AS(name, value)                                                  \
  BOTH(name, X, value)                                                         \
  template <class T, std::enable_if_t<__is_integral(T), int> = 0> double name(T x) { \
    return name((double)x);                                                    \
  }
#define BINARY_AS(name, value)                                                             \
  BOTH(name, XY, value)                                                                    \
  template <class A, class B, std::enable_if_t<__is_arithmetic(A) && __is_arithmetic(B) && \
                                               (!__is_same(A, B) || __is_integral(A)), int> = 0> \
  double name(A x, B y) { return name((double)x, (double)y); }
#define UNARY(name) UNARY_AS(name, #name "(x)")
#define BINARY(name) BINARY_AS(name, #name "(x, y)")
UNARY(sqrt) UNARY(rsqrt) UNARY(cbrt) UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1)
UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p) UNARY(logb) UNARY(fabs)
UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) UNARY(sinpi) UNARY(cospi)
UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh)
UNARY(erf) UNARY(erfc) UNARY(tgamma) UNARY(lgamma)
UNARY(floor) UNARY(ceil) UNARY(trunc) UNARY(round) UNARY(rint) UNARY_AS(nearbyint, "rint(x)")
UNARY_AS(rcbrt, "1 / cbrt(x)") UNARY_AS(normcdf, "erfc(-x * sqrt(($R)0.5f)) / 2")
BINARY(pow) BINARY(atan2) BINARY(fmod) BINARY(remainder) BINARY(hypot) BINARY(fmin) BINARY(fmax)
BINARY(fdim) BINARY(copysign) BINARY(nextafter) BINARY_AS(rhypot, "1 / hypot(x, y)")
BOTH(fma, XYZ, "fma(x, y, z)") BOTH(ldexp, XN, "ldexp(x, n)") BOTH(scalbn, XN, "ldexp(x, n)")
BOTH(norm3d, XYZ, "hypot(hypot(x, y), z)") BOTH(rnorm3d, XYZ, "1 / hypot(hypot(x, y), z)")
float pow(float x, int n) AS("pow(x, (float)n)");
#define TEST(name) F bool name(float x) AS(#name "(x) != 0"); F bool name(double x) AS(#name "(x) != 0");
TEST(isnan) TEST(isinf) TEST(isfinite) TEST(signbit)
#define TO_LONG(name, how)                                  \
  F long name##f(float x) AS("convert_long_sat(" how "(x))"); \
  F long name(double x) AS("convert_long_sat(" how "(x))");
TO_LONG(lrint, "rint") TO_LONG(llrint, "rint") TO_LONG(lround, "round") TO_LONG(llround, "round")
#define TWO_RESULTS(T, f)                                                              \
  F void sincos##f(T x, T *s, T *c) { *s = sin(x); *c = cos(x); }                       \
  F void sincospi##f(T x, T *s, T *c) { *s = sinpi(x); *c = cospi(x); }                 \
  F T modf##f(T x, T *whole) { *whole = trunc(x); return copysign(isinf(x) ? 0 : x - trunc(x), x); } \
  F T frexp##f(T x, int *n) { const int e = ks__exponent(x); *n = e; return ldexp(x, -e); }
template <class T> int ks__exponent(T x) AS("x != 0 && isfinite(x) ? ilogb(x) + 1 : 0");
TWO_RESULTS(float, f) TWO_RESULTS(float, ) TWO_RESULTS(double, )

// OpenCL's abs is unsigned, and its min and max take one type.
F int abs(int x) AS("abs(x)");
F long abs(long x) AS("abs(x)");
F long long abs(long long x) AS("abs(x)");
F float abs(float x) AS("fabs(x)");
F double abs(double x) AS("fabs(x)");
F long labs(long x) AS("abs(x)");
F long long llabs(long long x) AS("abs(x)");
#define EXTREME(name)                                                                        \
  template <class A, class B, class R = decltype(A() + B())>                                 \
  std::enable_if_t<__is_integral(R), R> name(A x, B y) AS(#name "(($R)x, ($R)y)");           \
  template <class A, class B, class R = decltype(A() + B())>                                 \
  std::enable_if_t<__is_floating_point(R), R> name(A x, B y) { return f##name((R)x, (R)y); } \
  F unsigned u##name(unsigned x, unsigned y) AS(#name "(x, y)");                             \
  F long long ll##name(long long x, long long y) AS(#name "(x, y)");                         \
  F unsigned long long ull##name(unsigned long long x, unsigned long long y) AS(#name "(x, y)");
EXTREME(min) EXTREME(max)

namespace std {
using ::abs, ::sqrt, ::cbrt, ::exp, ::exp2, ::expm1, ::log, ::log2, ::log10, ::log1p, ::fabs;
using ::sin, ::cos, ::tan, ::asin, ::acos, ::atan, ::atan2, ::sinh, ::cosh, ::tanh, ::erf, ::erfc;
using ::floor, ::ceil, ::trunc, ::round, ::rint, ::pow, ::fmod, ::hypot, ::fmin, ::fmax, ::fma;
using ::copysign, ::isnan, ::isinf, ::isfinite, ::signbit, ::sqrtf, ::expf, ::logf, ::printf;
using ::fabsf, ::fmaxf, ::fminf, ::fmodf, ::floorf, ::ceilf, ::powf, ::sinf, ::cosf, ::tanhf, ::erff;
using ::asinh, ::acosh, ::atanh, ::lgamma, ::tgamma, ::ldexp, ::lround, ::memcpy, ::memset;
template <class T> constexpr T min(T a, T b) { return b < a ? b : a; }
template <class T> constexpr T max(T a, T b) { return a < b ? b : a; }
template <class T> constexpr T clamp(T v, T low, T high) { return v < low ? low : high < v ? high : v; }
template <class T> void swap(T &a, T &b) { T was = a; a = b; b = was; }
}

// The fast forms are worked out at full precision.
#define FAST(name) F float __##name##f(float x) AS(#name "(x)");
FAST(exp) FAST(exp10) FAST(log) FAST(log2) FAST(log10) FAST(sin) FAST(cos) FAST(tan) FAST(tanh)
F float __powf(float x, float y) AS("pow(x, y)");
F float __fdividef(float x, float y) AS("x / y");
F float fdividef(float x, float y) AS("x / y");
F float __saturatef(float x) AS("fmin(fmax(x, 0.0f), 1.0f)");
F void __sincosf(float x, float *s, float *c) { sincosf(x, s, c); }
F float __frsqrt_rn(float x) AS("rsqrt(x)");
F float __fmaf_rn(float x, float y, float z) AS("fma(x, y, z)");
F double __fma_rn(double x, double y, double z) AS("fma(x, y, z)");
#define NEAREST(T, t)                                                                  \
  F T __##t##add_rn(T x, T y) AS("x + y"); F T __##t##sub_rn(T x, T y) AS("x - y");    \
  F T __##t##mul_rn(T x, T y) AS("x * y"); F T __##t##div_rn(T x, T y) AS("x / y");    \
  F T __##t##rcp_rn(T x) AS("1 / x"); F T __##t##sqrt_rn(T x) AS("sqrt(x)");
NEAREST(float, f) NEAREST(double, d)

#define ROUNDINGS(each, ...) \
  each(rn, "rte", __VA_ARGS__) each(rz, "rtz", __VA_ARGS__) \
  each(ru, "rtp", __VA_ARGS__) each(rd, "rtn", __VA_ARGS__)
#define TO_WHOLE(mode, how, From, from, To, to) \
  F To __##from##2##to##_##mode(From x) AS("convert_$R_sat_" how "(x)");
#define TO_REAL(mode, how, From, from, To) F To __##from##2##To##_##mode(From x) AS("convert_$R_" how "(x)");
#define CONVERSIONS(T, name)                                                               \
  ROUNDINGS(TO_WHOLE, float, float, T, name) ROUNDINGS(TO_WHOLE, double, double, T, name)  \
  ROUNDINGS(TO_REAL, T, name, float) ROUNDINGS(TO_REAL, T, name, double)
CONVERSIONS(int, int) CONVERSIONS(unsigned, uint)
CONVERSIONS(long long, ll) CONVERSIONS(unsigned long long, ull)
ROUNDINGS(TO_REAL, double, double, float)

// Bits

#define SAME_BITS(A, a, B, b) F B __##a##_as_##b(A x) AS("as_$R(x)"); F A __##b##_as_##a(B x) AS("as_$R(x)");
SAME_BITS(float, float, int, int) SAME_BITS(float, float, unsigned, uint)
SAME_BITS(double, double, long long, longlong)
F int __double2hiint(double x) AS("as_long(x) >> 32");
F int __double2loint(double x) AS("as_long(x)");
F double __hiloint2double(int hi, int lo) AS("as_double(upsample(hi, (uint)lo))");
F int __popc(unsigned x) AS("popcount(x)");
F int __popcll(unsigned long long x) AS("popcount(x)");
F int __clz(int x) AS("clz(x)");
F int __clzll(long long x) AS("clz(x)");
F int __ffs(int x) AS("32 - clz((uint)x & -(uint)x)");
F int __ffsll(long long x) AS("64 - clz((ulong)x & -(ulong)x)");
#define REVERSED AS("({ $R r = 0; for (int i = 0; i < 8 * sizeof x; i++) r = r << 1 | (x >> i & 1); r; })")
F unsigned __brev(unsigned x) REVERSED;
F unsigned long long __brevll(unsigned long long x) REVERSED;
F int __mul24(int x, int y) AS("(uint)((int)((uint)x << 8) >> 8) * ((int)((uint)y << 8) >> 8)");
F unsigned __umul24(unsigned x, unsigned y) AS("(x & 0xffffff) * (y & 0xffffff)");
F int __mulhi(int x, int y) AS("mul_hi(x, y)");
F unsigned __umulhi(unsigned x, unsigned y) AS("mul_hi(x, y)");
F long long __mul64hi(long long x, long long y) AS("mul_hi(x, y)");
F unsigned long long __umul64hi(unsigned long long x, unsigned long long y) AS("mul_hi(x, y)");
F unsigned __sad(int x, int y, unsigned z) AS("abs_diff(x, y) + z");
F unsigned __usad(unsigned x, unsigned y, unsigned z) AS("abs_diff(x, y) + z");
F int __hadd(int x, int y) AS("hadd(x, y)");
F int __rhadd(int x, int y) AS("rhadd(x, y)");
F unsigned __uhadd(unsigned x, unsigned y) AS("hadd(x, y)");
F unsigned __urhadd(unsigned x, unsigned y) AS("rhadd(x, y)");
F unsigned __funnelshift_l(unsigned lo, unsigned hi, unsigned n) AS("upsample(hi, lo) << (n & 31) >> 32");
F unsigned __funnelshift_r(unsigned lo, unsigned hi, unsigned n) AS("upsample(hi, lo) >> (n & 31)");
F unsigned __byte_perm(unsigned x, unsigned y, unsigned s)
    AS("as_uint(shuffle(as_uchar8(upsample(y, x)), (uchar4)(s, s >> 4, s >> 8, s >> 12) & (uchar)7))");
#define BYTE_DOT(T, bytes) F T __dp4a(T x, T y, T z) \
  AS("({ $R4 p = convert_$R4(as_" bytes "(x)) * convert_$R4(as_" bytes "(y)); p.x + p.y + p.z + p.w + z; })");
BYTE_DOT(int, "char4") BYTE_DOT(unsigned, "uchar4")

// Halves

struct alignas(4) __half2 { __half x, y; };
typedef __half2 half2;
#define TO_HALF(mode, how, T, name) F __half __##name##2half_##mode(T x) \
  AS("({ $R h; vstore_half_" how "((float)x, 0, (half *)&h); h; })");
#define FROM_HALF(mode, how, T, name) F T __half2##name##_##mode(__half x) { return __float2##name##_##mode(x); }
ROUNDINGS(TO_HALF, float, float) ROUNDINGS(TO_HALF, int, int) ROUNDINGS(TO_HALF, unsigned, uint)
ROUNDINGS(FROM_HALF, int, int) ROUNDINGS(FROM_HALF, unsigned, uint)
F __half __float2half(float x) AS("({ $R h; vstore_half(x, 0, (half *)&h); h; })");
F __half __double2half(double x) AS("({ $R h; vstore_half(x, 0, (half *)&h); h; })");
F float __half2float(__half x) AS("vload_half(0, (half *)&x)");
F unsigned short __half_as_ushort(__half x) AS("x.bits");
F short __half_as_short(__half x) AS("x.bits");
F __half __ushort_as_half(unsigned short x) AS("($R){x}");
F __half __short_as_half(short x) AS("($R){x}");
F __half2 make_half2(__half x, __half y) AS("($R){x, y}");
F __half2 __halves2half2(__half x, __half y) AS("($R){x, y}");
F __half2 __half2half2(__half x) AS("($R){x, x}");
F __half2 __lowhigh2highlow(__half2 v) AS("($R){v.y, v.x}");
F __half __low2half(__half2 v) AS("v.x");
F __half __high2half(__half2 v) AS("v.y");
F float __low2float(__half2 v) { return v.x; }
F float __high2float(__half2 v) { return v.y; }
F float2 __half22float2(__half2 v) { return make_float2(v.x, v.y); }
F __half2 __float2half2_rn(float x) { return make_half2(x, x); }
F __half2 __floats2half2_rn(float x, float y) { return make_half2(x, y); }
F __half2 __float22half2_rn(float2 v) { return make_half2(v.x, v.y); }
#define HALF_UNARY(one, two, value)                   \
  F __half one(__half h) { float x = h; return value; } \
  F __half2 two(__half2 v) { return make_half2(one(v.x), one(v.y)); }
#define HALF_MATHS(name) HALF_UNARY(h##name, h2##name, name(x))
HALF_MATHS(sqrt) HALF_MATHS(rsqrt) HALF_MATHS(exp) HALF_MATHS(exp2) HALF_MATHS(exp10)
HALF_MATHS(log) HALF_MATHS(log2) HALF_MATHS(log10) HALF_MATHS(sin) HALF_MATHS(cos) HALF_MATHS(tanh)
HALF_MATHS(floor) HALF_MATHS(ceil) HALF_MATHS(trunc) HALF_MATHS(rint) HALF_UNARY(hrcp, h2rcp, 1 / x)
HALF_UNARY(__hneg, __hneg2, -x) HALF_UNARY(__habs, __habs2, fabs(x))
#define HALF_BINARY(one, two, value)                 \
  F __half one(__half x, __half y) { return value; } \
  F __half2 two(__half2 a, __half2 b) { return make_half2(one(a.x, b.x), one(a.y, b.y)); }
#define HALF_OPERATOR(one, two, op)                                   \
  HALF_BINARY(one, two, x op y)                                       \
  F __half2 operator op(__half2 a, __half2 b) { return two(a, b); }   \
  F __half2 &operator op##=(__half2 &a, __half2 b) { a = two(a, b); return a; }
HALF_OPERATOR(__hadd, __hadd2, +) HALF_OPERATOR(__hsub, __hsub2, -)
HALF_OPERATOR(__hmul, __hmul2, *) HALF_OPERATOR(__hdiv, __h2div, /)
HALF_BINARY(__hmax, __hmax2, fmaxf(x, y)) HALF_BINARY(__hmin, __hmin2, fminf(x, y))
F __half __hfma(__half x, __half y, __half z) { return fmaf(x, y, z); }
F __half2 __hfma2(__half2 a, __half2 b, __half2 c) {
  return make_half2(__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y));
}
#define HALF_TEST(name, op) F bool name(__half x, __half y) { return x op y; }
HALF_TEST(__heq, ==) HALF_TEST(__hlt, <) HALF_TEST(__hle, <=) HALF_TEST(__hgt, >) HALF_TEST(__hge, >=)
F bool __hne(__half x, __half y) { return x < y || x > y; }
F bool __hisnan(__half x) { return x != x; }
F int __hisinf(__half x) { return isinf((float)x) ? (x < 0 ? -1 : 1) : 0; }

#define SHUFFLE_PAIR(name, Lane)                                                      \
  F __half2 name(unsigned mask, __half2 v, Lane lane, int width = 32) {               \
    return make_half2(name(mask, v.x, lane, width), name(mask, v.y, lane, width));    \
  }
SHUFFLE_PAIR(__shfl_sync, int) SHUFFLE_PAIR(__shfl_xor_sync, int)
SHUFFLE_PAIR(__shfl_up_sync, unsigned) SHUFFLE_PAIR(__shfl_down_sync, unsigned)

// Atomics

#define SCOPES(T, name, parameters, ...)                   \
  F T atomic##name parameters ATOMIC(__VA_ARGS__);         \
  F T atomic##name##_block parameters ATOMIC(__VA_ARGS__); \
  F T atomic##name##_system parameters ATOMIC(__VA_ARGS__);
#define UPDATE(T, name, ...) SCOPES(T, name, (T *, T x), __VA_ARGS__)
#define SWAP(T) SCOPES(T, CAS, (T *, T x, T y), cmpxchg, "old == x ? y : old")
#define WHOLE_ATOMICS(T)                                                                   \
  UPDATE(T, Add, add, "old + x") UPDATE(T, Sub, sub, "old - x") UPDATE(T, Exch, xchg, "x") \
  UPDATE(T, Min, min, "min(old, x)") UPDATE(T, Max, max, "max(old, x)") SWAP(T)            \
  UPDATE(T, And, and, "old & x") UPDATE(T, Or, or, "old | x") UPDATE(T, Xor, xor, "old ^ x")
WHOLE_ATOMICS(int) WHOLE_ATOMICS(unsigned) WHOLE_ATOMICS(long long) WHOLE_ATOMICS(unsigned long long)
UPDATE(unsigned, Inc, inc, "old >= x ? 0 : old + 1")
UPDATE(unsigned, Dec, dec, "old == 0 || old > x ? x : old - 1")
UPDATE(float, Add, sum, "old + x") UPDATE(double, Add, sum, "old + x") UPDATE(float, Exch, xchg, "x")
#define HALF_SUM(n) "vstore_half" n "(vload_half" n "(0, (half *)&old) + vload_half" n "(0, (half *)&x), 0, (half *)&old)"
UPDATE(__half, Add, sum, "(" HALF_SUM("") ", old)") UPDATE(__half2, Add, sum, "(" HALF_SUM("2") ", old)")
SWAP(unsigned short)

F int __syncthreads_count(int vote) {
  __shared__ int votes;
  __syncthreads();
  atomicExch(&votes, 0);  // by all, since any one may have returned
  __syncthreads();
  atomicAdd(&votes, vote != 0);
  __syncthreads();
  return votes;
}
F int __syncthreads_or(int vote) { return __syncthreads_count(vote) != 0; }
F int __syncthreads_and(int vote) { return __syncthreads_count(!vote) == 0; }

// Cooperative groups

namespace cooperative_groups {
struct thread_group {  // only ever a block
  static void sync() BARRIER;
  static unsigned thread_rank() { return ks__thread_rank(); }
  static unsigned size() { return ks__block_size(); }
  static unsigned num_threads() { return ks__block_size(); }
  static dim3 thread_index() { return threadIdx; }
  static dim3 group_index() { return blockIdx; }
  static dim3 group_dim() { return blockDim; }
  static dim3 dim_threads() { return blockDim; }
};
using thread_block = thread_group;
F thread_block this_thread_block() AS("($R){0}");

struct grid_group {
  static void sync() REFUSED("a barrier across the grid");
  static unsigned long long block_rank() { return ks__block_rank(); }
  static unsigned long long num_blocks() { return ks__grid_size(); }
  static unsigned long long thread_rank() { return block_rank() * ks__block_size() + ks__thread_rank(); }
  static unsigned long long size() { return num_blocks() * ks__block_size(); }
  static unsigned long long num_threads() { return size(); }
};
F grid_group this_grid() AS("($R){0}");

template <unsigned N, class = void> struct thread_block_tile {
  static_assert(N <= 32, "a tile of more than 32 threads is not supported");
  static unsigned first_lane() { return ks__thread_rank() % 32 / N * N; }
  static unsigned mask() { return 0xffffffff >> (32 - N) << first_lane(); }
  static constexpr unsigned size() { return N; }
  static constexpr unsigned num_threads() { return N; }
  static unsigned thread_rank() { return ks__thread_rank() % N; }
  static unsigned meta_group_rank() { return ks__thread_rank() / N; }
  static unsigned meta_group_size() { return (ks__block_size() + N - 1) / N; }
  static void sync() { __syncwarp(mask()); }
  static int any(int vote) { return __any_sync(mask(), vote); }
  static int all(int vote) { return __all_sync(mask(), vote); }
  static unsigned ballot(int vote) { return __ballot_sync(mask(), vote) >> first_lane(); }
#define TILE_SHUFFLE(name)                                                      \
  template <class T> static T name(const T &v, int n) {                         \
    if constexpr (__is_class(T)) {                                              \
      static_assert(sizeof v % 4 == 0, "only whole words can be shuffled");     \
      T got = v;                                                                \
      for (int i = 0; i < sizeof v / 4; i++)                                    \
        ((int *)&got)[i] = __##name##_sync(mask(), ((int *)&v)[i], n, N);       \
      return got;                                                               \
    } else return __##name##_sync(mask(), v, n, N);                             \
  }
  TILE_SHUFFLE(shfl) TILE_SHUFFLE(shfl_up) TILE_SHUFFLE(shfl_down) TILE_SHUFFLE(shfl_xor)
};
template <unsigned N, class Parent> thread_block_tile<N> tiled_partition(Parent) AS("($R){0}");
F thread_group tiled_partition(thread_group, unsigned) REFUSED("a tile whose size is no template argument");
struct coalesced_group {
  unsigned lanes;
  unsigned size() const { return __popc(lanes); }
  unsigned num_threads() const { return size(); }
  unsigned thread_rank() const { return __popc(lanes & (1u << ks__thread_rank() % 32) - 1); }
  void sync() const { __syncwarp(lanes); }
  int any(int vote) const { return __any_sync(lanes, vote); }
  int all(int vote) const { return __all_sync(lanes, vote); }
  template <class T> T shfl(const T &v, unsigned rank) const {
    unsigned rest = lanes;
    for (unsigned i = 0; i < 31; i++) rest &= rest - (i < rank);
    return __shfl_sync(lanes, v, __ffs(rest) - 1);
  }
};
F coalesced_group coalesced_threads() { return {__activemask()}; }
template <class Group> void sync(Group group) { group.sync(); }
template <class Group> void synchronize(Group group) { group.sync(); }

#define COMBINER(name, value) \
  template <class T> struct name { T operator()(T a, T b) const { return value; } };
COMBINER(plus, a + b) COMBINER(less, b < a ? b : a) COMBINER(greater, a < b ? b : a)
COMBINER(bit_and, a & b) COMBINER(bit_or, a | b) COMBINER(bit_xor, a ^ b)
template <unsigned N, class T, class Combine> T reduce(thread_block_tile<N> tile, T value, Combine combine) {
  for (int bit = N / 2; bit; bit /= 2) value = combine(value, tile.shfl_xor(value, bit));
  return value;
}
template <unsigned N, class T, class Combine = plus<T>>
T inclusive_scan(thread_block_tile<N> tile, T value, Combine combine = Combine()) {
  for (unsigned step = 1; step < N; step *= 2) {
    const T before = tile.shfl_up(value, step);
    if (tile.thread_rank() >= step) value = combine(before, value);
  }
  return value;
}
template <unsigned N, class T, class Combine = plus<T>>
T exclusive_scan(thread_block_tile<N> tile, T value, Combine combine = Combine()) {
  const T before = tile.shfl_up(inclusive_scan(tile, value, combine), 1);
  return tile.thread_rank() ? before : T{};
}
}

#pragma clang force_cuda_host_device end

// Clang turns <<<...>>> into a call of one of these.
typedef struct ks__stream *cudaStream_t;
int cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = 0);
int __cudaPushCallConfiguration(dim3, dim3, size_t = 0, cudaStream_t = 0);
