"""What the convolution lesson says below its player."""

from collections.abc import Iterator

from lessons._course.glossary import terms_for
from lessons._kit.blocks import Block
from lessons._kit.lesson import Showing
from lessons._kit.story import opening, passage, quiz, the_check, timed_on
from lessons.convolution import prose
from lessons.convolution.experiment import Experiment
from lessons.convolution.questions import questions


def story(showing: Showing[Experiment]) -> Iterator[Block]:
    experiment = showing.experiment
    yield from terms_for("convolution")
    yield from passage("The stages", prose.the_stages(experiment))
    yield timed_on(showing.run)
    yield from opening(prose.what_to_notice(experiment), prose.TRY_THIS)
    how = "NumPy filters the same picture in float64. Each pixel must lie within its error bound."
    yield from the_check(how, showing.run, is_picture=True)
    yield from quiz(questions(showing))
