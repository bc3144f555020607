"""What the precision lesson says below its player."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial

from kernelscope_engine.figures.charts import line_chart
from lessons._course.glossary import terms_for
from lessons._kit.blocks import Block, Picture
from lessons._kit.lesson import Showing
from lessons._kit.story import opening, passage, quiz, the_check
from lessons.precision import prose
from lessons.precision.experiment import LENGTHS, Experiment, errors, errors_by_length, sums_of_ones
from lessons.precision.questions import questions

_errors = lru_cache(maxsize=64)(errors)
_errors_by_length = lru_cache(maxsize=64)(errors_by_length)
_sums_of_ones = lru_cache(maxsize=8)(sums_of_ones)


def story(showing: Showing[Experiment]) -> Iterator[Block]:
    experiment, device = showing.experiment, showing.run.device
    product = replace(experiment.settings, stage="", row=0, column=0)
    yield from terms_for("precision")
    yield from opening(prose.what_to_notice(experiment), prose.TRY_THIS)
    yield from passage("Six formats", prose.formats_table(product, _errors(product, device)))

    yield from passage("Error against K", prose.BY_LENGTH)
    curves = _errors_by_length(replace(product, k=1), device)
    titles = ("K, the terms in each sum", "Mean distance from float64")
    figure = partial(line_chart, LENGTHS, curves, titles, logarithmic=True, here=product.k)
    yield Picture(figure, "Each format's mean error, against the number of terms")

    yield from passage("4,096 ones", prose.the_ones(_sums_of_ones(device)))

    how = (
        "NumPy starts from the same stored operands. Integer formats must match it bit for bit, "
        "and floats within a bound that follows from the accumulator and K. These are the stored "
        "values."
    )
    yield from the_check(how, showing.run)
    yield from quiz(questions(showing))
