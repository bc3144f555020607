"""A translated kernel gives what C++ and CUDA say it gives, recorded or not."""

import random
from dataclasses import replace

import numpy as np
import pytest

import kernelscope
from kernelscope_engine.device.launch import Job
from kernelscope_engine.run.running import run_job

HELPERS = """
#include <cuda_fp16.h>
using namespace std;
constexpr int bits(int n) { return n <= 1 ? 0 : 1 + bits(n / 2); }
enum Mode { OFF, SLOW = 5, FAST };
namespace outer::inner {
constexpr float weights[3] = {1.5f, 2, -3};
__device__ int scaled(int a, int by = bits(64)) { return a * by; }
__device__ float scaled(float a) { return a / 2; }
}
struct Point {
  float x = 1, y = 2;
  __device__ Point() {}
  __device__ Point(float a, float b) : x(a), y(b + x) {}
  __device__ Point(float a) : Point(a, a) { if (a > 1) return; y = 9; }
  __device__ Point operator+(const Point &o) const { return {x + o.x, y + o.y}; }
  __device__ Point &operator*=(float by) { x *= by; y *= by; return *this; }
};
struct Nested { int a; float b[3]; struct { char c; short d = 7; } in; };
struct alignas(16) Spaced { char c; alignas(8) int i; };
union Bits { int i; float f; __device__ Bits(float f) : f(f) {} };
struct View { float *p; int n; __device__ float &at(int r, int c) { return p[r * n + c]; } };
template <class T> struct alignas(16) Packed {
  __device__ explicit Packed(int4 from) { memcpy(&lanes, &from, sizeof from); }
  __device__ T &operator[](int i) { return lanes[i]; }
  static constexpr int size = 16 / sizeof(T);
  T lanes[size];
};
template <class T> __device__ void exchange(T &a, T &b) { T was = a; a = b; b = was; }
template <class T> __device__ const T &larger(const T &a, const T &b) { return a < b ? b : a; }
template <int N> __device__ int factorial() {
  if constexpr (N == 0) return 1; else return N * factorial<N - 1>();
}
template <class... T> __device__ float sum(T... each) { return (each + ...); }
template <int N> __device__ float total(const float (&a)[N]) {
  float s = 0;
  for (float each : a) s += each;
  return s;
}
__device__ float corner(float a[][3], int row) { auto p = a; return (p + row)[0][2]; }
__device__ float twice(float x) { return 2 * x; }
template <float (*F)(float)> __device__ float apply(float x) { return F(x) + 1; }
__device__ float plus_one(float x) { return x + 1; }
template <class F> __device__ float again(F f, float x) { return f(f(x)); }
__device__ float thrice(float (*f)(float), float x) { return (*f)(again(f, x)); }
struct Square { __device__ float operator()(float x) const { return x * x; } };
__constant__ float table[2][2] = {{1, 2}, {3}};
__device__ int counter = 3;
__device__ float next() { __shared__ float kept[2][2]; return kept[1][1] = counter++; }
"""

