"""Passages that several lessons' stories share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from kernelscope_engine.figures.matrices import side_by_side
from kernelscope_engine.run.result import Run
from lessons._kit.blocks import Aside, Block, Heading, Picture, Prose, Question

CHECK_PICTURE = "The device's output, NumPy's output, and where they differ"


@dataclass(frozen=True)
class Folded(Prose):
    """Long prose, which the app shows only when its title is clicked."""

    title: str


def passage(heading: str, markdown: str) -> list[Block]:
    return [Heading(heading), Prose(markdown)]


def opening(what_to_notice: str, try_this: str) -> list[Block]:
    return passage("What to notice", what_to_notice) + passage("Try this", try_this)


def timed_on(run: Run) -> Aside:
    return Aside(f"Times are from one run on {run.device}.")


def the_check(markdown: str, run: Run, is_picture: bool = False) -> list[Block]:
    matrices = {"Device": run.output, "NumPy": run.reference}
    figure = partial(side_by_side, matrices, wrong=run.wrong, picture=is_picture)
    return [*passage("The check", markdown), Picture(figure, CHECK_PICTURE)]


def quiz(questions: Sequence[Question]) -> list[Block]:
    return [Heading("Predict, then look"), *questions] if questions else []
