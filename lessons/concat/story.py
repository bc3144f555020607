"""What the concat lesson says below its player."""

from collections.abc import Iterator
from functools import lru_cache, partial

from kernelscope_engine.figures.charts import line_chart
from kernelscope_engine.figures.matrices import side_by_side
from lessons._course.glossary import terms_for
from lessons._kit.blocks import Block, Picture
from lessons._kit.lesson import Showing
from lessons._kit.story import CHECK_PICTURE, opening, passage, quiz
from lessons.concat import prose
from lessons.concat.experiment import SURVEYED_SIZES, Experiment, block_shares
from lessons.concat.questions import questions
from ops.lanes.concat import LANES

_block_shares = lru_cache(maxsize=128)(block_shares)


def story(showing: Showing[Experiment]) -> Iterator[Block]:
    experiment, run = showing.experiment, showing.run
    s = experiment.settings
    yield from terms_for("concat")
    yield from opening(prose.what_to_notice(experiment), prose.TRY_THIS)
    yield from passage("Each work-group", prose.the_groups(experiment))

    yield from passage("How much goes in blocks?", prose.SHARES)
    start = sum(s.sizes[: experiment.largest]) % LANES
    shares = {"in blocks": _block_shares(start, s.dtype, s.portable, run.device)}
    titles = ("Elements in the input", "Percent of the input that is moved in blocks")
    figure = partial(line_chart, SURVEYED_SIZES, shares, titles, here=max(s.sizes))
    yield Picture(figure, "The share of an input that is moved in blocks, against its size")

    how = "The output starts full of junk, so an element that no path wrote would show."
    yield from passage("The check", how)
    rows = {"Device": run.output[..., 0, 0], "NumPy": run.reference[..., 0, 0]}
    yield Picture(partial(side_by_side, rows, wrong=run.wrong[..., 0, 0]), CHECK_PICTURE)
    yield from quiz(questions(showing))
