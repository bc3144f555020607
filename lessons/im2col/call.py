"""The lesson's run as a public call of `ops`."""

from lessons._kit.call import Call
from lessons.im2col.experiment import Experiment


def call_of(e: Experiment) -> Call:
    plan, s = e.problem.plan, e.problem.settings
    spec, element = plan.spec, plan.spec.element
    options = {
        "window": spec.window,
        "stride": spec.stride,
        "padding": spec.padding,
        "dilation": spec.dilation,
        "bias": spec.bias,
        "dtype": element.name,
        **({"zero_point": element.zero_point} if element.name == "qasymm8" else {}),
        **({"frac_bits": element.frac_bits} if element.is_fixed_point else {}),
        "pitch": plan.layout.pitch,
        "offset": plan.layout.offset,
        "variant": plan.variant.name,
        "local_size": (s.group_x, s.group_y, s.group_z),
    }
    return Call("im2col", {"x": e.problem.x}, options)