# Each runs in a block of its own, with one = 1, g = {1, 2, ... 8} and a shared s = 10 * g.
LANGUAGE = {
    "r = thrice(&twice, 1) + 100 * again(plus_one, 1) + 1000 * again(twice, 1)": 4308,
    "int a[3] = {}, i = 0; a[i] = ++i; a[i++] += 4 * i; r = a[1] + 10 * a[0]": 5,
    "r = std::fmaxf(one, 2)": 2,
    "r = bits(1024)": 10,
    "r = outer::inner::scaled(3) + outer::inner::scaled(3.f)": 19.5,
    "r = total(outer::inner::weights) + total(s)": 360.5,
    "Mode m = FAST; r = m - 7": -1,
    "Point a, b(2, 3); r = (a + b).y": 10,
    "Point p(2, 3); (p *= 2) *= 3; r = p.y": 30,
    "Point p(.5f), q(3), many[2]; r = p.y * 100 + q.y * 10 + many[1].y": 962,
    "Nested n = {1, 2, 3}; r = n.b[1] * 100 + n.b[2] * 10 + n.in.d": 307,
    "Spaced t; r = (char *)&t.i - (char *)&t + sizeof t": 24,
    "r = Bits(one).i": 0x3F800000,
    "View v{g, 2}; r = v.at(1, 1)": 4,
    "Packed<float> p(*reinterpret_cast<const int4 *>(g + 4)); r = p[2] + p.size": 11,
    "float z = 5; exchange(z, s[1]); exchange(s[1], z); exchange(z, s[7]); r = z; s[7] = z": 80,
    "float *p = s, *q = s + 4; exchange(p, q); r = *p": 50,
    "r = larger(g[2], s[2]) + larger(g[0], 100.f)": 130,
    "r = factorial<5>() + sum(1, 2.5f, one)": 124.5,
    "float m[2][3] = {1, 2, 3, 4, 5, 6}; r = corner(m, one)": 6,
    "r = apply<twice>(2) + Square{}(3)": 14,
    "r = table[1][0] + table[1][1] + next() + next()": 10,
    "r = one ? g[1] : s[1]": 2,
    "int a = 0, b = 0; (one ? a : b) = 4; r = a - b": 4,
    "float4 v = reinterpret_cast<float4 &>(s[4]); float &y = v.y; y++; r = ((float *)&v)[1]": 61,
    "r = ((float3 *)g)[1].x + sizeof(float3)": 16,
    "float *both[2] = {s, s + 2}, **p = both; r = p[one][1]": 40,
    "const float *p = nullptr; if (one) p = g; r = p ? p[3] : -1": 4,
    "switch (one) { case 1: int t; t = 4; r = t; [[fallthrough]]; case SLOW: r++; }": 5,
    "if (int y = one + 1; y > 1) r = y": 2,
    "r = 0; if (r++ && false) r = 5; if (SLOW > 9 && one) r = 7; else r += one[g]": 3,
    "for (r = 0;;) if (++r > 5) goto done; done:": 6,
    "static const int steps[] = {4, 5, 6}; r = steps[one] + int() + int{1'000}": 1005,
    "int local = 1, global = 2, kernel = 3, half = 4, dot = 5, float8 = 6, restrict = 7;"
    "r = local + global + kernel + half + dot + float8 + restrict": 28,
}
WHERE_OPENCL_DIFFERS = {
    "r = threadIdx.x - 1": 2**32 - 1,
    "r = 0.1f * one + 0.2": float(np.float32(0.1)) + 0.2,
    "r = abs(-one) - 2": -1,
    "r = (1u << 32 * one) + (-8 >> 40 * one) + 0.0": 2**32 - 1,
    "s[0] = 10; unsigned m[] = {5}; m[0] <<= 33 * one; r = m[0]": 0,
    "r = max(-one, 2u) + min(g[0], 2.5) + max(one, 2) + max(g[0], NAN)": 2**32 + 3,
    "char c = 200 * one; r = c + (int)sizeof(long)": -48,
    "r = (int)(1e20f * one) + 0.0 + (unsigned)(-g[0]) + (int)(NAN * one)": 2**31 - 1,
    "bool b = 256 * one; b += 1; bool c = .5f * one; r = b + c": 2,
    "int i = 7; i *= .5f + one; r = i": 10,
    "half h = 2049.f * one; h += 3; r = -h": -2052,
    "__shared__ half t[2]; t[1] = g[2] / 10; t[1] *= t[1]; r = t[1]": np.float16(0.3) ** 2,
    "r = __high2float(__hfma2(__floats2half2_rn(1, 2), make_half2(3, 4), __half2half2(5)))": 13,
    "r = __float2int_rn(2.5f * one) + __float2int_ru(.1f) + lroundf(2.5f) + pow(g[1], 3)": 14,
    "int e; r = frexpf(g[5], &e); r += e + isnan(NAN * one) + signbit(-g[0])": 5.75,
    "r = __ffs(8 * one) + __ffs(one - 1) + __clz(one) + (__brev(one) >> 28)": 43,
    "r = __byte_perm(0x33221100 * one, 0x77665544, 0x0741) + __dp4a(0x01ff, 0x0203, 0)": 0x774410,
    "__shared__ unsigned t; t = 2; atomicInc(&t, 2); r = atomicDec(&t, 9); r += t": 9,
    "__shared__ half t[2]; t[0] = t[1] = 1; atomicAdd(t + 1, 2); r = t[0] * 10 + t[1]": 13,
    "__shared__ double t; t = .25; r = atomicAdd(&t, 1.); r += t": 1.5,
    "r = __syncthreads_count(one) + __syncthreads_and(0) + numeric_limits<short>::max()": 32768,
}


