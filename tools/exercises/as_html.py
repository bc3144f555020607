"""A grade and the choices, as HTML."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from kernelscope_engine.base.markup import render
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
    return render(__file__, "verdict", badge(grade.passed, headline, [whose, detail, note]), reason)


def _reason(outcome: Outcome) -> str:
    first = outcome.flaws[0]
    if first.kind == "output":
        return first.sentence
    if first.kind in _NOT_FINDINGS:
        return f"The output is right, but that is not enough. {first.sentence}"
    return "The output is right, but the recording shows a fault. Click a finding to go to it."


def trials_table(grade: Grade) -> str:
    return render(__file__, "trials_table", grade.outcomes, MACHINE)


def beside_numpy(output: Compared) -> str:
    """Both arrays as grids; nothing if they are too large to read."""
    if output.got.size > _MOST_CELLS:
        return ""
    columns = min(_WIDEST, (np.squeeze(output.got).shape or (1,))[-1])
    return render(__file__, "beside_numpy", output, columns, number)


def choice(lines: str, all_choices: Sequence[str]) -> str:
    """Lines that all choices share are dimmed."""
    shared = set.intersection(*({line.strip() for line in c.splitlines()} for c in all_choices))
    return render(__file__, "choice", textwrap.dedent(lines).splitlines(), shared)
