"""Accesses to the wrong place, and places that no access reached."""

from collections.abc import Iterator

import numpy as np

from kernelscope.checks import Array
from kernelscope.tracing.findings import sentences as say
from kernelscope.tracing.findings.spans import byte_offsets
from kernelscope.tracing.trace import Finding, Trace
from kernelscope.words import count


def out_of_bounds(trace: Trace) -> Iterator[Finding]:
    events = trace.events[trace.events["out_of_bounds"]]
    for row, total in say.first_on_each_line(trace, events):
        event = events[row]
        if memory := trace.memories.get(str(event["buffer"])):
            offsets = byte_offsets(events[row : row + 1])
            stray = offsets[(offsets < 0) | (offsets >= memory.nbytes)][0]
            length = count(memory.nbytes // memory.dtype.itemsize, "element")
            what = f"{say.element(memory, stray)}, but {memory.name} has {length}"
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
    lane_bytes = events["size"] // np.maximum(events["lanes"], 1)
    pointers = events["offset"] - lead - events["lane"] * lane_bytes % events["stride"]
    rows = np.flatnonzero(
        (pointers % alignment != 0) & np.isin(events["buffer"], [*trace.memories])
    )
    for first, total in say.first_on_each_line(trace, events[rows]):
        event, pointer = events[rows[first]], pointers[rows[first]]
        what = "a block" if event["stride"] > lane_bytes[rows[first]] else f"{event['size']} bytes"
        text = (
            f"{say.does(trace, event)} {what} at "
            f"{say.element(trace.memories[str(event['buffer'])], pointer)}, byte {pointer:,}, "
            f"which is not a multiple of {alignment[rows[first]]}{say.and_others(total)}"
        )
        yield say.finding(trace, "misaligned", text, event)


def written_elements(trace: Trace, name: str) -> Array:
    """Which elements of a buffer the recorded stores cover, in its shape."""
    memory, events = trace.memories[name], trace.events
    written = np.zeros(memory.nbytes, bool)
    offsets = byte_offsets(events[events["is_store"] & (events["buffer"] == name)])
    written[offsets[(offsets >= 0) & (offsets < memory.nbytes)]] = True
    per_element = written.reshape(*memory.shape, -1)
    # A struct's own padding is never written.
    return np.asarray(per_element.any(axis=-1) if memory.dtype.names else per_element.all(axis=-1))


def unwritten(trace: Trace, name: str, written: Array) -> Iterator[Finding]:
    """`written` has the shape in which the user thinks of the output."""
    if written.all() or any(each.kind == "barrier_divergence" for each in trace.findings):
        return
    stores = trace.events[trace.events["is_store"] & (trace.events["buffer"] == name)]
    site = say.site_of(trace, stores[0]) if len(stores) else None
    file, line = (site.file, site.line) if site else trace.origin
    first = [int(i) for i in np.unravel_index(np.argmin(written), written.shape)]
    message = (
        f"{file} line {line}: no work-item wrote {np.count_nonzero(~written):,} of the "
        f"{count(written.size, 'element')} of {name}, starting with {name}{first}."
    )
    yield Finding("unwritten", line, name, message, file)
