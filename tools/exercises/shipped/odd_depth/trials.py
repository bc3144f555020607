from functools import partial

import numpy as np

import ops
from tools.exercises.samples import Trials, sizes


def trials(rng: np.random.Generator) -> Trials:
    for m, k, n in (
        (2, 1, 3),
        (2, 2, 3),
        (3, 3, 5),
        (4, 4, 16),
        sizes(rng, (5, 7), (5, 7), (17, 20)),
    ):
        # Small enough that no sum is clamped to 255.
        a, b = (rng.integers(1, 5, shape, np.uint8) for shape in ((m, k), (k, n)))
        yield {
            "name": f"{m}×{k} times {k}×{n}, offsets 1",
            "operation": partial(ops.gemm_u8, a, b, 1, 1),
        }
