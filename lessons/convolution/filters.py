"""The filters on offer, and the reader of typed ones."""

import numpy as np

from kernelscope.checks import Array, converted
from kernelscope.data import read_text
from kernelscope.errors import InputError
from kernelscope.words import number, times

FILTERS = {
    "edges": "-1 0 1; -2 0 2; -1 0 1",
    "blur": "1/16 2/16 1/16; 2/16 4/16 2/16; 1/16 2/16 1/16",
    "sharpen": "0 -1 0; -1 5 -1; 0 -1 0",
}
LARGEST_SIDE = 7


def read_filter(text: str) -> Array:
    """On a single line, a semicolon always ends a row."""
    is_bare_line = ";" in text and not any(each in text.strip() for each in "[(\n")
    try:
        array, *others = read_text(f"[{text}]" if is_bare_line else text).values()
    except InputError as error:
        raise InputError(f"Your weights: {error}") from None
    if others:
        raise InputError("Your weights are several arrays; give one filter.")
    weights = np.atleast_2d(array)
    if weights.ndim > 2 or max(weights.shape) > LARGEST_SIDE:
        raise InputError(
            f"The filter is {times(weights.shape)}; this page takes up to "
            f"{LARGEST_SIDE}×{LARGEST_SIDE}."
        )
    if len(unusable := weights[~np.isfinite(weights)]):
        raise InputError(f"The filter has {number(unusable[0])}; give finite numbers.")
    return converted("filter", weights, np.float32)
