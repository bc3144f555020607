"""What the binarization lesson says below its player."""

from collections.abc import Iterator
from functools import partial

from kernelscope_engine.figures.matrices import side_by_side
from lessons._course.glossary import terms_for
from lessons._kit.blocks import Block, Picture, Verdict
from lessons._kit.lesson import Showing
from lessons._kit.story import opening, passage, quiz, the_check
from lessons.binarization import prose
from lessons.binarization.experiment import Experiment, on_a_large_picture
from lessons.binarization.questions import questions


def story(showing: Showing[Experiment]) -> Iterator[Block]:
    experiment = showing.experiment
    yield from terms_for("binarization")
    yield from opening(prose.what_to_notice(experiment), prose.TRY_THIS)

    yield from passage("Before and after", prose.PICTURE)
    before, run = on_a_large_picture(experiment)
    yield Verdict(run)
    figure = partial(side_by_side, {"Before": before, "After": run.output}, picture=True)
    yield Picture(figure, "A picture, before and after it is binarized")

    how = "NumPy compares the whole array at once, and chooses with `np.where`."
    yield from the_check(how, showing.run, showing.scene.is_picture)
    yield from quiz(questions(showing))
