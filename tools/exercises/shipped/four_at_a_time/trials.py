from functools import partial

import numpy as np

import ops
from tools.exercises.samples import Trials, distinct, sizes


def trials(rng: np.random.Generator) -> Trials:
    for channels, height, width, step in (
        (1, 2, 2, 2),
        (1, 2, 4, 1),
        (2, 3, 5, 2),
        (3, *sizes(rng, (2, 4), (6, 11)), 1),
    ):
        x = distinct(rng, 1, channels, height, width)
        yield {
            "name": f"a {channels}×{height}×{width} image, stride ({step}, 1)",
            "operation": partial(ops.im2col, x, 1, (step, 1), variant="1x1", local_size=(4, 1, 1)),
        }
