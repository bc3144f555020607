"""Accesses that nothing puts in order: races, and reads of local memory before any write."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from kernelscope.checks import Array
from kernelscope.tracing.findings import sentences as say
from kernelscope.tracing.findings.spans import coarsest_grain, grains_of, numbered
from kernelscope.tracing.trace import FENCES, Finding, Memory, Trace

_NEVER = np.iinfo(np.int64).max


class _Touches:
    """Every grain of one buffer that an event touches."""

    def __init__(self, trace: Trace, memory: Memory, events: Array) -> None:
        self.events, self._grain = events, coarsest_grain(events)
        grains = grains_of(events, self._grain)
        inside = (grains.offsets >= 0) & (grains.offsets < memory.nbytes)
        self.rows, self.offsets, self._within = (column[inside] for column in grains)
        self.epochs = _epochs(trace, events, FENCES[memory.space])[self.rows]

    def __getitem__(self, field: str) -> Array:
        return np.asarray(self.events[field][self.rows])

    def bits(self, chosen: Array) -> Array:
        words = np.ascontiguousarray(self.events["raw"]).view(f"u{self._grain}")
        return np.asarray(words[self.rows[chosen], self._within[chosen] // self._grain])


def _epochs(trace: Trace, events: Array, fence: int) -> Array:
    """A number for each event that grows only at barriers which fence its address space."""
    fenced = trace.barriers[trace.barriers["fences"] & fence != 0]
    passed = np.unique(fenced["group"].astype("i8") << 32 | fenced["phase"])
    return np.asarray(np.searchsorted(passed, events["group"].astype("i8") << 32 | events["phase"]))


@dataclass(frozen=True)
class _Clash:
    store: int  # the first pair of touches
    other: int
    offsets: Array  # of all the grains at stake
    is_equal: bool  # both are stores, and agree wherever they clash


def races(trace: Trace) -> Iterator[Finding]:
    for memory in trace.memories.values():
        events = trace.events[trace.events["buffer"] == memory.name]
        if not events["is_store"].any():
            continue
        touches = _Touches(trace, memory, events)
        groups, offsets = touches["group"], touches.offsets
        within_group = numbered(offsets, groups, touches.epochs), touches["item"]
        scopes = [within_group, *([(offsets, groups)] if memory.space == "global" else [])]
        by_lines: dict[tuple[int, int], list[_Clash]] = {}
        for places, actors in scopes:
            for lines, clash in _clashes(trace, touches, places, actors):
                by_lines.setdefault(lines, []).append(clash)
        for _, clashes in sorted(by_lines.items()):
            yield _race(trace, memory, touches, clashes)


def _clashes(
    trace: Trace, touches: _Touches, places: Array, actors: Array
) -> Iterator[tuple[tuple[int, int], _Clash]]:
    """For each pair of lines on which two actors touch one place, and one of them stores."""
    stored = np.isin(places, places[touches["is_store"]])
    pairs = np.flatnonzero(stored)[np.lexsort((actors[stored], places[stored]))]
    is_shared = (np.diff(places[pairs]) == 0) & (np.diff(actors[pairs]) != 0)
    contested = pairs[np.isin(places[pairs], places[pairs[1:][is_shared]])]

    line_of_site = say.line_numbers(trace)
    kinds = {int(line): site.kind for line, site in zip(line_of_site, trace.sites, strict=True)}
    lines = line_of_site[touches["site"][contested]]
    visits = {int(n): _Visits(touches, places, contested[lines == n]) for n in np.unique(lines)}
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
        offsets = touches.offsets[stores]
        yield (line, other), _Clash(stores[telling], others[telling], offsets, is_equal)


class _Visits:
    """Per place that one line touches: its first and last actor's touch, and the extreme values."""

    def __init__(self, touches: _Touches, places: Array, in_order: Array) -> None:
        self.places, starts = np.unique(places[in_order], return_index=True)
        self.first, self.last = in_order[starts], in_order[np.append(starts[1:], len(in_order)) - 1]
        bits = touches.bits(in_order)
        self.least, self.most = np.minimum.reduceat(bits, starts), np.maximum.reduceat(bits, starts)


def _race(trace: Trace, memory: Memory, touches: _Touches, clashes: list[_Clash]) -> Finding:
    clash = min(clashes, key=lambda each: each.is_equal)
    store, other = (touches.events[touches.rows[i]] for i in (clash.store, clash.other))
    here, there = say.site_of(trace, store), say.site_of(trace, other)
    is_same_line = (here.file, here.line) == (there.file, there.line)
    where = "" if is_same_line else f" on {say.line_seen_from(there, here)}"
    if store["group"] != other["group"]:
        why = "from another work-group, which no barrier can wait for"
    elif store["phase"] != other["phase"]:
        why = f"and the barrier between them lacks CLK_{memory.space.upper()}_MEM_FENCE"
    else:
        why = "with no barrier between them"
    offsets = np.concatenate([each.offsets for each in clashes])
    cells = len(np.unique(offsets // memory.dtype.itemsize))
    text = (
        f"{say.does(trace, store)} {say.element(memory, touches.offsets[clash.store])} and "
        f"{say.does(trace, other)} it{where}, {why}"
        f"{'; the values are equal' if clash.is_equal else ''}{say.and_others(cells, 'elements')}"
    )
    return say.finding(trace, "race", text, store, other)


def uninitialized(trace: Trace) -> Iterator[Finding]:
    """A read that another work-item's write might precede is a race instead."""
    is_struct = np.array([site.element is None for site in trace.sites])
    is_plain_store = np.array([site.kind == "store" for site in trace.sites])
    for memory in (each for each in trace.memories.values() if each.space == "local"):
        events = trace.events[trace.events["buffer"] == memory.name]
        touches = _Touches(trace, memory, events)
        is_fresh = _unwritten_so_far(touches, is_plain_store[touches["site"]])
        fresh, whole = (np.bincount(touches.rows, w, len(events)) for w in (is_fresh, None))
        # A struct's padding is copied with it, but never written.
        rows = np.flatnonzero(fresh >= np.where(is_struct[events["site"]], whole, 1).clip(1))
        for first, total in say.first_on_each_line(trace, events[rows]):
            offset = touches.offsets[is_fresh & (touches.rows == rows[first])][0]
            text = (
                f"{say.does(trace, events[rows[first]])} {say.element(memory, offset)}, which "
                f"nothing in its work-group has written{say.and_others(total)}"
            )
            yield say.finding(trace, "uninitialized", text, events[rows[first]])


def _unwritten_so_far(touches: _Touches, is_store: Array) -> Array:
    """Per touch. The earliest epoch in which a place is stored to decides."""
    places = numbered(touches.offsets, touches["group"])
    items, order = touches["item"].astype("i8"), touches["order"]

    def least(values: Array, among: Array) -> Array:
        per_place = np.full(len(places), _NEVER)
        np.minimum.at(per_place, places[among], values[among])
        return per_place[places]

    epoch = least(touches.epochs, is_store)
    opening = is_store & (touches.epochs == epoch)
    only_own = (least(items, opening) == items) & (-least(-items, opening) == items)
    before_own = (touches.epochs == epoch) & only_own & (order < least(order, opening))
    return np.asarray(~is_store & ((touches.epochs < epoch) | before_own))
