"""Turns what callers pass into clean numbers and arrays, or refuses it by name."""

import reprlib
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from kernelscope_engine.base.errors import InputError
from kernelscope_engine.base.limits import MAX_ELEMENTS

Array = NDArray[Any]


def whole_number(name: str, value: object, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer):
        raise InputError(f"{name} must be a whole number, not {reprlib.repr(value)}.")
    if not low <= int(value) <= high:
        raise InputError(f"{name} must be from {low:,} to {high:,}, not {value}.")
    return int(value)


def real_number(name: str, value: object) -> float:
    number = value.item() if isinstance(value, np.generic) else value
    if isinstance(number, bool) or not (
        isinstance(number, int | float) and abs(number) <= sys.float_info.max
    ):
        raise InputError(f"{name} must be a finite number, not {reprlib.repr(value)}.")
    return float(number)


def as_list(value: object) -> list[object] | None:
    """The items of a tuple, list, range or array; None for anything else."""
    if isinstance(value, np.ndarray):
        return list(value) if value.ndim else None
    return list(value) if isinstance(value, tuple | list | range) else None


def whole_numbers(
    name: str, value: object, parts: Sequence[str], low: int, high: int
) -> tuple[int, ...]:
    """One number for each of `parts`; a single number stands for all."""
    items = as_list(value)
    if items is None:
        return (whole_number(name, value, low, high),) * len(parts)
    if len(items) != len(parts):
        raise InputError(
            f"{name} must be one number or ({', '.join(parts)}), not {reprlib.repr(value)}."
        )
    return tuple(
        whole_number(f"{name} {part}", item, low, high)
        for part, item in zip(parts, items, strict=True)
    )


def switch(name: str, value: object) -> bool:
    if not isinstance(value, int | np.bool_ | np.integer) or value not in (0, 1):
        raise InputError(f"{name} must be True or False, not {reprlib.repr(value)}.")
    return bool(value)


def within_size_limit(name: str, elements: int) -> None:
    if elements > MAX_ELEMENTS:
        raise InputError(
            f"{name} would hold {elements:,} elements, past the limit of {MAX_ELEMENTS:,}; "
            "use a smaller shape."
        )


def numeric_array(name: str, value: object) -> Array:
    """`value` as a non-empty array of real numbers. Nothing is copied yet."""
    if np.ma.is_masked(value):
        raise InputError(f"{name} has masked cells; fill them first, with .filled().")
    try:
        array = np.asarray(value)
    except ValueError:
        raise InputError(f"{name} is ragged; give every row the same length.") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, not {array.dtype.name} values.")
    if array.size == 0:
        raise InputError(f"{name} is empty (shape {array.shape}); every axis needs a length.")
    within_size_limit(name, array.size)
    return array


def converted(name: str, array: Array, dtype: DTypeLike) -> Array:
    """A C-ordered, native-endian copy. Floats may round; nothing may wrap or overflow."""
    target: np.dtype[Any] = np.dtype(dtype)
    with np.errstate(all="ignore"):
        result: Array = array.astype(target, order="C")
        if np.can_cast(array.dtype, target):
            return result
        lost = np.isinf(result) & np.isfinite(array) if target.kind == "f" else result != array
    if lost.any():
        where = tuple(int(i) for i in np.argwhere(lost)[0])
        at = f"{name}{list(where)}" if where else name
        if target.kind == "f":
            holds = f"magnitudes up to {np.finfo(target).max:g}"
        else:
            holds = f"whole numbers from {np.iinfo(target).min} to {np.iinfo(target).max}"
        raise InputError(
            f"{at} is {array[where]}, but {target.name} holds only {holds}; "
            "change the value or the type."
        )
    return result
