"""From settings to a call of `ops`, with the chosen launch recorded."""

from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

import ops
from kernelscope_engine.base.checks import Array
from kernelscope_engine.device.info import Device
from kernelscope_engine.device.launch import blocks
from kernelscope_engine.run.result import Run
from kernelscope_engine.tracing.trace import Trace
from lessons._kit.matrices.pitch import pitch_of
from lessons._kit.own_data import COUNTING, PICTURE
from lessons._kit.recorded_range import recorded_range
from lessons._kit.samples import counting, greys_as_digits, picture
from lessons.gemm.settings import BIAS, LOCAL, ONES, Settings
from ops.elements import Element
from ops.matrices.chain import TILE_ROWS
from ops.matrices.layers import BIAS_LANES

MULTIPLY_STAGE = "multiply"


@dataclass(frozen=True, eq=False)
class Call:
    function: str  # in `ops`
    arrays: dict[str, Array]
    options: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Experiment:
    settings: Settings
    call: Call
    run: Run
    trace: Trace


def element_for(s: Settings) -> Element:
    return s.element


def pose(s: Settings) -> Call:
    element, random = element_for(s), np.random.default_rng(s.seed)

    def matrix(name: str, shape: tuple[int, ...]) -> Array:
        """Small, so that the sums can be checked by eye."""
        if s.data in (COUNTING, ONES):
            small = counting(shape, 9 if s.data == COUNTING else 1) + 1
        elif s.data == PICTURE and name == "A":
            small = greys_as_digits(picture(shape)) - 4
        else:
            small = random.choice([-3, -2, -1, 1, 2, 3, 4], shape)
        return s.operand(name, s.stored(small))

    arrays = {
        name.lower(): matrix(name, tuple(getattr(s, axis) for axis in axes))
        for name, axes in s.axes.items()
    }
    typed: dict[str, Any] = {"dtype": element.name}
    if element.is_fixed_point:
        typed["frac_bits"] = element.frac_bits
    if s.operation == BIAS:
        return Call("add_bias", arrays, typed)
    if s.operation == LOCAL:
        return Call("locally_connected", arrays, {})
    if s.is_u8:
        names = ("a_offset", "b_offset", "c_offset", "multiplier", "shift")
        return Call("gemm_u8", arrays, {name: getattr(s, name) for name in names})
    typed |= {"f32": {"variant": s.variant}, "f16": {"accumulate": s.accumulate}}.get(s.type, {})
    return Call("gemm", arrays, {"alpha": s.alpha, "beta": s.beta, **typed})


def stages_of(s: Settings) -> list[str]:
    """A name for each launch."""
    if s.operation == BIAS:
        return ["add_bias"]
    reshaping = ["interleave", "transpose"] if s.is_reshaped else []
    return [*reshaping, MULTIPLY_STAGE, *(["matrix_add"] if s.scales and s.beta else [])]


def options_for(s: Settings, call: Call) -> dict[str, Any]:
    """The call's own, with the layout and the work-group."""
    lanes = BIAS_LANES if s.operation == BIAS else element_for(s).lanes
    pitch = pitch_of(call.arrays["a"], lanes, s.extra_pitch)
    return call.options | {"pitch": pitch, "offset": s.offset, "local_size": (s.group_x, s.group_y)}


def carry_out(s: Settings, stage: str, device: Device) -> Experiment:
    call, launch = pose(s), stages_of(s).index(stage)
    run: Run = getattr(ops, call.function)(
        **call.arrays,
        **options_for(s, call),
        device=device,
        trace=True,
        groups={launch: _affordable_groups(s) if stage == MULTIPLY_STAGE else None},
    )
    (trace,) = run.traces
    return Experiment(s, call, run, trace)


def _affordable_groups(s: Settings) -> range:
    rows, lanes = TILE_ROWS if s.is_reshaped else 1, element_for(s).lanes
    items, group = (blocks(s.n, lanes), blocks(s.m, rows)), (s.group_x, s.group_y)
    per_item = s.k * rows * lanes
    return recorded_range(
        s.first_group,
        s.groups,
        prod(map(blocks, items, group)),
        cost_of_all=per_item * prod(items),
        cost_of_one=per_item * prod(map(min, items, group)),
    )
