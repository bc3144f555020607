"""Why bother: the same tile's loads in both layouts, on memory drawn a cache line to a row."""

from collections.abc import Iterator, Sequence

import numpy as np

from kernelscope_engine.base.words import count, labels
from kernelscope_engine.device.launch import blocks
from kernelscope_engine.scene.arrangement import above, arrange, beside
from kernelscope_engine.scene.model import (
    Action,
    Board,
    Fact,
    Mark,
    Outline,
    Panel,
    Role,
    Scene,
    Step,
    Track,
    Write,
    marks_over,
)
from kernelscope_engine.scene.moments import Moment, moments_of
from kernelscope_engine.tracing.analysis.cost import SEGMENT_BYTES
from kernelscope_engine.tracing.trace import id_text
from lessons._kit.matrices.panels import Stored
from lessons.layouts.experiment import Comparison, Reading


class _Memory:
    """One buffer. A load brings in its whole line, used or not."""

    def __init__(self, board: Board, reading: Reading, pointer: str, title: str) -> None:
        stored = Stored(reading.trace, pointer)
        self._size, self._across = stored.size, SEGMENT_BYTES // stored.size
        self._inside = set(stored.addresses().ravel().tolist())
        self._fetched: set[int] = set()
        lines = blocks(stored.before.size, self._across)
        addresses = np.arange(lines * self._across).reshape(1, lines, self._across)
        loads = count(len(reading.loads(pointer)), "load")
        where = "byte {address}, in the line that starts at {row}"
        self.panel = board.add(
            Panel(
                title=title,
                note=f"{loads}, {count(reading.lines(pointer), 'line')}",
                weight=addresses.size / 100,
                values=np.full(addresses.shape, np.nan),
                roles=np.full(addresses.shape, Role.UNRECORDED),
                scale=stored.scale,
                row_labels=labels(range(0, lines * SEGMENT_BYTES, SEGMENT_BYTES)),
                addresses=addresses,
                element_bytes=stored.size,
                hover={
                    Role.DATA: f"Loaded by this work-item\n{where}",
                    Role.IDLE: f"Fetched with its line, but not used\n{where}",
                    Role.UNRECORDED: f"Never fetched\n{where}",
                },
            )
        )

    def load(self, moment: Moment) -> tuple[list[Write], list[Mark], int]:
        """And the number of lines that it is the first to touch."""
        elements = [offset // self._size for offset in moment.lane_offsets]
        new = {element // self._across for element in elements} - self._fetched
        self._fetched |= new
        writes = [
            Write(self.panel.cell(0, line, column), np.nan, Role.IDLE)
            for line in new
            for column in range(self._across)
        ]
        cells = [self.panel.first + element for element in elements]
        for cell, element, value in zip(cells, elements, moment.values, strict=True):
            writes.append(Write(cell, value, Role.DATA if element in self._inside else Role.POISON))
        return writes, marks_over(Outline.LOAD, self.panel, cells), len(new)


def cache_scene(comparison: Comparison) -> Scene:
    board, actions = Board(), list[Action]()
    as_is, reshaped = comparison.as_is, comparison.reshaped
    ways = {
        "as they are": (as_is, "A as it is", "B as it is"),
        "reshaped": (reshaped, "A interleaved", "B transposed"),
    }
    last_to_fetch = 0
    turns: dict[str, list[tuple[range, str]]] = {}
    for way, (reading, a_title, b_title) in ways.items():
        memories = {
            "A": _Memory(board, reading, "A", a_title),
            "B": _Memory(board, reading, "B", b_title),
        }
        turns[way] = []
        for loads in _by_k(moments_of(reading.trace)):
            start, new_lines = len(actions), 0
            for moment in loads:
                writes, marks, new = memories[moment.buffer].load(moment)
                actions.append(Action(writes, marks, moment.site.file, moment.site.line, 0))
                new_lines += new
            if new_lines and reading is as_is:
                last_to_fetch = len(turns[way])
            cost = f"{count(len(loads), 'load')} and {count(new_lines, 'new line')}"
            turns[way].append((range(start, len(actions)), cost))

    who = f"Work-item {id_text(as_is.trace.events['item'][0], as_is.trace.global_size)}"
    together, in_turn = [], []
    for k, (plain, woven) in enumerate(zip(*turns.values(), strict=True)):
        caption = f"at k = {k}. As they are: {plain[1]}. Reshaped: {woven[1]}."
        together.append(Step([*woven[0], *plain[0]], who, caption))
    for way, its_turns in turns.items():
        for k, (members, cost) in enumerate(its_turns):
            in_turn.append(Step(members, who, f"needs {cost} for k = {k}, with A and B {way}."))
    a, b, woven_a, woven_b = board.panels
    return Scene(
        description="A and B in both layouts as cache lines, with one work-item's loads.",
        panels=board.panels,
        boxes=arrange(above(beside(a, woven_a), beside(b, woven_b)), above(a, woven_a, b, woven_b)),
        actions=actions,
        tracks=[
            Track("Both", "The same k in both kernels", together),
            Track("In turn", "One kernel, then the other", in_turn),
        ],
        sources={r.trace.program.file: r.trace.program.source for r in (as_is, reshaped)},
        facts=[
            Fact("loads as they are", as_is.all_loads),
            Fact("loads reshaped", reshaped.all_loads),
            Fact("cache lines as they are", as_is.all_lines),
            Fact("cache lines reshaped", reshaped.all_lines),
        ],
        legend={
            Role.IDLE: "fetched, not used",
            Role.UNRECORDED: f"not fetched; a row is one {SEGMENT_BYTES}-byte cache line",
        },
        opening=last_to_fetch + 1,
    )


def _by_k(moments: Sequence[Moment]) -> Iterator[list[Moment]]:
    """In both kernels, the load of b is the last of its k."""
    loads = []
    for moment in moments:
        if moment.site.kind == "load":
            loads.append(moment)
            if moment.buffer == "B":
                yield loads
                loads = []
