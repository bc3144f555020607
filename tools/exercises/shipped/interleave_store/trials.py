from functools import partial

import numpy as np

import ops
from tools.exercises.samples import Trials, distinct, size


def trials(rng: np.random.Generator) -> Trials:
    for m, k, dtype in (
        (4, 4, np.float32),
        (3, 7, np.float32),
        (7, 5, np.float32),
        (size(rng, 9, 14), size(rng, 9, 14), np.float32),
        (5, 19, np.uint8),
    ):
        a = distinct(rng, m, k, dtype=dtype)
        yield {
            "name": f"a {m}×{k} matrix of {a.dtype.name}, {16 // a.itemsize} lanes",
            "operation": partial(ops.interleave, a, local_size=(2, 2)),
        }
