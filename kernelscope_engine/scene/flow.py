"""Turns a recording's moments into actions: loads fill registers, and stores empty them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kernelscope_engine.base.words import count
from kernelscope_engine.scene.launch_panels import Registers, WorkItems
from kernelscope_engine.scene.model import (
    NO_CELL,
    Action,
    Mark,
    Outline,
    Panel,
    Role,
    Write,
    marks_over,
    writes_to,
)
from kernelscope_engine.scene.moments import Moment, lane_elements
from kernelscope_engine.tracing.trace import Trace


class Effect(NamedTuple):
    writes: list[Write]
    marks: list[Mark]  # the first one gives the source line its colour
    caption: str


@dataclass(frozen=True)
class Side:
    """The panel that shows a buffer."""

    panel: Panel
    describe: Callable[[Sequence[int]], str]  # cells, as in "loads 3 values from ..."


class Flow:
    """A subclass says what a watch means, and which registers a store empties."""

    def __init__(
        self, trace: Trace, sides: Mapping[str, Side], registers: Registers, work_items: WorkItems
    ) -> None:
        self.sides, self.registers, self.work_items = sides, registers, work_items
        self.actions: list[Action] = []
        self.captions: list[str] = []
        self.links: list[tuple[int, int]] = []  # a cell, and a cell that it feeds
        self.latest: dict[int, Write] = {}  # by cell
        self.lasting: dict[int, list[Mark]] = {}  # outlines that stay while a work-item runs
        self.event_cells = np.full(trace.events["value"].shape, NO_CELL)
        for name, side in sides.items():
            rows = trace.events["buffer"] == name
            elements = lane_elements(trace.events[rows], side.panel.element_bytes)
            self.event_cells[rows] = side.panel.cells_at(elements)
        self._cells = self.event_cells.tolist()
        self._first_roles = {name: s.panel.roles.ravel().tolist() for name, s in sides.items()}

    def play(self, moments: Sequence[Moment]) -> None:
        show = {"load": self.load, "watch": self.watch, "store": self.store}
        for moment in moments:
            writes, marks, caption = show[moment.site.kind](moment)
            for write in writes:
                self.latest[write.cell] = write
            writes += self.work_items.writes(moment)
            marks += [*self.lasting.get(moment.item, ()), self.work_items.mark(moment)]
            owner = self.registers.owners[moment.item]
            self.actions.append(Action(writes, marks, moment.site.file, moment.site.line, owner))
            self.captions.append(caption)

    def cells(self, moment: Moment) -> list[int]:
        """Those that an access touches in its buffer's panel, lane by lane."""
        cells: list[int] = self._cells[moment.row][: len(moment.values)]
        return cells

    def role_in(self, moment: Moment, cell: int) -> Role:
        """What a cell that `moment` touches holds by now."""
        if cell == NO_CELL:
            return Role.FAULT if moment.out_of_bounds else Role.POISON
        if cell in self.latest:
            return self.latest[cell].role
        role: Role = self._first_roles[moment.buffer][cell - self.sides[moment.buffer].panel.first]
        return role

    def load(self, moment: Moment) -> Effect:
        side, cells, lanes = (
            self.sides[moment.buffer],
            self.cells(moment),
            self.registers.cells(moment),
        )
        writes = [
            Write(lane, value, self.role_in(moment, cell), cell)
            for lane, cell, value in zip(lanes, cells, moment.values, strict=True)
        ]
        marks = marks_over(Outline.LOAD, side.panel, cells)
        marks += self.registers.marks(Outline.LOAD, lanes)
        junk = lanes_that(writes, Role.POISON, "junk from outside the tensor")
        what = f"{count(len(lanes), 'value')} from {side.describe(cells)}"
        return Effect(writes, marks, f"loads {what} into {moment.site.name}{junk}.")

    def watch(self, moment: Moment) -> Effect:
        raise NotImplementedError

    def store(self, moment: Moment) -> Effect:
        raise NotImplementedError

    def set_lanes(
        self,
        moment: Moment,
        lanes: Sequence[int],
        roles: Sequence[Role],
        caption: str,
        sources: Sequence[int] = (),
    ) -> Effect:
        """A watch whose values appear in `lanes`, or travel there from `sources`."""
        writes = list(map(Write, lanes, moment.values, roles, sources or [NO_CELL] * len(lanes)))
        return Effect(writes, self.registers.marks(Outline.CHANGE, lanes), caption)

    def store_lanes(self, moment: Moment, lanes: Sequence[int], caption: str) -> Effect:
        """A store whose values travel from `lanes`."""
        cells = self.cells(moment)
        writes = [
            Write(cell, value, self.latest[lane].role, lane)
            for cell, value, lane in zip(cells, moment.values, lanes, strict=True)
            if cell != NO_CELL
        ]
        marks = marks_over(Outline.STORE, self.sides[moment.buffer].panel, cells)
        return Effect(writes, marks + self.registers.marks(Outline.STORE, lanes), caption)

    def store_values(self, moment: Moment, role: Role, caption: str) -> Effect:
        """A store whose values just appear."""
        cells = self.cells(moment)
        marks = marks_over(Outline.STORE, self.sides[moment.buffer].panel, cells)
        return Effect(writes_to(cells, moment.values, role), marks, caption)

    def lanes(self, moment: Moment, name: str) -> range:
        """The cells of a variable, in this moment's work-item."""
        return self.registers.cells_of(name, moment.item, self.registers.widths[name])

    def held(self, moment: Moment, name: str) -> float:
        """Its first lane's value."""
        return self.latest[self.lanes(moment, name)[0]].value

    def place(self, moment: Moment) -> str:
        return self.sides[moment.buffer].describe(self.cells(moment))


def lanes_that(writes: Sequence[Write], role: Role, what: str) -> str:
    """The end of a caption, such as "; 2 lanes are padding"."""
    number = [write.role for write in writes].count(role)
    if not number:
        return ""
    if number == len(writes):
        return f"; it is {what}" if number == 1 else f"; all are {what}"
    return f"; {count(number, 'lane is', 'lanes are')} {what}"
