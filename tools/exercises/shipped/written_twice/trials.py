import numpy as np

from tools.exercises.samples import Trials, concat_trial, sizes


def trials(rng: np.random.Generator) -> Trials:
    for lengths, batch in (
        ((1, 144), 1),
        ((16, 140), 1),
        ((3, 20), 2),
        ((9, 260), 1),
        (sizes(rng, (1, 40), (260, 300), (100, 140)), 2),
    ):
        yield concat_trial(rng, lengths, batch)
