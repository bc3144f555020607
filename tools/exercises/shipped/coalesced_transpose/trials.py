import numpy as np

from tools.exercises.samples import Trials, blank, distinct, sizes

FLOATS_IN_A_SEGMENT = 16


def trials(rng: np.random.Generator) -> Trials:
    for rows, columns in ((16, 16), (3, 5), (17, 2), (16, 32), sizes(rng, (18, 31), (33, 40))):
        src = distinct(rng, rows, columns)
        trial: dict[str, object] = {
            "name": f"a {rows}×{columns} matrix",
            "global_size": (columns + -columns % 16, rows + -rows % 16),
            "local_size": (16, 16),
            "args": {"src": src, "dst": blank(columns, rows), "rows": rows, "columns": columns},
            "expect": {"dst": src.T},
        }
        # A ragged row straddles segments whatever the kernel does.
        if rows % 16 == columns % 16 == 0:
            trial["most_segments"] = 2 * src.size // FLOATS_IN_A_SEGMENT
        yield trial
