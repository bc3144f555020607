"""Reads of local memory, or of an output that starts as junk, before any write."""

from collections.abc import Iterator, Sequence

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.tracing.findings import sentences as say
from kernelscope_engine.tracing.findings.ordering import (
    actors_of,
    distinct_memories,
    epochs_of,
    recorded_accesses,
)
from kernelscope_engine.tracing.sites import ASYNC_COPY, EXCHANGE, Memory
from kernelscope_engine.tracing.spans import (
    Selection,
    coarsest_grain,
    least_at,
    numbered,
    stretches,
)
from kernelscope_engine.tracing.trace import Finding, Trace


def uninitialized(trace: Trace, junk: Sequence[str]) -> Iterator[Finding]:
    """A read that another work-item's write might precede is a race instead."""
    for memory in distinct_memories(trace):
        why = trace.say("which nothing in its work-group has written")
        if set(junk) & set(trace.names_of(memory.name)):
            why = "an output that starts as junk, before anything has written it"
        elif memory.space != "local":
            continue
        events = recorded_accesses(trace, memory)
        if all(trace.sites[number].kind == "store" for number in np.unique(events["site"])):
            continue
        offsets = _first_unwritten(trace, memory, events)
        faulty, offsets = events.where(offsets < memory.nbytes), offsets[offsets < memory.nbytes]
        for first, total in say.first_on_each_line(trace, faulty):
            event = faulty.row(first)
            what = say.element(trace.memories[event["buffer"]], offsets[first])
            text = f"{say.does(trace, event)} {what}, {why}{say.and_others(total)}"
            yield say.finding(trace, "uninitialized", text, event)


def _first_unwritten(trace: Trace, memory: Memory, events: Selection) -> Array:
    """Per event: the first offset that it reads too early, or else the buffer's size."""
    is_store = np.array([s.kind == "store" or s.name == EXCHANGE for s in trace.sites])[
        events["site"]
    ]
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
        if memory.space != "local":  # another group may have stored it
            is_early &= _is_only_writer(numbered(offsets), stores, events["group"][rows])
        np.minimum.at(first, rows[is_early], offsets[is_early])
        has_some[rows[~is_early]] = True
    # The padding of a struct or of a 3-vector is copied with it, but never written.
    is_padded = np.array([s.element is None or s.name == ASYNC_COPY for s in trace.sites])
    return np.where(is_padded[events["site"]] & has_some, memory.nbytes, first)


def _precedes_own_store(places: Array, is_store: Array, actors: Array, order: Array) -> Array:
    is_early = order < least_at(places, order, is_store)
    return np.asarray(~is_store & _is_only_writer(places, is_store, actors) & is_early)


def _is_only_writer(places: Array, is_store: Array, actors: Array) -> Array:
    """Whether no actor but its own stores to each row's place."""
    lowest, highest = least_at(places, actors, is_store), -least_at(places, -actors, is_store)
    return np.asarray((lowest >= actors) & (highest <= actors))
