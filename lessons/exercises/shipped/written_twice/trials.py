from functools import partial

import numpy as np

from kernelscope import ops
from kernelscope.words import listing
from lessons.exercises.samples import Trials, distinct, sizes


def trials(rng: np.random.Generator) -> Trials:
    for lengths, batch in (
        ((1, 144), 1),
        ((16, 140), 1),
        ((3, 20), 2),
        ((9, 260), 1),
        (sizes(rng, (1, 40), (260, 300), (100, 140)), 2),
    ):
        xs = np.split(distinct(rng, batch, sum(lengths), 1, 1), np.cumsum(lengths)[:-1], axis=1)
        yield {
            "name": f"inputs of {listing(lengths)} elements, batch {batch}",
            "operation": partial(ops.concat, xs, portable=True),
        }
