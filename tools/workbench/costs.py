"""The cost of each source line, as rows for a page and for a terminal."""

from collections.abc import Sequence

from kernelscope_engine.base.markup import render
from kernelscope_engine.tracing.analysis.cost import LineCost, Machine, line_costs
from kernelscope_engine.tracing.trace import Trace

HEADINGS = ("Line", "Access", "Bytes", "Sub-group accesses", "Each takes", "At best", "Verdict")
_NOTABLE_WASTE = 1.25


def about(machine: Machine) -> str:
    return (
        f"A model, with {machine}. When a sub-group reads or writes global memory, whole segments "
        "move, so neighbouring addresses are cheapest: that is coalescing. In local memory each "
        "bank serves one word in a turn, so words in the same bank must queue: a bank conflict."
    )


def rows(trace: Trace, machine: Machine) -> list[tuple[LineCost, tuple[str, ...]]]:
    return [(cost, _cells(cost, trace.program.file)) for cost in line_costs(trace, machine)]


def _cells(cost: LineCost, main_file: str) -> tuple[str, ...]:
    is_local, each = cost.space == "local", cost.turns / cost.requests
    if cost.waste >= _NOTABLE_WASTE:
        verdict = f"{cost.waste:.3g}-way conflict" if is_local else f"{cost.waste:.3g}× the traffic"
    elif is_local:
        verdict = "no conflict" if cost.waste == 1 else "few conflicts"
    else:
        verdict = "coalesced" if cost.waste == 1 else "nearly coalesced"
    return (
        str(cost.line) if cost.file == main_file else f"{cost.file} {cost.line}",
        f"{cost.kind} {cost.buffer}",
        f"{cost.nbytes:,}",
        f"{cost.requests:,}",
        f"{each:.3g} {'turn' if is_local else 'segment'}{'s' * (each != 1)}",
        f"{cost.fewest_turns / cost.requests:.3g}",
        verdict,
    )


def as_text(trace: Trace, machine: Machine) -> str:
    table: Sequence[Sequence[str]] = [HEADINGS, *(cells for _, cells in rows(trace, machine))]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]
    return "\n".join([f"Cost, with {machine}:", *lines])


def as_html(trace: Trace, machine: Machine) -> str:
    sources = {file: text.split("\n") for file, text in trace.program.files.items()}
    headings = (HEADINGS[0], "Source", *HEADINGS[1:])
    return render(__file__, "table", headings, rows(trace, machine), sources, _NOTABLE_WASTE)
