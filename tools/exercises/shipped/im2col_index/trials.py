from functools import partial

import numpy as np

import ops
from tools.exercises.samples import Trials, distinct, sizes


def trials(rng: np.random.Generator) -> Trials:
    # Each pair differs between y and x somewhere, so an exchange shows.
    for shape, window, stride, padding, dilation in (
        ((1, 1, 3, 4), (2, 2), (1, 1), (0, 0, 0, 0), (1, 1)),
        ((1, 1, 3, 3), (2, 2), (1, 1), (1, 0, 0, 0), (1, 1)),
        ((1, 1, 4, 8), (2, 2), (2, 3), (0, 0, 0, 0), (1, 1)),
        ((1, 1, 4, 6), (2, 2), (1, 1), (0, 0, 0, 0), (2, 3)),
        ((1, 1, 4, 5), (2, 3), (2, 3), (1, 1, 2, 0), (1, 1)),
        ((2, 2, *sizes(rng, (6, 8), (6, 9))), (3, 2), (3, 2), (2, 0, 1, 3), (2, 3)),
    ):
        x = distinct(rng, *shape)
        yield {
            "name": f"a {shape[2]}×{shape[3]} image, window {window}, stride {stride}, "
            f"padding {padding}, dilation {dilation}",
            "operation": partial(
                ops.im2col, x, window, stride, padding, dilation, variant="generic"
            ),
        }
