"""Follows conv3x3: staged rows, the sliding 16-byte window, the sums and the scalar tail."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

from kernelscope_engine.base.words import number
from kernelscope_engine.scene.flow import Effect, Side
from kernelscope_engine.scene.launch_panels import Registers, WorkItems
from kernelscope_engine.scene.model import Mark, Outline, Role, Write, marks_over
from kernelscope_engine.scene.moments import Moment
from kernelscope_engine.scene.staging_flow import StagingFlow
from kernelscope_engine.tracing.trace import Trace
from ops.lanes.halves import F16

LANES = F16.lanes
_OPERANDS = ("left", "cur", "right")  # in the order of the kernel's multiply-adds
_PAIRS = {"left": ("prev", "cur"), "right": ("cur", "next")}


class ConvFlow(StagingFlow):
    def __init__(
        self,
        trace: Trace,
        moments: Sequence[Moment],
        sides: Mapping[str, Side],
        registers: Registers,
        work_items: WorkItems,
    ) -> None:
        super().__init__(trace, sides, registers, work_items)
        offsets = trace.watches[trace.watches["name"] == "n"]
        # alignvec watches its byte offset just before its result is watched.
        self._offsets = {(w["item"], w["order"] + 1): int(w["value"][0]) for w in offsets}
        self._turns = trace.events["iteration"].tolist()
        self._windows: dict[tuple[int, str], Mark] = {}
        self._added: dict[int, int] = defaultdict(int)  # multiply-adds, by work-item
        self._terms: dict[int, list[int]] = defaultdict(list)  # inputs, by accumulator cell
        self._tap: dict[int, tuple[int, int]] = {}  # a tail's turn and middle column, by work-item
        self._tail_terms: dict[tuple[int, int], list[int]] = defaultdict(list)
        self.accumulator_links: list[tuple[int, int]] = []
        self._group = -1
        self.play(moments)

    def copy_number(self, moment: Moment, cell: int) -> int:
        panel = self.sides[moment.buffer].panel
        return (cell - panel.first) // panel.shape[2] if moment.buffer == "staged" else 0

    def load(self, moment: Moment) -> Effect:
        effect, turn = super().load(moment), self._turns[moment.row]
        if moment.site.name == "pixel":
            column = self.sides["staged"].panel.position(self.cells(moment)[0])[2]
            self._tap[moment.item] = turn, column + 1 - turn % 3
        if moment.site.name in ("pixel", "weight"):
            self.join_beat(moment, ("tap", turn), "")
            return effect
        if moment.site.name == "cur":
            self._windows[moment.item, "cur"] = Mark(
                Outline.WINDOW, effect.writes[0].cell, 1, LANES
            )
            effect.marks.append(self._windows[moment.item, "cur"])
        caption = "loads prev, cur and next, three aligned vectors, and the row's three weights."
        self.join_beat(moment, ("loads", turn), caption)
        return effect

    def watch(self, moment: Moment) -> Effect:
        name = moment.site.name
        return {"acc": self._add, "sum": self._add_one}.get(name, self._align)(moment)

    def put(self, moment: Moment) -> Effect:
        if moment.buffer == "staged":
            return self._clear(moment)
        return self._put_tail(moment) if len(moment.values) == 1 else self._put_vector(moment)

    def _clear(self, moment: Moment) -> Effect:
        cells = self.cells(moment)
        self.ancestors.update(dict.fromkeys(cells, ()))
        caption = "zeroes the staged rows. What is not copied over is the border."
        self.join_beat(moment, "clear", caption, by_group=True)
        writes = [
            Write(cell, value, Role.PADDING)
            for cell, value in zip(cells, moment.values, strict=True)
        ]
        if moment.group != self._group:  # a new work-group has new local memory
            self._group, line = moment.group, self.sides["line"].panel
            writes += (Write(line.first + n, math.nan, Role.EMPTY) for n in range(line.values.size))
        marks = marks_over(Outline.STORE, self.sides["staged"].panel, cells)
        return Effect(writes, marks, f"zeroes {self.place(moment)}.")

    def _align(self, moment: Moment) -> Effect:
        name, offset = moment.site.name, self._offsets[moment.item, moment.order]
        pair = [cell for each in _PAIRS[name] for cell in self._lanes(moment, each)]
        sources, lanes = pair[offset // F16.dtype.itemsize :][:LANES], self.registers.cells(moment)
        self.ancestors.update(zip(lanes, [self.ancestors[each] for each in sources], strict=True))
        caption = (
            f"takes the 16 bytes from byte {offset} of {' and '.join(_PAIRS[name])}: "
            f"every lane's {name} neighbour."
        )
        roles = [self.latest[cell].role for cell in sources]
        effect = self.set_lanes(moment, lanes, roles, caption, sources)
        self._windows[moment.item, name] = Mark(Outline.WINDOW, sources[0], 1, LANES)
        effect.marks.append(self._windows[moment.item, name])
        return effect

    def _add(self, moment: Moment) -> Effect:
        tap = self._added[moment.item] % len(_OPERANDS)
        self._added[moment.item] += 1
        name, lanes = _OPERANDS[tap], self.registers.cells(moment)
        operand = self._lanes(moment, name)
        weight = self.registers.cells_of("w", moment.item, len(_OPERANDS))[tap]
        before = self.latest[lanes[0]].value if lanes[0] in self._terms else 0
        for lane, cell in zip(lanes, operand, strict=True):
            self._terms[lane] += self.ancestors[cell]
        caption = (
            f"adds {number(self.latest[weight].value)} × {name} to all eight sums; lane 0 goes "
            f"from {number(before)} to {number(moment.values[0])}."
        )
        effect = self.set_lanes(moment, lanes, [Role.DATA] * LANES, caption)
        effect.marks.extend(self.registers.marks(Outline.CHANGE, operand))
        effect.marks.extend([Mark(Outline.CHANGE, weight), self._windows[moment.item, name]])
        return effect

    def _add_one(self, moment: Moment) -> Effect:
        pixel, weight = (
            self.registers.cells_of(name, moment.item, 1)[0] for name in ("pixel", "weight")
        )
        turn, column = self._tap[moment.item]
        self._tail_terms[moment.item, column] += self.ancestors[pixel]
        product = " × ".join(number(self.latest[cell].value) for cell in (weight, pixel))
        total = number(moment.values[0])
        caption = f"is in the scalar tail: it adds {product} to one sum, which is now {total}."
        self.join_beat(moment, ("tap", turn), caption)
        return self.set_lanes(moment, self.registers.cells(moment), [Role.TAIL], caption)

    def _put_vector(self, moment: Moment) -> Effect:
        lanes = self._lanes(moment, "acc")
        kept = lanes[:: LANES // len(moment.values)]
        terms = {lane: self._terms.pop(lane) for lane in lanes}
        self.accumulator_links += ((cell, lane) for lane in lanes for cell in terms[lane])
        self.ancestors.update(zip(self.cells(moment), [terms[lane] for lane in kept], strict=True))
        what = (
            "rounds its eight sums" if kept == lanes else "drops the odd lanes, rounds the others"
        )
        effect = self.store_lanes(moment, kept, f"{what} to half, and stores them to the line.")
        dropped = [lane for lane in lanes if lane not in kept]
        effect.writes.extend(Write(lane, self.latest[lane].value, Role.IDLE) for lane in dropped)
        return effect

    def _put_tail(self, moment: Moment) -> Effect:
        """The tail's sums wait in a private array, and are stored from left to right."""
        (cell,) = self.cells(moment)
        leftmost = min(key for key in self._tail_terms if key[0] == moment.item)
        self.ancestors[cell] = self._tail_terms.pop(leftmost)
        marks = marks_over(Outline.STORE, self.sides[moment.buffer].panel, [cell])
        caption = f"stores a sum of the scalar tail, {number(moment.values[0])}, to the line."
        return Effect([Write(cell, moment.values[0], Role.TAIL)], marks, caption)

    def _lanes(self, moment: Moment, name: str) -> range:
        return self.registers.cells_of(name, moment.item, LANES)
