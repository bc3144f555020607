"""The ladder's kernels, each recorded on just one work-group's share of a product."""

from contextlib import suppress
from dataclasses import dataclass
from math import prod
from typing import NamedTuple

import numpy as np

import ops
from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.errors import InputError
from kernelscope_engine.device.info import Device
from kernelscope_engine.run.result import Run
from kernelscope_engine.tracing.trace import Trace


class Rung(NamedTuple):
    variant: str
    idea: str
    shape: tuple[int, int]  # of the product that one work-group makes
    tile_widths: tuple[int, ...] = ()  # floats in a row of each local array


RUNGS = {
    "naive": Rung("naive", "One output for each work-item", (16, 16)),
    "midgard": Rung("midgard", "Reshape, and keep a 4×4 tile in registers", (16, 16)),
    "local": Rung("local", "Share loads through local memory", (16, 16), (16, 16)),
    "registers": Rung("registers", "Both, with vector accesses", (64, 64), (16, 64)),
    "tuned CPU": Rung("tuned_cpu", "Fill a core's registers, and stay in its cache", (16, 48)),
    "tuned GPU": Rung("tuned_gpu", "Larger tiles, fetched a turn ahead", (128, 128), (128, 128)),
}


@dataclass(frozen=True, eq=False)
class Recording:
    rung: Rung
    a: Array
    b: Array
    run: Run

    @property
    def trace(self) -> Trace:
        return self.run.traces[-1]

    @property
    def counts(self) -> dict[str, float]:
        """Of the multiply kernel; packing is a launch of its own."""
        loads = self.trace.events[~self.trace.events["is_store"]]
        is_global = np.isin(loads["buffer"], ["A", "B"])
        sums = len(self.a) * self.b.size
        return {
            "multiply-adds per value from global memory": sums / loads["lanes"][is_global].sum(),
            "multiply-adds per load of any kind": sums / len(loads),
            "values per load": loads["lanes"].mean(),
            "outputs per work-item": self.run.output.size / prod(self.trace.global_size),
        }


def operands(rung: Rung, depth: int) -> tuple[Array, Array]:
    random, (rows, columns) = np.random.default_rng(0), rung.shape
    a, b = (random.integers(-3, 5, shape) for shape in ((rows, depth), (depth, columns)))
    return a.astype(np.float32), b.astype(np.float32)


def record_rung(name: str, depth: int, device: Device) -> Recording:
    rung = RUNGS[name]
    a, b = operands(rung, depth)
    return Recording(rung, a, b, ops.gemm(a, b, variant=rung.variant, device=device, trace=True))


def count_all(depth: int, device: Device) -> dict[str, dict[str, float]]:
    """By rung, for those that the device can run."""
    counts = {}
    for name in RUNGS:
        with suppress(InputError):
            counts[name] = record_rung(name, depth, device).counts
    return counts
