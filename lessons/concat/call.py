"""The lesson's run as a public call of `ops`."""

from lessons._kit.call import Call
from lessons.concat.experiment import Experiment, options_for


def call_of(e: Experiment) -> Call:
    return Call("concat", {"xs": e.xs}, options_for(e.settings))
