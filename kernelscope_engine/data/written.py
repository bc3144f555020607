"""One written number, and an array of them."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.errors import InputError

_DECIMAL = r"(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_REAL = re.compile(rf"([-+]?{_DECIMAL})(?:/({_DECIMAL}))?", re.ASCII)
_WHOLE = re.compile(r"(?!-0+$)[-+]?\d{1,18}", re.ASCII)  # -0 needs a float
_COMPLEX = re.compile(r"\(?[-+.\d][-+.\deE]*[ij]\)?")
_NAMED = re.compile(r"([-+]?)(?:(?:np|numpy|math)\.)?(nan|inf|infinity|∞)", re.IGNORECASE)
_TRUTHS = {"false": 0, "true": 1}
_LONGEST_QUOTE = 30


class Cell(NamedTuple):
    text: str
    line: int

    def refused(self, why: str) -> InputError:
        return InputError(f"Line {self.line} has {quoted(self.text)}, {why}.")


def quoted(text: str) -> str:
    return repr(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "…")


def is_named_number(text: str) -> bool:
    return text.lower() in _TRUTHS or bool(_NAMED.fullmatch(text))


def is_elision(text: str) -> bool:
    return "..." in text or "…" in text


def value_of(cell: Cell, plain: str | None = None) -> int | float:
    """`plain` is the cell's text with a decimal point and no grouping, if that differs."""
    text = cell.text if plain is None else plain
    if _WHOLE.fullmatch(text):
        return int(text)
    if match := _REAL.fullmatch(text):
        if not (divisor := float(match[2] or 1)):
            raise cell.refused("which divides by zero; change it")
        if not math.isfinite(value := float(match[1]) / divisor):
            raise cell.refused("which is too large for any type; change it")
        return value
    if match := _NAMED.fullmatch(text):
        return float(match[1] + match[2].replace("∞", "inf"))
    if text.lower() in _TRUTHS:
        return _TRUTHS[text.lower()]
    if is_elision(text):
        raise cell.refused(
            "so some values were left out; copy them all, or save the array with np.save"
        )
    if _COMPLEX.fullmatch(text):
        raise cell.refused("a complex number; give the real and imaginary parts separately")
    raise cell.refused("which is not a number; write numbers such as 2, -0.5, 1e-3 or 1/9")


def array_of(values: Sequence[int | float], shape: Sequence[int]) -> Array:
    """int64 if every value was written as a whole number, and otherwise float64."""
    is_whole = all(isinstance(value, int) for value in values)
    return np.array(values, np.int64 if is_whole else np.float64).reshape(shape)
