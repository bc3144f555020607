"""Lays the recording out: input, local memory, registers and output, from top to bottom."""

import numpy as np

from kernelscope_engine.base.words import byte_size, times
from kernelscope_engine.scene.arrangement import above, arrange, beside
from kernelscope_engine.scene.facts import launch_facts
from kernelscope_engine.scene.launch_panels import Registers, WorkItems
from kernelscope_engine.scene.model import Board, Fact, Panel, Role, Scene, value_range
from kernelscope_engine.scene.staging_flow import staged_moments
from kernelscope_engine.scene.tracks import Tracks
from lessons._kit.tensor_panels import dense_panel, plane_names, side
from lessons.conv3x3.experiment import Experiment
from lessons.conv3x3.flow import LANES, ConvFlow
from ops.lanes.conv3x3 import MARGINS


def build_scene(e: Experiment) -> Scene:
    x, output, trace, board = e.x, e.run.output, e.trace, Board()
    values, sums = value_range(x), value_range(output)
    moments = [each for each in staged_moments(trace) if each.site.name != "n"]
    names = [f"slot {n}" for n in range(e.chunk)] if e.chunk > 1 else []

    def local(title: str, name: str, shape: tuple[int, int, int], **look: object) -> Panel:
        note = f"local, {byte_size(e.local_bytes[name])}"
        return board.add(
            dense_panel(title, name, np.empty(shape, x.dtype), True, note=note, **look)
        )

    image = board.add(
        dense_panel(
            "Input", "x", x.reshape(-1, *x.shape[2:]), note=times(x.shape), scale=values,
            block_labels=plane_names(x.shape, "channel"), aspect=0.85,
        )
    )  # fmt: skip
    result = board.add(
        dense_panel(
            "Output", "out", output.reshape(-1, *output.shape[2:]), True, note=times(output.shape),
            scale=sums, block_labels=plane_names(output.shape, "filter"),
        )
    )  # fmt: skip
    staged = local(
        "Staged rows", "staged", (e.chunk, 3, e.span + MARGINS), scale=values, rules=(0, LANES),
        block_labels=names, aspect=0.85, weight=e.chunk * (e.span + MARGINS) / 70,
    )  # fmt: skip
    weights = local(
        "Weights",
        "weights",
        (e.chunk, 3, 3),
        scale=value_range(e.w),
        block_labels=names,
        column_labels=(),
    )
    line = local("Line", "line", (1, 1, e.span), scale=sums, row_labels=(), column_labels=())
    registers = Registers(board, trace, moments)
    vectors = [_vector_registers(registers, values)] if "acc" in registers.widths else []
    scalars = ["pixel", "weight", "sum"] if "sum" in registers.widths else []
    tail = [registers.add_rows(scalars, values, "Tail", weight=0.06, aspect=2)] if scalars else []
    items = WorkItems(board, trace, moments, weight=0.08)
    sides = {
        "src": side(image, "x"),
        "dst": side(result, "out"),
        "staged": side(staged, "staged"),
        "weights": side(weights, "weights"),
        "line": side(line, "line"),
    }
    flow = ConvFlow(trace, moments, sides, registers, items)

    by_beat, tracks = flow.by_beat(moments), Tracks(trace, moments)
    # In a second pass the same accumulator has other inputs.
    is_one_pass = output.shape[3] * e.settings.stride <= e.span
    links = flow.links + (flow.accumulator_links if is_one_pass else [])
    return Scene(
        description="Input rows, their copies in local memory, half8 registers, and the output.",
        panels=board.panels,
        boxes=arrange(
            above(
                beside(image, weights, items.panel),
                staged,
                *vectors,
                beside(above(line, result), *tail),
            ),
            above(
                beside(image, result), staged, *vectors, beside(line, *tail, weights, items.panel)
            ),
        ),
        actions=flow.actions,
        tracks=[by_beat, *tracks.all_four(flow.captions, e.settings.sub_group)],
        sources=trace.program.files,
        links=np.array(links, int).reshape(-1, 2),
        facts=[*launch_facts(trace), Fact("of local memory", sum(e.local_bytes.values()), " B")],
        legend={Role.PADDING: "zero border", Role.IDLE: "idle or dropped"},
        opening=_opening([moments[step.actions[0]].site.name for step in by_beat.steps]),
    )


def _vector_registers(registers: Registers, scale: tuple[float, float]) -> Panel:
    """Each aligned vector lies over or under `cur`, with its weight at the end of the row."""
    roles = np.full((4, 3 * LANES + 1), Role.ABSENT)
    roles[:, LANES : 2 * LANES] = roles[1] = roles[:3, -1] = Role.EMPTY
    headings = {LANES // 2 + LANES * n: name for n, name in enumerate(("prev", "cur", "next"))}
    panel = registers.add(
        roles,
        weight=1.2,
        title="Registers",
        note="half8, and a float8 of sums",
        scale=scale,
        row_labels=["left", "loaded", "right", "acc"],
        column_labels=[headings.get(column, "") for column in range(3 * LANES)] + ["w"],
        rules=(0, LANES),
        hover={Role.DATA: "{value}\nin a register of work-{block}"},
    )
    for vector, name in enumerate(("prev", "cur", "next")):
        registers.place(name, panel, 1, LANES * vector)
    for name, row in (("left", 0), ("right", 2), ("acc", 3)):
        registers.place(name, panel, row, LANES)
    registers.place("w", panel, 0, 3 * LANES, down=True)
    return panel


def _opening(names: list[str]) -> int:
    """A left neighbour being made, about half-way through."""
    steps = [number for number, name in enumerate(names, start=1) if name == "left"]
    return steps[(len(steps) + 1) // 2 % len(steps)] if steps else len(names) // 2
