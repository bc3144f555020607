"""The lesson's words, in Markdown, with the current run's numbers."""

import numpy as np

from kernelscope_engine.base.words import count, listing, number
from lessons.binarization.experiment import Experiment, thresholds
from ops.lanes.binarize import MIXED_UP
from ops.lanes.halves import F16

TITLE = "Binarization: a mask for a branch"
AIM = (
    "Eight lanes cannot each take their own branch. A comparison becomes a mask, and the mask "
    "picks the bits of −1 or +1."
)
COMPARISON_DETAILS = {
    "scalar": "true is 1, so the mask is ~(c − 1)",
    "vector": "true is −1, which is a mask already",
    MIXED_UP: "wrong on purpose: ~(c − 1) of a vector comparison",
}
TRY_THIS = """\
- Switch between **eight scalars** and **one vector**, and compare the column *c*.
- Choose **mixed up**. Which single bit of the mask is set, and why does every lane then get *high*?
- Choose **Ties and NaN**, and say each lane's result before you step to it.
- Make the width 16, then 15. What does one column fewer do to the number of steps?
"""
PICTURE = "The same kernel and threshold on a larger picture, with its greys spread from −1 to 1."


def what_to_notice(e: Experiment) -> str:
    s, limits = e.settings, thresholds(e.settings)
    low, high = ("+1", "−1") if s.switch_out else ("−1", "+1")
    vectors, tail = divmod(s.width, F16.lanes)
    ties, nans = np.count_nonzero(e.x == limits[:, None, None]), np.count_nonzero(np.isnan(e.x))
    shared = listing(map(number, limits if s.per_channel else limits[:1]))
    notes = [
        f"**One test.** A value at or below its threshold ({shared}, as a half holds it) becomes "
        f"{low}, and anything else {high}. The two differ only in the sign bit.",
        "**True has two spellings.** In OpenCL a scalar comparison gives 1, but each lane of a "
        "vector comparison gives −1, which is all ones. Code that turns 1 into a mask ruins −1.",
        f"**Ties go low, and NaN goes high,** because every comparison with NaN is false. This "
        f"input has {count(int(ties), 'tie')} and {count(int(nans), 'NaN')}. Infinities compare "
        "like any other number, and −0 equals 0.",
        f"**The rest is a tail.** A row of {s.width} is {count(vectors, 'vector')} and "
        f"{count(tail, 'value')} done one at a time, with a branch and no mask. Each channel waits "
        "in local memory (CUDA: shared memory), and is changed in place.",
    ]
    return "\n".join(f"- {note}" for note in notes)
