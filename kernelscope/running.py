"""Runs an operation's job on a device, and holds the result beside NumPy's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from kernelscope.checks import Array, switch
from kernelscope.device import inside
from kernelscope.device.info import Device
from kernelscope.device.launch import Buffer, Job, Size
from kernelscope.device.pool import pool_for
from kernelscope.errors import InputError
from kernelscope.tracing.groups import Groups, checked_groups, chosen_groups
from kernelscope.tracing.recorder import record_launch
from kernelscope.tracing.trace import Trace


@dataclass(frozen=True)
class LaunchResult:
    kernel: str
    global_size: Size
    local_size: Size
    seconds: float  # the plain kernel, by the device's clock
    built: bool  # whether it had to be compiled first
    trace: Trace | None = field(repr=False)


@dataclass(frozen=True, eq=False)
class Run:
    output: Array = field(repr=False)
    device: Device
    launches: tuple[LaunchResult, ...]
    _compute_reference: Callable[[], Array] = field(repr=False)

    @cached_property
    def reference(self) -> Array:
        return self._compute_reference()

    @cached_property
    def ok(self) -> bool:
        same_kind = (self.output.shape, self.output.dtype) == (
            self.reference.shape,
            self.reference.dtype,
        )
        return same_kind and not differing_bits(self.output, self.reference).any()


def differing_bits(left: Array, right: Array) -> Array:
    """Per element. Unlike `!=`, it tells 0.0 from -0.0, and a copied NaN from another."""
    bits = np.dtype(f"u{left.itemsize}")
    return np.asarray(left.view(bits) != right.view(bits))


def run_job(
    device: Device, job: Job, reference: Callable[[], Array], trace: bool, groups: Groups
) -> Run:
    recorded = None
    if switch("trace", trace):
        wanted = checked_groups(groups)
        recorded = [chosen_groups(wanted, launch.group_count) for launch in job.launches]
    elif groups is not None:
        raise InputError("groups chooses what to record; add trace=True or leave it out.")
    output, launches = pool_for(device.driver).call(_execute, device, job, recorded)
    return Run(output, device, launches, reference)


def _execute(
    device: Device, job: Job, recorded: Sequence[Array] | None
) -> tuple[Array, tuple[LaunchResult, ...]]:
    session = inside.session(device)
    buffers = {name: session.upload(name, array) for name, array in job.buffers.items()}

    def download(name: str) -> Array:
        return session.download(buffers[name], job.buffers[name].shape, job.buffers[name].dtype)

    results = []
    for index, launch in enumerate(job.launches):
        builds_before = session.builds
        trace = None
        if recorded:  # on copies, so the output is always the plain kernel's
            names = {arg.name for arg in launch.args.values() if isinstance(arg, Buffer)}
            arrays = {name: download(name) for name in names}
            trace = record_launch(session, launch, arrays, recorded[index])
        kernel = session.kernel(launch.program.single_text(), launch.kernel)
        args = [buffers[a.name] if isinstance(a, Buffer) else a for a in launch.args.values()]
        sizes = launch.global_size, launch.local_size
        seconds = session.launch(kernel, *sizes, args)
        built = session.builds > builds_before
        results.append(LaunchResult(launch.kernel, *sizes, seconds, built, trace))
    return download(job.output), tuple(results)
