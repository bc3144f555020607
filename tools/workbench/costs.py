"""The cost of each source line, as rows for a page and for a terminal."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from kernelscope_engine.base.dialect import Language, worded
from kernelscope_engine.base.markup import render
from kernelscope_engine.base.words import count, listing
from kernelscope_engine.tracing.cost.lines import LineCost
from kernelscope_engine.tracing.cost.profiles import Profile
from kernelscope_engine.tracing.trace import Trace

HEADINGS = (
    "Line",
    "Access",
    "Requests",
    "Lanes active",
    "Divergence",
    "Each takes",
    "At best",
    "Memory",
)
NOTABLE_WASTE = 1.25


class Verdict(NamedTuple):
    text: str
    tone: Literal["lean", "fair", "wasteful"]


def about(model: Profile, language: Language = "opencl") -> str:
    return worded(
        f"**A model,** with {model}. {model.basis} A *request* is one access by a sub-group in "
        "lock-step; lanes that took another branch sit it out. It is *divergent* if the active "
        f"lanes would fit into fewer sub-groups. Global memory moves whole {model.segment}s, so "
        "neighbouring addresses are cheapest: that is *coalescing*. In local memory each bank "
        "serves one word in a turn, so words in one bank must queue: a *bank conflict*. Accesses "
        "count as they are written, with no cache; a compiler may split or merge them.",
        language,
    )


def _cells(cost: LineCost, main_file: str, model: Profile) -> list[str | Verdict]:
    each, is_traffic = cost.turns / cost.requests, _is_traffic(cost, model)
    return [
        str(cost.line) if cost.file == main_file else f"{cost.file} {cost.line}",
        f"{cost.kind} {cost.buffer}",
        f"{cost.requests:,}",
        f"{cost.active_lanes:.3g} of {(cost.active + cost.idle) / cost.requests:.3g}",
        _lanes_verdict(cost),
        f"{each:.3g} {model.segment if is_traffic else 'turn'}{'s' * (each != 1)}",
        f"{cost.fewest_turns / cost.requests:.3g}",
        _memory_verdict(cost, is_traffic),
    ]


def _is_traffic(cost: LineCost, model: Profile) -> bool:
    """Whether each turn is a segment of its own, and not a place in a queue."""
    if cost.space == "constant":
        return not model.has_constant_cache
    return cost.space == "global" and cost.turns == cost.segments


def _lanes_verdict(cost: LineCost) -> Verdict:
    if (spread := cost.requests / cost.fewest_requests) >= NOTABLE_WASTE:
        return Verdict(f"{spread:.3g}× the requests", "wasteful")
    if cost.idle:
        share = round(100 * cost.idle / (cost.active + cost.idle))
        return Verdict(f"{min(max(share, 1), 99)}% idle", "fair")
    return Verdict("none", "lean")


def _memory_verdict(cost: LineCost, is_traffic: bool) -> Verdict:
    times, is_even = f"{cost.waste:.3g}", cost.waste == 1
    if is_traffic:
        bad, good = f"{times}× the traffic", "coalesced" if is_even else "nearly coalesced"
    elif cost.kind == "atomic":
        bad, good = f"queued: {times}× the turns", "no queue" if is_even else "short queues"
    elif cost.space == "constant":
        bad, good = f"queued: {times} addresses", "broadcast" if is_even else "mostly broadcast"
    else:
        bad, good = f"{times}-way conflict", "no conflict" if is_even else "few conflicts"
    return Verdict(bad, "wasteful") if cost.waste >= NOTABLE_WASTE else Verdict(good, "lean")


def totals(costs: Sequence[LineCost], model: Profile) -> str:
    if not costs:
        return "No access was recorded."
    requests, active, idle, nbytes = (
        sum(getattr(each, name) for each in costs)
        for name in ("requests", "active", "idle", "nbytes")
    )
    parts = []
    for space in ("global", "local", "constant"):
        if own := [each for each in costs if each.space == space]:
            unit = model.segment if all(_is_traffic(each, model) for each in own) else "turn"
            turns, fewest = sum(e.turns for e in own), sum(e.fewest_turns for e in own)
            parts.append(f"{count(turns, unit)} of {space} memory (at best {fewest:,})")
    return (
        f"In all: {count(requests, 'request')} for {count(nbytes, 'byte')}, with "
        f"{100 * active // (active + idle)}% of their lanes active. They take {listing(parts)}."
    )


def as_text(trace: Trace, model: Profile) -> str:
    costs = trace.costs(model)
    rows = (_cells(cost, trace.program.file, model) for cost in costs)
    table = [[*HEADINGS], *([c if isinstance(c, str) else c.text for c in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]
    heading = trace.say(f"Cost by a model ({model.title}), with {model}:")
    return "\n".join([heading, *lines, trace.say(totals(costs, model))])


def as_html(trace: Trace, model: Profile) -> str:
    costs, sources = trace.costs(model), {f: t.split("\n") for f, t in trace.program.files.items()}
    rows = [(sources[c.file][c.line - 1], _cells(c, trace.program.file, model)) for c in costs]
    headings = HEADINGS[0], "Source", *HEADINGS[1:]
    return render(__file__, "table", headings, rows, trace.say(totals(costs, model)))
