"""A recording of one launch."""

from dataclasses import dataclass, field
from functools import cached_property
from math import prod
from typing import Any, Literal

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.device.info import Device
from kernelscope_engine.device.launch import Launch, Program, Size

ASYNC_COPY = "(async copy)"  # the name of both its sites
COMPARE_AND_SWAP = "(compare and swap)"  # the name of an atomic_cmpxchg's site
FENCES = {"local": 1, "global": 2}  # the bits of a barrier's value

Space = Literal["global", "local", "constant"]
SiteKind = Literal["load", "store", "atomic", "watch", "barrier"]
FindingKind = Literal[
    "out_of_bounds", "race", "uninitialized", "barrier_divergence", "misaligned", "unwritten"
]


@dataclass(frozen=True)
class Site:
    """A place in the source that touches memory, watches a value or waits at a barrier."""

    kind: SiteKind
    file: str
    line: int
    size: int  # bytes per execution
    element: str | None  # NumPy's name for the lane type; None for a struct
    name: str = ""  # the variable that a load fills, or the watched expression
    alignment: int = 1  # bytes that its pointer must be a multiple of
    lead: int = 0  # bytes from that pointer to the lanes that a swizzle picks

    @cached_property
    def lanes(self) -> int:
        return self.size // np.dtype(self.element).itemsize if self.element else 0


@dataclass(frozen=True)
class Finding:
    kind: FindingKind
    line: int
    buffer: str
    message: str
    file: str = ""
    # The work-item, and its place in program order, of each step that the message names.
    steps: tuple[tuple[int, int], ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class Memory:
    """A buffer that a kernel can reach."""

    name: str
    space: Space
    dtype: np.dtype[Any]
    shape: Size  # empty until the launch, for a parameter
    is_declared: bool = False  # a variable, not a parameter

    @property
    def nbytes(self) -> int:
        return prod(self.shape) * self.dtype.itemsize


@dataclass(frozen=True, eq=False)
class Trace:
    """docs/reference.md describes the fields of `events` and `watches`."""

    kernel: str
    global_size: Size
    local_size: Size
    device: Device
    findings: list[Finding]
    groups: Array = field(repr=False)
    events: Array = field(repr=False)
    watches: Array = field(repr=False)
    buffers: dict[str, Array] = field(repr=False)
    sites: tuple[Site, ...] = field(repr=False)
    launch: Launch = field(repr=False)
    before: dict[str, Array] = field(repr=False)  # `buffers` as they were at the start
    barriers: Array = field(repr=False)  # a row for each arrival at one
    memories: dict[str, Memory] = field(repr=False)
    origin: tuple[str, int] = field(repr=False)  # the kernel's file and line

    @property
    def program(self) -> Program:
        return self.launch.program

    @property
    def group_count(self) -> int:
        return self.launch.group_count

    @property
    def is_whole(self) -> bool:
        """Whether every work-group was recorded."""
        return len(self.groups) == self.group_count


def coordinates(index: int, size: Size) -> tuple[int, ...]:
    """A linear work-item or work-group number as (x, y, z); x runs fastest."""
    position = []
    for length in size:
        index, along = divmod(int(index), length)
        position.append(along)
    return tuple(position)


def id_text(index: int, size: Size) -> str:
    return str(index) if len(size) == 1 else f"({','.join(map(str, coordinates(index, size)))})"
