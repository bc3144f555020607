"""From settings to a recorded binarization."""

from dataclasses import dataclass, replace

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.data.pictures import scaled
from kernelscope_engine.device.info import Device
from kernelscope_engine.run.result import Run
from kernelscope_engine.tracing.trace import Trace
from lessons._kit.own_data import COUNTING, PICTURE
from lessons._kit.recorded_range import recorded_range
from lessons._kit.samples import counting, greys_about_zero, picture
from lessons.binarization.settings import COMPARISONS, EDGE_CASES, Settings
from ops.lanes.binarize import run_binarize
from ops.lanes.halves import F16, LOCAL_BYTES
from ops.options import Options

_VALUES_PER_CELL = 6  # in, out, and four stages in registers
LARGE_PICTURE = 240


@dataclass(frozen=True, eq=False)
class Experiment:
    settings: Settings
    comparison: str
    x: Array
    run: Run

    @property
    def trace(self) -> Trace:
        return self.run.traces[0]


def thresholds(s: Settings) -> Array:
    return np.asarray(
        s.threshold + np.arange(s.channels) * s.threshold_step * s.per_channel, F16.dtype
    )


def edge_cases(threshold: np.float16) -> Array:
    below, above = (np.nextafter(threshold, np.float16(way)) for way in (-np.inf, np.inf))
    return np.array([below, threshold, above, np.nan, np.inf, -np.inf, 0.0, -0.0], F16.dtype)


def input_for(s: Settings) -> Array:
    shape = s.channels, s.height, s.width
    if s.data == PICTURE:
        values = greys_about_zero(picture(shape))
    elif s.data == COUNTING:
        values = counting(shape, 9) - 4
    elif s.data == EDGE_CASES:
        values = np.stack([np.resize(edge_cases(each), shape[1:]) for each in thresholds(s)])
    else:
        values = np.random.default_rng(s.seed).integers(-4, 5, shape) / 2
    return s.operand("x", np.asarray(values, F16.dtype))[None]


def carry_out(s: Settings, comparison: str, device: Device) -> Experiment:
    x, cost = input_for(s), _VALUES_PER_CELL * s.height * s.width
    groups = recorded_range(
        s.first_group, s.groups, s.channels, cost_of_all=cost * s.channels, cost_of_one=cost
    )
    options = Options(device, True, groups, COMPARISONS[comparison], s.group_size, s.portable)
    run = run_binarize(x, thresholds(s), s.switch_out, s.local_bytes, options)
    return Experiment(s, comparison, x, run)


def on_a_large_picture(e: Experiment) -> tuple[Array, Run]:
    s = replace(e.settings, data=PICTURE, height=LARGE_PICTURE, width=LARGE_PICTURE, channels=1)
    x = input_for(s)
    if s.own is not None and s.own.origin.is_picture:
        (planes,) = s.own.origin.values()
        x = np.asarray(greys_about_zero(scaled(planes, x.shape[2:], False))[None], F16.dtype)
    options = Options(e.run.device, variant=COMPARISONS[e.comparison], portable=s.portable)
    return x, run_binarize(x, thresholds(s), s.switch_out, LOCAL_BYTES, options)