def both_ways(
    source,
    args,
    device,
):
    """A buffer after the recorded run and after the plain one."""
    trace = kernelscope.record(source, "k", 1, args=args, device=device)
    assert trace.findings == []
    launch = replace(trace.launch, program=replace(trace.program, is_foreign=False))
    plain = run_job(device, Job(trace.before, [launch], "out"), lambda: None, False, None)
    return trace.buffers["out"], plain.output


@pytest.mark.parametrize("cases", [LANGUAGE, WHERE_OPENCL_DIFFERS], ids=["C++", "numbers"])
def test_statements(cases, device):
    blocks = "\n".join(f"{{ double r = NAN; {each}; *out++ = r; }}" for each in cases)
    source = f"""{HELPERS}
    __global__ void k(double *out, float *g, int one) {{
      __shared__ float s[8];
      for (int i = 0; i < 8; i++) s[i] = 10 * g[i];
      {blocks}
    }}"""
    args = {"out": np.full(len(cases), np.nan), "g": np.arange(1, 9), "one": 1}
    for out in both_ways(source, args, device):
        assert dict(zip(cases, out.tolist(), strict=True)) == cases


# Bits and sign. Sums are made only in unsigned types, where they may wrap.
TYPES = {
    "bool": (1, False),
    "char": (8, True),
    "unsigned char": (8, False),
    "short": (16, True),
    "int": (32, True),
    "unsigned": (32, False),
    "long long": (64, True),
    "size_t": (64, False),
}


def wrapped(value, type_):
    bits, is_signed = type_
    if bits == 1:
        return int(value != 0)
    return (value + is_signed * 2 ** (bits - 1)) % 2**bits - is_signed * 2 ** (bits - 1)


def promoted(*types):
    wide = [each if each[0] >= 32 else TYPES["int"] for each in types]
    return max(wide, key=lambda each: (each[0], not each[1]))


def expression(rng, inputs, depth):
    """Its text, its value and its type."""
    if not depth:
        index = rng.randrange(len(inputs))
        pointer = rng.choice(["in", "tile", "own", "fixed"])
        text = rng.choice([f"{pointer}[{index}]", f"at({pointer}, {index})"])
        return text, inputs[index], TYPES["long long"]
    (a, x, left), (b, y, right) = (expression(rng, inputs, rng.randrange(depth)) for _ in "ab")
    name = rng.choice(list(TYPES))
    a, left = rng.choice([f"({name})({a})", f"static_cast<{name}>({a})"]), TYPES[name]
    x, common = wrapped(x, left), promoted(left, right)
    p, q = wrapped(x, common), wrapped(y, common)
    choices = [
        (a, x, left),
        (f"min({a}, {b})", min(p, q), common),
        (f"({a} < {b})", int(p < q), TYPES["bool"]),
        (f"({a} ^ ~{b})", p ^ wrapped(~wrapped(y, promoted(right)), promoted(right)), common),
        (f"({a} >> ({b} & 63))", x >> (y & 63), promoted(left)),
        (
            f"({b} & 1 ? {a} : {b})",
            *((p if y & 1 else q, common) if left != right else (x if y & 1 else y, left)),
        ),
    ]
    if not common[1]:
        choices += [(f"({a} - {b})", p - q, common), (f"({a} * {b})", p * q, common)]
    text, value, type_ = rng.choice(choices)
    return text, wrapped(value, type_), type_


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.exhaustive)])
def test_random_expressions_over_every_address_space(seed, device):
    rng = random.Random(seed)
    inputs = [rng.randrange(-(2**63), 2**63) >> rng.choice([0, 30, 55]) for _ in range(8)]
    made = [expression(rng, inputs, 4) for _ in range(40)]
    source = f"""
    __constant__ long long fixed[8];
    __device__ const long long *moved(const long long *p, int by) {{ return p + by; }}
    __device__ long long at(const long long *p, int i) {{ return *moved(p, i); }}
    __global__ void k(const long long *in, long long *out) {{
      __shared__ long long tile[8];
      long long own[8];
      for (int i = 0; i < 8; i++) own[i] = tile[i] = in[i];
      {" ".join(f"*out++ = {text};" for text, _, _ in made)}
    }}"""
    args = {"in": inputs, "out": np.full(len(made), 113), "fixed": inputs}
    expected = [(text, wrapped(value, TYPES["long long"])) for text, value, _ in made]
    for out in both_ways(source, args, device):
        assert list(zip((text for text, _ in expected), out.tolist(), strict=True)) == expected
