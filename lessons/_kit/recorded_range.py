"""Keeps a lesson's picture small enough to draw. Every work-group still runs and is checked."""

from kernelscope_engine.base.errors import InputError
from kernelscope_engine.base.words import span
from kernelscope_engine.tracing.trace import Trace

MOST_ANIMATED_VALUES = 16_000
MOST_CELLS_IN_A_PANEL = 250_000


def check_drawable(what: str, cells: int) -> None:
    if cells > MOST_CELLS_IN_A_PANEL:
        raise InputError(
            f"{what} has {cells:,} cells, and this page draws {MOST_CELLS_IN_A_PANEL:,}; "
            "use a smaller size."
        )


def recorded_range(
    first: int, wanted: int, total: int, *, cost_of_all: float, cost_of_one: float
) -> range:
    """`wanted` work-groups from `first`, or all that fit. A cost is a count of values moved."""
    if cost_of_all <= MOST_ANIMATED_VALUES:
        affordable = total
    elif (affordable := int(MOST_ANIMATED_VALUES // cost_of_one)) == 0:
        raise InputError(
            f"One work-group moves {cost_of_one:,.0f} values, and this page animates "
            f"{MOST_ANIMATED_VALUES:,}; make the input smaller."
        )
    # Shrinking a shape must not leave the user with an error about a control they never saw.
    start = first if first < total else max(0, total - (wanted or affordable))
    return range(start, min(total, start + min(wanted or total, affordable)))


def recorded_note(trace: Trace) -> str:
    """Empty if every work-group was recorded."""
    if trace.is_whole:
        return ""
    noun = "group" if len(trace.groups) == 1 else "groups"
    return f"{noun} {span(trace.groups[0], trace.groups[-1])} of {trace.group_count:,} recorded"
