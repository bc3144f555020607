"""Reads every term of every sum out of a recording, and measures each format's error."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.device.info import Device
from kernelscope_engine.run.result import Run
from kernelscope_engine.tracing.trace import Trace
from lessons.precision.formats import Coded, code, real_operands
from lessons.precision.settings import COLUMNS, FORMATS, MOST_TERMS, ROWS, Settings

MULTIPLY_LAUNCH = 2
LENGTHS = [2**power for power in range(MOST_TERMS.bit_length())]


@dataclass(frozen=True, eq=False)
class Experiment:
    """Values are as stored, and indexed [k, row, column]."""

    settings: Settings
    name: str
    coded: Coded
    run: Run
    trace: Trace

    @cached_property
    def a(self) -> Array:
        return self._recorded(self.trace.events, self.trace.events["buffer"] == "A")[0, :, :, None]

    @cached_property
    def b(self) -> Array:
        by_item = self._recorded(self.trace.events, self.trace.events["buffer"] == "B")
        return np.hstack(list(by_item))[:, None, :COLUMNS]

    @cached_property
    def products(self) -> Array:
        return self._tiles(self.trace.watches["name"] == "product")

    @cached_property
    def sums(self) -> Array:
        return self._tiles(self.trace.watches["name"] != "product")

    @cached_property
    def unrounded_sums(self) -> Array:
        """What each addition would have given with room for every bit."""
        with np.errstate(invalid="ignore"):
            return np.asarray(
                np.concatenate([np.zeros_like(self.sums[:1]), self.sums[:-1]]) + self.products
            )

    @cached_property
    def sum_saturated(self) -> Array:
        if self.coded.sum.dtype.kind == "f":
            return ~np.isfinite(self.sums)
        return np.asarray(self.sums != self.unrounded_sums)

    @cached_property
    def store_saturated(self) -> Array:
        return self.coded.out.clips(self.coded.sum.decode(self.sums[-1]))

    @cached_property
    def saturated(self) -> Array:
        """Per cell of the result: whether an operand, a sum or the store hit a limit."""
        a, b = real_operands(self.settings)
        operands = self.coded.a.clips(a).any(axis=1, keepdims=True) | self.coded.b.clips(b).any(
            axis=0
        )
        return np.asarray(operands | self.sum_saturated.any(axis=0) | self.store_saturated)

    def _recorded(self, table: Array, wanted: Array) -> Array:
        """[work-item, turn, lane]. The product is one tile high, so work-items lie side by side."""
        rows = table[wanted]
        lanes = rows["lanes"][0]
        return np.asarray(rows["value"][:, :lanes].reshape(len(np.unique(rows["item"])), -1, lanes))

    def _tiles(self, wanted: Array) -> Array:
        wide = np.hstack(list(self._recorded(self.trace.watches, wanted)))
        return wide[:, :COLUMNS].reshape(-1, ROWS, COLUMNS)


def carry_out(s: Settings, name: str, device: Device) -> Experiment:
    coded = code(name, s)
    run = coded.run(device, (s.group_x, s.group_y), trace=True, groups={MULTIPLY_LAUNCH: None})
    (trace,) = run.traces
    return Experiment(s, name, coded, run, trace)


def errors(s: Settings, device: Device) -> dict[str, Array]:
    """By format: how far each cell of the device's result lies from float64's."""
    a, b = real_operands(s)
    coded = {name: code(name, s) for name in FORMATS}
    return {n: abs(each.out.decode(each.run(device).output) - a @ b) for n, each in coded.items()}


def errors_by_length(s: Settings, device: Device) -> dict[str, list[float]]:
    """The mean error at each of LENGTHS."""
    measured = [errors(replace(s, k=k), device) for k in LENGTHS]
    return {name: [float(each[name].mean()) for each in measured] for name in FORMATS}


def sums_of_ones(device: Device) -> dict[str, float]:
    ones = Settings(k=MOST_TERMS, data="ones")
    return {name: float(code(name, ones).run(device).output[0, 0]) for name in FORMATS[1:3]}
