"""Lays the recording out: input, registers, matrix, and both buffers as flat memory."""

from collections.abc import Sequence
from functools import partial

from kernelscope_engine.base.words import span
from kernelscope_engine.scene.arrangement import above, arrange, beside
from kernelscope_engine.scene.copy_flow import CopyFlow, Window
from kernelscope_engine.scene.facts import launch_facts
from kernelscope_engine.scene.flow import Side
from kernelscope_engine.scene.launch_panels import Registers, WorkItems
from kernelscope_engine.scene.model import (
    Action,
    Board,
    Fact,
    Mark,
    Outline,
    Panel,
    Role,
    Scene,
    Strip,
    value_range,
)
from kernelscope_engine.scene.moments import Moment, moments_of
from kernelscope_engine.scene.tracks import Tracks
from kernelscope_engine.tracing.trace import Trace, coordinates
from lessons.im2col.experiment import Experiment
from lessons.im2col.panels import input_panel, matrix_panel
from ops.unfold.im2col import LANES_OF_1X1, Im2colPlan


def build_scene(experiment: Experiment) -> Scene:
    trace, problem = experiment.trace, experiment.problem
    plan, layout = problem.plan, problem.plan.layout
    scale = value_range(problem.x)
    moments = moments_of(trace)

    board = Board()
    image = board.add(input_panel(experiment, scale))
    matrix = board.add(matrix_panel(experiment, scale))
    registers = Registers(board, trace, moments)
    lanes = registers.add_rows([name for name in registers.widths if name != "at"], scale)
    items = WorkItems(board, trace, moments)
    flow = CopyFlow(
        trace,
        moments,
        experiment.origins,
        Side(image, partial(_in_image, image)),
        Side(matrix, partial(_in_matrix, matrix)),
        registers,
        items,
        Window("at", partial(_window, plan, trace, image)),
    )
    source = Strip(
        title="src in memory",
        panel=image,
        length=layout.size,
        pitch=layout.pitch,
        start=layout.offset,
        gap=Role.POISON,
    )
    output = experiment.run.output
    target = Strip(title="dst in memory", panel=matrix, length=output.size, pitch=output.shape[2])
    return Scene(
        description="The input, one work-item's registers and the matrix, over flat memory.",
        panels=board.panels,
        boxes=arrange(
            above(beside(above(image, items.panel), lanes, matrix), source, target),
            above(beside(image, above(lanes, items.panel)), matrix, source, target),
            above(beside(image, lanes, items.panel), matrix, source, target),
            above(beside(above(image, beside(items.panel, lanes)), matrix), source, target),
        ),
        actions=flow.actions,
        tracks=Tracks(trace, moments).all_four(flow.captions, problem.settings.sub_group),
        sources=trace.program.files,
        links=flow.links,
        facts=[*launch_facts(trace), Fact("the input's memory", output.size / problem.x.size, "×")],
        legend={Role.POISON: "border (junk)", Role.CONSTANT: "bias"},
        opening=_most_telling(moments, flow.actions) + 1,
        is_picture=problem.settings.is_picture,
    )


def _window(plan: Im2colPlan, trace: Trace, image: Panel, moment: Moment) -> tuple[Mark, str]:
    """From the kernel's own `at`, the corner of what it is about to read."""
    x, y = map(int, moment.values)
    top, _, left, _ = plan.layout.border
    corner = image.cell(coordinates(moment.item, trace.global_size)[2], y + top, x + left)
    reach, what = {
        "reduced": ((1, 1), "takes the one element at"),
        "1x1": ((1, LANES_OF_1X1), "takes four 1×1 windows, the first at"),
    }.get(plan.variant.name, (plan.spec.reach, "puts the corner of its window at"))
    return Mark(Outline.WINDOW, corner, *reach), f"{what} y {y}, x {x}.".replace("-", "−")


def _in_image(image: Panel, cells: Sequence[int]) -> str:
    block, row, column = image.position(cells[0])
    plane = f" of {image.block_labels[block]}" if image.block_labels else ""
    where = f", column {image.column_labels[column]}" if len(cells) == 1 else ""
    return f"row {image.row_labels[row]}{where}{plane}"


def _in_matrix(matrix: Panel, cells: Sequence[int]) -> str:
    _, row, column = matrix.position(cells[0])
    first = int(matrix.column_labels[column])
    noun = "column" if len(cells) == 1 else "columns"
    return f"matrix row {matrix.row_labels[row]}, {noun} {span(first, first + len(cells) - 1)}"


def _most_telling(moments: Sequence[Moment], actions: Sequence[Action]) -> int:
    """The widest store, one with padding if there is any, as near the middle as can be."""

    def interest(index: int) -> tuple[int, bool, float]:
        is_mixed = {Role.PADDING, Role.DATA} <= {write.role for write in actions[index].writes}
        return moments[index].site.lanes, is_mixed, -abs(index - 0.55 * len(moments))

    return max((i for i, each in enumerate(moments) if each.site.kind == "store"), key=interest)
