"""The lesson's run as a public call of `ops`."""

from lessons._kit.call import Call
from lessons.binarization.experiment import Experiment, thresholds
from lessons.binarization.settings import COMPARISONS
from ops.lanes.binarize import MIXED_UP


def call_of(e: Experiment) -> Call:
    s, variant, caveat = e.settings, COMPARISONS[e.comparison], ""
    if variant == MIXED_UP:
        variant = "vector"
        caveat = (
            "The page's kernel is wrong on purpose, and `ops` does not offer it. "
            "This runs the right one on the same data, so its output differs from the page's."
        )
    options = {
        "switch_out": s.switch_out,
        "local_bytes": s.local_bytes,
        "variant": variant,
        "local_size": s.group_size,
        "portable": s.portable,
    }
    return Call("binarize", {"x": e.x, "threshold": thresholds(s)}, options, caveat)
