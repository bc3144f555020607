"""Questions to predict, answered from the run."""

from dataclasses import replace

import numpy as np

from kernelscope_engine.base.words import count, listing, times
from lessons._kit.asking import question
from lessons._kit.blocks import Question
from lessons._kit.lesson import Showing
from lessons.im2col.experiment import Experiment
from ops.unfold.spec import Im2colSpec

_MOST_LISTED = 9


def questions(showing: Showing[Experiment]) -> list[Question]:
    spec = showing.experiment.problem.plan.spec
    return [_rows_that_hold_a_cell(showing.experiment), _new_shape(spec), _next_window(spec)]


def _rows_that_hold_a_cell(e: Experiment) -> Question:
    spec, layout = e.problem.plan.spec, e.problem.plan.layout
    y, x = min(1, layout.height - 1), layout.width - 1
    _, windows, columns = spec.matrix_shape
    origins = e.origins.buffers["dst"].ravel()[: windows * columns]
    rows = (np.flatnonzero(origins == layout.first + y * layout.pitch + x) // columns).tolist()
    which = " of the first channel and image" if layout.planes > 1 else ""
    ask = f"Which rows of the matrix hold the input cell at y {y}, x {x}{which}? Rows count from 0."
    if not rows:
        return question(ask, "None", "No window lands on that cell, so the convolution ignores it.")
    named = listing(rows) if len(rows) <= _MOST_LISTED else f"from {rows[0]} to {rows[-1]}"
    return question(
        ask,
        f"{count(len(rows), 'row')}: {named}",
        "A cell is copied into the row of every window that covers it. Windows are numbered as "
        f"you would read them, {spec.out[1]} to a line, so the next line of windows is "
        f"{count(spec.out[1], 'row')} further on.",
    )


def _new_shape(spec: Im2colSpec) -> Question:
    down, across = spec.stride
    changed = replace(spec, channels=spec.channels + 1, stride=(down + 1, across + 1))
    _, rows, columns = changed.matrix_shape
    return question(
        f"An image's matrix is now {times(spec.matrix_shape[1:])}. Add one channel, and raise both "
        "strides by 1. What is its shape then?",
        times((rows, columns)),
        f"The stride sets only the number of rows: the window would fit {times(changed.out)} "
        f"times. A channel only lengthens them, by one {times(spec.window)} window.",
    )


def _next_window(spec: Im2colSpec) -> Question:
    size, stride, columns = spec.element.dtype.itemsize, spec.stride[1], spec.matrix_shape[2]
    return question(
        f"A value takes {count(size, 'byte')}. When a window moves one step to the right, how many "
        "bytes further on does it start in the input? And in the matrix?",
        f"{stride * size:,} in the input, {columns * size:,} in the matrix",
        f"It moves by the stride, {count(stride, 'value')}, but it is written a whole row of "
        f"{columns:,} later. Neighbouring work-items coalesce best on the side where they are "
        "closer together.",
    )
