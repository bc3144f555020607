"""CUDA kernels as courses write them, each with a launch, inputs and what NumPy expects.

A case gives its arguments in the kernel's order. A Python int is an `int`, and a float a `float`.
"""

# ruff: noqa: C408

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import kernelscope

FOLDER = Path(__file__).parent
f2, f4, f8, i4, u1, u4 = np.float16, np.float32, np.float64, np.int32, np.uint8, np.uint32


class Out:
    """A buffer that must end as `value`. It starts as poison, unless it has a `start`."""

    def __init__(self, value, dtype=f4, start=None):
        self.value = np.atleast_1d(value).astype(dtype if start is None else start.dtype, "C")
        poison = np.nan if self.value.dtype.kind == "f" else 113
        self.start = np.full_like(self.value, poison) if start is None else start
        self.is_poisoned = start is None


@dataclass(frozen=True)
class Case:
    file: str
    kernel: str
    grid: tuple
    block: tuple
    make: Callable
    shared: dict  # the bytes of its `extern __shared__` array, by name
    constants: tuple  # the arguments that are `__constant__` variables, which come last

    @property
    def source(self):
        return (FOLDER / self.file).read_text(encoding="utf-8")

    @property
    def global_size(self):
        return tuple(
            blocks * threads for blocks, threads in zip(self.grid, self.block, strict=True)
        )

    def data(self):
        """The arguments as the kernel gets them, and its outputs."""
        given = self.make(Random(np.random.PCG64(crc32(self.kernel.encode()))))
        outputs = {name: each for name, each in given.items() if isinstance(each, Out)}
        return given | {name: each.start for name, each in outputs.items()}, outputs

    def recorded(self, device):
        args, outputs = self.data()
        return kernelscope.record(
            self.source,
            self.kernel,
            self.global_size,
            self.block,
            args=args | self.shared,
            outputs=[name for name, each in outputs.items() if each.is_poisoned],
            device=device,
        )


class Random(np.random.Generator):
    def floats(self, *shape, dtype=f4):
        return self.uniform(-1, 1, shape).astype(dtype)

    def ints(self, *shape, dtype=i4):
        low, high = (-999, 999) if dtype is i4 else (0, np.iinfo(dtype).max)
        return self.integers(low, high, shape, dtype)


def assert_same(actual, expected, name):
    """Whole numbers exactly; others to a few roundings of their type."""
    actual = actual.reshape(expected.shape)
    assert actual.dtype == expected.dtype, name
    if expected.dtype.kind != "f":
        np.testing.assert_array_equal(actual, expected, name)
    else:
        tolerance = {2: 1e-3, 4: 1e-5, 8: 1e-13}[expected.itemsize]
        np.testing.assert_allclose(actual, expected, tolerance, tolerance, False, name)


CASES = {}


def case(file, grid, block, *kernels, shared=(), constants=()):
    """With no `kernels`, the function is named after its kernel."""

    def add(make):
        for kernel in kernels or [make.__name__]:
            sizes = (size if isinstance(size, tuple) else (size,) for size in (grid, block))
            CASES[kernel] = Case(f"{file}.cu", kernel, *sizes, make, dict(shared), constants)

    return add


def sums_of(values, length):
    return [part.sum() for part in np.split(values, range(length, len(values), length))]


# fmt: off
@case("first_steps", 3, 32)
def vector_add(r):
    a, b = r.floats(2, 70)
    return dict(a=a, b=b, c=Out(a + b), n=70)

@case("first_steps", 2, 16)
def saxpy(r):
    x, y = r.floats(2, 75)
    return dict(n=np.uint64(75), alpha=1.5, x=x, y=Out(1.5 * x + y, start=y))

