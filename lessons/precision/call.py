"""The lesson's run as a public call of `ops`."""

from lessons._kit.call import Call
from lessons.precision.experiment import Experiment


def call_of(e: Experiment) -> Call:
    return Call(
        e.coded.function,
        e.coded.arrays,
        {**e.coded.options, "local_size": (e.settings.group_x, e.settings.group_y)},
    )
