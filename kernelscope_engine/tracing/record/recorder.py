"""Runs a rewritten kernel and collects its trace. Everything here runs in a worker."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.device.launch import Launch
from kernelscope_engine.tracing.findings import find_faults
from kernelscope_engine.tracing.findings.coverage import what_never_ran
from kernelscope_engine.tracing.findings.places import unwritten, written_elements
from kernelscope_engine.tracing.findings.warps import absent_sources
from kernelscope_engine.tracing.record.passes import Passes
from kernelscope_engine.tracing.record.scouting import guarded_pass
from kernelscope_engine.tracing.trace import Trace

if TYPE_CHECKING:
    from kernelscope_engine.device.opencl import Session


def record_launch(
    session: "Session",
    launch: Launch,
    arrays: Mapping[str, Array],
    groups: Array,
    outputs: Sequence[str] = (),
    examine: bool = True,
    junk: Sequence[str] = (),
) -> Trace:
    """`arrays` holds what the launch's buffers contain at the start; they are not changed.

    `outputs` must be written in full, and `junk` must not be read before it is written.
    """
    passes = Passes(session, launch, arrays, groups)
    rewritten = passes.rewritten
    tables, after, tallies, *_ = guarded_pass(passes)
    trace = Trace(
        kernel=launch.kernel,
        global_size=launch.global_size,
        local_size=launch.local_size,
        device=session.device,
        findings=[],
        notes=[],
        groups=groups,
        events=tables.events,
        watches=tables.watches,
        buffers=after,
        sites=rewritten.sites,
        launch=launch,
        before={name: arrays[buffer] for name, buffer in passes.used.items()},
        barriers=tables.barriers,
        asides=tables.asides,
        tallies=tallies,
        privates=rewritten.privates,
        memories={memory.name: memory for memory in passes.memories if memory.nbytes},
        origin=rewritten.origin,
    )
    if examine:
        trace.findings.extend(find_faults(trace, junk))
    if examine and launch.program.is_foreign:
        trace.notes.extend([*absent_sources(trace), *what_never_ran(trace)])
    for parameter in (each for each in rewritten.parameters if each.name in outputs):
        written = written_elements(trace, parameter.name)
        if parameter.has_spare_lane:
            written.flat[3::4] = True
        trace.findings.extend(unwritten(trace, parameter.name, written))
    if trace.is_whole:
        return trace
    # The other groups logged only their faults.
    return replace(trace, events=trace.events[np.isin(trace.events["group"], groups)])
