"""Any rung's accesses: its operands as they lie in memory, its local tiles, and the product."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from kernelscope_engine.scene.arrangement import above, arrange, beside
from kernelscope_engine.scene.launch_panels import WorkItems
from kernelscope_engine.scene.model import (
    NO_CELL,
    Action,
    Board,
    Fact,
    Outline,
    Panel,
    Role,
    Scene,
    Write,
    marks_over,
    value_range,
)
from kernelscope_engine.scene.moments import Moment, moments_of
from kernelscope_engine.scene.tracks import Tracks
from lessons._kit.matrices.panels import Stored, input_grid, output_grid
from lessons._kit.matrices.product_scene import product_scene
from lessons._kit.tensor_panels import dense_panel
from lessons.speed.rungs import Recording

WARP = 32
_PACKED = {"tuned_cpu": ("A", "B, in strips"), "tuned_gpu": ("A, transposed", "B")}


def rung_scene(recording: Recording) -> Scene:
    facts = [Fact(label, value) for label, value in recording.counts.items()]
    trace, rung = recording.trace, recording.rung
    if rung.variant == "midgard":
        return replace(product_scene(trace, WARP), facts=facts)
    board, moments = Board(), moments_of(trace)
    titles, scale = _PACKED.get(rung.variant, ("A", "B")), value_range(recording.a, recording.b)
    panels = {
        pointer: board.add(_operand(Stored(trace, pointer), title, len(recording.b)))
        for pointer, title in zip(("A", "B"), titles, strict=True)
    }
    panels["C"] = board.add(
        output_grid(Stored(trace, "C"), "D", (1, 1), title="Product D", weight=0.7)
    )
    a_weight = panels["A"].weight
    for name, width in zip(("tile_a", "tile_b"), rung.tile_widths, strict=False):
        own = trace.events[trace.events["buffer"] == name]
        floats = np.empty((own["offset"] + own["size"]).max() // 4, np.float32).reshape(
            1, -1, width
        )
        panels[name] = board.add(
            dense_panel(name, name, floats, True, note="local", scale=scale, weight=a_weight)
        )
    items = WorkItems(board, trace, moments, weight=0.15 if trace.local_size[1] > 1 else 0.004)

    a, b, d, *tiles = panels.values()
    tracks = Tracks(trace, moments)
    in_step = tracks.lock_step(WARP)
    return Scene(
        description="One work-group's operands, its local memory and its share of the product.",
        panels=board.panels,
        boxes=arrange(
            above(beside(a, *tiles[:1], items.panel), beside(b, *tiles[1:], d)),
            above(beside(a, b, items.panel), beside(*tiles, d)),
            above(beside(above(a, *tiles[:1]), above(b, *tiles[1:])), beside(items.panel, d)),
            above(beside(a, items.panel), b, d, *tiles),
        ),
        actions=_actions(moments, panels, items),
        tracks=[in_step, tracks.by_item(), tracks.by_group()],
        sources=trace.program.files,
        facts=facts,
        opening=len(in_step.steps) * 9 // 10,
    )


def _operand(stored: Stored, title: str, depth: int) -> Panel:
    panel = input_grid(
        stored,
        title.split(",")[0],
        (1, 1),
        title=title,
        weight=0.7 if stored.columns <= 64 else 0.1,
    )
    if "strips" not in title:
        return panel
    # A strip is one long row, which is easier to read with a line for each k.
    return replace(
        dense_panel(title, "strip", stored.before.reshape(stored.rows, depth, -1)),
        scale=panel.scale,
        weight=1,
    )


def _actions(
    moments: Sequence[Moment], panels: Mapping[str, Panel], items: WorkItems
) -> list[Action]:
    """A value that is stored to a tile travels from where its work-item loaded it."""
    fetched: dict[tuple[int, str], list[list[int]]] = defaultdict(list)
    feeds = {"tile_a": "A", "tile_b": "B"}
    actions = []
    for moment in moments:
        panel = panels[moment.buffer]
        # No rung's recording has a border or a pitch, so cells and elements count alike.
        cells = [panel.first + offset // panel.element_bytes for offset in moment.lane_offsets]
        writes = []
        if moment.site.kind == "store":
            waiting = fetched[moment.item, feeds.get(moment.buffer, "")]
            sources = waiting.pop(0) if waiting else [NO_CELL] * len(cells)
            writes = list(map(Write, cells, moment.values, [Role.DATA] * len(cells), sources))
        else:
            fetched[moment.item, moment.buffer].append(cells)
        outline = Outline.STORE if writes else Outline.LOAD
        marks = [*marks_over(outline, panel, cells), items.mark(moment)]
        actions.append(
            Action(writes + items.writes(moment), marks, moment.site.file, moment.site.line, 0)
        )
    return actions
