"""What the im2col lesson says below its player."""

from collections.abc import Iterator
from functools import partial

from kernelscope.view.blocks import Block, Picture
from kernelscope.view.lesson import Showing
from kernelscope.view.story import opening, passage, the_check
from lessons.im2col import figures, prose
from lessons.im2col.experiment import Experiment


def story(showing: Showing[Experiment]) -> Iterator[Block]:
    experiment = showing.experiment
    yield from opening(prose.what_to_notice(experiment), prose.TRY_THIS)
    yield from passage("Why this kernel?", prose.why_this_kernel(experiment.problem))

    yield from passage("The price: copies", prose.the_price(experiment))
    figure = partial(figures.copies_and_memory, experiment)
    yield Picture(figure, "How often each input cell is copied, and the memory that this takes")

    how = (
        "NumPy builds the same matrix from views and transposes, with none of the kernel's index "
        "arithmetic. The device's buffer starts full of junk, so a cell that was missed would show."
    )
    yield from the_check(how, showing.run, showing.scene.is_picture)
