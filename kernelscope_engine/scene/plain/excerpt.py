"""Cuts a recording into parts that can be animated. Its findings come from the whole."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.words import count, listing
from kernelscope_engine.tracing.trace import Trace, id_text

MOST_VALUES = 12_000


class Parts(NamedTuple):
    labels: list[str]
    usual: int  # has the first finding, or else the first store to global memory


@dataclass(frozen=True)
class Excerpt:
    trace: Trace  # with only the steps that are animated
    earlier: Array  # the stores whose values are in memory when it starts
    note: str = ""  # on what is left out, in a few words
    warning: str = ""  # and in full
    unfinished: set[str] = field(default_factory=set)  # buffers that a later part stores to
    cut_short: set[int] = field(default_factory=set)  # work-items that go on in a later part
    finished: set[int] = field(default_factory=set)  # those that ended in an earlier one


class _Steps:
    """All of them in playback order, cut between work-groups wherever those are short enough."""

    def __init__(self, trace: Trace) -> None:
        self.trace, self.tables = trace, (trace.events, trace.watches, trace.barriers)
        groups, phases, lanes, orders, items = (
            np.concatenate([table[name] for table in self.tables]).astype(np.int64)
            for name in ("group", "phase", "lane", "order", "item")
        )
        self.rows = rows = np.lexsort((orders, lanes, phases, groups))
        self.groups, self.items = groups[rows], items[rows]
        self.keys = self.items << 32 | orders[rows]
        self.named = [item << 32 | order for each in trace.findings for item, order in each.steps]
        widths = [trace.events["lanes"], trace.watches["lanes"], np.ones(len(trace.barriers), int)]
        totals = np.cumsum(np.append(0, np.concatenate(widths)[rows].clip(1)))
        self.cuts = [0]
        while (start := self.cuts[-1]) < len(rows):
            stop = int(np.searchsorted(totals, totals[start] + MOST_VALUES, "right")) - 1
            first, end = self._group_around(start)
            if first < start or stop < end:
                stop = min(stop, end)
            elif stop < len(rows):
                stop = self._group_around(stop)[0]
            self.cuts.append(stop)

    def of_events(self, chosen: Array) -> Array:
        """A mask over the events, as one over the steps."""
        return np.append(chosen, np.zeros(len(self.rows) - len(chosen), bool))[self.rows]

    @property
    def results(self) -> Array:
        events = self.trace.events
        is_global = np.array([site.space == "global" for site in self.trace.sites], bool)
        return self.of_events(events["is_store"] & is_global[events["site"]])

    @property
    def usual(self) -> int:
        telling = np.isin(self.keys, self.named[:1]) if self.named else self.results
        return int(np.searchsorted(self.cuts, telling.argmax(), "right")) - 1

    def label(self, part: int) -> str:
        (start, stop), trace = self.cuts[part : part + 2], self.trace
        first, end = self._group_around(start)
        one, last = (id_text(self.groups[at], trace.launch.group_grid) for at in (start, stop - 1))
        if one != last:
            return f"{trace.say('groups')} {one} to {last}"
        if stop - start == end - first:
            return f"{trace.say('group')} {one}"
        return f"{trace.say('group')} {one}, steps {start - first + 1:,}–{stop - first:,}"

    def _group_around(self, step: int) -> tuple[int, int]:
        first, end = np.searchsorted(self.groups, self.groups[step] + np.arange(2))
        return int(first), int(end)


def parts_of(trace: Trace) -> Parts:
    steps = _Steps(trace)
    labels = [steps.label(part) for part in range(len(steps.cuts) - 1)]
    return Parts(labels, steps.usual if labels else 0)


def excerpt(trace: Trace, part: int | None = None) -> Excerpt:
    """The steps that a finding names are in every part."""
    steps, all_groups = _Steps(trace), count(trace.group_count, trace.say("work-group"))
    if len(steps.cuts) <= 2:
        if trace.is_whole:
            return Excerpt(trace, trace.events[:0])
        note = f"{len(trace.groups):,} of {all_groups} recorded"
        return Excerpt(trace, trace.events[:0], note, f"{note}. What the rest stored is not drawn.")
    part = steps.usual if part is None else part
    start, stop = steps.cuts[part : part + 2]
    places = np.arange(len(steps.rows))
    is_kept = (places >= start) & (places < stop) | np.isin(steps.keys, steps.named)
    masks = np.split(is_kept[steps.rows.argsort()], np.cumsum([*map(len, steps.tables[:2])]))
    events, watches, barriers = (rows[mask] for rows, mask in zip(steps.tables, masks, strict=True))
    groups = np.unique(steps.groups[start:stop])
    shown = replace(trace, events=events, watches=watches, barriers=barriers, groups=groups)

    results, in_its_group = steps.results, steps.groups == groups[0]
    lasting = results | steps.of_events(trace.events["is_store"]) & in_its_group
    earlier = trace.events[steps.rows[:start][lasting[:start]]]
    unfinished = np.unique(trace.events["buffer"][steps.rows[stop:][results[stop:]]]).tolist()
    later = steps.items[stop:][
        ~is_kept[stop:] & np.isin(steps.groups[stop:], steps.groups[is_kept])
    ]
    cut_short = set(np.unique(later).tolist())
    finished = {*steps.items[:start][in_its_group[:start]].tolist()} - cut_short
    note = f"{len(groups):,} of {all_groups} animated"
    if in_its_group[:start].any() or in_its_group[stop:].any():
        note = f"{stop - start:,} of {count(len(places), 'step')} animated"
    warning = f"This is part {part + 1:,} of {len(steps.cuts) - 1:,}: {steps.label(part)}."
    if unfinished:
        warning += f" Later parts store to {listing(unfinished)}, so it does not end on the result."
    if not trace.is_whole:
        warning += f" Only {len(trace.groups):,} of {all_groups} were recorded."
    return Excerpt(shown, earlier, note, warning, set(unfinished), cut_short, finished)