@case("first_steps", (2, 2), (8, 4))
def to_grey(r):
    rgb = r.ints(7, 13, 3, dtype=u1)
    return dict(grey=Out(rgb @ [54, 183, 19] // 256, u1), rgb=rgb, width=13, height=7)

@case("first_steps", (2, 2), (8, 4))
def box_blur(r):
    image = r.floats(6, 11)
    windows = sliding_window_view(np.pad(image, 1, constant_values=np.nan), (3, 3))
    return {"in": image, "out": Out(np.nanmean(windows, (2, 3))), "width": 11, "height": 6}

@case("first_steps", (2, 2, 2), (4, 2, 2))
def laplace_3d(r):
    u = r.floats(5, 6, 9, dtype=f8)
    second = sum(np.roll(u, 1, axis) + np.roll(u, -1, axis) - 2 * u for axis in range(3))
    return dict(u=u, out=Out(second[1:-1, 1:-1, 1:-1], f8), nx=9, ny=6, nz=5)

@case("first_steps", 3, 16)
def reserved_names(r):
    values, weights = r.ints(3, 16), r.ints(16)
    result = Out(np.roll(values, -8, 1) * weights + 1, i4)
    return {"global": values, "kernel": weights, "constant": result, "half": 8}

@case("first_steps", 2, 16)
def maths(r):
    x = r.floats(21) * 2
    p = abs(x) + 0.5
    exact = [p**0.5, p**-0.5, p**x, np.log(p), 2 * np.sin(x) + np.cos(x),
             np.minimum(np.floor(4 * x), np.ceil(x)), np.arctan2(x, p),
             x.clip(0.25) + np.arange(21).clip(max=3)]
    fast = [np.exp(x), np.log(p), np.sin(x), np.cos(x), x / p, x.clip(0, 1)]
    return dict(x=x, exact=Out(np.transpose(exact)), fast=Out(np.transpose(fast)), n=21)

@case("first_steps", 1, 19)
def bits(r):
    words = r.ints(19, dtype=u4) >> np.arange(19, dtype=u4)
    words[5] = 0
    counts = [(w.bit_count(), 32 - w.bit_length(), (w & -w).bit_length()) for w in words.tolist()]
    return dict(words=words, counts=Out(counts, i4), wide=Out(words.astype("u8")**2 + 2**40, "u8"))

@case("first_steps", 2, 8)
def springs(r):
    position, speed = (state := r.floats(13, 2)).T
    speed = speed + 3 * (0.5 - position) * 0.25
    after = np.transpose([position + 0.25 * speed + 0.25 * (speed + 0.25), speed + 0.25])
    spring = np.array((3, 0.5, 13), [("stiffness", f4), ("rest", f4), ("count", i4)])[()]
    return dict(state=Out(after, start=state), spring=spring, dt=0.25)

@case("first_steps", 2, 8)
def spmv_csr(r):
    dense, x = r.floats(11, 17) * (r.floats(11, 17) > 0.4), r.floats(17)
    starts = np.append(0, np.count_nonzero(dense, 1).cumsum()).astype(i4)
    return dict(rows=11, starts=starts, columns=dense.nonzero()[1].astype(i4),
                values=dense[dense != 0], x=x, y=Out(dense @ x))

@case("matrices", (2, 3), (8, 4))
def sgemm_naive(r):
    a, b, c = r.floats(9, 5), r.floats(5, 14), r.floats(9, 14)
    return dict(M=9, N=14, K=5, alpha=2.0, A=a, B=b, beta=0.5, C=Out(2 * a @ b + c / 2, start=c))

def product(m, n, k):
    def make(r):
        a, b = r.floats(m, k), r.floats(k, n)
        return dict(M=m, N=n, K=k, A=a, B=b, C=Out(a @ b))
    return make

case("matrices", (3, 2), (8, 8), "sgemm_tiled")(product(10, 19, 13))
case("matrices", (2, 1), (64, 1), "sgemm_column<16, 16, 4, 4>")(product(16, 32, 12))
case("matrices", (1, 2), (16, 1), "sgemm_float4<16, 4>")(product(32, 16, 8))

@case("matrices", (3, 2), (8, 2), "transpose<float>")
def transpose(r):
    a = r.floats(11, 18)
    return {"out": Out(a.T), "in": a, "rows": 11, "cols": 18}

@case("matrices", (2, 3), (8, 4), "transpose<int, true>")
def negated(r):
    a = r.ints(17, 9)
    return {"out": Out(-a.T, i4), "in": a, "rows": 17, "cols": 9}

@case("blocks", 3, 16, shared={"partial": 64})
def sum_interleaved(r):
    x = r.ints(41)
    return {"in": x, "sums": Out(sums_of(x, 16), i4), "n": 41}

@case("blocks", 2, 256, "reduce<float, 256>")
def reduce(r):
    x = r.floats(900) / 8
    return {"in": x, "sums": Out(sums_of(x, 512)), "n": 900}

@case("blocks", 3, 12, shared={"both": 96})
def scan(r):
    x = r.floats(3, 12)
    return {"in": x, "out": Out(x.cumsum(1))}

@case("blocks", 2, 32)
def bitonic_sort(r):
    keys = r.ints(2, 32)
    return dict(keys=Out(np.sort(keys), start=keys))

@case("blocks", 3, 4)
def cosines(r):
    rows, query = r.floats(11, 5), r.floats(5)
    lengths = np.linalg.norm(rows, axis=1) * np.linalg.norm(query)
    return dict(rows=rows, query=query, out=Out(rows @ query / lengths), count=11)

@case("blocks", 3, 16, shared={"room": 128})
def argmax(r):
    x = r.floats(3, 13)
    return {"in": x, "best": Out(x.max(1)), "where": Out(x.argmax(1), i4), "n": 13}

@case("blocks", 3, 16, constants=("taps",))
def filter_1d(r):
    x, taps = r.floats(37), r.floats(5)
    return {"in": x, "out": Out(np.correlate(x, taps, "same")), "n": 37, "taps": taps}

@case("blocks", (2, 2), (8, 4))
def sobel(r):
    image = r.ints(9, 12, dtype=u1)
    across = image[:, 2:].astype(int) - image[:, :-2]
    edges = across[:-2] + 2 * across[1:-1] + across[2:]
    return dict(image=image, edges=Out(edges, np.int16), width=12, height=9)

@case("atomics", 2, 16)
def histogram(r):
    data = r.ints(101, dtype=u1)
    return dict(data=data, length=101, bins=Out(np.bincount(data % 7), start=np.zeros(7, u4)))

@case("atomics", 3, 16)
def dot_product(r):
    a, b = r.floats(2, 43)
    return dict(a=a, b=b, total=Out(a @ b + 1, start=np.ones(1, f4)), n=43)

@case("atomics", 2, 16)
def every_atomic(r):
    x = r.ints(23)
    results = [x.min(), x.max(), -x.sum(), np.bitwise_and.reduce(x | 0x55),
               np.bitwise_or.reduce(x & 0x133), np.bitwise_xor.reduce(x), 9]
    return {"in": x, "results": Out(results, start=i4([999, -999, 0, -1, 0, 0, 0])),
            "tickets": Out([23 % 10, -23 % 10], start=u4([0, 0])), "n": 23}

@case("atomics", 2, 16)
def largest(r):
    x = r.floats(27)
    return {"in": x, "result": Out(x.max(), start=f4([-9])), "n": 27}

@case("vectors", 2, 8)
def relu4(r):
    x = r.floats(52)
    return {"in": x, "out": Out(x.clip(0)), "quads": 13}

@case("vectors", 3, 4, shared={"near": 64})
def gravity(r):
    bodies = r.floats(12, 4)
    apart = bodies[None, :, :3] - bodies[:, None, :3]
    strength = bodies[:, 3] / ((apart**2).sum(2) + 0.1) ** 1.5
    return dict(bodies=bodies, accelerations=Out((apart * strength[..., None]).sum(1)), n=12)

@case("vectors", 1, 11)
def complex_product(r):
    a, b = r.floats(2, 11, 2)
    return dict(a=a, b=b, c=Out((a.view("c8") * b.view("c8")).view(f4)))

@case("vectors", 2, 8)
def swap_channels(r):
    pixels = r.ints(13, 4, dtype=u1)
    return dict(pixels=Out(np.c_[pixels[:, 2::-1], ~pixels[:, 3]], start=pixels), n=13)

@case("vectors", 2, 16)
def half_axpy(r):
    x, y = r.floats(2, 27, dtype=f2)
    return dict(alpha=3.0, x=x, y=y, out=Out(3 * x.astype(f4) + y, f2), n=27)

@case("vectors", 1, 24)
def half_arithmetic(r):
    a, b = r.floats(2, 24, dtype=f2)
    return dict(a=a, b=b, out=Out((a + b)[::-1] * a, f2))

def block_sum(dtype, scale):
    def make(r):
        x = (r.floats(170, dtype=f8) * scale).astype(dtype)
        return {"in": x, "sums": Out(sums_of(x, 96), dtype), "n": 170}
    return make

case("warps", 2, 96, "block_sum<float>")(block_sum(f4, 1))
case("warps", 2, 96, "block_sum<double>")(block_sum(f8, 1))
case("warps", 2, 96, "block_sum<long long>")(block_sum(np.int64, 2**50))

@case("warps", 2, 64)
def warp_scan(r):
    x = r.ints(4, 32)
    return {"in": x, "out": Out(x.cumsum(1), i4)}

@case("warps", (1, 1), (8, 12))
def segments(r):
    x = r.ints(96, dtype=u4)
    return {"in": x, "thirds": Out(x[2::8].repeat(8), u4),
            "sums": Out(x.reshape(3, 32).sum(1, u4).repeat(32), u4),
            "next": Out(np.pad(x.reshape(6, 16)[:, 1:], [(0, 0), (0, 1)], "edge"), u4)}

@case("warps", 1, 75)
def votes(r):
    x = r.ints(75)
    ballots = np.packbits(np.pad(x > 0, (0, 21)), bitorder="little").view(u4)
    return {"in": x, "ballots": Out(ballots, u4), "any": Out([0, 1, 0], i4),
            "all": Out([0, 1, 1], i4)}

@case("warps", 2, 64)
def differences(r):
    x = r.floats(77)
    return {"in": x, "out": Out(x - x[::32].repeat(32)[:77]), "n": 77}

@case("warps", 1, 32)
def compact(r):
    x = r.ints(32)
    return {"in": x, "kept": Out(x[x > 0], i4), "count": Out((x > 0).sum(), i4)}

@case("warps", 3, 64)
def last_warp(r):
    x = r.floats(3, 64)
    return {"in": x, "sums": Out(x.sum(1))}

@case("warps", 1, 32)
def shuffle_edges(r):
    x = r.ints(32)
    return {"in": x, "wrapped": Out(np.roll(x.reshape(4, 8), 1, 1), i4),
            "crossed": Out([x[:16], x[:16]], i4),
            "raised": Out(x.reshape(8, 4)[:, [0, 1, 2, 0]], i4)}

@case("warps", 1, 96)
def tickets(r):
    kept = ((x := r.ints(96)) > 0).sum()
    return {"in": x, "count": Out(kept, start=i4([0])),
            "taken": Out(np.arange(96) < kept, start=np.zeros(96, i4))}

@case("warps", 1, 64)
def quantize(r):
    most = abs(x := r.floats(8, 8)).max(1, keepdims=True)
    return {"in": x, "rounded": Out(np.rint(x / most * 127), i4),
            "cut": Out((most * 1024).repeat(8), i4)}

@case("transformer", 2, 32)
def gelu(r):
    x = r.floats(45) * 3
    inner = np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)
    return dict(out=Out(x / (1 + np.exp(-2 * inner))), inp=x, N=45)

@case("transformer", 2, 32)
def embed(r):
    tokens, words, places = r.integers(0, 11, (2, 3), i4), r.floats(11, 7), r.floats(3, 7)
    return dict(out=Out(words[tokens] + places), tokens=tokens, words=words, places=places,
                B=2, T=3, C=7)

@case("transformer", 2, 64)
def softmax(r):
    powers = np.exp(x := r.floats(3, 45) * 4)
    return dict(out=Out(powers / powers.sum(1, keepdims=True)), inp=x, N=3, C=45)

@case("transformer", 3, 64)
def layernorm(r):
    x, weight = r.floats(3, 83), r.floats(83)
    normal = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)
    return dict(out=Out(normal * weight), means=Out(x.mean(1)), inp=x, weight=weight, C=83,
                keep_means=np.True_)

@case("transformer", 2, 16)
def adam(r):
    params, grads, m, v = abs(r.floats(4, 29))
    mean, square = 0.75 * m + 0.25 * grads, 0.875 * v + 0.125 * grads**2
    return dict(params=Out(params - 0.5 * mean / np.sqrt(square), start=params), grads=grads,
                m=Out(mean, start=m), v=Out(square, start=v), count=np.int64(29), rate=0.5,
                beta1=0.75, beta2=0.875)
