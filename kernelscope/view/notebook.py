"""Recordings as a notebook shows them."""

import html
from collections.abc import Sequence

from kernelscope.tracing.cost import Machine
from kernelscope.tracing.trace import Trace
from kernelscope.view.plain.scene import plain_scene
from kernelscope.view.standalone import Look, player_page


def page_of(
    trace: Trace, verdict: str = "", look: Look | None = None, width: int = Machine.width
) -> str:
    scene, note = plain_scene(trace, width)
    details = [verdict, f"recorded on {trace.device}", note]
    return player_page(scene, trace.kernel, " · ".join(filter(None, details)), look)


def players(traces: Sequence[Trace], verdict: str = "") -> str:
    """Each in a frame, out of reach of the notebook's styles and keys. The busiest is open."""
    busiest = max(traces, key=lambda trace: len(trace.events))
    parts = []
    for trace in traces:
        name = html.escape(trace.kernel)
        page = html.escape(page_of(trace, verdict, Look(reserve=60, with_facts=False)))
        frame = (
            f'<iframe title="{name}" srcdoc="{page}" allowfullscreen '
            'style="width: 100%; height: 660px; border: 0"></iframe>'
        )
        start = f"<details{' open' * (trace is busiest)}><summary>{name}</summary>"
        parts.append(f"{start}{frame}</details>" if len(traces) > 1 else frame)
    return "".join(parts)
