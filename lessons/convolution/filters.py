"""The filters on offer, and the reader of typed ones."""

import re

import numpy as np

from kernelscope.checks import Array, converted
from kernelscope.errors import InputError
from kernelscope.words import count

FILTERS = {
    "edges": "-1 0 1; -2 0 2; -1 0 1",
    "blur": "1/16 2/16 1/16; 2/16 4/16 2/16; 1/16 2/16 1/16",
    "sharpen": "0 -1 0; -1 5 -1; 0 -1 0",
}
LARGEST_SIDE = 7
_DECIMAL = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_WEIGHT = re.compile(rf"([-+]?{_DECIMAL})(?:/({_DECIMAL}))?", re.ASCII)


def read_filter(text: str) -> Array:
    """Rows end at a new line, a semicolon or a bracket. Spaces or commas part the weights."""
    plain = re.sub(r"[ \t]*/[ \t]*", "/", re.sub("[−–]", "-", text.removeprefix("\ufeff")))
    lines = [line for line in re.split(r"[;\n\]]", plain.replace("[", " ")) if line.strip(", \t\r")]
    if mixed := next((line for line in lines if _has_decimal_commas(line)), None):
        raise InputError(
            f"In the filter's row {mixed.strip()!r}, a comma could be a decimal point or part two "
            "weights; write decimals with a dot."
        )
    rows = [[_weight(word) for word in line.replace(",", " ").split()] for line in lines]
    if not any(rows):
        raise InputError("The filter is empty; type rows of numbers, such as 1 0 -1.")
    for index, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise InputError(
                f"The filter's row {index + 1} has {count(len(row), 'weight')} but its first has "
                f"{len(rows[0])}; give every row the same length."
            )
    if max(len(rows), len(rows[0])) > LARGEST_SIDE:
        raise InputError(
            f"The filter is {len(rows)}×{len(rows[0])}; this page takes up to "
            f"{LARGEST_SIDE}×{LARGEST_SIDE}."
        )
    return converted("filter", np.array(rows), np.float32)


def _has_decimal_commas(line: str) -> bool:
    """As in "0,5 0,25": commas inside words, and spaces between them."""
    return bool(re.search(r"\d,\d", line) and re.search(r"\d\s+[-+.\d]", line))


def _weight(word: str) -> float:
    match = _WEIGHT.fullmatch(word)
    divisor = float(match[2] or 1) if match else 0
    if not match or not divisor or not np.isfinite(weight := float(match[1]) / divisor):
        raise InputError(f"The filter has {word[:20]!r}; write numbers such as 2, -0.5 or 1/9.")
    return weight
