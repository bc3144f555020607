"""Keeps a lesson's picture small enough to draw. Every work-group still runs and is checked."""

from math import prod
from typing import Any

from kernelscope_engine.base.errors import InputError
from kernelscope_engine.base.words import span
from kernelscope_engine.device.launch import Size, blocks
from lessons._kit.showing import Showing

MOST_ANIMATED_VALUES = 16_000
MOST_CELLS_IN_A_PANEL = 250_000


def check_drawable(what: str, cells: int) -> None:
    if cells > MOST_CELLS_IN_A_PANEL:
        raise InputError(
            f"{what} has {cells:,} cells, and this page draws {MOST_CELLS_IN_A_PANEL:,}; "
            "use a smaller size."
        )


def check_matrix(cells: int, most: int, what_to_shrink: str) -> None:
    """For im2col's, of which only a part is drawn."""
    if cells > most:
        raise InputError(
            f"The matrix would have {cells:,} cells, and this page takes {most:,}; "
            f"use a smaller {what_to_shrink}, or a larger stride."
        )


def recorded_range(s: Any, values: int, items: Size, group: Size = (1,)) -> range | None:
    """The work-groups that `s.first_group` and `s.groups` ask for, as far as they can be animated.

    The launch moves so many `values` in all, with so many busy `items`. None stands for all.
    """
    total = prod(map(blocks, items, group))
    check_drawable("The launch, rounded up to whole work-groups,", total * prod(group))
    of_one = values / prod(items) * prod(map(min, items, group))
    affordable = total if values <= MOST_ANIMATED_VALUES else int(MOST_ANIMATED_VALUES // of_one)
    if not affordable:
        raise InputError(
            f"One work-group moves {of_one:,.0f} values, and this page animates "
            f"{MOST_ANIMATED_VALUES:,}; make the input smaller."
        )
    # Shrinking a shape must not leave the user with an error about a control they never saw.
    start = s.first_group if s.first_group < total else max(0, total - (s.groups or affordable))
    chosen = range(start, min(total, start + min(s.groups or total, affordable)))
    return chosen if len(chosen) < total else None


def recorded_note(s: object, r: Showing) -> str:
    """Empty if every work-group was recorded, or if the lesson offers no choice of them."""
    trace = r.trace
    if trace.is_whole or not hasattr(s, "first_group"):
        return ""
    noun = "group" if len(trace.groups) == 1 else "groups"
    return f"{noun} {span(trace.groups[0], trace.groups[-1])} of {trace.group_count:,} recorded"
