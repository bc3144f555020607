"""Numbers as they appear in sentences."""

from collections.abc import Iterable


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def byte_size(size: int) -> str:
    if size < 10_000:
        return f"{size:,} B"
    return f"{size / 2**10:.0f} KiB" if size < 2**20 else f"{size / 2**20:.1f} MiB"


def times(sizes: Iterable[int]) -> str:
    return "×".join(map(str, sizes))


def span(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}–{last}"


def listing(items: Iterable[object]) -> str:
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}" if others else last
