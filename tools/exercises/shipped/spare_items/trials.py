import numpy as np

from tools.exercises.samples import Trials, blank, distinct, sizes


def trials(rng: np.random.Generator) -> Trials:
    for vectors in (3, 4, 5, 10, *sizes(rng, (11, 30))):
        src = distinct(rng, vectors, 4)
        yield {
            "name": f"vectors = {vectors}",
            "global_size": vectors + -vectors % 4,
            "local_size": 4,
            "args": {"src": src, "dst": blank(vectors, 4), "vectors": vectors},
            "expect": {"dst": src},
        }
