"""Questions to predict, answered from the run."""

from kernelscope_engine.base.words import count, labels, listing
from lessons._kit.asking import question
from lessons._kit.blocks import Question
from lessons._kit.lesson import Showing
from lessons.conv3x3.experiment import Experiment
from ops.lanes.halves import F16

_TAPS = 9


def questions(showing: Showing[Experiment]) -> list[Question]:
    e = showing.experiment
    return [_left_neighbours(e), _copies_of_a_row(e), _cheaper_row(e)]


def _left_neighbours(e: Experiment) -> Question:
    padding, last = e.settings.padding, F16.lanes - 1
    first, end, left, left_end = labels([1 - padding, 1 - padding + last, -padding, last - padding])
    return question(
        f"In a row's first vector, `cur` holds input columns {first} to {end}. Which does "
        "`alignvec(prev, cur, 14)` hold, and how many of them come from `prev`?",
        f"Columns {left} to {left_end}; one comes from `prev`",
        "The 14 counts bytes, and a half takes 2, so the result starts at the last lane of `prev`. "
        + (
            f"That is column {left}, in the border of zeros."
            if padding
            else "With no padding that is column 0, which was staged in the margin."
        ),
    )


def _copies_of_a_row(e: Experiment) -> Question:
    s, y = e.settings, e.x.shape[2] // 2
    _, filters, down, _ = e.run.output.shape
    rows = [row for row in range(down) if 0 <= y + s.padding - row * s.stride < 3]
    return question(
        f"How many work-groups copy row {y} of an image into local memory?",
        count(len(rows) * filters, "work-group"),
        f"A work-group makes one output row of one filter. This row is needed by output "
        f"{'row' if len(rows) == 1 else 'rows'} {listing(rows)}, with {count(filters, 'filter')}, "
        "and no work-group can see another's local memory.",
    )


def _cheaper_row(e: Experiment) -> Question:
    across, per_vector = e.run.output.shape[3], F16.lanes // e.settings.stride
    other = across + -across % per_vector if across % per_vector else across - 1
    ragged, whole = sorted((across, other))
    vectors, tail = divmod(ragged, per_vector)
    costs = _TAPS * (vectors + tail), _TAPS * (vectors + 1)
    return question(
        f"Which takes fewer multiply-add instructions for each channel: this row of "
        f"{count(across, 'output')}, or a row of {other}?",
        f"Neither: both take {costs[0]}"
        if tail == 1
        else f"The row of {whole}: {costs[1]} against {costs[0]}",
        f"A vector of {per_vector} outputs takes {_TAPS}, and so does each single output of a "
        f"tail. A row of {whole} is {count(vectors + 1, 'vector')}; a row of {ragged} is "
        f"{vectors} and a tail of {tail}.",
    )
