"""What a lesson says when finite operands give a result that is not."""

import numpy as np

from kernelscope_engine.base.words import count, number
from kernelscope_engine.run.result import Run


def overflow_notes(run: Run) -> list[str]:
    if not (lost := int(np.count_nonzero(~np.isfinite(run.output)))):
        return []
    largest = number(np.finfo(run.output.dtype).max, 5)
    note = (
        f"**{count(lost, 'result')} overflowed.** This type holds magnitudes up to {largest}. Past "
        "that a sum is ∞, and ∞ − ∞ is NaN."
    )
    return [note + " NumPy sums in float64, so its answer differs." * (not run.ok)]
