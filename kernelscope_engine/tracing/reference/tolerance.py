"""How far a right result may lie from NumPy's, where the user does not say.

A fixed relative tolerance fails a right sum whose terms cancel, and a fixed absolute one passes a
wrong small value. So each element is allowed some roundings of its own size, and of the size of
the terms that it is made from. That is measured, by nudging the reference's inputs.
"""

import re
import time
from collections.abc import Callable, Iterator, Mapping
from math import inf, sqrt
from typing import NamedTuple

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.errors import InputError

Reference = Callable[[Mapping[str, Array]], Array]

_ROUNDINGS = 16  # what OpenCL allows its least exact function, pow
_HALF_ROUNDINGS = 2  # functions of halves are worked out as floats
_NUDGE = 2.0**-14  # far above a float's rounding, and far below a real change
_DIRECTIONS = 4  # in one direction, the nudges to an element's terms may cancel
_SECONDS_TO_NUDGE = 3.0


class Tolerance(NamedTuple):
    """As `np.isclose` takes them."""

    rtol: float = 0
    atol: float = 0


def read_tolerance(given: object) -> Tolerance | None:
    """One number stands for both. Nothing, or an empty text, asks for the default."""
    if given is None or isinstance(given, Tolerance):
        return given
    text = str(tuple(given) if isinstance(given, list) else given)
    text = re.sub(r"\s*[=:]\s*", "=", text.lower().replace("−", "-")).strip(" \t\n(){}")
    if text in ("", "auto", "automatic"):
        return None
    words = ["0"] if text == "exact" else re.split(r"\s*,\s+|\s+|,(?=\D|\d+[.e])", text)
    try:
        if "=" in text:
            pairs = (word.split("=") for word in words)
            tolerance = Tolerance(**{name.strip("'"): float(number) for name, number in pairs})
        else:
            tolerance = Tolerance(*map(float, words * 2 if len(words) == 1 else words))
        if all(0 <= each < inf for each in tolerance):
            return tolerance
    except (TypeError, ValueError):
        pass
    raise InputError(
        f"The tolerance is {str(given)[:40]!r}; give a number from 0 up, such as 1e-4, or "
        "rtol=1e-3 atol=1e-6."
    )


def widening_bounds(
    wanted: Array,
    precision: np.finfo[np.floating],
    steps: int,
    inputs: Mapping[str, Array],
    reference: Reference | None,
) -> Iterator[Array]:
    """Each takes more work than the last, and is needed only if that one was exceeded.

    `steps` is the longest chain of operations that may have led to one element.
    """
    floats = {n: a.astype(float) for n, a in inputs.items() if a.dtype.kind == "f"}
    size, eps = _finite(abs(wanted)), float(precision.eps)
    tiniest = float(precision.smallest_normal)  # a device may flush anything less to 0
    largest_input = max((_typical(each) for each in floats.values()), default=0) or inf
    roundings: float = _HALF_ROUNDINGS if precision.bits == 16 else _ROUNDINGS
    # Such as 1 + tanh(x) loses digits inside, where no nudge shows it.
    floor = roundings * eps * min(_typical(wanted), largest_input) + tiniest
    if not _adds_exactly(wanted, floats, 1 / eps):
        # Roundings mostly cancel, but those of like terms lean one way.
        roundings += 2 * sqrt(steps) + steps / 64
    yield roundings * eps * size + floor
    # With nothing to nudge, the other elements are the best guess at the size of one's terms.
    guess = roundings * eps * (size + _typical(wanted)) + floor
    if reference is None or not floats:
        yield guess
        return
    random, terms = np.random.default_rng(0), np.zeros(wanted.shape)
    end = time.monotonic() + _SECONDS_TO_NUDGE
    try:
        exact = reference({**inputs, **floats})
        own_error = _finite(abs(wanted - exact))
        for _ in range(_DIRECTIONS):
            ways = {name: random.standard_normal(a.shape) for name, a in floats.items()}
            far, near = (
                _finite(abs(reference({**inputs, **_nudged(floats, ways, by)}) - exact)) / by
                for by in (_NUDGE, _NUDGE / 8)
            )
            # A slope is the same at both distances. A jump, as of floor(x), is not.
            terms = np.maximum(terms, np.where(near < 2 * far, np.minimum(near, far), 0))
            is_rounding = own_error <= sqrt(eps) * (size + terms) + eps * min(largest_input, 1)
            yield roundings * eps * (size + terms) + floor + 4 * own_error * is_rounding
            if time.monotonic() > end:
                return
    except InputError:  # it works only on the types that it was given
        yield guess


def _nudged(floats: Mapping[str, Array], ways: Mapping[str, Array], by: float) -> dict[str, Array]:
    return {name: array * (1 + by * ways[name]) for name, array in floats.items()}


def _adds_exactly(wanted: Array, floats: Mapping[str, Array], largest: float) -> bool:
    """Sums of small whole numbers are exact in any order, however long."""
    arrays = map(_finite, [wanted, *floats.values()])
    return all(abs(each).max() <= largest and (each == each.round()).all() for each in arrays)


def _typical(array: Array) -> float:
    return float(abs(_finite(array)).mean())


def _finite(array: Array) -> Array:
    return np.where(np.isfinite(array), array, 0)
