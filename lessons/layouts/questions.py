"""Questions to predict, answered from the run."""

from kernelscope_engine.base.words import count, times
from kernelscope_engine.tracing.analysis.cost import SEGMENT_BYTES
from lessons._kit.asking import question
from lessons._kit.blocks import Question
from lessons._kit.lesson import Showing
from lessons._kit.matrices.panels import Stored
from lessons.layouts.experiment import Comparison, Experiment, Reading
from ops.matrices.chain import TILE_ROWS


def questions(showing: Showing[Experiment]) -> list[Question]:
    if both := showing.experiment.comparison:
        a, b = (Stored(both.as_is.trace, pointer) for pointer in ("A", "B"))
        return [_down_a(a), _down_b(b), _share_used(both)]
    (trace,) = showing.run.traces
    old, new = Stored(trace, "src"), Stored(trace, "dst")
    if trace.kernel == "interleave":
        return [_place_in_a(old), _down_a(old), _one_more_row(old, new)]
    return [_place_in_b(old), _down_b(old), _one_more_column(old, new)]


def _place_in_a(a: Stored) -> Question:
    m, k = a.rows - 1, a.columns // 2
    row, turn = divmod(m, TILE_ROWS)
    return question(
        f"Where in the interleaved matrix does A[{m}][{k}] land?",
        f"Row {row}, column {TILE_ROWS * k + turn}",
        f"Rows are woven in fours, and row {m} is number {turn} of weave {row}. Each k before it "
        f"has taken four places, so its column is 4·{k} + {turn}.",
    )


def _place_in_b(b: Stored) -> Question:
    k, n = b.rows // 2, b.columns - 1
    strip, lane = divmod(n, b.lanes)
    return question(
        f"Where in the transposed matrix does B[{k}][{n}] land?",
        f"Row {strip}, column {b.lanes * k + lane}",
        f"Whole vectors change places, not single values. Column {n} is lane {lane} of strip "
        f"{strip}, and each k before it has taken one vector: {b.lanes}·{k} + {lane}.",
    )


def _down_a(a: Stored) -> Question:
    return question(
        "A tile needs A[0][k] and A[1][k] at the same moment. How many bytes apart do they start, "
        "before interleaving and after?",
        f"{a.pitch * a.size:,} before, {a.size} after",
        f"They were a pitch of {count(a.pitch, 'value')} apart, and a wider A would part them "
        "further. Now they are neighbours whatever its width, so one load brings both.",
    )


def _down_b(b: Stored) -> Question:
    return question(
        "A tile loads the vector at B[k][0], and next the one at B[k+1][0]. How many bytes does "
        "it move on, before transposing and after?",
        f"{b.pitch * b.size:,} before, {b.lanes * b.size} after",
        f"It jumped a whole pitch of {count(b.pitch, 'value')}, which grows with N. Now each "
        "vector starts where the last one ended.",
    )


def _one_more_row(old: Stored, new: Stored) -> Question:
    room = TILE_ROWS * new.rows - old.rows
    return question(
        f"Interleaved, A is {times(new.shape)}. What shape would that be if A had one more row?",
        times((new.rows + (not room), new.columns)),
        f"The last weave has {count(room, 'row')} of zeros, and the new row takes one's place."
        if room
        else "The last weave is full, so the new row starts another, filled up with zeros.",
    )


def _one_more_column(old: Stored, new: Stored) -> Question:
    room = old.lanes * new.rows - old.columns
    return question(
        f"Transposed, B is {times(new.shape)}. What shape would that be if B had one more column?",
        times((new.rows + (not room), new.columns)),
        f"The last strip has {count(room, 'lane')} of zeros, and the new column takes one's place."
        if room
        else "The last strip is full, so the new column starts another, filled up with zeros.",
    )


def _share_used(both: Comparison) -> Question:
    def share(reading: Reading) -> str:
        return f"{reading.loads('B')['size'].sum() / (SEGMENT_BYTES * reading.lines('B')):.0%}"

    return question(
        "Memory delivers whole cache lines. What share of the bytes delivered from B does this "
        "work-item use, as B is and transposed?",
        f"{share(both.as_is)} as it is, {share(both.reshaped)} transposed",
        f"It wants {both.as_is.loads('B')['size'].sum():,} bytes either way. As B is, they lie "
        f"in {count(both.as_is.lines('B'), 'line')}, among whatever other strips B has; "
        f"transposed, they lie end to end in {both.reshaped.lines('B'):,}.",
    )
