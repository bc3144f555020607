"""Reads the weights of a filter, as they are typed."""

import re
from contextlib import suppress

import numpy as np

from kernelscope_engine.base.checks import Array, converted
from kernelscope_engine.base.errors import InputError
from kernelscope_engine.base.words import number, times
from kernelscope_engine.data import OwnData, read_text

LARGEST_SIDE = 7


def read_filter(text: str) -> Array:
    try:
        array, *others = _read(text).values()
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


def _read(text: str) -> OwnData:
    """Links hold filters whose rows end at any new line, semicolon or bracket; that goes first."""
    lines = text.strip().splitlines()
    if len(lines) > 1 and all(re.search(r"\d;\s*[^\s\]]", line) for line in lines):
        with suppress(InputError):  # a spreadsheet's rows, with semicolons between the cells
            return read_text(text)
    rows = [row for row in re.split(r"[;\n\]]", text.replace("[", " ")) if row.strip(", \t\r")]
    if not any(map(_has_decimal_commas, rows)):
        with suppress(InputError):
            return read_text(f"[{';'.join(row.replace(',', ' ').strip() for row in rows)}]")
    is_bare_line = ";" in text and not any(each in text.strip() for each in "[(\n")
    return read_text(f"[{text}]" if is_bare_line else text)


def _has_decimal_commas(row: str) -> bool:
    """As in "0,5 0,25": commas inside words, and spaces between them."""
    return bool(re.search(r"\d,\d", row) and re.search(r"\d\s+[-+.\d]", row))
