"""Numbers as they appear in sentences."""

import re
from collections.abc import Iterable, Sequence


def count(amount: int, noun: str, plural: str = "") -> str:
    return f"{amount:,} {noun if amount == 1 else plural or noun + 's'}"


def byte_size(size: int) -> str:
    if size < 10_000:
        return f"{size:,} B"
    return f"{size / 2**10:.0f} KiB" if size < 2**20 else f"{size / 2**20:.1f} MiB"


def times(sizes: Iterable[int]) -> str:
    return "×".join(map(str, sizes))


def span(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}–{last}"


def number(value: float, digits: int = 6) -> str:
    value = float(value)  # a float16 would overflow in the comparison
    text = f"{value:.0f}" if value.is_integer() and abs(value) < 1e10 else f"{value:.{digits}g}"
    return text.replace("-", "−").replace("nan", "NaN").replace("inf", "∞")


def labels(numbers: Iterable[int | str]) -> list[str]:
    return [str(each).replace("-", "−") for each in numbers]


def numbered_lanes(lanes: Sequence[int]) -> str:
    if len(lanes) > 3 and list(lanes) == list(range(lanes[0], lanes[-1] + 1)):
        return f"lanes {span(lanes[0], lanes[-1])}"
    return f"{'lane' if len(lanes) == 1 else 'lanes'} {listing(lanes)}"


def printable(text: str) -> str:
    """Source and file names could carry a terminal's escape codes."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text)


def listing(items: Iterable[object]) -> str:
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}" if others else last
