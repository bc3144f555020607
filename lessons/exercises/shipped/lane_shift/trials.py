from functools import partial

import numpy as np

from kernelscope import ops
from lessons.exercises.samples import Trials, distinct, sizes


def trials(rng: np.random.Generator) -> Trials:
    for channels, height, width, stride, padding in (
        (1, 3, 10, 1, 0),
        (1, 2, 16, 1, 1),
        (1, 3, 19, 2, 1),
        (2, *sizes(rng, (3, 4), (19, 29)), 1, 1),
    ):
        x = distinct(rng, 1, channels, height, width, dtype=np.float16)
        w = distinct(rng, 1, channels, 3, 3, dtype=np.float16)
        yield {
            "name": f"a {channels}×{height}×{width} image, stride {stride}, padding {padding}",
            "operation": partial(ops.conv3x3, x, w, stride, padding, local_size=2),
        }
