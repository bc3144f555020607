"""A picture through `conv2d`, with every launch recorded."""

from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

import ops
from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.errors import InputError
from kernelscope_engine.base.words import byte_size, times
from kernelscope_engine.device.info import Device
from kernelscope_engine.device.launch import blocks
from kernelscope_engine.run.result import Run
from kernelscope_engine.tracing.trace import Trace
from lessons._kit.samples import sample
from lessons.convolution.filters import FILTERS, read_filter
from lessons.convolution.settings import ALL, TYPED, Settings
from ops.elements import Element
from ops.matrices.chain import TILE_ROWS
from ops.unfold.spec import Im2colSpec, checked_spec

STAGES = ("im2col", "interleave", "transpose", "multiply", "col2im")
MOST_MATRIX_CELLS = 60_000
ELEMENT = Element("f32")


@dataclass(frozen=True, eq=False)
class Problem:
    settings: Settings
    names: list[str]  # of the filters
    arrays: dict[str, Array]
    options: dict[str, Any]
    spec: Im2colSpec

    @property
    def pixel(self) -> tuple[int, int]:
        """The one to follow; the nearest, if the output has shrunk past it."""
        down, across = self.spec.out
        return min(self.settings.y, down - 1), min(self.settings.x, across - 1)

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Of what each stage makes."""
        _, pixels, depth = self.spec.matrix_shape
        filters, lanes = len(self.names), ELEMENT.lanes
        made = [
            (pixels, depth),
            (blocks(pixels, TILE_ROWS), TILE_ROWS * depth),
            (blocks(filters, lanes), lanes * depth),
            (pixels, filters),
            (filters, *self.spec.out),
        ]
        return dict(zip(STAGES, made, strict=True))

    def size(self, stage: str) -> str:
        shape = self.shapes[stage]
        return f"{times(shape)}, {byte_size(prod(shape) * ELEMENT.dtype.itemsize)}"


@dataclass(frozen=True, eq=False)
class Experiment:
    problem: Problem
    run: Run
    traces: dict[str, Trace]

    def milliseconds(self, stage: str) -> float:
        return 1000 * self.run.launches[STAGES.index(stage)].seconds


def pose(s: Settings) -> Problem:
    names = list(FILTERS) if s.filter == ALL else [s.filter]
    w = np.stack([read_filter(s.weights if name == TYPED else FILTERS[name]) for name in names])
    x = s.operand("x", sample(s.data, (s.height, s.width), ELEMENT.dtype, s.seed))[None, None]
    options = {"stride": s.stride, "padding": s.padding, "dilation": s.dilation}
    spec = checked_spec(x.shape, w.shape[1:], **options, bias=bool(s.bias), element=ELEMENT)
    if (cells := prod(spec.matrix_shape)) > MOST_MATRIX_CELLS:
        raise InputError(
            f"The matrix would have {cells:,} cells, and this page follows {MOST_MATRIX_CELLS:,}; "
            "use a smaller picture or filter, or a larger stride."
        )
    arrays = {"x": x, "w": w[:, None]}
    if s.bias:
        arrays["bias"] = np.full(len(w), s.bias, ELEMENT.dtype)
    return Problem(s, names, arrays, options, spec)


def carry_out(problem: Problem, device: Device) -> Experiment:
    # A copy's origins are measured for every cell, whichever work-groups are recorded.
    groups = {index: None if stage == "multiply" else 0 for index, stage in enumerate(STAGES)}
    call: dict[str, Any] = problem.arrays | problem.options
    group = problem.settings.group_x, problem.settings.group_y
    run = ops.conv2d(**call, device=device, local_size=group, trace=True, groups=groups)
    return Experiment(problem, run, dict(zip(STAGES, run.traces, strict=True)))
