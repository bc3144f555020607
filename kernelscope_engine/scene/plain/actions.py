"""Turns any recording's moments into actions.

A stored value travels from a register only if every store of that site repeats a value that its
work-item holds. Otherwise it was computed, and just appears.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from kernelscope_engine.base.words import number
from kernelscope_engine.scene.flow import Effect
from kernelscope_engine.scene.launch_panels import Registers, WorkItems
from kernelscope_engine.scene.model import NO_CELL, Action, Outline, Role, Write, marks_over
from kernelscope_engine.scene.moments import Moment
from kernelscope_engine.scene.plain.buffers import BufferView
from kernelscope_engine.scene.plain.warp import WarpLanes
from kernelscope_engine.tracing.findings.sentences import VERBS
from kernelscope_engine.tracing.sites import ASYNC_COPY, WARP_STEPS
from kernelscope_engine.tracing.trace import Trace

_MOST_QUOTED = 4


class PlainFlow:
    def __init__(
        self,
        trace: Trace,
        views: Mapping[str, BufferView],
        registers: Registers,
        shown: Sequence[str],
        work_items: WorkItems | None,
        warp: WarpLanes | None,
    ) -> None:
        """`shown` names the registers that have a row."""
        self._trace, self._views, self._registers = trace, views, registers
        self._shown, self._work_items, self._warp = set(shown), work_items, warp
        self._faulty = {step for finding in trace.findings for step in finding.steps}
        self._raw = trace.events["raw"]
        # Per work-item and value: where it was last put, and which global cell it came from.
        self._held: dict[int, dict[float, tuple[int, int]]] = defaultdict(dict)
        self._local: dict[int, int] = {}  # cells that this group filled, and from where
        self._copying: set[int] = set()
        self.actions: list[Action] = []
        self.captions: list[str] = []
        self.links: list[tuple[int, int]] = []

    def play(self, moments: Sequence[Moment]) -> None:
        self._copying, group = _copying_sites(moments), -1
        for moment in moments:
            writes: list[Write] = []
            if moment.group != group:  # each has its own local memory
                writes = [Write(cell, np.nan, Role.EMPTY) for cell in self._local]
                group, self._local = moment.group, {}
            effect = self._effect(moment)
            writes, marks = writes + effect.writes, effect.marks
            if self._work_items:
                writes += self._work_items.writes(moment)
                marks.append(self._work_items.mark(moment))
            owner = self._registers.owners[moment.item]
            self.actions.append(Action(writes, marks, moment.site.file, moment.site.line, owner))
            self.captions.append(effect.caption)

    def _effect(self, moment: Moment) -> Effect:
        site = moment.site
        if site.kind == "barrier":
            return Effect([], [], self._trace.say(f"waits at the barrier on line {site.line}."))
        if self._warp and site.kind in WARP_STEPS:
            effect = self._warp.effect(moment)
            if lanes := self._lanes(moment):  # an offer tells what its variable has become
                effect.writes.append(Write(lanes[0], moment.values[0], Role.DATA))
            return effect
        if site.kind == "watch":
            lanes = self._lanes(moment)
            self._held[moment.item] |= {
                value: (lane, NO_CELL) for value, lane in zip(moment.values, lanes, strict=False)
            }
            writes = list(map(Write, lanes, moment.values, [Role.DATA] * len(lanes)))
            marks = self._registers.marks(Outline.CHANGE, lanes)
            return Effect(writes, marks, f"sets {site.name} to {_quoted(moment)}.")
        if moment.buffer not in self._views:
            return Effect([], [], f"{VERBS[site.kind]} through a pointer that leads to no buffer.")
        view = self._views[moment.buffer]
        elements = view.elements(moment)
        cells = [view.cell(element) for element in elements]
        is_load = site.kind == "load"
        writes = (self._load if is_load else self._store)(moment, view, elements)
        outline = Outline.LOAD if is_load else Outline.STORE
        marks = [m for p in view.panels for m in marks_over(outline, p, filter(p.holds, cells))]
        marks += self._registers.marks(outline, self._lanes(moment))
        place, values = view.named(moment.buffer, elements), _quoted(moment)
        caption = {
            "load": f"loads {values} from {place}",
            "store": f"stores {values} to {place}",
            "atomic": f"atomically updates {place} to {values}",
        }[site.kind]
        outside = ", outside the buffer" if moment.out_of_bounds else ""
        return Effect(writes, marks, f"{caption}{outside}.")

    def _lanes(self, moment: Moment) -> Sequence[int]:
        return self._registers.cells(moment) if moment.site.name in self._shown else ()

    def _role(self, moment: Moment, is_inside: bool) -> Role:
        is_named = not moment.out_of_bounds and (moment.item, moment.order) in self._faulty
        return Role.DATA if is_inside and not is_named else Role.FAULT

    def _load(self, moment: Moment, view: BufferView, elements: list[int]) -> list[Write]:
        writes = [Write(view.cell(e), np.nan, Role.FAULT) for e in elements if not view.holds(e)]
        if view.memory.is_declared and view.memory.space == "constant":  # known only by its loads
            view.apply(moment, self._raw[moment.row])
            inside = filter(view.holds, elements)
            writes += [Write(view.cell(e), float(view.values[e]), Role.DATA) for e in inside]
        lanes = self._lanes(moment)
        for lane, (at, value) in enumerate(zip(moment.lane_offsets, moment.values, strict=False)):
            element = at // view.dtype.itemsize
            cell = view.cell(element)
            origin = self._local.get(cell, NO_CELL) if view.memory.space == "local" else cell
            self._held[moment.item][value] = lanes[lane] if lanes else cell, origin
            if lanes:
                writes.append(
                    Write(lanes[lane], value, self._role(moment, view.holds(element)), cell)
                )
        return [write for write in writes if write.cell != NO_CELL]

    def _store(self, moment: Moment, view: BufferView, elements: list[int]) -> list[Write]:
        view.apply(moment, self._raw[moment.row])
        is_copy = moment.site_number in self._copying and len(elements) == len(moment.values)
        writes = []
        for lane, element in enumerate(elements):
            if (cell := view.cell(element)) == NO_CELL:
                continue
            held = self._held[moment.item].get(moment.values[lane]) if is_copy else None
            source, origin = held or (NO_CELL, NO_CELL)
            is_inside = view.holds(element)
            value = float(view.values[element]) if is_inside else np.nan
            writes.append(Write(cell, value, self._role(moment, is_inside), source))
            if view.memory.space == "local" and is_inside:
                self._local[cell] = origin
            elif origin != NO_CELL and not view.panel.holds(origin):
                self.links.append((origin, cell))
        return writes


def _copying_sites(moments: Sequence[Moment]) -> set[int]:
    held: dict[int, set[float]] = defaultdict(set)
    stores, computing = set(), set()
    for moment in moments:
        if moment.site.kind in ("load", "watch"):
            held[moment.item].update(moment.values)
        elif moment.site.kind == "store":
            stores.add(moment.site_number)
            numbers = {value for value in moment.values if value == value}  # NaN equals nothing
            if moment.site.name != ASYNC_COPY and not numbers <= held[moment.item]:
                computing.add(moment.site_number)
    return stores - computing


def _quoted(moment: Moment) -> str:
    values = moment.values
    if not 1 <= len(values) <= _MOST_QUOTED:
        return f"{len(values)} values" if values else "a struct"
    text = ", ".join(number(value, 4) for value in values)
    return f"({text})" if len(values) > 1 else text
