"""Notes on what a recording cannot speak for."""

from collections.abc import Iterator, Mapping
from itertools import combinations

import numpy as np

from kernelscope_engine.base.words import listing
from kernelscope_engine.tracing.sites import Site
from kernelscope_engine.tracing.trace import Finding, Trace

_MOST_LINES = 20


def what_never_ran(trace: Trace) -> Iterator[Finding]:
    """In any work-group, recorded or not."""
    if any(each.kind == "barrier_divergence" for each in trace.findings):
        return  # the recording stops there
    missed = [site for site, tally in zip(trace.sites, trace.tallies, strict=True) if not tally]
    loops = [site for site in missed if site.kind == "loop"]
    if loops:
        text = f"The loop{'s' * (len(_places(loops)) > 1)} on {_lines(trace, loops)} never ran."
        yield Finding("idle_loop", loops[0].line, "", text, loops[0].file)
    waits_or_moves = [s for s in missed if s.table == "events" or s.kind.endswith("barrier")]
    if waits_or_moves:
        first = min(waits_or_moves, key=lambda site: site.line)
        text = (
            trace.say("No work-item reached an access or a barrier on ")
            + f"{_lines(trace, waits_or_moves)}, so a fault there would not show."
        )
        yield Finding("unreached", first.line, "", text, first.file)
    if not any(
        tally and site.table == "events" and site.kind != "load" and site.space == "global"
        for site, tally in zip(trace.sites, trace.tallies, strict=True)
    ):
        file, line = trace.origin
        text = "The launch stored nothing in global memory."
        yield Finding("nothing_stored", line, "", text, file)


def _places(sites: list[Site]) -> dict[tuple[str, int], Site]:
    return {(site.file, site.line): site for site in sites}


def _lines(trace: Trace, sites: list[Site]) -> str:
    """Such as "lines 4, 5 and 9, and tile.h line 2"."""
    places, parts = sorted(_places(sites)), []
    for file in trace.program.files:
        lines = [str(line) for each, line in places if each == file]
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES - 1 :] = [f"{len(lines) - _MOST_LINES + 1:,} more"]
        if lines:
            name = "" if file == trace.program.file else f"{file} "
            parts.append(f"{name}line{'s' * (len(lines) > 1)} {listing(lines)}")
    return ", and ".join(parts)


def overlaps(trace: Trace, args: Mapping[str, object]) -> Iterator[Finding]:
    """Arrays that share memory and are written, but could not be given one buffer."""
    arrays = {n: a for n, a in args.items() if isinstance(a, np.ndarray) and n in trace.buffers}
    for (one, ours), (other, theirs) in combinations(arrays.items(), 2):
        if other in trace.names_of(one) or not np.shares_memory(ours, theirs):
            continue
        if np.isin(trace.events["buffer"][trace.events["is_store"]], [one, other]).any():
            text = (
                f"{one} and {other} share memory, but differ in extent or type. They ran as two "
                "copies, so a race between them would not show."
            )
            yield Finding("overlap", trace.origin[1], one, text, trace.origin[0])
