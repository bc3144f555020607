"""Recordings as a notebook shows them."""

from collections.abc import Sequence

from kernelscope_engine.base.markup import render
from kernelscope_engine.player.standalone import Look, trace_page
from kernelscope_engine.run.result import Run
from kernelscope_engine.tracing.trace import Trace


def run_as_html(run: Run) -> str | None:
    verdict = "Matches NumPy" if run.ok else "Differs from NumPy"
    return _players(run.traces, verdict) if run.traces else None


def trace_as_html(trace: Trace) -> str:
    return _players([trace])


def _players(traces: Sequence[Trace], verdict: str = "") -> str:
    look = Look(reserve=60, with_facts=False)
    pages = [(trace, trace_page(trace, verdict, look)) for trace in traces]
    busiest = max(traces, key=lambda trace: len(trace.events))
    return render(__file__, "players", pages, busiest)
