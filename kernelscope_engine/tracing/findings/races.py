"""Two work-items at one place, at least one storing, with nothing to put them in order."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import gcd

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.tracing.findings import sentences as say
from kernelscope_engine.tracing.findings.locks import Locks
from kernelscope_engine.tracing.findings.ordering import (
    distinct_memories,
    recorded_accesses,
    scopes_of,
)
from kernelscope_engine.tracing.sites import COMPARE_AND_SWAP, Memory
from kernelscope_engine.tracing.spans import (
    Grains,
    Selection,
    coarsest_grain,
    least_at,
    numbered,
    sort_key,
    stretches,
)
from kernelscope_engine.tracing.trace import Finding, Trace


@dataclass(frozen=True)
class _Clash:
    store: np.void  # the first pair of events
    other: np.void
    offset: int  # where they meet
    offsets: Array  # of all the grains at stake
    is_equal: bool  # both are stores, and agree wherever they clash


def races(trace: Trace) -> Iterator[Finding]:
    for memory in distinct_memories(trace):
        events = recorded_accesses(trace, memory)
        if events["is_store"].any():
            yield from _races_in(trace, memory, _without_guesses(trace, events))


def _without_guesses(trace: Trace, events: Selection) -> Selection:
    """A load that a compare-and-swap then checks may be stale: that is how floats are added."""
    is_swap = np.array([site.name == COMPARE_AND_SWAP for site in trace.sites])[events["site"]]
    if not is_swap.any():
        return events
    visits = numbered(events["item"], events["phase"], events["offset"])
    last_swap = -least_at(visits, -events["order"], is_swap)
    return events.where(events["is_store"] | (events["order"] > last_swap))


def _races_in(trace: Trace, memory: Memory, events: Selection) -> Iterator[Finding]:
    """Of a long recording, only as far as the first stretch of the buffer that has any."""
    grain = coarsest_grain(events, memory.nbytes)
    scopes = scopes_of(trace, events, memory)
    has_locks = any(site.kind == "acquire" for site in trace.sites)
    parts = stretches(events, grain, memory.nbytes)
    for found in parts:
        grains = _not_locked(trace, events, scopes, found) if has_locks else found
        by_lines: dict[tuple[int, int], list[_Clash]] = {}
        for times, actors in scopes:
            places = numbered(grains.offsets // grain, times[grains.rows])
            for lines, clash in _clashes(trace, events, grains, grain, places, actors[grains.rows]):
                by_lines.setdefault(lines, []).append(clash)
        if by_lines:
            is_all = next(parts, None) is None
            yield from (_race(trace, memory, by_lines[n], grain, is_all) for n in sorted(by_lines))
            return


def _not_locked(
    trace: Trace, events: Selection, scopes: list[tuple[Array, Array]], grains: Grains
) -> Grains:
    """Just the touches that race in spite of any lock."""
    is_plain = np.array([site.kind != "atomic" for site in trace.sites])[events["site"]]
    places = numbered(grains.offsets)
    doubtful = [is_plain[grains.rows], events["is_store"][grains.rows], np.zeros(len(places), bool)]
    for times, actors in scopes:
        at_one_time = numbered(places, times[grains.rows])
        doubtful[-1] |= actors[grains.rows] != least_at(at_one_time, actors[grains.rows])
    kept = np.flatnonzero(np.all([np.isin(places, places[each]) for each in doubtful], axis=0))
    if len(kept):
        kept = kept[Locks(trace).unordered(events, scopes, grains.rows[kept], places[kept])]
    return Grains(*(column[np.sort(kept)] for column in grains))


def _clashes(
    trace: Trace, events: Selection, grains: Grains, grain: int, places: Array, actors: Array
) -> Iterator[tuple[tuple[int, int], _Clash]]:
    """For each pair of lines on which two actors touch one place, and one of them stores."""
    is_stored, is_shared = np.zeros((2, len(places)), bool)
    is_stored[places[events["is_store"][grains.rows]]] = True
    is_shared[places[actors != least_at(places, actors)]] = True
    contested = np.flatnonzero((is_stored & is_shared)[places])
    contested = contested[np.argsort(sort_key(places[contested], actors[contested]), kind="stable")]

    line_of_site = say.line_numbers(trace)
    kinds = {int(line): site.kind for line, site in zip(line_of_site, trace.sites, strict=True)}
    lines = line_of_site[events["site"][grains.rows[contested]]]
    bits = _bits(events, Grains(*(column[contested] for column in grains)), grain)
    visits = {
        int(n): _Visits(places, contested[lines == n], bits[lines == n]) for n in np.unique(lines)
    }
    for (line, ours), (other, theirs) in product(visits.items(), repeat=2):
        kind, other_kind = kinds[line], kinds[other]
        is_mirror = other_kind != "load" and other < line
        if kind == "load" or is_mirror or kind == other_kind == "atomic":
            continue
        _, a, b = np.intersect1d(ours.places, theirs.places, True, return_indices=True)
        # Two sets of actors hold a differing pair unless their extremes are all one.
        rises = actors[ours.first[a]] != actors[theirs.last[b]]
        clashing = rises | (actors[ours.last[a]] != actors[theirs.first[b]])
        if not clashing.any():
            continue
        stores = np.where(rises, ours.first[a], ours.last[a])[clashing]
        others = np.where(rises, theirs.last[b], theirs.first[b])[clashing]
        agree = (ours.least[a] == theirs.most[b]) & (ours.most[a] == theirs.least[b])
        is_equal = kind == other_kind == "store" and bool(agree[clashing].all())
        telling = int(np.argmin(agree[clashing])) if other_kind == "store" else 0
        store, rival = (events.row(grains.rows[each[telling]]) for each in (stores, others))
        offsets = grains.offsets[stores]
        yield (line, other), _Clash(store, rival, int(offsets[telling]), offsets, is_equal)


def _bits(events: Selection, grains: Grains, grain: int) -> Array:
    """A number for each grain that two share only if their bytes are equal."""
    word = min(grain, 8)
    words = events.table["raw"].view(f"u{word}")
    rows, first = events.rows[grains.rows], grains.within // word
    columns = [words[rows, first + n] for n in range(grain // word)]
    return numbered(*columns) if len(columns) > 1 else np.asarray(columns[0])


class _Visits:
    """Per place that one line touches: its first and last actor's touch, and the extreme values."""

    def __init__(self, places: Array, in_order: Array, bits: Array) -> None:
        starts = np.flatnonzero(np.diff(places[in_order], prepend=-1))
        self.first, self.last = in_order[starts], in_order[np.append(starts[1:], len(in_order)) - 1]
        self.places = places[self.first]
        self.least, self.most = np.minimum.reduceat(bits, starts), np.maximum.reduceat(bits, starts)


