from functools import partial

import numpy as np

import ops
from tools.exercises.samples import Trials, distinct, sizes


def trials(rng: np.random.Generator) -> Trials:
    for channels, height, width in (
        (1, 3, 9),
        (1, 5, 8),
        (1, 2, 37),
        (2, *sizes(rng, (7, 9), (9, 15))),
    ):
        x = distinct(rng, 1, channels, height, width, dtype=np.float16)
        yield {
            "name": f"{channels}×{height}×{width} values",
            "operation": partial(ops.binarize, x, x.size // 2, local_bytes=64, local_size=2),
        }
