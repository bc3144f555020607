"""What the recorder must know of OpenCL C that was translated from CUDA."""

import re
from collections.abc import Mapping
from typing import NamedTuple

LIBRARY = "ks__lib_"  # starts the name of a function that is not recorded
ASSERT = f"{LIBRARY}assert"
BARRIER = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"
# A barrier that is known to be reached by all who have not returned. Its argument: has this one?
BARRIER_OF_THE_REST = f"{LIBRARY}barrier"
# CUDA's float3 takes 12 bytes, and a device may lack half. So each is a struct.
LANES_STRUCT = re.compile(r"struct ks__lanes_([a-z]+)(\d?)")
_RENAMED = re.compile(r"\bks__\d+_")


class Declared(NamedTuple):
    """A __constant__ or __device__ variable that has become a parameter."""

    shape: tuple[int, ...]
    start: tuple[float, ...] | None  # its first elements, if it need not be given


def lanes_struct(element: str, lanes: str) -> str:
    return f"struct ks__lanes_{element}{lanes}"


def renamed(number: int, name: str) -> str:
    """No driver reserves this name, and `as_written` undoes it."""
    return f"ks__{number}_{name}"


def as_written(text: str, wording: Mapping[str, str] | None = None) -> str:
    """`wording` gives the user's own text for pieces of the translation."""
    pieces = {"".join(piece.split()): written for piece, written in (wording or {}).items()}
    if pieces:
        text = "".join(text.split())
        text = text if text in pieces or f"({text})" not in pieces else f"({text})"
        found = sorted((each for each in pieces if each in text), key=len, reverse=True)
        if found:
            pattern = "|".join(re.sub(r"^\b|\b$", r"\\b", re.escape(each)) for each in found)
            text = re.sub(pattern, lambda at: pieces[at[0]], text)
    return _RENAMED.sub("", text)
