"""The input and the matrix, as grids with their index arithmetic."""

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.words import labels, times
from kernelscope_engine.scene.model import Field, Panel, Role
from kernelscope_engine.scene.moments import lane_elements
from lessons._kit.recorded_range import MOST_ANIMATED_VALUES
from lessons.im2col.experiment import Experiment


def input_panel(experiment: Experiment, scale: tuple[float, float]) -> Panel:
    """Every plane with its border, as it lies in the buffer."""
    x, plan = experiment.problem.x, experiment.problem.plan
    spec, layout = plan.spec, plan.layout
    top, _, left, right = layout.border
    columns = left + layout.width + right
    rows = np.arange(layout.planes * layout.plane_rows).reshape(layout.planes, -1, 1)
    addresses = layout.offset + rows * layout.pitch + np.arange(columns)
    roles = np.full(layout.size, Role.POISON, np.uint8)
    layout.cells(roles)[...] = Role.DATA
    images, channels = np.divmod(np.arange(layout.planes), spec.channels)
    size = spec.element.dtype.itemsize
    first, row_bytes, plane_bytes = layout.byte_strides(spec.element)
    plane = f" + {{plane}}·{plane_bytes}" if layout.planes > 1 else ""
    address = f"byte {first}{plane} + {{y}}·{row_bytes} + {{x}}·{size} = {{address}} of src"
    names = [f"image {n}, ch {c}" for n, c in zip(images, channels, strict=True)]
    if spec.batch == 1:
        names = [f"channel {c}" for c in channels] if spec.channels > 1 else []
    ys, xs = np.arange(layout.plane_rows) - top, np.arange(columns) - left
    return Panel(
        title="Input",
        note=times(spec.input_shape),
        values=layout.pack(x, spec.element)[addresses],
        roles=roles[addresses],
        scale=scale,
        block_labels=names,
        row_labels=labels(ys),
        column_labels=labels(xs),
        addresses=addresses,
        element_bytes=size,
        hover={
            Role.DATA: f"x[{{n}}][{{c}}][{{y}}][{{x}}] = {{value}}\n{address}\n"
            "copies in the matrix: {copies}",
            Role.POISON: f"Border at y {{y}}, x {{x}}\n{address}\n"
            "Junk: a kernel may load it, but must never store it.",
        },
        fields={
            "plane": Field("block", np.arange(layout.planes)),
            "n": Field("block", images),
            "c": Field("block", channels),
            "y": Field("row", ys),
            "x": Field("column", xs),
            "copies": Field("cell", experiment.copies[addresses]),
        },
    )


def _drawn_part(experiment: Experiment) -> tuple[Array, Array]:
    """The matrix's rows and columns to draw: all of a small one, else those recorded."""
    output, events = experiment.run.output, experiment.trace.events
    columns = output.shape[2]
    if output.size <= MOST_ANIMATED_VALUES:
        return np.arange(output.size // columns), np.arange(columns)
    stored = lane_elements(events[events["is_store"]], output.itemsize)
    row, column = np.divmod(stored[stored >= 0], columns)
    return np.unique(row), np.unique(column)


def matrix_panel(experiment: Experiment, scale: tuple[float, float]) -> Panel:
    """Empty: only the recorded stores fill it."""
    rows, columns = _drawn_part(experiment)
    spec = experiment.problem.plan.spec
    batch, windows, width = spec.matrix_shape
    size = spec.element.dtype.itemsize
    image, oy, ox = np.unravel_index(rows, (batch, *spec.out))
    channel, ky, kx = np.unravel_index(columns, (spec.channels + 1, *spec.window))
    top, _, left, _ = spec.padding
    shape = (1, len(rows), len(columns))

    def arithmetic(axis: str, stride: int, pad: int, dilation: int) -> str:
        return (
            f"{axis} = o{axis}·stride − pad + k{axis}·dilation = "
            f"{{o{axis}}}·{stride} − {pad} + {{k{axis}}}·{dilation} = {{{axis}0+d{axis}}}"
        )

    name = "out[{n}][{window}][{k}] = {value}"
    address = f"byte ({{r}}·{width} + {{k}})·{size} = {{address}} of dst"
    where = "\n".join(
        [
            arithmetic("y", spec.stride[0], top, spec.dilation[0]),
            arithmetic("x", spec.stride[1], left, spec.dilation[1]),
        ]
    )
    per_channel = spec.window[0] * spec.window[1]
    is_whole = shape[1:] == (batch * windows, width)
    return Panel(
        title="Matrix",
        note=times((batch * windows, width))
        + (", a row for each window" if is_whole else f", {times(shape[1:])} shown"),
        weight=2,
        values=np.full(shape, np.nan),
        roles=np.full(shape, Role.EMPTY),
        scale=scale,
        row_labels=labels(rows),
        column_labels=labels(columns),
        rules=(windows, per_channel if per_channel > 1 else 0) if is_whole else (0, 0),
        addresses=(rows[:, None] * width + columns).reshape(shape),
        element_bytes=size,
        hover={
            Role.DATA: f"{name}, from x[{{n}}][{{c}}][{{y0+dy}}][{{x0+dx}}]\n{where}\n{address}",
            Role.PADDING: f"{name}: padding, from outside the image\n{where}\n{address}",
            Role.CONSTANT: f"{name}: the bias column\n{address}",
            Role.EMPTY: f"out[{{n}}][{{window}}][{{k}}]\nIts work-group ran unrecorded.\n{address}",
        },
        fields={
            "r": Field("row", rows),
            "n": Field("row", image),
            "window": Field("row", rows % windows),
            "oy": Field("row", oy),
            "ox": Field("row", ox),
            "y0": Field("row", oy * spec.stride[0] - top),
            "x0": Field("row", ox * spec.stride[1] - left),
            "k": Field("column", columns),
            "c": Field("column", channel),
            "ky": Field("column", ky),
            "kx": Field("column", kx),
            "dy": Field("column", ky * spec.dilation[0]),
            "dx": Field("column", kx * spec.dilation[1]),
        },
    )
