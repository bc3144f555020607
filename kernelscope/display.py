"""Recordings as a notebook shows them."""

import html
from collections.abc import Sequence

from kernelscope_engine.player.standalone import Look, trace_page
from kernelscope_engine.run.result import Run
from kernelscope_engine.tracing.trace import Trace


def run_as_html(run: Run) -> str | None:
    verdict = "Matches NumPy" if run.ok else "Differs from NumPy"
    return _players(run.traces, verdict) if run.traces else None


def trace_as_html(trace: Trace) -> str:
    return _players([trace])


def _players(traces: Sequence[Trace], verdict: str = "") -> str:
    """Each in a frame, out of reach of the notebook's styles and keys. The busiest is open."""
    busiest = max(traces, key=lambda trace: len(trace.events))
    parts = []
    for trace in traces:
        name = html.escape(trace.kernel)
        page = html.escape(trace_page(trace, verdict, Look(reserve=60, with_facts=False)))
        frame = (
            f'<iframe title="{name}" srcdoc="{page}" allowfullscreen '
            'style="width: 100%; height: 660px; border: 0"></iframe>'
        )
        start = f"<details{' open' * (trace is busiest)}><summary>{name}</summary>"
        parts.append(f"{start}{frame}</details>" if len(traces) > 1 else frame)
    return "".join(parts)
