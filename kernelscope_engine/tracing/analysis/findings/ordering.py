"""What puts the accesses to one buffer in order: barriers, and each work-item's program."""

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.tracing.analysis.findings.spans import Selection, numbered
from kernelscope_engine.tracing.trace import ASYNC_COPY, FENCES, Memory, Trace

COPY_ENGINE = -1


def recorded_accesses(trace: Trace, memory: Memory) -> Selection:
    """Other groups log only their strays, which say nothing of order."""
    events = Selection(trace.events, np.flatnonzero(trace.events["buffer"] == memory.name))
    return events if trace.is_whole else events.where(np.isin(events["group"], trace.groups))


def epochs_of(trace: Trace, events: Selection, memory: Memory) -> Array:
    """Events share a number if no barrier of their one group fences the buffer between them.

    Within a group, the numbers grow with time.
    """
    fenced = trace.barriers["fences"] & FENCES[memory.space] != 0
    groups, phases = (trace.barriers[name][fenced].astype("i8") for name in ("group", "phase"))
    passed = np.unique(groups << 32 | phases)
    so_far = np.searchsorted(passed, events["group"].astype("i8") << 32 | events["phase"])
    return numbered(events["group"], so_far)


def actors_of(trace: Trace, events: Selection) -> Array:
    """The work-item; but an async copy is no work-item's own, whichever recorded its elements."""
    is_copy = np.array([site.name == ASYNC_COPY for site in trace.sites])
    return np.where(is_copy[events["site"]], COPY_ENGINE, events["item"])
