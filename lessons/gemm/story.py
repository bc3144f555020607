"""What the gemm lesson says below its player."""

from collections.abc import Iterator

from lessons._course.glossary import terms_for
from lessons._kit.blocks import Block
from lessons._kit.lesson import Showing
from lessons._kit.story import opening, passage, quiz, the_check, timed_on
from lessons.gemm import prose
from lessons.gemm.experiment import Experiment
from lessons.gemm.questions import questions


def story(showing: Showing[Experiment]) -> Iterator[Block]:
    experiment = showing.experiment
    yield from terms_for("gemm")
    yield from opening(prose.what_to_notice(experiment), prose.TRY_THIS)
    yield from passage("The launches", prose.launches(experiment))
    yield timed_on(showing.run)
    yield from the_check(prose.the_check(experiment), showing.run)
    yield from quiz(questions(showing))
