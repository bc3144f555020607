"""The lesson's run as a public call of `ops`."""

from lessons._kit.call import Call
from lessons.layouts.experiment import Experiment, multiplying, reshaping
from lessons.layouts.settings import TRANSPOSE


def call_of(e: Experiment) -> Call:
    if e.comparison:  # the run that the page's verdict is about
        return multiplying(e.settings, "midgard" if e.comparison.as_is.run.ok else "unshaped")
    return reshaping(e.settings, of_a=e.settings.stage != TRANSPOSE)
