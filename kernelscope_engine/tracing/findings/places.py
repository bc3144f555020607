"""Accesses to the wrong place, and places that no access reached."""

from collections.abc import Iterator

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.words import count
from kernelscope_engine.tracing.findings import sentences as say
from kernelscope_engine.tracing.findings.ordering import accesses_to
from kernelscope_engine.tracing.spans import (
    Selection,
    byte_offsets,
    coarsest_grain,
    lane_bytes,
    stretches,
)
from kernelscope_engine.tracing.trace import Finding, Trace

_NEAR_NULL = 1 << 24


def out_of_bounds(trace: Trace) -> Iterator[Finding]:
    events = Selection(trace.events, np.flatnonzero(trace.events["out_of_bounds"]))
    for row, total in say.first_on_each_line(trace, events):
        event = events.row(row)
        if memory := trace.memories.get(str(event["buffer"])):
            offsets = byte_offsets(events.where(np.array([row])))
            stray = offsets[(offsets < 0) | (offsets >= memory.nbytes)][0]
            what = f"{say.element(memory, stray)}, but {say.extent(memory)}"
        elif 0 <= event["offset"] < _NEAR_NULL:
            what = (
                f"{count(event['size'], 'byte')} through a null pointer, which leads to no buffer"
            )
        else:
            what = f"{count(event['size'], 'byte')} through a pointer that leads to no buffer"
        text = f"{say.does(trace, event)} {what}{say.and_others(total)}"
        yield say.finding(trace, "out_of_bounds", text, event)


def misaligned(trace: Trace) -> Iterator[Finding]:
    """A buffer itself is taken to be aligned for any type."""
    events = trace.events
    alignment, lead = (
        np.array([getattr(site, name) for site in trace.sites], int)[events["site"]]
        for name in ("alignment", "lead")
    )
    # In a block access, the pointer is that of the sub-group's first lane.
    lane = lane_bytes(events)
    pointers = events["offset"] - lead - events["lane"] * lane % events["stride"]
    rows = np.flatnonzero(pointers % alignment)
    rows = rows[np.isin(events["buffer"][rows], [*trace.memories])]
    for first, total in say.first_on_each_line(trace, Selection(events, rows)):
        event, pointer = events[rows[first]], pointers[rows[first]]
        what = "a block" if event["stride"] > lane[rows[first]] else f"{event['size']} bytes"
        text = (
            f"{say.does(trace, event)} {what} at "
            f"{say.element(trace.memories[str(event['buffer'])], pointer)}, byte {pointer:,}, "
            f"which is not a multiple of {alignment[rows[first]]}{say.and_others(total)}"
        )
        yield say.finding(trace, "misaligned", text, event)


def _stores(trace: Trace, name: str) -> Selection:
    stores = accesses_to(trace, name)
    return stores.where(stores["is_store"])


def written_elements(trace: Trace, name: str) -> Array:
    """Which elements of a buffer the recorded stores cover, in its shape."""
    memory, stores = trace.memories[name], _stores(trace, name)
    grain = coarsest_grain(stores, memory.nbytes)
    written = np.zeros(memory.nbytes // grain, bool)
    for grains in stretches(stores, grain, memory.nbytes):
        written[grains.offsets // grain] = True
    per_element = np.repeat(written, grain).reshape(*memory.shape, -1)
    # A struct's own padding is never written.
    return np.asarray(per_element.any(axis=-1) if memory.dtype.names else per_element.all(axis=-1))


def unwritten(trace: Trace, name: str, written: Array) -> Iterator[Finding]:
    """`written` has the shape in which the user thinks of the output."""
    if written.all() or any(each.kind == "barrier_divergence" for each in trace.findings):
        return
    stores = _stores(trace, name)
    site = say.site_of(trace, stores.row(0)) if len(stores.rows) else None
    file, line = (site.file, site.line) if site else trace.origin
    first = [int(i) for i in np.unravel_index(np.argmin(written), written.shape)]
    message = (
        f"{file} line {line}: the {trace.say('work-items')} leave "
        f"{np.count_nonzero(~written):,} of the {count(written.size, 'element')} of {name} "
        f"unwritten, starting with {name}{first}."
    )
    yield Finding("unwritten", line, name, message, file)
