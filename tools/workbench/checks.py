"""A comparison with a user's reference, as a lesson's check is shown."""

import numpy as np

from kernelscope_engine.base.words import count, number
from kernelscope_engine.scene.model import Check
from kernelscope_engine.tracing.trace import Comparison, Trace


def check_of(trace: Trace, reference: str) -> Check | None:
    """For `Scene.check`: the first output that is wrong, or else the first."""
    if not trace.comparisons:
        return None
    shown = min(trace.comparisons, key=lambda each: each.ok)
    return Check(reference.strip(), shown.device, shown.numpy, shown.wrong)


def summary(each: Comparison) -> str:
    size, largest = each.wrong.size, np.abs(each.difference).max()
    if not each.ok:
        return f"{each.name} differs from NumPy in {each.wrong.sum():,} of {count(size, 'element')}"
    within = f"within its tolerance (off by {number(largest, 2)} at most)"
    return f"{each.name} matches NumPy {within if largest else 'exactly'}"
