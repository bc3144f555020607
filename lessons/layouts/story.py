"""What the layouts lesson says below its player."""

from collections.abc import Iterator
from functools import partial

from kernelscope_engine.figures.charts import bar_charts
from lessons._course.glossary import terms_for
from lessons._kit.blocks import Block, Picture
from lessons._kit.lesson import Showing
from lessons._kit.story import opening, passage, quiz, the_check
from lessons.layouts import prose
from lessons.layouts.experiment import Experiment, compare
from lessons.layouts.questions import questions


def story(showing: Showing[Experiment]) -> Iterator[Block]:
    settings = showing.experiment.settings
    yield from terms_for("layouts")
    yield from opening(prose.what_to_notice(settings), prose.TRY_THIS)

    both = showing.experiment.comparison or compare(settings, showing.run.device)
    yield from passage("Why bother?", prose.why_bother(settings, both))
    figure = partial(bar_charts, prose.costs(both))
    yield Picture(figure, "Loads and cache lines for one tile, with and without reshaping")

    how = "NumPy pads, reshapes and swaps axes, with none of the kernels' index arithmetic."
    yield from the_check(how, showing.run)
    yield from quiz(questions(showing))
