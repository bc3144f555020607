"""Data for a lesson's input, with values short enough to read in a cell."""

from functools import lru_cache
from math import prod
from typing import Any

import numpy as np
from matplotlib import cbook
from PIL import Image, ImageOps

from kernelscope.checks import Array

KINDS = ("counting", "random", "picture")


def sample(kind: str, shape: tuple[int, int, int, int], dtype: np.dtype[Any], seed: int) -> Array:
    """A tensor (N, C, H, W) whose values `dtype` holds."""
    is_float = dtype.kind == "f"
    largest = 2 ** (np.finfo(dtype).nmant + 1) if is_float else int(np.iinfo(dtype).max)
    if kind == "counting":  # from 1, so that no value looks like padding
        values = np.arange(prod(shape)).reshape(shape) % largest + 1
    elif kind == "random":
        low, high = (0, 255) if dtype.kind == "u" else (-99, 99)
        values = np.random.default_rng(seed).integers(low, high, shape, endpoint=True)
        return (values / 10 if is_float else values).astype(dtype)
    else:
        planes = picture(*shape[2:], in_colour=shape[1] > 1)
        values = planes[np.arange(shape[0] * shape[1]) % len(planes)].reshape(shape)
        values = values.astype(int) - (128 if largest < 255 else 0)
    return values.astype(dtype)


@lru_cache(maxsize=8)
def picture(height: int, width: int, in_colour: bool) -> Array:
    """Planes of 0 to 255: the US Navy's portrait of Grace Hopper, which matplotlib ships."""
    with Image.open(str(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False))) as photo:
        fitted = ImageOps.fit(photo, (width, height), centering=(0.5, 0.1))
    return np.atleast_3d(
        np.asarray(fitted.convert("RGB" if in_colour else "L"), np.uint8)
    ).transpose(2, 0, 1)
