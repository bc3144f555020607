from functools import partial

import numpy as np

import ops
from tools.exercises.samples import Trials, digits, sizes


def trials(rng: np.random.Generator) -> Trials:
    for k, n in ((5, 3), (1, 4), (4, 4), (3, 5), (6, 6), (11, 7), sizes(rng, (8, 20), (8, 14))):
        # Rows of B grow, so no term can stand in for another.
        a, b = np.sort(digits(rng, 1, k)), np.cumsum(digits(rng, k, n), axis=0)
        yield {"name": f"1×{k} times {k}×{n}", "operation": partial(ops.gemm, a, b)}
