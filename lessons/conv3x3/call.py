"""The lesson's run as a public call of `ops`."""

from lessons._kit.call import Call
from lessons.conv3x3.experiment import Experiment, options_for


def call_of(e: Experiment) -> Call:
    return Call("conv3x3", {"x": e.x, "w": e.w}, options_for(e.settings))
