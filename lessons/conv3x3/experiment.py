"""From settings to a recorded conv3x3, and what it loads beside a scalar kernel."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import ops
from kernelscope_engine.base.checks import Array
from kernelscope_engine.device.info import Device
from kernelscope_engine.device.launch import LocalMemory
from kernelscope_engine.run.result import Run
from kernelscope_engine.tracing.trace import ASYNC_COPY, Trace
from lessons._kit.own_data import COUNTING, PICTURE
from lessons._kit.recorded_range import recorded_range
from lessons._kit.samples import counting, greys_as_digits, picture
from lessons.conv3x3.settings import Settings
from ops.lanes.halves import F16
from ops.unfold.spec import checked_geometry

_VALUES_PER_COLUMN = 30  # moved for each channel: three staged rows, and three turns of registers


@dataclass(frozen=True, eq=False)
class Experiment:
    settings: Settings
    x: Array
    w: Array
    run: Run

    @property
    def trace(self) -> Trace:
        return self.run.traces[0]

    @property
    def local_bytes(self) -> dict[str, int]:
        args = self.trace.launch.args.items()
        return {name: arg.nbytes for name, arg in args if isinstance(arg, LocalMemory)}

    @property
    def chunk(self) -> int:
        """Channels that are staged together."""
        return self.local_bytes["weights"] // int(self.w[0, 0].nbytes)

    @property
    def span(self) -> int:
        """Input columns in one pass."""
        return self.local_bytes["line"] // self.x.itemsize


def tensors(s: Settings) -> tuple[Array, Array]:
    """Small whole numbers, so that the sums can be checked by eye."""
    random, shape = np.random.default_rng(s.seed), (s.batch, s.channels, s.height, s.width)
    if s.data == COUNTING:
        x = counting(shape, 99) + 1
    elif s.data == PICTURE:
        x = greys_as_digits(picture(shape))
    else:
        x = random.integers(1, 10, shape)
    w = random.choice([-2, -1, 1, 2], (s.filters, s.channels, 3, 3))
    return s.operand("x", x.astype(F16.dtype)), s.operand("w", w.astype(F16.dtype))


def options_for(s: Settings) -> dict[str, Any]:
    return {
        "stride": s.stride,
        "padding": s.padding,
        "portable": s.portable,
        "local_size": s.group_size,
        "local_bytes": s.local_bytes,
    }


def carry_out(s: Settings, device: Device) -> Experiment:
    x, w = tensors(s)
    down, across = checked_geometry(x.shape, 3, s.stride, s.padding, 1, False, F16).out
    rows = s.batch * s.filters * down
    cost = _VALUES_PER_COLUMN * s.channels * max(across * s.stride, F16.lanes * s.group_size)
    groups = recorded_range(
        s.first_group, s.groups, rows, cost_of_all=rows * cost, cost_of_one=cost
    )
    run = ops.conv3x3(x, w, **options_for(s), device=device, trace=True, groups=groups)
    return Experiment(s, x, w, run)


def loads_per_output(e: Experiment) -> dict[str, dict[str, float]]:
    """Both kernels, on the output rows that were recorded."""
    s, across = e.settings, e.run.output.shape[3]
    rows = e.trace.groups.tolist()
    groups = [row * across + column for row in rows for column in range(across)]
    scalar = ops.conv3x3(
        e.x, e.w, s.stride, s.padding, variant="scalar", local_size=1, device=e.run.device,
        trace=True, groups=groups,
    )  # fmt: skip
    charts: dict[str, dict[str, float]] = {}
    for name, trace in (("Scalar kernel", scalar.traces[0]), ("This kernel", e.trace)):
        loads = trace.events[~trace.events["is_store"]]
        is_global = np.isin(loads["buffer"], list(trace.buffers))
        is_copy = np.array([site.name == ASYNC_COPY for site in trace.sites])[loads["site"]]
        totals = {
            "Values read from global memory": loads["lanes"][is_global].sum(),
            "Loads by work-items": np.count_nonzero(~is_copy),
        }
        for title, total in totals.items():
            charts.setdefault(f"{title}, per output", {})[name] = float(total) / len(groups)
    return charts
