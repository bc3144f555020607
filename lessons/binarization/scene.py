"""Eight lanes in binary: value, comparison, mask and blended bits."""

from collections.abc import Mapping, Sequence
from itertools import repeat
from typing import Any

import numpy as np

from kernelscope_engine.base.words import byte_size, count, labels, number, numbered_lanes, times
from kernelscope_engine.scene.arrangement import above, arrange, beside
from kernelscope_engine.scene.facts import launch_facts
from kernelscope_engine.scene.flow import Effect, Side
from kernelscope_engine.scene.launch_panels import Registers, WorkItems
from kernelscope_engine.scene.model import (
    Board,
    Mark,
    Outline,
    Panel,
    Role,
    Scene,
    Write,
    marks_over,
    value_range,
)
from kernelscope_engine.scene.moments import Moment
from kernelscope_engine.scene.staging_flow import StagingFlow, staged_moments
from kernelscope_engine.scene.tracks import Tracks
from lessons._kit.tensor_panels import dense_panel, plane_names, side
from lessons.binarization.experiment import Experiment
from lessons.binarization.settings import EDGE_CASES
from ops.lanes.halves import F16

LANES, ALL_ONES = F16.lanes, 0xFFFF
COLUMNS = {"v": "v", "c": "c = v ≤ t", "mask": "mask", "bits": "blended bits"}
_HALF_FIELDS = [("±", 1), ("exponent", 5), ("fraction", 10)]


class _MaskFlow(StagingFlow):
    def __init__(
        self,
        e: Experiment,
        moments: Sequence[Moment],
        sides: Mapping[str, Side],
        registers: Registers,
        work_items: WorkItems,
        bits: Panel,
    ) -> None:
        super().__init__(e.trace, sides, registers, work_items)
        self._bits, self._wrong = bits, e.run.wrong.ravel()
        self._event_patterns = np.ascontiguousarray(e.trace.events["raw"]).view(np.uint16)
        self._tail_role = Role.DATA if e.settings.is_picture else Role.TAIL
        self.play(moments)

    def load(self, moment: Moment) -> Effect:
        effect, name = super().load(moment), moment.site.name
        if name == "t":
            self.join_beat(moment, "t", f"loads its threshold, {number(moment.values[0])}.", True)
        if name == "v":
            loaded = self._column(moment, "v", self._event_patterns[moment.row, :LANES].tolist())
            later = [write.cell + column for write in loaded for column in range(1, len(COLUMNS))]
            effect.writes.extend([*loaded, *(Write(cell, np.nan, Role.EMPTY) for cell in later)])
            effect.marks.append(Mark(Outline.LOAD, loaded[0].cell, LANES, 1))
        if name == "x":  # a tail value takes one lane, and a branch in place of the mask
            (loaded_x,) = self._column(moment, "v", [_pattern(moment)])
            rest = range(loaded_x.cell + 1, loaded_x.cell + LANES * len(COLUMNS))
            roles = [Role.EMPTY if cell == rest[len(COLUMNS) - 2] else Role.IDLE for cell in rest]
            effect.writes.extend([loaded_x, *map(Write, rest, repeat(np.nan), roles)])
            effect.marks.append(Mark(Outline.LOAD, loaded_x.cell))
        return effect

    def watch(self, moment: Moment) -> Effect:
        name, patterns = moment.site.name, [int(value) & ALL_ONES for value in moment.values]
        writes = self._column(moment, name, patterns)
        chosen = [lane for lane, pattern in enumerate(patterns) if pattern]
        which = numbered_lanes(chosen) if chosen else "no lane"
        if name == "c":
            truth = f", which gives {number(moment.values[chosen[0]])}" if chosen else ""
            caption = f"compares: v ≤ {number(self._held(moment, 't'))} holds in {which}{truth}."
        elif name == "mask":
            ones = max(pattern.bit_count() for pattern in patterns)
            mask = "all ones" if ones in (0, 16) else f"only {count(ones, 'bit')}"
            caption = f"has a mask of {mask} in {which}."
        else:
            caption = "takes each bit from low where the mask has a 1, and from high elsewhere."
        return Effect(writes, [Mark(Outline.CHANGE, writes[0].cell, LANES, 1)], caption)

    def put(self, moment: Moment) -> Effect:
        """In place, so each cell keeps its ancestor."""
        cells, source = self.cells(moment), self.sides["src"].panel
        is_tail = len(cells) == 1
        writes = []
        for cell, value in zip(cells, moment.values, strict=True):
            is_wrong = self._wrong[self.ancestors[cell][0] - source.first]
            role = Role.FAULT if is_wrong else self._tail_role if is_tail else Role.DATA
            writes.append(Write(cell, value, role))
        marks = marks_over(Outline.STORE, self.sides["chunk"].panel, cells)
        if is_tail:
            one, t = (number(self._held(moment, name)) for name in ("x", "t"))
            outcome = number(moment.values[0])
            caption = f"is in the scalar tail, with no mask: it tests {one} ≤ {t}, and stores "
            caption += f"{outcome}."
            writes += self._column(moment, "bits", [_pattern(moment)])
            marks.append(Mark(Outline.STORE, writes[-1].cell))
        else:
            marks.append(
                Mark(
                    Outline.STORE,
                    self._bits.cell(self.registers.owners[moment.item], 0, len(COLUMNS) - 1),
                    LANES,
                    1,
                )
            )
            caption = f"stores the bits over {self.place(moment)}, where they read as halves."
        return Effect(writes, marks, caption)

    def _column(self, moment: Moment, name: str, patterns: Sequence[int]) -> list[Write]:
        owner, column = self.registers.owners[moment.item], list(COLUMNS).index(name)
        return [
            Write(self._bits.cell(owner, n, column), p, Role.DATA) for n, p in enumerate(patterns)
        ]

    def _held(self, moment: Moment, name: str) -> float:
        return self.latest[self.registers.cells_of(name, moment.item, 1)[0]].value


