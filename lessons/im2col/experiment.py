"""From settings to a checked, recorded run."""

from dataclasses import dataclass
from functools import cached_property
from math import prod

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.errors import InputError
from kernelscope_engine.device.info import Device
from kernelscope_engine.run.result import Run
from kernelscope_engine.run.running import run_job
from kernelscope_engine.tracing.record.origins import NOT_COPIED, Origins, measure_origins
from kernelscope_engine.tracing.trace import Trace
from lessons._kit.recorded_range import check_drawable, recorded_range
from lessons._kit.samples import sample
from lessons.im2col.settings import AUTOMATIC, Settings
from ops.elements import MOST_FRAC_BITS, element_of
from ops.unfold.im2col import Im2colPlan, plan_im2col
from ops.unfold.reference import im2col_reference
from ops.unfold.spec import checked_spec

MOST_MATRIX_CELLS = 4_000_000


@dataclass(frozen=True, eq=False)
class Problem:
    """All that needs no device."""

    settings: Settings
    plan: Im2colPlan
    x: Array

    def reference(self) -> Array:
        return im2col_reference(self.x, self.plan.spec)


@dataclass(frozen=True, eq=False)
class Experiment:
    problem: Problem
    run: Run
    trace: Trace
    origins: Origins

    @cached_property
    def copies(self) -> Array:
        """How often each element of the input's buffer reached the matrix, over all groups."""
        origins = self.origins.buffers["dst"]
        return np.bincount(origins[origins != NOT_COPIED], minlength=self.problem.plan.layout.size)


def pose(settings: Settings) -> Problem:
    s = settings
    element = element_of(
        s.dtype,
        s.zero_point if s.dtype == "qasymm8" else None,
        s.frac_bits if s.dtype in MOST_FRAC_BITS else None,
    )
    spec = checked_spec(
        (s.batch, s.channels, s.height, s.width),
        (s.window_y, s.window_x),
        (s.stride_y, s.stride_x),
        (s.pad_top, s.pad_bottom, s.pad_left, s.pad_right),
        (s.dilation_y, s.dilation_x),
        s.bias,
        element,
    )
    variant = None if s.variant == AUTOMATIC else s.variant
    snug = plan_im2col(spec, variant, None, 0).layout
    check_drawable("The input with its border", snug.size)
    if (cells := prod(spec.matrix_shape)) > MOST_MATRIX_CELLS:
        raise InputError(
            f"The matrix would have {cells:,} cells, and this page takes {MOST_MATRIX_CELLS:,}; "
            "use a smaller input or window, or a larger stride."
        )
    plan = plan_im2col(spec, variant, snug.pitch + s.extra_pitch, s.offset)
    x = s.operand("x", sample(s.data, spec.input_shape, element.dtype, s.seed))
    return Problem(s, plan, x)


def carry_out(problem: Problem, device: Device) -> Experiment:
    s, plan = problem.settings, problem.plan
    local_size = (s.group_x, s.group_y, s.group_z)
    job = plan.job(problem.x, device, local_size)
    (launch,) = job.launches
    check_drawable("The launch, rounded up to whole work-groups,", prod(launch.global_size))
    cells_per_item = prod(plan.spec.matrix_shape) / prod(plan.work_items)
    busy_per_group = prod(map(min, local_size, plan.work_items))
    groups = recorded_range(
        s.first_group,
        s.groups,
        launch.group_count,
        cost_of_all=prod(plan.spec.matrix_shape),
        cost_of_one=cells_per_item * busy_per_group,
    )
    run = run_job(device, job, problem.reference, True, groups)
    (trace,) = run.traces
    origins = measure_origins(trace)
    return Experiment(problem, run, trace, origins)
