"""Async copies, which a whole work-group must make alike, and then wait for."""

from collections.abc import Iterator
from math import prod

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.tracing.cost.requests import requests_of
from kernelscope_engine.tracing.findings import sentences as say
from kernelscope_engine.tracing.findings.ordering import asides_of
from kernelscope_engine.tracing.spans import least_at, numbered
from kernelscope_engine.tracing.trace import Finding, Trace, id_text


def faulty_copies(trace: Trace, has_ended: bool) -> Iterator[Finding]:
    """The `offset` of a copy or a wait is its event, and a copy's value sums up its arguments."""
    copies, waits = asides_of(trace, "copy"), asides_of(trace, "wait")
    if not len(copies) + len(waits):
        return
    unlike = [*_unlike(trace, copies, "make this copy")] or [
        *_unlike(trace, waits, "wait for this event")
    ]
    yield from unlike
    if has_ended and not unlike:
        both = np.concatenate([copies, waits])
        events, is_wait = (
            numbered(both["item"], both["offset"]),
            np.arange(len(both)) >= len(copies),
        )
        last_wait = -least_at(events, -both["order"], is_wait)[: len(copies)]
        for row in _first_at_each_site(copies[last_wait < copies["order"]]):
            text = (
                f"group {_group(trace, row)} never waits for this copy; give its event to "
                "wait_group_events"
            )
            yield say.finding(trace, "async_copy", text, row)


def _unlike(trace: Trace, rows: Array, do: str) -> Iterator[Finding]:
    size = prod(trace.local_size)
    meetings = requests_of(rows, size)
    present = np.bincount(meetings)[meetings]
    for row in _first_at_each_site(rows[present < size]):
        total = present[rows == row][0]
        text = f"only {total} of the {size} work-items of group {_group(trace, row)} {do}; all must"
        yield say.finding(trace, "async_copy", text, row)
    if (present == size).all():  # or else the events are numbered differently from there on
        given = numbered(rows["offset"], *rows["raw"][:, :8].T)
        differs = given != least_at(meetings, given, rows["lane"] == 0)
        for row in _first_at_each_site(rows[differs]):
            text = (
                f"{say.who(trace, row)} gives other arguments here than the first of its group; "
                "all must give the same"
            )
            yield say.finding(trace, "async_copy", text, row)


def _first_at_each_site(rows: Array) -> Array:
    return rows[np.unique(rows["site"], return_index=True)[1]]


def _group(trace: Trace, row: np.void) -> str:
    return id_text(row["group"], trace.launch.group_grid)
