"""Questions to predict, answered from the run."""

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.words import count
from lessons._kit.asking import question
from lessons._kit.blocks import Question
from lessons._kit.lesson import Showing
from lessons.binarization.experiment import Experiment
from ops.lanes.halves import F16


def questions(showing: Showing[Experiment]) -> list[Question]:
    e = showing.experiment
    limits = e.trace.before["thresholds"].reshape(-1, 1, 1)
    is_low = e.x <= limits
    return [_with_a_branch(is_low), _mixed_up(is_low), _negated(e.x, limits)]


def _with_a_branch(is_low: Array) -> Question:
    starts = np.arange(0, is_low.shape[-1], F16.lanes)
    any_low, any_high = (np.logical_or.reduceat(side, starts, -1) for side in (is_low, ~is_low))
    return question(
        f"Suppose that lanes in lock-step took each row {F16.lanes} values at a time, and chose "
        f"with `if` and `else`. In how many of the {count(any_low.size, 'turn')} would both sides "
        "have to run?",
        f"In {np.count_nonzero(any_low & any_high):,}",
        "One lane that disagrees is enough, and the others wait for it. So a branch's cost depends "
        "on the data, while a mask costs the same for any.",
    )


def _mixed_up(is_low: Array) -> Question:
    width = is_low.shape[-1]
    in_vectors = np.count_nonzero(is_low[..., : width - width % F16.lanes])
    return question(
        f"The **mixed up** kernel has a broken mask. How many of this input's "
        f"{count(is_low.size, 'output')} does it get wrong?",
        f"{in_vectors:,}",
        "Its vectors give *high* in every lane, which is wrong only for low values. This input has "
        f"{np.count_nonzero(is_low):,} of those, and {np.count_nonzero(is_low) - in_vectors:,} of "
        "them lie in tails, which use no such mask. A test with rows shorter than "
        f"{F16.lanes} would never find the fault.",
    )


def _negated(x: Array, limits: Array) -> Question:
    ties, nans = int(np.count_nonzero(x == limits)), int(np.count_nonzero(np.isnan(x)))
    return question(
        "Negate every input and every threshold. Does a right kernel then flip every output?",
        f"No: {count(ties + nans, 'stays', 'stay')} the same"
        if ties + nans
        else "Yes, for this input",
        f"Values below and above the threshold change sides. But a tie is still a tie, so it stays "
        f"low, and NaN still fails the test, so it stays high. Here that is {count(ties, 'tie')} "
        f"and {count(nans, 'NaN')}.",
    )
