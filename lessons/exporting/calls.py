"""Each lesson's run as a public call of `ops`, on the page's own data."""

from collections.abc import Callable
from typing import Any

from kernelscope.checks import Array
from kernelscope.export.call import Call
from kernelscope.view.lesson import Showing
from lessons.binarization import experiment as binarization
from lessons.binarization.settings import COMPARISONS
from lessons.concat import experiment as concat
from lessons.conv3x3 import experiment as conv3x3
from lessons.convolution import experiment as convolution
from lessons.gemm import experiment as gemm
from lessons.gemm.settings import BIAS
from lessons.im2col import experiment as im2col
from lessons.layouts import experiment as layouts
from lessons.layouts.settings import TRANSPOSE, WHY
from lessons.precision import experiment as precision
from lessons.speed.rungs import Recording
from ops.lanes.binarize import MIXED_UP
from ops.matrices.layers import BIAS_LANES


def call_of(name: str, showing: Showing[Any]) -> Call:
    return _CALLS[name](showing.experiment)


def is_wrong_on_purpose(showing: Showing[Any]) -> bool:
    e = showing.experiment
    return isinstance(e, binarization.Experiment) and COMPARISONS[e.comparison] == MIXED_UP


def _im2col(e: im2col.Experiment) -> Call:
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


def _layouts(e: layouts.Experiment) -> Call:
    s = e.settings
    (a, b), lanes = layouts.operands(s), layouts.element_for(s).lanes
    pitches = _pitch(a, lanes, s.extra_pitch), _pitch(b, lanes, s.extra_pitch)
    options: dict[str, object]
    if s.stage == WHY and e.comparison:
        variant = "midgard" if e.comparison.as_is.run.ok else "unshaped"  # the page's verdict
        options = {"pitch": pitches, "offset": (s.offset, s.offset), "variant": variant}
        options |= {"local_size": 1} | ({} if s.bits == 8 else {"accumulate": "f32"})
        return Call("gemm_u8" if s.bits == 8 else "gemm", {"a": a, "b": b}, options)
    options = {"offset": s.offset, **_group(s)}
    if s.stage == TRANSPOSE:
        return Call("transpose", {"b": b}, {"pitch": pitches[1], **options})
    return Call("interleave", {"a": a}, {"pitch": pitches[0], **options})


def _gemm(e: gemm.Experiment) -> Call:
    s, call = e.settings, e.call
    lanes = BIAS_LANES if s.operation == BIAS else gemm.element_for(s).lanes
    layout = {"pitch": _pitch(call.arrays["a"], lanes, s.extra_pitch), "offset": s.offset}
    options = {**call.options, **layout, **_group(s)}
    return Call(call.function, call.arrays, options)


def _precision(e: precision.Experiment) -> Call:
    return Call(e.coded.function, e.coded.arrays, {**e.coded.options, **_group(e.settings)})


def _convolution(e: convolution.Experiment) -> Call:
    return Call("conv2d", e.problem.arrays, {**e.problem.options, **_group(e.problem.settings)})


def _concat(e: concat.Experiment) -> Call:
    return Call("concat", {"xs": e.xs}, concat.options_for(e.settings))


def _conv3x3(e: conv3x3.Experiment) -> Call:
    return Call("conv3x3", {"x": e.x, "w": e.w}, conv3x3.options_for(e.settings))


def _binarization(e: binarization.Experiment) -> Call:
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
    return Call("binarize", {"x": e.x, "threshold": binarization.thresholds(s)}, options, caveat)


def _speed(e: Recording) -> Call:
    return Call("gemm", {"a": e.a, "b": e.b}, {"variant": e.rung.variant})


def _group(settings: Any) -> dict[str, object]:
    return {"local_size": (settings.group_x, settings.group_y)}


def _pitch(matrix: Array, lanes: int, extra: int) -> int:
    width: int = matrix.shape[1]
    return width + -width % lanes + extra


_CALLS: dict[str, Callable[[Any], Call]] = {
    "im2col": _im2col,
    "layouts": _layouts,
    "gemm": _gemm,
    "precision": _precision,
    "convolution": _convolution,
    "concat": _concat,
    "conv3x3": _conv3x3,
    "binarization": _binarization,
    "speed": _speed,
}
