"""What each source line costs a GPU's memory system, by a model with three numbers.

A request is one site's access by one sub-group, in lock-step.
"""

from dataclasses import dataclass

import numpy as np

from kernelscope_engine.base.checks import Array, whole_number
from kernelscope_engine.base.errors import InputError
from kernelscope_engine.tracing.analysis.findings.sentences import (
    first_on_each_line,
    line_numbers,
    site_of,
)
from kernelscope_engine.tracing.analysis.findings.spans import (
    Selection,
    coarsest_grain,
    grains_of,
    numbered,
    sort_key,
)
from kernelscope_engine.tracing.log import repeats
from kernelscope_engine.tracing.trace import SiteKind, Space, Trace

SEGMENT_BYTES = 64  # a common cache line
BANK_BYTES = 4


@dataclass(frozen=True)
class Machine:
    width: int = 32  # work-items in a sub-group
    segment_bytes: int = SEGMENT_BYTES
    banks: int = 32

    def __post_init__(self) -> None:
        whole_number("The sub-group's width", self.width, 1, 1024)
        whole_number("The number of banks", self.banks, 1, 1024)
        if whole_number("The segment's size", self.segment_bytes, 8, 4096).bit_count() > 1:
            raise InputError(f"The segment's size must be a power of 2, not {self.segment_bytes}.")

    def __str__(self) -> str:
        return (
            f"sub-groups of {self.width}, segments of {self.segment_bytes} bytes, "
            f"{self.banks} banks of {BANK_BYTES} bytes"
        )


@dataclass(frozen=True)
class LineCost:
    """A turn serves one segment of global memory, or one word from each bank of local memory."""

    file: str
    line: int
    kind: SiteKind
    buffer: str
    space: Space
    nbytes: int
    requests: int
    turns: int
    fewest_turns: int  # that could have moved the same bytes

    @property
    def waste(self) -> float:
        return self.turns / self.fewest_turns


def line_costs(trace: Trace, machine: Machine) -> list[LineCost]:
    events = trace.events
    lines, costs = line_numbers(trace)[events["site"]], []
    for row, _ in first_on_each_line(trace, events):
        site, memory = site_of(trace, events[row]), trace.memories.get(str(events["buffer"][row]))
        if memory is None:
            continue
        own = Selection(events, np.flatnonzero(lines == lines[row]))
        own = own.where(own["buffer"] == memory.name)
        turns, fewest = _turns(own, memory.space, machine)
        totals = int(own["size"].sum()), len(turns), int(turns.sum()), int(fewest.sum())
        costs.append(LineCost(site.file, site.line, site.kind, memory.name, memory.space, *totals))
    files = list(trace.program.files)
    return sorted(costs, key=lambda cost: (files.index(cost.file), cost.line))


def _turns(events: Selection, space: Space, machine: Machine) -> tuple[Array, Array]:
    """Per request: how many it takes, and the fewest possible."""
    visit = repeats(sort_key(events["item"], events["phase"], events["site"]))
    team = events["lane"] // machine.width
    requests = numbered(events["group"], events["phase"], team, events["site"], visit)
    grain = min(coarsest_grain(events), BANK_BYTES if space == "local" else machine.segment_bytes)
    rows, offsets, _ = grains_of(events, grain)

    def distinct(unit: int) -> tuple[Array, Array]:
        """Each request's different units of so many bytes."""
        _, firsts = np.unique(sort_key(requests[rows], offsets // unit), return_index=True)
        return requests[rows[firsts]], offsets[firsts] // unit

    if space != "local":
        moved = np.bincount(distinct(grain)[0]) * grain
        return np.bincount(distinct(machine.segment_bytes)[0]), -(-moved // machine.segment_bytes)
    owners, words = distinct(BANK_BYTES)  # work-items that want one word share it
    queues = numbered(owners, words % machine.banks)
    longest = np.zeros(requests.max() + 1, int)
    np.maximum.at(longest, owners, np.bincount(queues)[queues])
    return longest, -(-np.bincount(owners) // machine.banks)
