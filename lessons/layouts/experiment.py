"""The two reshaping launches, and one tile multiplied with and without them."""

from dataclasses import dataclass

import numpy as np

import ops
from kernelscope_engine.base.checks import Array
from kernelscope_engine.device.info import Device
from kernelscope_engine.device.launch import blocks
from kernelscope_engine.run.result import Run
from kernelscope_engine.scene.facts import segments_touched
from kernelscope_engine.tracing.trace import Trace
from lessons._kit.call import Call
from lessons._kit.matrices.pitch import pitch_of
from lessons._kit.samples import sample
from lessons.layouts.settings import TYPES, Settings
from ops.elements import Element
from ops.matrices.chain import TILE_ROWS


@dataclass(frozen=True, eq=False)
class Reading:
    """What one work-item of a multiply kernel loads."""

    run: Run
    trace: Trace

    def loads(self, pointer: str) -> Array:
        return np.extract(self.trace.events["buffer"] == pointer, self.trace.events)

    def lines(self, pointer: str) -> int:
        return len(segments_touched(self.loads(pointer)))

    @property
    def all_loads(self) -> int:
        return len(self.loads("A")) + len(self.loads("B"))

    @property
    def all_lines(self) -> int:
        return self.lines("A") + self.lines("B")


@dataclass(frozen=True, eq=False)
class Comparison:
    as_is: Reading
    reshaped: Reading


@dataclass(frozen=True, eq=False)
class Experiment:
    settings: Settings
    comparison: Comparison | None  # if the picture needed it


def element_for(s: Settings) -> Element:
    return Element(TYPES[s.bits])


def operands(s: Settings) -> tuple[Array, Array]:
    dtype = element_for(s).dtype
    a = s.operand("A", sample(s.data, (s.m, s.k), dtype, s.seed))
    return a, s.operand("B", sample(s.data, (s.k, s.n), dtype, s.seed + 1))


def reshaping(s: Settings, of_a: bool) -> Call:
    function, name = ("interleave", "a") if of_a else ("transpose", "b")
    operand = operands(s)[not of_a]
    options = {
        "pitch": pitch_of(operand, element_for(s).lanes, s.extra_pitch),
        "offset": s.offset,
        "local_size": (s.group_x, s.group_y),
    }
    return Call(function, {name: operand}, options)


def multiplying(s: Settings, variant: str) -> Call:
    a, b = operands(s)
    options = {
        "pitch": tuple(pitch_of(each, element_for(s).lanes, s.extra_pitch) for each in (a, b)),
        "offset": (s.offset, s.offset),
        "variant": variant,
        "local_size": 1,
    }
    if s.bits == 8:
        return Call("gemm_u8", {"a": a, "b": b}, options)
    return Call("gemm", {"a": a, "b": b}, options | {"accumulate": "f32"})


def reshape(s: Settings, of_a: bool, device: Device) -> Run:
    return _recorded(reshaping(s, of_a), device)


def compare(s: Settings, device: Device) -> Comparison:
    tile = min(s.tile, blocks(s.m, TILE_ROWS) * blocks(s.n, element_for(s).lanes) - 1)

    def read(variant: str, launch: int) -> Reading:
        run = _recorded(multiplying(s, variant), device, {launch: tile})
        return Reading(run, *run.traces)

    return Comparison(read("unshaped", 0), read("midgard", 2))


def _recorded(call: Call, device: Device, groups: dict[int, int] | None = None) -> Run:
    function = getattr(ops, call.function)
    run: Run = function(**call.arrays, **call.options, device=device, trace=True, groups=groups)
    return run
