"""A recording of one launch."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from kernelscope.checks import Array
from kernelscope.device.info import Device
from kernelscope.device.launch import Launch, Program, Size

ASYNC_COPY = "(async copy)"  # the name of both its sites

Space = Literal["global", "local", "constant"]
SiteKind = Literal["load", "store", "atomic", "watch"]
FindingKind = Literal[
    "out_of_bounds", "race", "uninitialized", "barrier_divergence", "misaligned", "unwritten"
]


@dataclass(frozen=True)
class Site:
    """A place in the source that touches memory or watches a value."""

    kind: SiteKind
    file: str
    line: int
    size: int  # bytes per execution
    element: str | None  # NumPy's name for the lane type; None for a struct
    name: str = ""  # the variable that a load fills, or the watched expression

    @cached_property
    def lanes(self) -> int:
        return self.size // np.dtype(self.element).itemsize if self.element else 0


@dataclass(frozen=True)
class Finding:
    kind: FindingKind
    line: int
    buffer: str
    message: str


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
