"""Barriers that only some work-items of a group reach."""

from math import prod
from typing import NamedTuple

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.device.launch import Launch
from kernelscope_engine.tracing.findings import sentences as say
from kernelscope_engine.tracing.spans import numbered
from kernelscope_engine.tracing.trace import Finding, Trace, coordinates


class Parting(NamedTuple):
    phase: int  # barriers that the whole group has passed
    group: int


def first_parting(barriers: Array, launch: Launch) -> Parting | None:
    meetings = numbered(barriers["phase"], barriers["group"], *barriers["trail"].T)
    short = np.flatnonzero(np.bincount(meetings)[meetings] < prod(launch.local_size))
    if not len(short):
        return None
    first = barriers[short[np.argmin(meetings[short])]]
    return Parting(int(first["phase"]), int(first["group"]))


def divergence(trace: Trace, parting: Parting) -> Finding:
    barriers, size = trace.barriers, prod(trace.local_size)
    arrivals = barriers[(barriers["phase"] == parting.phase) & (barriers["group"] == parting.group)]
    first = arrivals[0]
    together = arrivals[(arrivals["trail"] == first["trail"]).all(axis=1)]
    lane = int(np.setdiff1d(np.arange(size), together["lane"])[0])
    grid, local = trace.launch.group_grid, trace.local_size
    position = np.multiply(coordinates(parting.group, grid), local) + coordinates(lane, local)
    item = int(np.ravel_multi_index(tuple(position), trace.global_size, order="F"))
    instead, elsewhere = "ends without it", arrivals[arrivals["lane"] == lane]
    if len(elsewhere) and elsewhere[0]["site"] == first["site"]:
        way = _parting_way(trace, first["trail"], elsewhere[0]["trail"])
        instead = f"comes to it {way}"
    elif len(elsewhere):
        there = say.line_seen_from(say.site_of(trace, elsewhere[0]), say.site_of(trace, first))
        instead = f"waits at another, on {there}"
    text = (
        trace.say(f"only {len(together)} of the {size} work-items of ")
        + f"{trace.group_name(parting.group)} reach this {trace.say('barrier')}; "
        f"{say.who(trace, first)} waits here, but {trace.item_name(item)} {instead}"
    )
    return say.finding(trace, "barrier_divergence", text, first, *elsewhere)


def _parting_way(trace: Trace, ours: Array, theirs: Array) -> str:
    """How two trails to one site differ."""
    at = 0
    while ours[at] == theirs[at]:
        is_loop = trace.sites[ours[at]].kind == "loop"
        if is_loop and ours[at + 1] != theirs[at + 1]:
            return f"in another turn of the loop on line {trace.sites[ours[at]].line}"
        at += 1 + is_loop
    return "through another call"
