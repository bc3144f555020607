from functools import partial

import numpy as np

import ops
from tools.exercises.samples import Trials, distinct, size


def trials(rng: np.random.Generator) -> Trials:
    for channels, height, width, switch_out in (
        (1, 1, 8, False),
        (1, 2, 11, True),
        (2, size(rng, 2, 4), size(rng, 17, 23), False),
    ):
        x = distinct(rng, 1, channels, height, width, dtype=np.float16)
        # The middle of the first vector, so its lanes fall on both sides.
        thresholds = np.sort(x[0, :, 0, :8])[:, 3]
        yield {
            "name": f"{channels}×{height}×{width} values" + ", low and high swapped" * switch_out,
            "operation": partial(ops.binarize, x, thresholds, switch_out),
        }
