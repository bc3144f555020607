"""Follows each value of a copy kernel from its load, through a register, to its store.

Addresses and values come from the recording, and identities from the measured origins.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kernelscope.tracing.origins import NOT_COPIED, Origins
from kernelscope.tracing.trace import Trace
from kernelscope.view.launch_panels import Registers, WorkItems
from kernelscope.view.moments import Moment, lane_elements
from kernelscope.view.scene import NO_CELL, Action, Mark, Outline, Panel, Role, Write, marks_over
from kernelscope.words import count, listing

Effect = tuple[list[Write], list[Mark], str]  # and its caption


@dataclass(frozen=True)
class Side:
    """The buffer that is read, or the one that is written."""

    panel: Panel
    describe: Callable[[Sequence[int]], str]  # cells, as in "loads 3 values from ..."


class Window(NamedTuple):
    """A watch that says where a work-item reads. Its outline stays while the work-item runs."""

    watch: str
    place: Callable[[Moment], tuple[Mark, str]]


class _Held(NamedTuple):
    origin: int
    role: Role
    value: float


class CopyFlow:
    def __init__(
        self,
        trace: Trace,
        moments: Sequence[Moment],
        origins: Origins,
        source: Side,
        target: Side,
        registers: Registers,
        work_items: WorkItems,
        window: Window | None = None,
    ) -> None:
        self._source, self._target, self._registers = source, target, registers
        self._source_roles = source.panel.roles.ravel().tolist()
        elements = lane_elements(trace.events, source.panel.element_bytes)
        is_store = trace.events["is_store"][:, None]
        cells = np.where(is_store, target.panel.cells_at(elements), source.panel.cells_at(elements))
        self._cells = cells.tolist()
        self._event_origins = origins.events[:, : cells.shape[1]].tolist()
        self._watch_origins = origins.watches.tolist()

        came_from = source.panel.cells_at(origins.events[:, : cells.shape[1]])
        linked = is_store & (cells != NO_CELL) & (came_from != NO_CELL)
        self.links = np.unique(np.stack([came_from[linked], cells[linked]], axis=1), axis=0)

        self.actions: list[Action] = []
        self.captions: list[str] = []
        self._held: dict[int, dict[int, _Held]] = {}  # by work-item, then by register cell
        windows: dict[int, list[Mark]] = {}
        for moment in moments:
            if window and moment.site.kind == "watch" and moment.site.name == window.watch:
                mark, caption = window.place(moment)
                windows[moment.item] = [mark]
                writes: list[Write] = []
                marks: list[Mark] = []
            else:
                writes, marks, caption = self._effect(moment)
            writes += work_items.writes(moment)
            marks += [*windows.get(moment.item, ()), work_items.mark(moment)]
            owner = registers.owners[moment.item]
            self.actions.append(Action(writes, marks, moment.site.file, moment.site.line, owner))
            self.captions.append(caption)

    def _effect(self, moment: Moment) -> Effect:
        held = self._held.setdefault(moment.item, {})
        show = {"load": self._load, "watch": self._watch, "store": self._store}[moment.site.kind]
        return show(moment, held)

    def _load(self, moment: Moment, held: dict[int, _Held]) -> Effect:
        lanes = self._registers.cells(moment)
        cells = self._cells[moment.row][: len(lanes)]
        writes = []
        for lane, cell, value, origin in zip(
            lanes, cells, moment.values, self._event_origins[moment.row], strict=False
        ):
            if cell != NO_CELL:
                role = self._source_roles[cell - self._source.panel.first]
            else:
                role = Role.FAULT if moment.out_of_bounds else Role.POISON
            held[lane] = _Held(origin, role, value)
            writes.append(Write(lane, value, role, cell))
        marks = marks_over(Outline.LOAD, self._source.panel, cells)
        marks.append(Mark(Outline.LOAD, lanes[0], 1, len(lanes)))
        junk = _lanes_that(writes, Role.POISON, "junk from outside the tensor")
        caption = (
            f"loads {count(len(lanes), 'value')} from {self._source.describe(cells)} "
            f"into {moment.site.name}{junk}."
        )
        return writes, marks, caption

    def _watch(self, moment: Moment, held: dict[int, _Held]) -> Effect:
        lanes, name = self._registers.cells(moment), moment.site.name
        writes, masked, repeated = [], [], []
        for number, (lane, value) in enumerate(zip(lanes, moment.values, strict=True)):
            origin, before = self._watch_origins[moment.row][number], held.get(lane)
            if origin == NOT_COPIED:
                was_junk = before is not None and before.role == Role.POISON
                writes.append(Write(lane, value, Role.PADDING, lane if was_junk else NO_CELL))
                masked.append(number)
            elif before is None or before.origin != origin:
                giver = _holder(held, origin, value)
                role = held[giver].role if giver != NO_CELL else Role.DATA
                writes.append(Write(lane, value, role, giver))
                repeated.append(number)
            else:
                continue
            held[lane] = _Held(origin, writes[-1].role, value)
        if masked and len(lanes) == 1:
            caption = f"is outside the image, so it sets {name} to the padding, {value:g}."
        elif masked:
            caption = f"masks {_numbered(masked)} of {name} with the padding, {writes[0].value:g}."
        elif repeated:
            caption = f"overwrites {_numbered(repeated)} of {name} with a lane that is inside."
        else:
            caption = f"keeps {name} as it is: all of it lies inside the image."
        changed = [write.cell for write in writes] or lanes
        return writes, marks_over(Outline.CHANGE, self._registers.panel, changed), caption

    def _store(self, moment: Moment, held: dict[int, _Held]) -> Effect:
        cells = self._cells[moment.row][: len(moment.values)]
        writes = []
        for cell, value, origin in zip(
            cells, moment.values, self._event_origins[moment.row], strict=False
        ):
            lane = _holder(held, origin, value)
            if lane != NO_CELL:
                role = held.pop(lane).role
            else:
                role = Role.CONSTANT if origin == NOT_COPIED else Role.DATA
            if cell != NO_CELL:
                writes.append(Write(cell, value, role, lane))
        marks = marks_over(Outline.STORE, self._target.panel, cells)
        marks += marks_over(Outline.STORE, self._registers.panel, [w.source for w in writes])
        if [write.role for write in writes] == [Role.CONSTANT]:
            what = f"the constant {writes[0].value:g}"
        else:
            what = f"{len(cells)} values at once" if len(cells) > 1 else "1 value"
        padding = _lanes_that(writes, Role.PADDING, "padding")
        return writes, marks, f"stores {what} to {self._target.describe(cells)}{padding}."


def _holder(held: dict[int, _Held], origin: int, value: float) -> int:
    """The first register cell that has this element, or this constant, and is not yet stored."""
    for cell, each in held.items():
        if each.origin == origin and (origin != NOT_COPIED or each.value == value):
            return cell
    return NO_CELL


def _lanes_that(writes: Sequence[Write], role: Role, what: str) -> str:
    number = [write.role for write in writes].count(role)
    if not number:
        return ""
    if number == len(writes):
        return f"; it is {what}" if number == 1 else f"; all are {what}"
    return f"; {count(number, 'lane is', 'lanes are')} {what}"


def _numbered(lanes: Sequence[int]) -> str:
    return f"{'lane' if len(lanes) == 1 else 'lanes'} {listing(lanes)}"
