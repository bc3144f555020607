"""First values for the form of a kernel that is new to it."""

import re

from tools.workbench.arguments import Slot

_GLOBAL_SIZES = ("16", "8x8", "4x4x4")
_SOUNDS_WRITTEN = re.compile(r"out|dst|dest|result|sum|count|hist|bin|^c$", re.IGNORECASE)


def global_size(dimensions: int) -> str:
    return _GLOBAL_SIZES[dimensions - 1]


def fill(slot: Slot) -> str:
    return "zeros" if _SOUNDS_WRITTEN.search(slot.name) and not slot.is_read_only else "counting"


def text(slot: Slot, sizes: tuple[int, ...]) -> str:
    """A buffer has an element for each work-item, and a whole number is the launch's width."""
    if slot.kind == "buffer":
        return "x".join(map(str, reversed(sizes)))
    if slot.kind == "local":
        return str(64 * slot.dtype.itemsize)
    if re.search("offset|pad", slot.name, re.IGNORECASE):
        return "0"
    return "1" if slot.dtype.base.kind == "f" else str(sizes[0])
