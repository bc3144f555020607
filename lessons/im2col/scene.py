"""Lays the recording out: input, registers, matrix, and both buffers as flat memory."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from kernelscope.device.info import Device
from kernelscope.tracing.trace import Trace, coordinates
from kernelscope.view.copy_flow import CopyFlow, Side, Window
from kernelscope.view.figures import value_range
from kernelscope.view.launch_panels import Registers, WorkItems
from kernelscope.view.moments import Moment, moments_of
from kernelscope.view.scene import Action, Board, Box, Fact, Mark, Outline, Panel, Role, Scene, Strip
from kernelscope.view.tracks import Tracks
from kernelscope.words import span
from lessons.im2col.experiment import Experiment, carry_out, pose
from lessons.im2col.panels import drawn_part, input_panel, matrix_panel
from lessons.im2col.settings import Settings
from ops.unfold.im2col import LANES_OF_1X1, Im2colPlan

_STRIP = 0.135
_ABOVE = 1 - 2 * _STRIP
# Boxes for the input, the work-items, the registers and the matrix.
_TALL_MATRIX: tuple[Box, ...] = (
    (0, 0, 0.34, _ABOVE * 0.61),
    (0, _ABOVE * 0.61, 0.34, _ABOVE * 0.39),
    (0.34, 0, 0.2, _ABOVE),
    (0.54, 0, 0.46, _ABOVE),
)
_WIDE_MATRIX: tuple[Box, ...] = (
    (0, 0, 0.5, _ABOVE * 0.5),
    (0.77, 0, 0.23, _ABOVE * 0.5),
    (0.5, 0, 0.27, _ABOVE * 0.5),
    (0, _ABOVE * 0.5, 1, _ABOVE * 0.5),
)


def perform(settings: Settings, device: Device) -> tuple[Experiment, Scene]:
    experiment = carry_out(pose(settings), device)
    return experiment, build_scene(experiment)


def build_scene(experiment: Experiment) -> Scene:
    trace, problem = experiment.trace, experiment.problem
    plan, layout = problem.plan, problem.plan.layout
    rows, columns = drawn_part(experiment)
    is_wide = len(columns) > max(12, 1.7 * len(rows))
    input_box, items_box, registers_box, matrix_box = _WIDE_MATRIX if is_wide else _TALL_MATRIX
    scale = value_range(problem.x)
    moments = moments_of(trace)

    board = Board()
    image = board.add(input_panel(experiment, input_box, scale))
    matrix = board.add(matrix_panel(experiment, rows, columns, matrix_box, scale))
    flow = CopyFlow(
        trace,
        moments,
        experiment.origins,
        Side(image, partial(_in_image, image)),
        Side(matrix, partial(_in_matrix, matrix)),
        Registers(board, registers_box, trace, moments, scale, hidden=["at"]),
        WorkItems(board, items_box, trace, moments),
        Window("at", partial(_window, plan, trace, image)),
    )
    return Scene(
        description="The input, one work-item's registers and the matrix, over flat memory.",
        panels=board.panels,
        strips=[
            Strip(
                title="src in memory",
                box=(0, _ABOVE, 1, _STRIP),
                panel=image,
                length=layout.size,
                pitch=layout.pitch,
                start=layout.offset,
                gap=Role.POISON,
            ),
            Strip(
                title="dst in memory",
                box=(0, _ABOVE + _STRIP, 1, _STRIP),
                panel=matrix,
                length=experiment.run.output.size,
                pitch=plan.spec.matrix_shape[2],
            ),
        ],
        actions=flow.actions,
        tracks=Tracks(trace, moments).all_four(flow.captions, problem.settings.sub_group),
        sources={trace.program.file: trace.program.source, **trace.program.headers},
        links=flow.links,
        facts=_facts(experiment),
        legend={Role.POISON: "border (junk)", Role.CONSTANT: "bias"},
        opening=_most_telling(moments, flow.actions) + 1,
        is_picture=problem.settings.data == "picture",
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

    def interest(index: int) -> tuple[bool, int, bool, float]:
        roles = {write.role for write in actions[index].writes}
        site = moments[index].site
        is_mixed = {Role.PADDING, Role.DATA} <= roles
        return site.kind == "store", site.lanes, is_mixed, -abs(index - 0.55 * len(moments))

    return max(range(len(moments)), key=interest)


def _facts(experiment: Experiment) -> list[Fact]:
    events, trace = experiment.trace.events, experiment.trace
    stores = int(np.count_nonzero(events["is_store"]))
    launched = len(trace.groups) * np.prod(trace.local_size)
    scope = "" if len(trace.groups) == experiment.group_count else " recorded"
    return [
        Fact("loads" + scope, len(events) - stores),
        Fact("stores" + scope, stores),
        Fact("values per access", events["lanes"].mean()),
        Fact("of work-items busy", 100 * len(np.unique(events["item"])) / launched, "%"),
        Fact("the input's memory", experiment.run.output.size / experiment.problem.x.size, "×"),
    ]
