from functools import partial

import numpy as np

import ops
from tools.exercises.samples import Trials, digits, sizes


def trials(rng: np.random.Generator) -> Trials:
    for m, k, n in ((2, 5, 3), (2, 17, 3), sizes(rng, (3, 15), (33, 40), (17, 20))):
        a, b = digits(rng, m, k), digits(rng, k, n)
        yield {
            "name": f"{m}×{k} times {k}×{n}",
            "operation": partial(ops.gemm, a, b, variant="local"),
        }
