"""How far a correct floating-point sum of products may lie from the exact one."""

from collections.abc import Callable

import numpy as np
from numpy.typing import DTypeLike

from kernelscope_engine.base.checks import Array

# The scaled product, the scaled C, their sum, and the reference itself.
_ROUNDINGS_TO_OUTPUT = 3
_ROUNDINGS_OF_FACTORS = 2


def product_bound(
    a: Array,
    b: Array,
    accumulator: DTypeLike,
    c: Array | None = None,
    alpha: float = 1,
    beta: float = 0,
    *,
    multiply: Callable[[Array, Array], Array] = np.matmul,
    terms: int | None = None,
) -> Array:
    """Per element of alpha * a @ b + beta * c, stored in a's type.

    K products, summed in any order and fused or not, are off by at most K unit roundoffs of
    the sum of their magnitudes. Another `multiply` needs its K as `terms`.
    """
    left, right, terms = a.astype(float), b.astype(float), terms or a.shape[-1]
    with np.errstate(all="ignore"):
        summing = terms * (
            _unit(accumulator) * multiply(abs(left), abs(right)) + _floor(accumulator)
        )
        unscaled = abs(multiply(left, right)) + summing
        size = abs(alpha) * unscaled
        if c is not None:
            unscaled += abs(c.astype(float))
            size += abs(beta * c.astype(float))
        storing = _ROUNDINGS_TO_OUTPUT * (_unit(a.dtype) * size + _floor(a.dtype))
        # alpha and beta travel as floats, so a tiny one underflows.
        scaling = _ROUNDINGS_OF_FACTORS * _unit(np.float32) * size + _floor(np.float32) * unscaled
        bound: Array = abs(alpha) * summing + storing + scaling
    return bound


def _unit(dtype: DTypeLike) -> float:
    return float(np.finfo(np.dtype(dtype).name).eps) / 2


def _floor(dtype: DTypeLike) -> float:
    """What underflow can cost. A device may flush tiny floats to zero, but not tiny halves."""
    limits = np.finfo(np.dtype(dtype).name)
    return float(limits.smallest_subnormal if limits.bits == 16 else limits.smallest_normal)
