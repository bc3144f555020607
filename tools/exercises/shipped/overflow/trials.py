from functools import partial

import numpy as np

import ops
from tools.exercises.samples import Trials, size, sizes


def trials(rng: np.random.Generator) -> Trials:
    for (m, k, n), lowest, highest, c_offset, multiplier, shift in (
        ((4, 2, 3), 255, 255, 0, 16513, 24),
        ((2, 2, 4), 20, 99, 0, 16513, 21),
        ((3, 3, 4), 1, 9, -300, 3, 1),  # every sum is negative
        ((4, 5, 5), 200, 255, 77, 1_000_003, 31),
        (sizes(rng, (5, 7), (6, 9), (17, 20)), 0, 255, -1000, size(rng, 2**29, 2**30), 41),
    ):
        a, b = (
            rng.integers(lowest, highest, shape, np.uint8, endpoint=True)
            for shape in ((m, k), (k, n))
        )
        yield {
            "name": f"{m}×{k} times {k}×{n}, c_offset {c_offset}, multiplier {multiplier}, "
            f"shift {shift}",
            "operation": partial(ops.gemm_u8, a, b, 0, 0, c_offset, multiplier, shift),
        }
