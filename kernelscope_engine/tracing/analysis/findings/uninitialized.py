"""Reads of local memory before any write."""

from collections.abc import Iterator

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.tracing.analysis.findings import sentences as say
from kernelscope_engine.tracing.analysis.findings.ordering import (
    actors_of,
    epochs_of,
    recorded_accesses,
)
from kernelscope_engine.tracing.analysis.findings.spans import (
    Selection,
    coarsest_grain,
    least_at,
    numbered,
    stretches,
)
from kernelscope_engine.tracing.trace import ASYNC_COPY, Finding, Memory, Trace


def uninitialized(trace: Trace) -> Iterator[Finding]:
    """A read that another work-item's write might precede is a race instead."""
    for memory in (each for each in trace.memories.values() if each.space == "local"):
        events = recorded_accesses(trace, memory)
        if not len(events.rows):
            continue
        offsets = _first_unwritten(trace, memory, events)
        faulty, offsets = events.where(offsets < memory.nbytes), offsets[offsets < memory.nbytes]
        for first, total in say.first_on_each_line(trace, faulty):
            text = (
                f"{say.does(trace, faulty.row(first))} {say.element(memory, offsets[first])}, "
                f"which nothing in its work-group has written{say.and_others(total)}"
            )
            yield say.finding(trace, "uninitialized", text, faulty.row(first))


def _first_unwritten(trace: Trace, memory: Memory, events: Selection) -> Array:
    """Per event: the first offset that it reads too early, or else the buffer's size."""
    is_store = np.array([site.kind == "store" for site in trace.sites])[events["site"]]
    epochs, actors = epochs_of(trace, events, memory), actors_of(trace, events)
    grain = coarsest_grain(events, memory.nbytes)
    first, has_some = np.full(len(epochs), memory.nbytes), np.zeros(len(epochs), bool)
    for rows, offsets, _ in stretches(events, grain, memory.nbytes):
        places = numbered(offsets // grain, events["group"][rows])
        epoch, stores = epochs[rows], is_store[rows]
        # The earliest epoch in which a place is stored to decides.
        opening = least_at(places, epoch, stores)
        is_early = epoch < opening
        close = np.flatnonzero(epoch == opening)
        is_early[close] = _precedes_own_store(
            numbered(places[close]),
            stores[close],
            actors[rows[close]],
            events["order"][rows[close]],
        )
        np.minimum.at(first, rows[is_early], offsets[is_early])
        has_some[rows[~is_early]] = True
    # The padding of a struct or of a 3-vector is copied with it, but never written.
    is_padded = np.array([s.element is None or s.name == ASYNC_COPY for s in trace.sites])
    return np.where(is_padded[events["site"]] & has_some, memory.nbytes, first)


def _precedes_own_store(places: Array, is_store: Array, actors: Array, order: Array) -> Array:
    lowest, highest = least_at(places, actors, is_store), -least_at(places, -actors, is_store)
    is_only_writer = (lowest == actors) & (highest == actors)
    return np.asarray(~is_store & is_only_writer & (order < least_at(places, order, is_store)))
