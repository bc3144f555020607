"""The lesson's run as a public call of `ops`."""

from lessons._kit.call import Call
from lessons.gemm.experiment import Experiment, options_for


def call_of(e: Experiment) -> Call:
    return Call(e.call.function, e.call.arrays, options_for(e.settings, e.call))
