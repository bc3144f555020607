"""One product of real numbers, coded in each format and run on the device."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

import ops
from kernelscope_engine.base.checks import Array
from kernelscope_engine.device.info import Device
from kernelscope_engine.run.result import Run
from lessons._kit.own_data import COUNTING, PICTURE
from lessons._kit.samples import counting, greys_about_zero, picture
from lessons.precision.settings import (
    COLUMNS,
    F16_IN_F32,
    MOST_TERMS,
    ONES,
    POSITIVE,
    ROWS,
    Settings,
)
from ops.elements import Element

_MULTIPLIER_BITS = 30
_PICTURE_SIDE = math.isqrt(ROWS * MOST_TERMS)  # so that its pixels fill A
_FINEST_STEP = 1e-100  # for a matrix of zeros
_FLOAT_FIELDS = {2: (5, 10), 4: (8, 23)}  # exponent and fraction, by bytes


class Coding(NamedTuple):
    """A stored x stands for (x - zero) * step."""

    dtype: np.dtype[Any]
    step: float = 1.0
    zero: int = 0
    frac_bits: int = 0

    def encode(self, real: Array) -> Array:
        if self.dtype.kind == "f":
            return np.asarray(real, self.dtype)
        return np.asarray(self._unclipped(real).clip(*self._limits), self.dtype)

    def decode(self, stored: Array) -> Array:
        return np.asarray((stored.astype(float) - self.zero) * self.step)

    def clips(self, real: Array) -> Array:
        """Which values lie beyond what can be stored."""
        if self.dtype.kind == "f":
            return np.asarray(abs(real) > np.finfo(self.dtype).max)
        return np.asarray(self._unclipped(real) != self.encode(real))

    def patterns(self, stored: Array) -> Array:
        return stored.astype(self.dtype).view(f"u{self.dtype.itemsize}")

    @property
    def fields(self) -> list[tuple[str, int]]:
        bits = 8 * self.dtype.itemsize
        if self.dtype.kind == "f":
            exponent, fraction = _FLOAT_FIELDS[self.dtype.itemsize]
            return [("±", 1), ("exponent", exponent), ("fraction", fraction)]
        if self.dtype.kind == "u":
            return [("byte", bits)]
        parts = [("whole", bits - 1 - self.frac_bits), ("fraction", self.frac_bits)]
        return [("±", 1), *((name if width > 2 else "", width) for name, width in parts if width)]

    @property
    def _limits(self) -> tuple[int, int]:
        return np.iinfo(self.dtype).min, np.iinfo(self.dtype).max

    def _unclipped(self, real: Array) -> Array:
        return np.asarray(np.round(real / self.step) + self.zero)


@dataclass(frozen=True, eq=False)
class Coded:
    """A product in one format: the codings of its parts, and the call that computes it."""

    a: Coding
    b: Coding
    sum: Coding
    out: Coding
    function: str
    arrays: dict[str, Array]
    options: dict[str, Any]

    def run(self, device: Device, group: tuple[int, int] = (1, 1), **keywords: Any) -> Run:
        run: Run = getattr(ops, self.function)(
            **self.arrays, **self.options, device=device, local_size=group, **keywords
        )
        return run


def real_operands(s: Settings) -> tuple[Array, Array]:
    """A longer sum has the same first terms. The user's own are repeated to reach it."""
    shape = (MOST_TERMS, ROWS + COLUMNS)
    if s.data == ONES:
        terms = np.ones(shape)
    elif s.data == COUNTING:
        terms = (counting(shape, 25) + 1) / 25 * s.largest
    else:
        low = 0 if s.data == POSITIVE else -s.largest
        terms = np.random.default_rng(s.seed).uniform(low, s.largest, shape)
    a, b = terms[:, :ROWS].T, terms[:, ROWS:]
    if s.data == PICTURE:
        a = greys_about_zero(picture((_PICTURE_SIDE,) * 2)).reshape(ROWS, -1) * s.largest
    a, b, turns = s.operand("A", a), s.operand("B", b), np.arange(s.k)
    return a.take(turns, axis=1, mode="wrap"), b.take(turns, axis=0, mode="wrap")


def code(name: str, s: Settings) -> Coded:
    a, b = real_operands(s)
    if name == "u8":
        return _in_bytes(a, b)
    options: dict[str, Any]
    if name.startswith("qs"):
        bits, dtype = getattr(s, f"{name}_bits"), Element(name).dtype
        value = Coding(dtype, 2.0**-bits, 0, bits)
        total = value._replace(dtype=np.dtype(f"i{2 * dtype.itemsize}"))
        options = {"dtype": name, "frac_bits": bits}
    else:
        accumulator = "f32" if name == F16_IN_F32 else name
        value, total = Coding(Element(name[:3]).dtype), Coding(Element(accumulator).dtype)
        options = {"accumulate": accumulator}
    arrays = {"a": value.encode(a), "b": value.encode(b)}
    return Coded(value, value, total, value, "gemm", arrays, options)


def _in_bytes(a: Array, b: Array) -> Coded:
    """Each matrix's range is spread over 0 to 255, as a network's calibration does."""
    left, right = _spanning(a), _spanning(b)
    total = Coding(np.dtype(np.int32), left.step * right.step)
    out = _spanning(a @ b, finest=total.step)  # terms may cancel, and leave no range at all
    scale = total.step / out.step
    shift = _MULTIPLIER_BITS - math.ceil(math.log2(scale))
    options = {
        "a_offset": -left.zero,
        "b_offset": -right.zero,
        "c_offset": round((out.zero + 0.5) / scale),  # the half makes the shift round
        "multiplier": round(scale * 2**shift),
        "shift": shift,
    }
    arrays = {"a": left.encode(a), "b": right.encode(b)}
    return Coded(left, right, total, out, "gemm_u8", arrays, options)


def _spanning(values: Array, finest: float = _FINEST_STEP) -> Coding:
    low, high = min(0.0, float(values.min())), max(0.0, float(values.max()))
    step = max((high - low) / 255, finest)
    return Coding(np.dtype(np.uint8), step, round(-low / step))
