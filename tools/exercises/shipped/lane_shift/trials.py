import numpy as np

from tools.exercises.samples import Trials, blank, distinct, size


def trials(rng: np.random.Generator) -> Trials:
    for vectors in (1, 2, size(rng, 3, 11)):
        src, w = distinct(rng, vectors + 2, 8, dtype=np.float16), distinct(rng, 3)
        sums = np.correlate(src.ravel().astype(np.float32), w, "same")[8:-8]
        yield {
            "name": f"a row of {8 * vectors} halves",
            "global_size": vectors + vectors % 2,
            "local_size": 2,
            "args": {"src": src, "dst": blank(vectors, 8), "w": w, "vectors": vectors},
            "expect": {"dst": sums.reshape(vectors, 8)},
        }
