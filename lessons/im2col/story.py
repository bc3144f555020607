"""What the im2col lesson says below its player."""

from collections.abc import Iterator
from functools import partial

from kernelscope_engine.base.words import byte_size
from kernelscope_engine.figures.matrices import counts_and_sizes
from lessons._course.glossary import terms_for
from lessons._kit.blocks import Block, Picture
from lessons._kit.lesson import Showing
from lessons._kit.story import opening, passage, quiz, the_check
from lessons.im2col import prose
from lessons.im2col.experiment import Experiment
from lessons.im2col.questions import questions


def story(showing: Showing[Experiment]) -> Iterator[Block]:
    experiment = showing.experiment
    yield from terms_for("im2col")
    yield from opening(prose.what_to_notice(experiment), prose.TRY_THIS)
    yield from passage("Why this kernel?", prose.why_this_kernel(experiment.problem))

    yield from passage("The price: copies", prose.the_price(experiment))
    yield _copies_and_memory(experiment)

    how = (
        "NumPy builds the same matrix from views and transposes, with none of the kernel's index "
        "arithmetic. The device's buffer starts full of junk, so a cell that was missed would show."
    )
    yield from the_check(how, showing.run, showing.scene.is_picture)
    yield from quiz(questions(showing))


def _copies_and_memory(experiment: Experiment) -> Picture:
    copies = experiment.problem.plan.layout.cells(experiment.copies)
    sizes = {"Input": experiment.problem.x.nbytes, "Matrix": experiment.run.output.nbytes}
    bars = {f"{name}: {byte_size(size)}": size for name, size in sizes.items()}
    title = "Copies of each input cell" + (", channel 0" if len(copies) > 1 else "")
    figure = partial(counts_and_sizes, title, copies[0], bars, "Memory")
    return Picture(figure, "How often each input cell is copied, and the memory that this takes")
