"""The two reshaping launches, and one tile multiplied with and without them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import ops
from kernelscope.checks import Array
from kernelscope.device.info import Device
from kernelscope.device.launch import blocks
from kernelscope.running import Run
from kernelscope.tracing.trace import Trace
from kernelscope.view.facts import segments_touched
from lessons.layouts.settings import TYPES, Settings
from lessons.matrices.pitch import pitch_of
from lessons.samples import sample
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
        return len(self.loads("lhs")) + len(self.loads("rhs"))

    @property
    def all_lines(self) -> int:
        return self.lines("lhs") + self.lines("rhs")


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


def reshape(s: Settings, of_a: bool, device: Device) -> Run:
    operand = operands(s)[not of_a]
    return (ops.interleave if of_a else ops.transpose)(
        operand,
        pitch=pitch_of(operand, element_for(s).lanes, s.extra_pitch),
        offset=s.offset,
        device=device,
        local_size=(s.group_x, s.group_y),
        trace=True,
    )


def compare(s: Settings, device: Device) -> Comparison:
    a, b = operands(s)
    tile = min(s.tile, blocks(s.m, TILE_ROWS) * blocks(s.n, element_for(s).lanes) - 1)

    def read(variant: str, launch: int) -> Reading:
        options: dict[str, Any] = {
            "pitch": (
                pitch_of(a, element_for(s).lanes, s.extra_pitch),
                pitch_of(b, element_for(s).lanes, s.extra_pitch),
            ),
            "offset": (s.offset, s.offset),
            "device": device,
            "variant": variant,
            "local_size": 1,
            "trace": True,
            "groups": {launch: tile},
        }
        run = (
            ops.gemm_u8(a, b, **options)
            if s.bits == 8
            else ops.gemm(a, b, accumulate="f32", **options)
        )
        return Reading(run, *run.traces)

    return Comparison(read("unshaped", 0), read("midgard", 2))
