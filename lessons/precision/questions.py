"""Questions to predict, answered from the run."""

import numpy as np

from kernelscope_engine.base.words import number
from lessons._kit.asking import question
from lessons._kit.blocks import Question
from lessons._kit.lesson import Showing
from lessons.precision.experiment import Experiment
from lessons.precision.formats import real_operands

_DIGITS = 10  # enough to show what even f32 loses


def questions(showing: Showing[Experiment]) -> list[Question]:
    e = showing.experiment
    row, column = map(min, (e.settings.row, e.settings.column), np.array(e.run.output.shape) - 1)
    with np.errstate(all="ignore"):  # sums may be infinite
        return [_as_stored(e, row), _next_sum(e, row, column), _backwards(e)]


def _as_stored(e: Experiment, row: int) -> Question:
    coding, values = e.coded.a, real_operands(e.settings)[0][row]
    k = int(np.argmax(np.nan_to_num(abs(values))))
    real, stored = values[k], coding.decode(e.coded.arrays["a"][row, k])
    if stored == real or np.isnan(real):
        reason = "This value happens to be one that the format has, so nothing is lost."
    elif coding.clips(real):
        reason = "The value is beyond the format's range, and no later step can mend that."
    else:
        reason = (
            f"That is the nearest that the format has, so {number(abs(stored - real), 2)} is lost "
            "before any arithmetic is done."
        )
    return question(
        f"A[{row}][{k}] should be {number(real, _DIGITS)}. What does it become, as "
        f"`{e.name}` stores it?",
        number(float(stored), _DIGITS),
        reason,
    )


def _next_sum(e: Experiment, row: int, column: int) -> Question:
    coding = e.coded.sum
    total = float(coding.decode(e.sums[-1, row, column]))
    ends = f"The accumulator of the cell that you follow ends at {number(total)}."
    if not np.isfinite(total):
        return question(
            f"{ends} Could more terms bring it back to an ordinary number?",
            "No",
            "The size of the sum is forgotten. Whatever is added now, it stays infinite or is NaN.",
        )
    if coding.dtype.kind == "f":
        exponent = int(np.frexp(max(abs(total), float(np.finfo(coding.dtype).tiny)))[1])
        gap = 2.0 ** (exponent - 1 - np.finfo(coding.dtype).nmant)
        reason = (
            "A float's steps double at each power of two. A term of less than half a step, "
            f"{number(gap / 2, 3)}, would leave this sum as it is."
        )
    else:
        gap = coding.step
        reason = (
            "It is a whole number of equal steps, the same for a large sum as for a small one. So "
            "adding is exact, but the range has a hard end."
        )
    return question(
        f"{ends} How far apart are the values that it can hold around there?",
        number(gap, 3),
        reason,
    )


def _backwards(e: Experiment) -> Question:
    dtype, cells = e.coded.sum.dtype, e.products[0].size
    ask = f"Add the terms of each sum in the opposite order. Do any of the {cells} sums change?"
    orders = e.products, e.products[::-1]
    if dtype.kind == "f":
        # Unlike `sum`, `cumsum` goes in order and rounds at every step.
        there, back = (terms.astype(dtype).cumsum(axis=0, dtype=dtype)[-1] for terms in orders)
        changed = np.count_nonzero((there != back) & ~(np.isnan(there) & np.isnan(back)))
        return question(
            ask,
            f"Yes, {changed} of them" if changed else "Not with these numbers",
            "NumPy added the recorded products both ways. Each float addition is rounded, so the "
            "order can matter, and two right kernels need not agree bit for bit.",
        )
    running, limits = np.stack([terms.cumsum(axis=0) for terms in orders]), np.iinfo(dtype)
    if stuck := np.count_nonzero(
        ((running < limits.min) | (running > limits.max)).any(axis=(0, 1))
    ):
        return question(
            ask,
            "They could",
            f"Whole numbers add exactly, but {stuck} of these would saturate on the way. What is "
            "lost there depends on the order, if the terms differ in sign.",
        )
    return question(
        ask,
        "No",
        "Whole numbers add exactly in any order, and no running sum leaves the accumulator's "
        f"{limits.bits} bits. Floats make no such promise.",
    )
