from functools import partial

import numpy as np

import ops
from tools.exercises.samples import Trials, digits, sizes


def trials(rng: np.random.Generator) -> Trials:
    for m, k, n in ((2, 3, 4), (3, 1, 5), (5, 7, 2), sizes(rng, (5, 9), (2, 9), (5, 9))):
        a, b = digits(rng, m, k), digits(rng, k, n)
        yield {
            "name": f"{m}×{k} times {k}×{n}",
            "operation": partial(ops.gemm, a, b, variant="naive"),
        }
