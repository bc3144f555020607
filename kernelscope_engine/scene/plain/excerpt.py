"""Cuts a recording down to what can be animated. Its findings come from the whole."""

from dataclasses import replace

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.words import count
from kernelscope_engine.tracing.trace import Trace

MOST_VALUES = 12_000


def excerpt(trace: Trace) -> tuple[Trace, str, set[int]]:
    """What is kept, a note on what is not, and the work-items cut short in groups that show.

    Groups with a finding go first.
    """
    tables = trace.events, trace.watches, trace.barriers
    groups, phases, lanes, orders, items = (
        np.concatenate([table[name] for table in tables]).astype(np.int64)
        for name in ("group", "phase", "lane", "order", "item")
    )
    widths = np.concatenate(
        [trace.events["lanes"], trace.watches["lanes"], np.ones(len(tables[2]))]
    )
    named = [item << 32 | order for each in trace.findings for item, order in each.steps]
    is_named = np.isin(items << 32 | orders, named)
    in_turn = np.lexsort((orders, lanes, phases, groups, ~np.isin(groups, groups[is_named])))
    fits = np.cumsum(widths[in_turn].clip(1)) <= MOST_VALUES
    if fits.all():
        return trace, "" if trace.is_whole else _share(trace.groups, trace, "recorded"), set()
    whole = np.setdiff1d(groups[in_turn[fits]], groups[in_turn[~fits]])
    kept = is_named | np.isin(groups, whole)
    note = _share(whole, trace, "animated")
    if not len(whole):
        kept[in_turn[fits]] = True
        note = f"{np.count_nonzero(kept):,} of {count(len(kept), 'step')} animated"
    masks = np.split(kept, np.cumsum([len(table) for table in tables[:2]]))
    events, watches, barriers = (table[mask] for table, mask in zip(tables, masks, strict=True))
    shown = replace(trace, events=events, watches=watches, barriers=barriers, groups=whole)
    return shown, note, set(np.unique(items[~kept & np.isin(groups, groups[kept])]).tolist())


def _share(groups: Array, trace: Trace, verb: str) -> str:
    return f"{len(groups):,} of {count(trace.group_count, trace.say('work-group'))} {verb}"
