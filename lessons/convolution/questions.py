"""Questions to predict, answered from the run."""

import numpy as np

from kernelscope_engine.base.words import count, listing, number
from lessons._kit.asking import question
from lessons._kit.blocks import Question
from lessons._kit.lesson import Showing
from lessons.convolution.experiment import Experiment, Problem
from ops.matrices.chain import TILE_ROWS

_BRIGHTER, _TIMES_THE_FILTERS = 10, 16


def questions(showing: Showing[Experiment]) -> list[Question]:
    problem = showing.experiment.problem
    return [
        _brighter(problem, showing.run.output[0, 0][problem.pixel]),
        _companions(problem),
        _more_filters(problem),
    ]


def _brighter(problem: Problem, now: float) -> Question:
    y, x = problem.pixel
    whose = "the first filter's" if len(problem.names) > 1 else "the"
    ask = (
        f"Add {_BRIGHTER} to every pixel of the picture. By how much does {whose} output at y {y}, "
        f"x {x} change?"
    )
    if not np.isfinite(now):
        reason = "The sum has overflowed, and a few more tens cannot bring it back."
        return question(ask, f"It stays {number(now)}", reason)
    spec, weights = problem.spec, problem.arrays["w"][0].astype(float)
    on_picture = []
    for axis, start in enumerate(problem.pixel):
        first = start * spec.stride[axis] - spec.padding[2 * axis]
        places = first + spec.dilation[axis] * np.arange(spec.window[axis])
        on_picture.append((places >= 0) & (places < spec.image[axis]))
    inside = np.outer(*on_picture)
    total = weights[:, inside].sum()
    if abs(total) < 1e-6 * abs(weights).max():  # such as three stored thirds, less one
        total = 0
    padded = np.count_nonzero(~inside)
    return question(
        ask,
        f"By {number(_BRIGHTER * total, 4)}",
        f"Each weight on the picture adds {_BRIGHTER} times itself, and those weights sum to "
        f"{number(total, 4)}."
        + (f" Padding, which stays 0, lies under the other {padded}." if padded else "")
        + ("" if total or padded else " This filter sees differences, and not brightness."),
    )


def _companions(problem: Problem) -> Question:
    (y, x), (down, across) = problem.pixel, problem.spec.out
    row = y * across + x
    first = row - row % TILE_ROWS
    rows = range(first, min(first + TILE_ROWS, down * across))
    others = [f"({each // across}, {each % across})" for each in rows if each != row]
    return question(
        f"One work-item of the multiply sums the pixel (y, x) = ({y}, {x}). Which other pixels "
        "does it sum?",
        listing(others or ["None"]),
        f"This pixel is row {y}·{across} + {x} = {row} of the matrix, and its tile takes up to "
        f"{TILE_ROWS} rows from row {first}. The multiply sees only rows; it does not know where "
        "a line of the picture ends.",
    )


def _more_filters(problem: Problem) -> Question:
    _, pixels, depth = problem.spec.matrix_shape
    filters = len(problem.names)
    more = _TIMES_THE_FILTERS * filters
    return question(
        f"Suppose that there were {more} filters, not {filters}. Which of the five kernels would "
        "have no more to do than now?",
        "im2col and interleave",
        f"They handle only the picture's {count(pixels * depth, 'value')} of windows, which all "
        f"filters share. So the values that im2col writes for each output would fall from "
        f"{number(depth / filters, 3)} to {number(depth / more, 3)}.",
    )