def _pattern(moment: Moment) -> int:
    return int(np.float16(moment.values[0]).view(np.uint16))


def build_scene(e: Experiment) -> Scene:
    x, trace, board, args = e.x[0], e.trace, Board(), e.trace.launch.args
    moments, scale = staged_moments(trace), value_range(x, np.array([-1, 1]))
    is_picture = e.settings.is_picture
    # The halves next to a threshold differ from it in the fourth digit.
    aspect = 1 if is_picture else 1.7 if e.settings.data == EDGE_CASES else 1.2
    look: dict[str, Any] = {
        "scale": scale,
        "rules": (0, LANES),
        "aspect": aspect,
        "weight": 0.5,
    }
    planes = {"block_labels": plane_names(e.x.shape, "channel"), **look}
    across, down = np.asarray(args["step"]).tolist()
    staged = np.empty((1, down, across), x.dtype)
    image = board.add(dense_panel("Input", "x", x, note=times(x.shape), **planes))
    chunk = board.add(
        dense_panel("Local", "chunk", staged, True, note=byte_size(staged.nbytes), **look)
    )
    result = board.add(dense_panel("Output", "out", x, True, **planes))
    limits = trace.before["thresholds"][None, None]
    per_channel = board.add(
        dense_panel(
            "t", "thresholds", limits, scale=scale, row_labels=(), weight=0.02 * limits.size
        )
    )
    patterns = np.array([[args["low"]], [args["high"]]]).view(np.uint16)
    outcomes = board.add(
        Panel(
            kind="bits",
            title="The two outcomes",
            weight=0.3,
            values=patterns[None],
            roles=np.full((1, 2, 1), Role.DATA),
            row_labels=["low", "high"],
            bit_fields=_HALF_FIELDS,
            hover={Role.DATA: "The bits of {row}, a half"},
        )
    )
    registers = Registers(board, trace, moments)
    bits = registers.add(
        np.full((LANES, len(COLUMNS)), Role.EMPTY),
        weight=3,
        title="In binary",
        note="a row for each lane",
        row_labels=labels(range(LANES)),
        column_labels=list(COLUMNS.values()),
        rules=(0, 1),
        bit_fields=[("", 16)],
        hover={
            Role.DATA: "Lane {row} of {column}\nprivate to work-{block}",
            Role.IDLE: "Not used: a tail value is tested alone, with a branch.",
        },
    )
    names = [name for name in ("v", "t", "x") if name in registers.widths]
    lanes = registers.add_rows(names, scale, weight=0.3, aspect=max(aspect, 1.2))
    items = WorkItems(board, trace, moments, weight=0.04)
    sides = {
        "src": side(image, "x"),
        "chunk": side(chunk, "chunk"),
        "dst": side(result, "out"),
        "thresholds": side(per_channel, "thresholds"),
    }
    flow = _MaskFlow(e, moments, sides, registers, items, bits)

    by_beat = flow.by_beat(moments)
    blends = [
        n for n, step in enumerate(by_beat.steps, 1) if moments[step.actions[0]].site.name == "bits"
    ]
    return Scene(
        description="A plane, its copy in local memory, and eight lanes in binary at each stage.",
        panels=board.panels,
        boxes=arrange(
            above(
                beside(image, result),
                beside(chunk, lanes),
                bits,
                beside(outcomes, per_channel, items.panel),
            ),
            above(
                beside(image, chunk, result),
                beside(lanes, outcomes, per_channel, items.panel),
                bits,
            ),
        ),
        actions=flow.actions,
        tracks=[by_beat, *Tracks(trace, moments).all_four(flow.captions, e.settings.sub_group)],
        sources=trace.program.files,
        links=np.array(flow.links),
        facts=launch_facts(trace),
        legend={Role.FAULT: "wrong", Role.IDLE: "idle or unused"},
        opening=blends[len(blends) // 2] + 1 if blends and not is_picture else len(by_beat.steps),
        is_picture=is_picture,
    )
