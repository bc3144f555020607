"""What the kernels should compute, in NumPy. Reshapes and products; no index arithmetic."""

import numpy as np

from kernelscope_engine.base.checks import Array

from ..elements import Element


def interleave_reference(a: Array) -> Array:
    whole = np.pad(a, ((0, -len(a) % 4), (0, 0)))
    fours = whole.reshape(-1, 4, a.shape[1])
    return np.array(fours.transpose(0, 2, 1).reshape(len(fours), -1), order="C")


def transpose_reference(b: Array) -> Array:
    lanes = 16 // b.itemsize
    whole = np.pad(b, ((0, 0), (0, -b.shape[1] % lanes)))
    strips = whole.reshape(len(b), -1, lanes).transpose(1, 0, 2)
    return np.array(strips.reshape(len(strips), -1), order="C")


def float_reference(a: Array, b: Array, c: Array | None, alpha: float, beta: float) -> Array:
    """In float64, rounded once at the end."""
    with np.errstate(all="ignore"):
        result = alpha * (a.astype(float) @ b.astype(float))
        if c is not None:
            result += beta * c.astype(float)
        rounded: Array = result.astype(a.dtype)
    return rounded


def fixed_reference(
    a: Array, b: Array, c: Array | None, alpha: int, beta: int, frac_bits: int
) -> Array:
    """alpha and beta are in fixed point too. Saturation depends on the order, so k is a loop."""
    bits = 8 * a.itemsize

    def times(u: Array | int, v: Array) -> Array:
        return np.asarray((u * v.astype(np.int64) + 2 ** (frac_bits - 1)) >> frac_bits)

    def saturated(values: Array, bits: int) -> Array:
        return values.clip(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)

    total = np.zeros((len(a), b.shape[1]), np.int64)
    for column, row in zip(a.T, b, strict=True):
        total = saturated(total + times(column[:, None], row), 2 * bits)
    result = saturated(times(alpha, saturated(total, bits)), bits)
    if c is not None:
        result = saturated(result + saturated(times(beta, c), bits), bits)
    return result.astype(a.dtype)


def u8_reference(
    a: Array, b: Array, a_offset: int, b_offset: int, c_offset: int, multiplier: int, shift: int
) -> Array:
    # The sums fit 32 bits, so float64 holds them exactly.
    total = (a.astype(float) + a_offset) @ (b.astype(float) + b_offset)
    scaled: Array = (total.astype(np.int64) + c_offset) * multiplier >> shift
    return scaled.clip(0, 255).astype(np.uint8)


def add_bias_reference(a: Array, bias: Array, element: Element) -> Array:
    if element.is_fixed_point:
        limits = np.iinfo(a.dtype)
        return np.asarray((a.astype(np.int64) + bias).clip(limits.min, limits.max), a.dtype)
    with np.errstate(all="ignore"):
        return np.asarray(a + bias)


def locally_connected_reference(a: Array, w: Array) -> Array:
    return float_reference(a[:, None], w, None, 1, 0)[:, 0]
