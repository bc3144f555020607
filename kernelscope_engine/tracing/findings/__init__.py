"""What is wrong with a launch, read from its recording."""

from collections.abc import Sequence
from dataclasses import replace

from kernelscope_engine.tracing.findings.barriers import divergence, first_parting
from kernelscope_engine.tracing.findings.checks import failed_checks
from kernelscope_engine.tracing.findings.copies import faulty_copies
from kernelscope_engine.tracing.findings.places import misaligned, out_of_bounds
from kernelscope_engine.tracing.findings.races import races
from kernelscope_engine.tracing.findings.uninitialized import uninitialized
from kernelscope_engine.tracing.findings.warps import wrong_masks
from kernelscope_engine.tracing.sites import may_part
from kernelscope_engine.tracing.trace import Finding, Trace


def find_faults(trace: Trace, junk: Sequence[str] = ()) -> list[Finding]:
    """All but `unwritten`, which needs to be told what the outputs are."""
    found: list[Finding] = []
    parting = first_parting(trace.barriers, trace.launch) if may_part(trace.sites) else None
    if parting is not None:
        found.append(divergence(trace, parting))
        # No device says what happens after it.
        events, asides = (t[t["phase"] <= parting.phase] for t in (trace.events, trace.asides))
        trace = replace(trace, events=events, asides=asides)
    found += (failed := failed_checks(trace))
    named = {(each.kind, each.file, each.line, each.buffer) for each in failed}
    # An index check names the same access as the kernel wrote it.
    found += (f for f in out_of_bounds(trace) if (f.kind, f.file, f.line, f.buffer) not in named)
    found += [*misaligned(trace), *races(trace), *uninitialized(trace, junk)]
    return [*found, *wrong_masks(trace), *faulty_copies(trace, has_ended=parting is None)]
