"""Measures which input element each value of a copy kernel came from.

The kernel is recorded again with each element holding its own index. A type too narrow for the
index carries it a digit at a time. One more run, on zeros, tells copies from constants.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.device import inside
from kernelscope_engine.device.info import Device
from kernelscope_engine.device.launch import Buffer, Launch
from kernelscope_engine.device.pool import pool_for
from kernelscope_engine.tracing.record.recorder import record_launch
from kernelscope_engine.tracing.trace import Trace

NOT_COPIED = -1


@dataclass(frozen=True)
class Origins:
    """Element numbers in the source buffer, or NOT_COPIED."""

    events: Array  # per event and lane
    watches: Array  # per watch and lane
    buffers: dict[str, Array]  # per element, after the launch; all work-groups


def measure_origins(trace: Trace, source: str = "src") -> Origins:
    """For a launch whose path does not depend on the values that it copies."""
    args = {**trace.launch.args, **{name: Buffer(name) for name in trace.before}}
    launch, pool = (
        replace(trace.launch, args=args),
        pool_for(trace.device.driver, foreign_source=trace.program.is_foreign),
    )
    return pool.call(_measure, trace.device, launch, trace.before, source, trace.groups)


def _measure(
    device: Device, launch: Launch, arrays: Mapping[str, Array], source: str, groups: Array
) -> Origins:
    dtype, size = arrays[source].dtype, arrays[source].size

    def observe(tags: Array) -> dict[tuple[str, str], Array]:
        tagged = {**arrays, source: tags.astype(dtype)}
        trace = record_launch(inside.session(device), launch, tagged, groups, examine=False)
        return {
            ("log", "events"): np.ascontiguousarray(trace.events["raw"]).view(dtype),
            ("log", "watches"): np.ascontiguousarray(trace.watches["raw"]).view(dtype),
            **{("buffer", name): array.ravel() for name, array in trace.buffers.items()},
        }

    copied = {key: values == 0 for key, values in observe(np.zeros(size)).items()}
    origins = {key: np.zeros(mask.shape, np.int32) for key, mask in copied.items()}
    base, weight = _largest_tag(dtype), 1
    while weight == 1 or weight < size:
        for key, values in observe(np.arange(size) // weight % base + 1).items():
            copied[key] &= values != 0
            origins[key] += (np.where(copied[key], values, 1).astype(np.int32) - 1) * weight
        weight *= base
    for key, mask in copied.items():
        origins[key][~mask] = NOT_COPIED
    return Origins(
        origins["log", "events"],
        origins["log", "watches"],
        {name: array for (kind, name), array in origins.items() if kind == "buffer"},
    )


def _largest_tag(dtype: np.dtype[Any]) -> int:
    """Every whole number up to this one is exact in `dtype`."""
    return 2 ** (np.finfo(dtype).nmant + 1) if dtype.kind == "f" else int(np.iinfo(dtype).max)
