"""Questions to predict, answered from the run."""

from typing import NamedTuple

from kernelscope_engine.base.words import count, number, times
from kernelscope_engine.device.launch import blocks
from lessons._kit.asking import question
from lessons._kit.blocks import Question
from lessons._kit.lesson import Showing
from lessons.gemm.experiment import Experiment, element_for
from ops.matrices.chain import TILE_ROWS
from ops.matrices.layers import BIAS_LANES
from ops.matrices.reference import add_bias_reference


class _Tiling(NamedTuple):
    """How the result is shared out: a tile for each work-item."""

    result: tuple[int, ...]
    rows: int
    lanes: int

    @property
    def down(self) -> int:
        return blocks(self.result[0], self.rows)

    @property
    def across(self) -> int:
        return blocks(self.result[1], self.lanes)


def questions(showing: Showing[Experiment]) -> list[Question]:
    e = showing.experiment
    if "bias" in e.call.arrays:
        tiling = _Tiling(e.run.output.shape, 1, BIAS_LANES)
        return [_readers_of_the_bias(tiling), _launched_twice(e), _one_more_column(tiling)]
    rows = TILE_ROWS if e.run.launches[0].kernel == "interleave" else 1
    tiling = _Tiling(e.run.output.shape, rows, element_for(e.settings).lanes)
    depth = e.call.arrays["a"].shape[1]
    return [
        _before_the_last_k(tiling, depth) if depth > 1 else _one_more_column(tiling),
        _readers(tiling, has_own_weights="w" in e.call.arrays),
        _twice_as_deep(tiling, depth),
    ]


def _before_the_last_k(t: _Tiling, depth: int) -> Question:
    cells = t.rows * t.lanes
    return question(
        f"A work-item has done {depth - 1} of its {depth} values of k. How many of its tile's "
        f"{cells} sums are complete?",
        "None",
        f"By hand you would finish one sum and start the next. Here each k adds one term to all "
        f"{cells}, so each has {count(depth - 1, 'term')} of {depth}. That is why the whole tile "
        "must stay in registers until the end.",
    )


def _readers(t: _Tiling, has_own_weights: bool) -> Question:
    other, readers = ("W[0][0][0]", 1) if has_own_weights else ("B[0][0]", t.down)
    why = (
        "No two rows share their weights."
        if has_own_weights
        else f"A value of B is needed all down its column, which is {count(t.down, 'tile')} high."
    )
    return question(
        f"In the multiply, how many work-items load A[0][0]? And how many load {other}?",
        f"{t.across} and {readers}",
        f"A value of A is needed all along its row of the result, which is "
        f"{count(t.across, 'tile')} wide. {why} Work-items cannot see each other's registers, so "
        "each loads its own copy.",
    )


def _twice_as_deep(t: _Tiling, depth: int) -> Question:
    each = t.rows + t.lanes
    return question(
        f"Double K, to {2 * depth}. Which of these grow in the multiply: the number of work-items, "
        "the accumulators of each, the values that each loads?",
        f"Only the values loaded, from {each * depth:,} to {2 * each * depth:,}",
        f"The result is still {times(t.result)}, so it takes the same "
        f"{count(t.down * t.across, 'tile')} of {times((t.rows, t.lanes))}. K is only the length "
        f"of the loop, which loads {each} values for each k.",
    )


def _one_more_column(t: _Tiling) -> Question:
    spare = t.across * t.lanes - t.result[1]
    return question(
        f"Raise N by one, to {t.result[1] + 1}. How many more work-items have work to do?",
        "None" if spare else f"{t.down} more",
        f"Each takes {t.lanes} columns, and the last of a row has {count(spare, 'lane')} to spare."
        if spare
        else f"Each takes {t.lanes} columns and all are full, so one column costs as much as "
        f"{t.lanes} would.",
    )


def _readers_of_the_bias(t: _Tiling) -> Question:
    return question(
        "How many work-items load A[0][0]? And how many load the bias's first value?",
        f"1 and {t.down}",
        "A cell belongs to one work-item, which makes it safe to change in place. The bias is "
        "only read, so every row can load it.",
    )


def _launched_twice(e: Experiment) -> Question:
    now, bias = e.run.output[:1, :1], e.call.arrays["bias"][:1]
    again = add_bias_reference(now, bias, element=element_for(e.settings))
    return question(
        f"The first cell was {number(e.call.arrays['a'][0, 0])}, and is now {number(now[0, 0])}. "
        "What does it hold if the same launch is made again?",
        number(again[0, 0]),
        f"The kernel stores over its input, so it adds the bias, {number(bias[0])}, a second time, "
        "as far as the type can hold it. A multiply could be repeated with no harm.",
    )
