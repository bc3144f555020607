"""What is wrong with a launch, read from its events."""

from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from kernelscope.checks import Array
from kernelscope.device.launch import Size
from kernelscope.tracing.log import NO_BUFFER
from kernelscope.tracing.trace import Finding, Site, id_text
from kernelscope.words import count


def out_of_bounds(
    events: Array, sites: Sequence[Site], sizes: Mapping[str, int], global_size: Size
) -> Iterator[Finding]:
    for first, total in _first_per_site_and_buffer(events[events["out_of_bounds"]]):
        buffer = str(first["buffer"])
        if buffer == NO_BUFFER:
            place = "through a pointer that leads to no buffer"
        else:
            place = f"at byte {first['offset']:,} of {buffer}, which has {sizes[buffer]:,} bytes"
        message = f"{_who_does_what(first, sites, global_size)} {place}{_and_others(total)}."
        yield Finding("out_of_bounds", int(first["line"]), buffer, message)


def unwritten(
    events: Array, outputs: Mapping[str, Array], of_3_vectors: Container[str], kernel_line: int
) -> Iterator[Finding]:
    for name, array in outputs.items():
        stores = events[events["is_store"] & (events["buffer"] == name)]
        written = np.zeros(array.nbytes, bool)
        offsets = byte_offsets(stores)
        written[offsets[(offsets >= 0) & (offsets < array.nbytes)]] = True
        per_element = written.reshape(array.size, -1)
        # A struct's own padding is never written.
        done: Any = per_element.any(axis=1) if array.dtype.names else per_element.all(axis=1)
        if name in of_3_vectors:
            done[3::4] = True
        if not done.all():
            first = [int(i) for i in np.unravel_index(np.argmin(done), array.shape)]
            message = (
                f"Nothing wrote {np.count_nonzero(~done):,} of the "
                f"{count(array.size, 'element')} of {name}, starting with {name}{first}."
            )
            line = int(stores["line"][0]) if len(stores) else kernel_line
            yield Finding("unwritten", line, name, message)


def byte_offsets(events: Array) -> Array:
    """The offset of every byte that the events touch, in the order of their `raw` values."""
    sizes = events["size"]
    owner = np.repeat(np.arange(len(events)), sizes)
    byte = np.arange(len(owner)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    lane, within = np.divmod(byte, (sizes // np.maximum(events["lanes"], 1))[owner])
    offsets: Array = events["offset"][owner] + lane * events["stride"][owner] + within
    return offsets


def _first_per_site_and_buffer(events: Array) -> Iterator[tuple[np.void, int]]:
    _, firsts, totals = np.unique(events[["site", "buffer"]], return_index=True, return_counts=True)
    for first, total in sorted(zip(firsts, totals, strict=True)):
        yield events[first], int(total)


def _who_does_what(event: np.void, sites: Sequence[Site], global_size: Size) -> str:
    site = sites[event["site"]]
    return (
        f"{site.file} line {site.line}: work-item {id_text(event['item'], global_size)} "
        f"{'writes' if event['is_store'] else 'reads'} {count(site.size, 'byte')}"
    )


def _and_others(total: int) -> str:
    return f" (the first of {total:,} such accesses logged)" if total > 1 else ""
