"""What is wrong with a launch, read from its recording."""

from dataclasses import replace

from kernelscope_engine.tracing.analysis.findings.barriers import divergence, first_parting
from kernelscope_engine.tracing.analysis.findings.places import misaligned, out_of_bounds
from kernelscope_engine.tracing.analysis.findings.races import races
from kernelscope_engine.tracing.analysis.findings.uninitialized import uninitialized
from kernelscope_engine.tracing.trace import Finding, Trace


def find_faults(trace: Trace) -> list[Finding]:
    """All but `unwritten`, which needs to be told what the outputs are."""
    found: list[Finding] = []
    if (parting := first_parting(trace.barriers, trace.launch)) is not None:
        found.append(divergence(trace, parting))
        # No device says what happens after it.
        trace = replace(trace, events=trace.events[trace.events["phase"] <= parting.phase])
    for check in (out_of_bounds, misaligned, races, uninitialized):
        found += check(trace)
    return found
