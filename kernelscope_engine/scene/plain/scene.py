"""Lays any recording out: its buffers, its registers and its work-items."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import prod

import numpy as np

from kernelscope_engine.scene.arrangement import Part, arrange, beside, in_lines
from kernelscope_engine.scene.facts import access_facts
from kernelscope_engine.scene.launch_panels import Registers, WorkItems
from kernelscope_engine.scene.model import Board, Fact, Panel, Remark, Role, Scene, value_range
from kernelscope_engine.scene.moments import moments_of, with_halves_decoded
from kernelscope_engine.scene.plain.actions import PlainFlow
from kernelscope_engine.scene.plain.buffers import BufferView
from kernelscope_engine.scene.plain.excerpt import excerpt
from kernelscope_engine.scene.plain.warp import (
    LEGEND,
    OUTLINES,
    WarpLanes,
    first_exchange,
    has_warp_steps,
)
from kernelscope_engine.scene.remarks import remarks_of
from kernelscope_engine.scene.tracks import Tracks, costs_by_event
from kernelscope_engine.tracing.cost.profiles import NVIDIA, Profile
from kernelscope_engine.tracing.cost.requests import lanes_offered, requests_of
from kernelscope_engine.tracing.findings.ordering import distinct_memories
from kernelscope_engine.tracing.sites import ASYNC_COPY, COMPARE_AND_SWAP, EXCHANGE, Site
from kernelscope_engine.tracing.trace import Trace

_MOST_REGISTERS = 8
_MOST_WORK_ITEMS = 16_384


def plain_scene(
    whole: Trace, model: Profile = NVIDIA, by_bank: bool = False, part: int | None = None
) -> tuple[Scene, str]:
    """The scene, and a note on what it leaves out.

    With `by_bank`, local memory is drawn a bank to a column, and the scene opens in lock-step.
    `part` counts those of `parts_of`.
    """
    banks = model.banks * by_bank
    shown = excerpt(replace(whole, sites=tuple(_named(whole.sites))), part)
    trace = shown.trace
    moments, board = moments_of(trace, with_barriers=True), Board()
    used = {*trace.before, *np.unique(trace.events["buffer"]), *np.unique(shown.earlier["buffer"])}
    drawn = [BufferView(board, shown, m, banks) for m in distinct_memories(trace) if m.name in used]
    views = {name: view for view in drawn for name in trace.names_of(view.memory.name)}
    parts: list[Part] = [beside(*view.panels) for view in drawn]

    registers = Registers(board, trace, moments)
    nameless = "", ASYNC_COPY, COMPARE_AND_SWAP, EXCHANGE
    names = [n for n, lanes in registers.widths.items() if lanes and n not in nameless]
    names = [] if banks else names[:_MOST_REGISTERS]  # a sub-group's would crowd the banks out
    if names:
        weight = sum(registers.widths[name] for name in names) / 25
        scale = value_range(with_halves_decoded(trace, trace.events)["value"])
        parts.append(registers.add_rows(names, scale, weight=weight))
    items, launched = None, prod(trace.global_size)
    if launched <= _MOST_WORK_ITEMS:
        weight = min(launched, 1024) ** 0.8 / 100
        items = WorkItems(board, trace, moments, weight, True, shown.cut_short, shown.finished)
        parts.append(items.panel)
    if not parts:
        nothing = np.full((1, 1, 1), np.nan), np.full((1, 1, 1), Role.EMPTY)
        parts.append(board.add(Panel(title="No buffer", values=nothing[0], roles=nothing[1])))

    warp = WarpLanes(board, trace) if has_warp_steps(trace) else None
    layouts = [beside(warp.panel, each) if warp else each for each in in_lines(parts)]

    flow = PlainFlow(trace, views, registers, names, items, warp)
    flow.play(moments)
    findings = remarks_of(trace.findings, moments)
    stores = [
        index for index, moment in enumerate(moments) if moment.site.kind in ("store", "atomic")
    ]
    openings = [*(a for each in findings for a in each.actions), *stores[len(stores) * 3 // 5 :]]
    tracks = Tracks(trace, moments, has_banks=True).all_four(flow.captions, model)
    opening = openings[0] + 1 if openings else len(moments)
    facts = [*access_facts(whole), _lanes_active(whole, model)] if len(whole.events) else []
    if banks:
        tracks.insert(0, tracks.pop(1))
        costs = costs_by_event(trace, model)
        firsts = (moments[step.actions[0]] for step in tracks[0].steps)
        turns = [costs[each.row].turns if each.site.space == "local" else 0 for each in firsts]
        opening = len(turns) - turns[::-1].index(max(turns))
        facts.append(Fact(trace.say(f"turns in local memory, with {banks} banks"), sum(turns)))
    elif warp and not findings:  # lanes trade values only together
        tracks.insert(0, tracks.pop(1))
        opening = first_exchange(tracks[0], moments)
    warnings = [Remark("Part of the run", shown.warning, is_note=True)] if shown.warning else []
    elsewhere = {Role.UNRECORDED: "in another part"} if whole.is_whole else {}
    scene = Scene(
        description=f"The buffers, registers and {trace.say('work-items')} of {trace.kernel}.",
        panels=board.panels,
        boxes=arrange(*layouts),
        actions=flow.actions,
        tracks=tracks,
        sources=trace.program.files,
        language=trace.program.language,
        links=np.array(sorted(set(flow.links)), np.int32).reshape(-1, 2),
        facts=facts,
        findings=[*findings, *warnings, *remarks_of(trace.notes, moments)],
        legend={Role.POISON: "outside the buffer", **LEGEND, **elsewhere},
        outline_names=OUTLINES if warp else {},
        opening=opening,
    )
    return scene, shown.note


def _lanes_active(trace: Trace, model: Profile) -> Fact:
    requests = requests_of(trace.events, model.width)
    offered = lanes_offered(trace.events, requests, model.width, prod(trace.local_size))
    return Fact("of lanes active in an access", 100 * len(requests) / offered, "%")


def _named(sites: Sequence[Site]) -> Iterator[Site]:
    """A load that fills no variable is called after its line."""
    seen: Counter[int] = Counter()
    for site in sites:
        if site.kind == "load" and not site.name and not site.is_check:
            seen[site.line] += 1
            nth = f" #{seen[site.line]}" if seen[site.line] > 1 else ""
            site = replace(site, name=f"line {site.line}{nth}")
        is_long = len(site.name) > 14 and site.kind not in ("atomic", "shuffle", "vote")
        yield replace(site, name=f"{site.name[:13]}…") if is_long else site
