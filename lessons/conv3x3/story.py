"""What the conv3x3 lesson says below its player."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial

from kernelscope_engine.figures.charts import bar_charts
from lessons._course.glossary import terms_for
from lessons._kit.blocks import Block, Picture, Playing, Verdict
from lessons._kit.lesson import Showing
from lessons._kit.story import opening, passage, quiz, the_check
from lessons.conv3x3 import prose
from lessons.conv3x3.experiment import Experiment, loads_per_output
from lessons.conv3x3.explorer import USUAL_OFFSET, explore
from lessons.conv3x3.questions import questions

_explore = lru_cache(maxsize=64)(explore)


def window_at(showing: Showing[Experiment], offset: int = USUAL_OFFSET) -> list[Block]:
    run, scene = _explore(offset, showing.experiment.settings.portable, showing.run.device)
    return [Verdict(run), Playing(scene, tallest=450)]


def story(
    showing: Showing[Experiment],
    explorer: Callable[[Showing[Experiment]], Iterable[Block]] = window_at,
) -> Iterator[Block]:
    """The app passes an `explorer` that has a slider."""
    experiment = showing.experiment
    yield from terms_for("conv3x3")
    yield from opening(prose.what_to_notice(experiment), prose.TRY_THIS)

    yield from passage("Slide the window yourself", prose.EXPLORER)
    yield from explorer(showing)

    yield from passage("Loads per output", prose.LOADS)
    figure = partial(bar_charts, loads_per_output(experiment))
    yield Picture(figure, "Loads for each output, by this kernel and by a scalar one")

    yield from passage("The local-memory budget", prose.the_budget(experiment))
    yield Picture(partial(bar_charts, prose.budget_bars(experiment)), "The bytes of local memory")

    how = "NumPy sums nine shifted copies of the input in float64, and rounds once to half."
    yield from the_check(how, showing.run)
    yield from quiz(questions(showing))
