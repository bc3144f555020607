"""A recording of matrix_add or add_bias, which change a matrix in place."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from kernelscope_engine.base.words import number
from kernelscope_engine.scene.arrangement import above, beside
from kernelscope_engine.scene.flow import Effect, Flow
from kernelscope_engine.scene.model import Role, Scene, value_range
from kernelscope_engine.scene.moments import Moment
from kernelscope_engine.tracing.trace import Trace
from lessons._kit.drawing import Drawing, side
from lessons._kit.matrices.panels import Stored, input_grid


class _SumFlow(Flow):
    def follow(self, moments: Sequence[Moment]) -> None:
        self._addend: dict[int, Moment] = {}  # by work-item: its load from src
        self._terms: dict[int, list[float]] = defaultdict(list)  # lane 0 of each register so far
        self.play(moments)

    def load(self, moment: Moment) -> Effect:
        if moment.buffer == "src":
            self._addend[moment.item] = moment
        self._terms[moment.item].append(moment.values[0])
        return super().load(moment)

    def watch(self, moment: Moment) -> Effect:
        addend, terms = self._addend[moment.item], self._terms[moment.item]
        first, last, result = number(terms[0]), number(terms[-1]), number(moment.values[0])
        terms.append(moment.values[0])
        if moment.site.name == "scaled":
            caption = f"multiplies c by beta; in lane 0, {last} becomes {result}."
        else:
            caption = (
                f"adds all {len(moment.values)} lanes; in lane 0, {first} and {last} give {result}."
            )
        roles = [self.latest[cell].role for cell in self.registers.cells(addend)]
        return self.set_lanes(moment, self.registers.cells(moment), roles, caption)

    def store(self, moment: Moment) -> Effect:
        lanes = self.registers.cells_of("sum", moment.item, len(moment.values))
        effect = self.store_lanes(moment, lanes, f"stores the sums back to {self.place(moment)}.")
        pairs = zip(self.cells(self._addend[moment.item]), effect.writes, strict=True)
        self.links += ((cell, write.cell) for cell, write in pairs if write.role == Role.DATA)
        return effect


def sum_scene(trace: Trace, sub_group: int) -> Scene:
    source, target = Stored(trace, "src"), Stored(trace, "dst")
    d = Drawing(trace)
    block = (1, len(d.moments[0].values))
    name = "Bias" if trace.kernel == "add_bias" else "C"
    cells = target.addresses()
    scale = value_range(target.before[cells], target.after[cells], np.array(source.scale))
    look = {"scale": scale, "rules": (0, block[1])}
    addend = d.add(input_grid(source, name, block, **look))
    result = d.add(input_grid(target, "D", block, title="D, in place", **look))
    lanes = d.registers.add_rows(list(d.registers.widths), scale, weight=block[1] / 16)
    items = d.work_items(0.12)
    flow = _SumFlow(trace, {"src": side(addend), "dst": side(result, "D")}, d.registers, d.items)
    flow.follow(d.moments)
    tracks = d.play(flow, sub_group)
    strip, by_item = target.strip("D in memory", result), tracks[2].steps
    return d.scene(
        f"{name} and D pass through registers, and their sum goes back into D.",
        above(beside(addend, result), beside(lanes, items), strip),
        above(beside(above(addend, lanes, result), items), strip),
        tracks=tracks,
        facts=d.facts(),
        legend={Role.POISON: "border (junk)"},
        opening=by_item[len(by_item) // 2].actions[-1] + 1,
    )
