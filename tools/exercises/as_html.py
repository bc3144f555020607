"""A grade and the choices, as HTML. Every text is escaped here."""

import textwrap
from collections.abc import Sequence
from html import escape
from pathlib import Path

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.words import count, number
from tools.exercises.grading import MACHINE, Compared, Grade, Outcome
from tools.verdict import badge

STYLE = Path(__file__).with_name("exercises.css")
_MOST_CELLS, _WIDEST = 600, 24
_NOT_FINDINGS = ("output", "cost", "check")  # the player lists the others


def verdict(grade: Grade, whose: str, note: str = "") -> str:
    """`whose` says which version ran."""
    total, failed, shown = len(grade.outcomes), len(grade.failures), grade.shown
    if grade.error or not shown:
        headline, detail = "Did not run", f"stopped at: {grade.stopped_at}"
        reason = "The cause is listed below."
    elif failed:
        headline = f"Fails {failed} of {count(total, 'trial')}"
        detail, reason = f"the smallest is shown: {shown.name}", _reason(shown)
    else:
        headline, detail = f"Passes {count(total, 'trial')}", f"shown: {shown.name}"
        reason = "Every output matches NumPy, and the recordings have no finding."
        reason += f" It touches {shown.cost}." if shown.cost else ""
    said = badge(grade.passed, headline, [whose, detail, note])
    return f'{said}<div class="reason">{escape(reason)}</div>'


def _reason(outcome: Outcome) -> str:
    first = outcome.flaws[0]
    if first.kind == "output":
        return first.sentence
    if first.kind in _NOT_FINDINGS:
        return f"The output is right, but that is not enough. {first.sentence}"
    return "The output is right, but the recording shows a fault. Click a finding to go to it."


def trials_table(grade: Grade) -> str:
    rows = []
    for each in grade.outcomes:
        mark = '<td class="bad">✗</td>' if each.flaws else '<td class="good">✓</td>'
        said = [flaw.sentence for flaw in each.flaws[:2]] or [each.cost]
        rows.append(
            f"<tr>{mark}<th>{escape(each.name)}</th><td>{'<br>'.join(map(escape, said))}</td></tr>"
        )
    model = (
        f"<p>Segments are counted for sub-groups of {MACHINE.width} work-items and segments of "
        f"{MACHINE.segment_bytes} bytes.</p>"
    )
    has_cost = any(each.cost for each in grade.outcomes)
    return f'<table class="trials">{"".join(rows)}</table>{model if has_cost else ""}'


def beside_numpy(output: Compared) -> str:
    """Both arrays as grids; nothing if they are too large to read."""
    if output.got.size > _MOST_CELLS:
        return ""
    columns = min(_WIDEST, (np.squeeze(output.got).shape or (1,))[-1])
    grids = (
        _grid(f"{output.name}, from the kernel", output.got, output.wrong, columns, "bad"),
        _grid("From NumPy", output.wanted, output.wrong, columns, "good"),
    )
    return f'<div class="beside">{"".join(grids)}</div>'


def _grid(title: str, values: Array, wrong: Array, columns: int, mark: str) -> str:
    cells = [
        f'<td class="{mark * bool(is_wrong)}">{number(value, 4)}</td>'
        for value, is_wrong in zip(values.flat, wrong.flat, strict=True)
    ]
    rows = (f"<tr>{''.join(cells[at : at + columns])}</tr>" for at in range(0, len(cells), columns))
    return f"<table><caption>{escape(title)}</caption>{''.join(rows)}</table>"


def choice(lines: str, all_choices: Sequence[str]) -> str:
    """Lines that all choices share are dimmed."""
    shared = set.intersection(*({line.strip() for line in c.splitlines()} for c in all_choices))
    rows = (
        f'<span class="{"shared" * (line.strip() in shared)}">{escape(line)}</span>'
        for line in textwrap.dedent(lines).splitlines()
    )
    return '<pre class="choice">' + "\n".join(rows) + "</pre>"
