"""From settings to a recorded concat, and the same over many sizes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import ops
from kernelscope_engine.base.checks import Array
from kernelscope_engine.device.info import Device
from kernelscope_engine.run.result import Run
from kernelscope_engine.tracing.trace import Trace
from lessons._kit.own_data import COUNTING, PICTURE
from lessons._kit.samples import counting, picture
from lessons.concat.paths import BLOCK, Group, groups_of, stored_by_path
from lessons.concat.settings import INPUT_NAMES, LARGEST_INPUT, Settings, greys_in_a_run, in_rows
from ops.elements import Element
from ops.lanes.concat import LANES

SURVEYED_SIZES = range(LANES, LARGEST_INPUT + 1, LANES)


@dataclass(frozen=True, eq=False)
class Experiment:
    settings: Settings
    xs: list[Array]
    run: Run
    groups: list[Group]

    @property
    def traces(self) -> list[Trace]:
        return self.run.traces

    @property
    def largest(self) -> int:
        """Which input."""
        return int(np.argmax(self.settings.sizes))


def inputs_for(s: Settings) -> list[Array]:
    """Two digits at most, to fit the cells."""
    random, dtype, xs = np.random.default_rng(s.seed), Element(s.dtype).dtype, []
    for name, size in zip(INPUT_NAMES, s.sizes, strict=False):
        shape = s.batch, size
        if s.data == COUNTING:
            values = counting(shape, 100)
        elif s.data == PICTURE:
            values = np.resize(greys_in_a_run(picture(in_rows(size)), size), shape)
        else:
            values = random.integers(-9, 10, shape)
        xs.append(s.operand(name, values.astype(dtype))[..., None, None])
    return xs


def options_for(s: Settings) -> dict[str, Any]:
    return {"activation": s.activation, "slope": s.slope, "portable": s.portable}


def carry_out(s: Settings, device: Device) -> Experiment:
    xs = inputs_for(s)
    run = ops.concat(xs, **options_for(s), device=device, trace=True)
    groups = [group for pair in enumerate(run.traces) for group in groups_of(*pair)]
    return Experiment(s, xs, run, groups)


def block_shares(start: int, dtype: str, portable: bool, device: Device) -> list[float]:
    """Percent of an input on the block path, for each of SURVEYED_SIZES.

    They are multiples of 16, so in one concat all start as far past a boundary as the first.
    """
    sizes = [start % LANES or LANES, *SURVEYED_SIZES]
    xs = [np.zeros((1, size, 1, 1), Element(dtype).dtype) for size in sizes]
    _, *traces = ops.concat(xs, portable=portable, device=device, trace=True).traces
    return [100 * stored_by_path(t)[BLOCK] / n for t, n in zip(traces, SURVEYED_SIZES, strict=True)]
