"""The words that findings share."""

from collections.abc import Iterator

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.words import count, times
from kernelscope_engine.tracing.sites import ASYNC_COPY, WARP_SIZE, Memory, Site
from kernelscope_engine.tracing.spans import Events, numbered
from kernelscope_engine.tracing.trace import Finding, FindingKind, Trace

VERBS = {"load": "reads", "store": "writes", "atomic": "atomically updates"}


def finding(trace: Trace, kind: FindingKind, text: str, first: np.void, *more: np.void) -> Finding:
    """At the line of the first of these rows of a trace's tables."""
    site = site_of(trace, first)
    buffer = str(first["buffer"]) if site.table == "events" else ""
    steps = tuple((int(row["item"]), int(row["order"])) for row in (first, *more))
    return at_site(site, kind, buffer, text, steps)


def at_site(
    site: Site, kind: FindingKind, buffer: str, text: str, steps: tuple[tuple[int, int], ...] = ()
) -> Finding:
    return Finding(
        kind, site.line, buffer, f"{site.file} line {site.line}: {text}.", site.file, steps
    )


def site_of(trace: Trace, row: np.void) -> Site:
    site: Site = trace.sites[row["site"]]
    return site


def who(trace: Trace, row: np.void) -> str:
    return trace.item_name(row["item"])


def does(trace: Trace, event: np.void) -> str:
    site, actor = site_of(trace, event), who(trace, event)
    if site.name == ASYNC_COPY:
        actor = f"the async copy of {trace.group_name(event['group'])}"
    return f"{actor} {VERBS[site.kind]}"


def separator(trace: Trace, *events: np.void) -> str:
    """What would have put these in order."""
    has_copy = any(site_of(trace, event).name == ASYNC_COPY for event in events)
    warps = {(int(event["group"]), int(event["lane"]) // WARP_SIZE) for event in events}
    if trace.program.language == "cuda" and len(warps) == 1:
        return "__syncthreads() or __syncwarp()"
    return "barrier or wait_group_events" if has_copy else trace.say("barrier")


def line_seen_from(site: Site, viewpoint: Site) -> str:
    return f"line {site.line}" if site.file == viewpoint.file else f"{site.file} line {site.line}"


def element(memory: Memory, offset: int) -> str:
    return memory.element_name(int(offset) // memory.dtype.itemsize)


def extent(memory: Memory) -> str:
    if memory.is_declared and len(memory.shape) > 1:
        return f"{memory.name} is {times(memory.shape)}"
    return f"{memory.name} has {count(memory.nbytes // memory.dtype.itemsize, 'element')}"


def and_others(total: int, what: str = "accesses") -> str:
    return f" (the first of {total:,} such {what})" if total > 1 else ""


def line_numbers(trace: Trace) -> Array:
    """For each site, a number that only sites of one kind on one line share."""
    known: dict[tuple[str, int, str], int] = {}
    places = [known.setdefault((s.file, s.line, s.kind), len(known)) for s in trace.sites]
    return np.array(places, np.intp)


def first_on_each_line(trace: Trace, events: Events) -> Iterator[tuple[int, int]]:
    """The first row, and the number of rows, for each line and buffer."""
    names, buffers = events["buffer"], np.zeros(len(events["buffer"]), np.intp)
    for number, name in enumerate(trace.memories, start=1):  # far quicker than sorting names
        buffers[names == name] = number
    keys = numbered(line_numbers(trace)[events["site"]], buffers)
    _, firsts, totals = np.unique(keys, return_index=True, return_counts=True)
    yield from sorted(zip(firsts.tolist(), totals.tolist(), strict=True))
