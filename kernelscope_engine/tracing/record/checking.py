"""Holds a recording against its reference, and finds the store behind the first wrong element."""

from dataclasses import replace

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.words import count, listing, number
from kernelscope_engine.device import inside
from kernelscope_engine.device.info import Device
from kernelscope_engine.device.launch import Buffer, Launch
from kernelscope_engine.device.pool import DEFAULT_DEADLINE, pool_for
from kernelscope_engine.tracing.findings import sentences as say
from kernelscope_engine.tracing.record.passes import Passes
from kernelscope_engine.tracing.record.preparation import prepare
from kernelscope_engine.tracing.record.scouting import guarded_pass
from kernelscope_engine.tracing.reference.judging import Reference, judge
from kernelscope_engine.tracing.spans import Selection, grains_of, numbered
from kernelscope_engine.tracing.trace import Comparison, Finding, Store, Trace


def checked(trace: Trace, reference: Reference, deadline: float = DEFAULT_DEADLINE) -> Trace:
    """With `comparisons`, and a finding for each output that is wrong."""
    if any(each.kind == "barrier_divergence" for each in trace.findings):
        return trace  # the run stopped there, so it has no result
    pool = pool_for(trace.device.driver, foreign_source=True)
    launch = trace.device, trace.launch, trace.before
    request = *launch, trace.buffers, reference, longest_chain(trace)
    comparisons, findings = pool.call(_judge, *request, deadline=deadline), list(trace.findings)
    for index, each in enumerate(comparisons):
        if not each.ok:
            names, events = trace.names_of(each.buffer), trace.events
            if not trace.is_whole:
                sought = trace.groups[:1], names, each.offset
                events = pool.call(_accesses_at, *launch, *sought, deadline=deadline)
            stores = _stores_at(events, names, each.offset)
            comparisons[index], finding = _blamed(trace, each, stores)
            findings.append(finding)
    notes = [*trace.notes, *_unchecked(trace, comparisons)]
    return replace(trace, findings=findings, notes=notes, comparisons=comparisons)


def longest_chain(trace: Trace) -> int:
    """The most accesses of one work-item, and the most stores to one place in global memory."""
    events = Selection(trace.events, np.arange(len(trace.events)))
    is_global = np.array([site.space == "global" for site in trace.sites], bool)
    stores = events.where(events["is_store"] & is_global[events["site"]])
    piled = np.bincount(numbered(stores["offset"], stores["site"])).max(initial=0)
    own = np.bincount(events["item"]).max(initial=0)
    return int(own + piled * (trace.group_count / len(trace.groups) if piled > 1 else 1))


def _judge(
    device: Device,
    launch: Launch,
    before: dict[str, Array],
    after: dict[str, Array],
    reference: Reference,
    steps: int,
) -> list[Comparison]:
    parameters = prepare(inside.session(device), launch.program, launch.kernel).parameters
    return judge(reference, parameters, launch.args, before, after, steps)


def _accesses_at(
    device: Device,
    launch: Launch,
    before: dict[str, Array],
    groups: Array,
    names: list[str],
    offset: int,
) -> Array:
    """Runs again, and has every work-group log what it does at that one place."""
    arrays = {arg.name: before[n] for n, arg in launch.args.items() if isinstance(arg, Buffer)}
    found = []
    for name in names:
        passes = Passes(inside.session(device), launch, arrays, groups, sought=(name, offset))
        events = guarded_pass(passes).tables.events
        found.append(events[events["buffer"] == name])
    return np.concatenate(found)


def _stores_at(events: Array, names: list[str], offset: int) -> Array:
    reach = events["stride"] * np.maximum(events["lanes"], 1)
    is_near = (events["offset"] <= offset) & (offset < events["offset"] + reach)
    near = events[events["is_store"] & is_near]
    near = near[np.isin(near["buffer"], names)]
    rows, offsets, _ = grains_of(near, 1)
    return np.asarray(near[rows[offsets == offset]])


def _blamed(trace: Trace, wrong: Comparison, stores: Array) -> tuple[Comparison, Finding]:
    cell, got, wanted, tally = first_wrong_in_words(wrong)
    if not len(stores):
        file, line = trace.origin
        text = f"nothing writes {cell}, so it is still {got}, but NumPy has {wanted} ({tally})."
        if (
            got != "NaN"
            and not trace.events["is_store"][trace.events["buffer"] == wrong.buffer].any()
        ):
            text += f" If {wrong.buffer} is only an input, do not assign it in the reference."
        return wrong, Finding(
            "wrong_value", line, wrong.buffer, f"{file} line {line}: {text}", file
        )
    # Work-items run in no order, so of several, the one whose value stayed is to blame.
    left = trace.buffers[wrong.buffer].tobytes()[wrong.offset :][: wrong.device.itemsize]
    lasts = stores[::-1][np.unique(stores["item"][::-1], return_index=True)[1]]
    stayed = (row for row in lasts[::-1] if left in row["raw"].tobytes())
    store = next(stayed, lasts[-1]) if len(np.unique(lasts["phase"])) == 1 else stores[-1]
    text = f"{say.does(trace, store)} {cell}"
    if len(stores) > 1:
        text += f" ({'the last' if len(lasts) == 1 else 'one'} of {len(stores):,} stores to it)"
    text += f", which ends as {got}, but NumPy has {wanted} ({tally})"
    site = say.site_of(trace, store)
    place = Store(
        int(store["item"]), int(store["group"]), int(store["order"]), site.file, site.line
    )
    return replace(wrong, store=place), say.finding(trace, "wrong_value", text, store)


def first_wrong_in_words(wrong: Comparison) -> tuple[str, str, str, str]:
    """The element, its two values with enough digits to differ, and how many are wrong."""
    first = wrong.first_wrong
    assert first is not None
    for digits in (6, 9, 17):
        got, wanted = (
            str(each).replace("-", "−") if each.dtype.kind in "iu" else number(each, digits)
            for each in (wrong.device[first], wrong.numpy[first])
        )
        if got != wanted:
            break
    if (dtype := wrong.device.dtype).kind in "iu" and not (
        np.iinfo(dtype).min <= wrong.numpy[first].item() <= np.iinfo(dtype).max
    ):
        wanted += f", which {dtype.name} cannot hold"
    tally = f"{wrong.wrong.sum():,} of {count(wrong.wrong.size, 'element')} wrong"
    return f"{wrong.name}{list(first)}", got, wanted, tally


def _unchecked(trace: Trace, comparisons: list[Comparison]) -> list[Finding]:
    covered = {name for each in comparisons for name in trace.names_of(each.buffer)}
    names = [
        name
        for name, after in trace.buffers.items()
        if name not in covered and after.tobytes() != trace.before[name].tobytes()
    ]
    if not names:
        return []
    text = f"The kernel changes {listing(names)}, which the reference does not assign."
    return [Finding("unchecked", trace.origin[1], names[0], text, trace.origin[0])]
