"""The lesson's run as a public call of `ops`."""

from kernelscope.view.call import Call
from lessons.gemm.experiment import Experiment, element_for
from lessons.gemm.settings import BIAS
from lessons.matrices.pitch import pitch_of
from ops.matrices.layers import BIAS_LANES


def call_of(e: Experiment) -> Call:
    s, call = e.settings, e.call
    lanes = BIAS_LANES if s.operation == BIAS else element_for(s).lanes
    layout = {"pitch": pitch_of(call.arrays["a"], lanes, s.extra_pitch), "offset": s.offset}
    options = {**call.options, **layout, "local_size": (s.group_x, s.group_y)}
    return Call(call.function, call.arrays, options)
