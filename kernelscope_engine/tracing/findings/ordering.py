"""What puts the accesses to one buffer in order: barriers, and each work-item's program."""

from math import prod

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.tracing.sites import ASYNC_COPY, FENCES, WARP_SIZE, Memory, SiteKind
from kernelscope_engine.tracing.spans import Selection, numbered
from kernelscope_engine.tracing.trace import Trace

COPY_ENGINE = -1


def distinct_memories(trace: Trace) -> list[Memory]:
    """An array that was given twice counts once."""
    return [each for name, each in trace.memories.items() if trace.names_of(name)[0] == name]


def accesses_to(trace: Trace, name: str) -> Selection:
    by_name = [trace.events["buffer"] == each for each in trace.names_of(name)]
    return Selection(trace.events, np.flatnonzero(np.any(by_name, axis=0)))


def recorded_accesses(trace: Trace, memory: Memory) -> Selection:
    """Other groups log only their strays, which say nothing of order."""
    events = accesses_to(trace, memory.name)
    return events if trace.is_whole else events.where(np.isin(events["group"], trace.groups))


def asides_of(trace: Trace, kind: SiteKind) -> Array:
    """By work-item and program order."""
    rows = trace.asides[np.array([s.kind == kind for s in trace.sites], bool)[trace.asides["site"]]]
    return np.asarray(rows[np.argsort(rows["item"], kind="stable")])


def scopes_of(trace: Trace, events: Selection, memory: Memory) -> list[tuple[Array, Array]]:
    """Times and actors. In each pair, no barrier orders two actors' events at one time."""
    epochs, actors = epochs_of(trace, events, memory), actors_of(trace, events)
    scopes = [(epochs, actors)]
    if len(meetings := asides_of(trace, "sub-group barrier")):
        items, firsts = np.unique(meetings["item"], return_index=True)
        at = np.searchsorted(items, actors).clip(max=len(items) - 1)
        teams = np.where(
            items[at] == actors, prod(trace.global_size) + meetings["offset"][firsts][at], actors
        )
        fenced = meetings[meetings["raw"][:, 0] & _fence(memory) != 0]
        scopes = [(epochs, teams)]
        left_out = np.ascontiguousarray(fenced["raw"][:, 4:8]).view("u4")[:, 0]
        if not left_out.any():
            scopes.append((numbered(epochs, teams, _passed(fenced, events)), actors))
        # With masks, each two lanes have barriers of their own. Lanes l and l ^ n are a pair.
        for apart in range(1, WARP_SIZE) if left_out.any() else ():
            shared = fenced[left_out >> (fenced["lane"] % WARP_SIZE ^ apart) & 1 == 0]
            pairs = np.minimum(events["lane"], events["lane"] ^ apart)
            scopes.append((numbered(epochs, pairs, _passed(shared, events)), actors))
    if memory.space != "local":
        scopes.append((np.zeros_like(events["group"]), events["group"]))
    return scopes


def _passed(barriers: Array, events: Selection) -> Array:
    """How many of these each event's work-item has passed."""
    passed = barriers["item"].astype("i8") << 32 | barriers["order"]
    own = events["item"].astype("i8") << 32
    so_far = np.searchsorted(passed, own | events["order"], "right")
    return np.asarray(so_far - np.searchsorted(passed, own))


def _fence(memory: Memory) -> int:
    return FENCES["local" if memory.space == "local" else "global"]


def epochs_of(trace: Trace, events: Selection, memory: Memory) -> Array:
    """Events share a number if no barrier of their one group fences the buffer between them.

    Within a group, the numbers grow with time.
    """
    fenced = trace.barriers["fences"] & _fence(memory) != 0
    groups, phases = (trace.barriers[name][fenced].astype("i8") for name in ("group", "phase"))
    passed = np.unique(groups << 32 | phases)
    so_far = np.searchsorted(passed, events["group"].astype("i8") << 32 | events["phase"])
    return numbered(events["group"], so_far)


def actors_of(trace: Trace, events: Selection) -> Array:
    """The work-item; but an async copy is no work-item's own, whichever recorded its elements."""
    is_copy = np.array([site.name == ASYNC_COPY for site in trace.sites])
    return np.where(is_copy[events["site"]], COPY_ENGINE, events["item"])
