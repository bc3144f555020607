"""How a number is written in a cell. player/browser/numbers.js has the same rule."""

import math
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Context, Decimal

SMALLEST_WITH_TEXT, NARROWEST_WITH_TEXT = 13, 10  # of a cell
_DIGIT_WIDTH = 0.5  # of the type's size
_READABLE, _SMALLEST, _LARGEST = 11, 8, 17  # type
_MOST_LETTERS = 10


def fitted_number(value: float, width: float, height: float) -> tuple[str, int]:
    """The text and its size: fewer digits in readable type, unless that leaves nothing."""
    room = width - 2
    for least in (_READABLE, _SMALLEST):
        if text := short_number(value, min(_MOST_LETTERS, int(room / (_DIGIT_WIDTH * least)))):
            widest = (room - 1) / (_DIGIT_WIDTH * len(text))
            return text, max(least, int(min(max(0.56 * height, _READABLE), widest, _LARGEST)))
    return "", _READABLE


def short_number(value: float, room: int) -> str:
    """In at most `room` letters, or "" if it cannot be done."""
    sign = "−" if math.copysign(1, value) < 0 and not math.isnan(value) else ""
    forms = (sign + form.replace("-", "−") for form in _forms(abs(float(value))))
    return next((form for form in forms if len(form) <= room), "")


def _forms(size: float) -> Iterator[str]:
    """The most exact first."""
    if not math.isfinite(size):
        yield "NaN" if math.isnan(size) else "∞"
        return
    for digits in (_MOST_LETTERS, 6, 5, 4, 3, 2, 1):
        rounded = Decimal(size).normalize(Context(digits, ROUND_HALF_UP))
        is_exact = float(rounded) == size
        if digits == _MOST_LETTERS and not is_exact:
            continue
        # A whole number that lost its last digits would pass for another.
        if rounded.adjusted() >= -4 and size < 10**digits and (digits > 1 or is_exact):
            yield f"{rounded:f}"
            if 0 < rounded < 1 and digits <= 3:
                yield f"{rounded:f}"[1:]
        if size >= 1e5 or 0 < size < 1e-2:
            yield f"{rounded:e}".replace("+", "")
