"""The lesson's run as a public call of `ops`."""

from lessons._kit.call import Call
from lessons.convolution.experiment import Experiment


def call_of(e: Experiment) -> Call:
    return Call(
        "conv2d",
        e.problem.arrays,
        {
            **e.problem.options,
            "local_size": (e.problem.settings.group_x, e.problem.settings.group_y),
        },
    )
