"""The lanes of the running warp: what each offers to a shuffle or a vote, and what it gets."""

from collections.abc import Sequence

import numpy as np

from kernelscope_engine.base.words import labels, number
from kernelscope_engine.scene.flow import Effect
from kernelscope_engine.scene.model import (
    Board,
    Mark,
    Outline,
    Panel,
    Role,
    Track,
    Write,
    value_range,
)
from kernelscope_engine.scene.moments import Moment
from kernelscope_engine.tracing.cost.requests import requests_of
from kernelscope_engine.tracing.sites import WARP_SIZE, WARP_STEPS
from kernelscope_engine.tracing.trace import Trace

_COLUMNS = "offers", "", "", "gets"  # the gap is for the arrows
OUTLINES = {Outline.LOAD: "read", Outline.STORE: "written"}  # a shuffle is no load or store
LEGEND = {Role.CONSTANT: "keeps its own value"}


def has_warp_steps(trace: Trace) -> bool:
    return any(trace.sites[site].kind in WARP_STEPS for site in np.unique(trace.watches["site"]))


def first_exchange(track: Track, moments: Sequence[Moment]) -> int:
    """The steps up to the first in which lanes get something."""
    kinds = (moments[step.actions[0]].site.kind for step in track.steps)
    return next((n for n, kind in enumerate(kinds, 1) if kind in ("shuffle", "vote")), 1)


class WarpLanes:
    def __init__(self, board: Board, trace: Trace) -> None:
        self._sites = trace.sites
        self._steps = steps = trace.watches
        # Each call starts with a clean picture, which its lowest lane makes.
        self._firsts = set(np.unique(requests_of(steps, WARP_SIZE), return_index=True)[1].tolist())
        roles = np.full((1, WARP_SIZE, len(_COLUMNS)), Role.ABSENT)
        roles[..., [0, -1]] = Role.EMPTY
        is_offer = np.array([site.kind == "offer" for site in trace.sites])[steps["site"]]
        self.panel = board.add(
            Panel(
                title="Warp",
                note="a row for each lane, or thread",
                weight=6,
                values=np.full(roles.shape, np.nan),
                roles=roles,
                scale=value_range(steps["value"][is_offer]),
                row_labels=labels(range(WARP_SIZE)),
                column_labels=_COLUMNS,
                aspect=2.8,
                hover={Role.DATA: "Lane {row} {column} {value}"},
            )
        )
        self._offers, self._gets = (
            self.panel.cells[n :: len(_COLUMNS)] for n in (0, len(_COLUMNS) - 1)
        )

    def effect(self, moment: Moment) -> Effect:
        lane, (value,), name = moment.lane % WARP_SIZE, moment.values, moment.site.name
        offer, got, text = self._offers[lane], self._gets[lane], number(value, 4)
        if moment.site.kind == "offer":
            stale = [*self._offers, *self._gets] if moment.row in self._firsts else [got]
            writes = [Write(cell, np.nan, Role.EMPTY) for cell in stale if cell != offer]
            writes += [*self._wanted_next(moment), Write(offer, value, Role.DATA)]
            caption = f"is lane {lane} of its warp, and offers {f'{name} = ' * bool(name)}{text}."
            return Effect(writes, [Mark(Outline.CHANGE, offer)], caption)
        if moment.site.kind == "vote":
            if name == "__ballot_sync":  # too long for a cell, so each shows its own bit
                text, value = f"{int(value):#010x}, a bit for each lane,", int(value) >> lane & 1
            caption = f"gets {text} from {name}."
            return Effect(
                [Write(got, value, Role.DATA, offer)], [Mark(Outline.STORE, got)], caption
            )
        source, marks = int(self._steps["source"][moment.row]), [Mark(Outline.STORE, got)]
        if source < 0:
            caption = f"reads lane {~source}, which takes no part, so the value is undefined."
            return Effect([Write(got, np.nan, Role.FAULT)], marks, caption)
        if source == lane:
            caption = f"is lane {lane} of its warp, and keeps its own {text}."
            return Effect([Write(got, value, Role.CONSTANT)], [], caption)
        caption = f"is lane {lane} of its warp, and gets {text} from lane {source}."
        writes = [Write(got, value, Role.DATA, self._offers[source])]
        return Effect(writes, [Mark(Outline.LOAD, self._offers[source]), *marks], caption)

    def _wanted_next(self, offer: Moment) -> list[Write]:
        """Threads may be played one at a time, so one also shows the offer that it will take."""
        for row in self._steps[offer.row + 1 :][:1]:
            if self._sites[row["site"]].kind == "shuffle" and row["source"] >= 0:
                return [Write(self._offers[row["source"]], float(row["value"][0]), Role.DATA)]
        return []