def _race(trace: Trace, memory: Memory, clashes: list[_Clash], grain: int, is_all: bool) -> Finding:
    clash = min(clashes, key=lambda each: each.is_equal)
    store, other = clash.store, clash.other
    here, there = say.site_of(trace, store), say.site_of(trace, other)
    is_same_line = (here.file, here.line) == (there.file, there.line)
    where = "" if is_same_line else f" on {say.line_seen_from(there, here)}"
    if store["group"] != other["group"]:
        why = trace.say("from another work-group, which no barrier can wait for")
    elif store["phase"] != other["phase"]:
        why = f"and the barrier between them lacks CLK_{memory.space.upper()}_MEM_FENCE"
    else:
        why = f"with no {say.separator(trace, store, other)} between them"
    width = memory.dtype.itemsize
    starts = np.unique(np.concatenate([each.offsets for each in clashes]))
    cells = len(np.unique((starts[:, None] + np.arange(0, grain, gcd(grain, width))) // width))
    ours, theirs = (say.element(trace.memories[e["buffer"]], clash.offset) for e in (store, other))
    alias = "" if ours == theirs else f" as {theirs}"
    text = (
        f"{say.does(trace, store)} {ours} and {say.does(trace, other)} it{alias}{where}, {why}"
        f"{'; the values are equal' if clash.is_equal else ''}"
        f"{say.and_others(cells, 'elements' if is_all else 'elements or more')}"
    )
    return say.finding(trace, "race", text, store, other)
