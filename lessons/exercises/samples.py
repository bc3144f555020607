"""Random data for the shipped trials: small enough to read, and never zero."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from kernelscope.checks import Array

Trials = Iterator[dict[str, Any]]


def distinct(rng: np.random.Generator, *shape: int, dtype: DTypeLike = np.float32) -> Array:
    """No two alike, so a value in the wrong place always shows."""
    return (1 + rng.permutation(math.prod(shape))).reshape(shape).astype(dtype)


def digits(rng: np.random.Generator, *shape: int, dtype: DTypeLike = np.float32) -> Array:
    """From 1 to 9, so a missing or an extra term always changes a sum."""
    return rng.integers(1, 10, shape).astype(dtype)


def size(rng: np.random.Generator, low: int, high: int) -> int:
    return int(rng.integers(low, high, endpoint=True))


def sizes(rng: np.random.Generator, *ranges: tuple[int, int]) -> tuple[int, ...]:
    return tuple(size(rng, *each) for each in ranges)


def blank(*shape: int) -> Array:
    return np.full(shape, np.nan, np.float32)
