"""Questions to predict, answered from the run."""

import numpy as np

from kernelscope_engine.base.words import count
from kernelscope_engine.tracing.trace import Trace
from lessons._kit.asking import question
from lessons._kit.blocks import Question
from lessons._kit.lesson import Showing
from lessons.concat.experiment import Experiment
from lessons.concat.paths import BLOCK, TAIL, paths_of
from ops.lanes.concat import LANES, PER_GROUP

_PER_LANE = PER_GROUP // LANES
_ADDED = 300  # elements: room for any head, two blocks and a tail


def questions(showing: Showing[Experiment]) -> list[Question]:
    e = showing.experiment
    sizes = [x[0].size for x in e.xs]
    index = int(np.argmax(sizes))
    trace = e.traces[index]
    return [
        _who_copies(trace, index, sizes[index] * 2 // 3),  # never in the head
        _steps_of_the_tail(trace, index),
        _one_more_input(sum(sizes)),
    ]


def _who_copies(trace: Trace, index: int, element: int) -> Question:
    events, size = trace.events, trace.before["src"].itemsize
    lanes = np.arange(_PER_LANE)
    offsets = events["offset"][:, None] + lanes * events["stride"][:, None]
    holds = ((offsets == element * size) & (lanes < events["lanes"][:, None])).any(axis=1)
    found = np.flatnonzero(holds & ~events["is_store"])[0]
    group, lane, path = events["group"][found], events["lane"][found], paths_of(trace)[found]
    start = int(trace.watches["value"][trace.watches["group"] == group][0, 0])
    where = f"It is {element - start} into the {path} that starts at element {start}"
    reasons = {
        BLOCK: f"{where}. A block is dealt out like cards, so its lane is {element - start} mod "
        f"{LANES}.",
        TAIL: f"{where}. There each lane takes {_PER_LANE} in a row, so its lane is "
        f"{element - start} ÷ {_PER_LANE}, rounded down.",
    }
    return question(
        f"Which lane copies element {element} of input {index}, and on which path?",
        f"Lane {lane}, in {'a' if path == BLOCK else 'the'} {path}",
        reasons[path],
    )


def _steps_of_the_tail(trace: Trace, index: int) -> Question:
    events = trace.events
    is_first_item = events["group"] < trace.launch.group_grid[0]
    loads = events[(paths_of(trace) == TAIL) & ~events["is_store"] & is_first_item]
    by_lane = np.bincount(loads["lane"])
    return question(
        f"Input {index} ends in a tail of {count(len(loads), 'element')}. With {LANES} lanes in "
        "lock-step, how many steps does it take to load them?",
        count(int(by_lane.max()), "step"),
        f"Lane 0 loads {by_lane[0]} in a row, and a sub-group is as slow as its busiest lane. The "
        f"tail uses {len(by_lane)} of the {LANES} lanes; a block moves all {PER_GROUP} elements "
        f"in {_PER_LANE} steps or fewer.",
    )


def _one_more_input(start: int) -> Question:
    head = -start % LANES
    blocks, tail = divmod(_ADDED - head, PER_GROUP)
    return question(
        f"Join one more input, of {_ADDED} elements, after these {start:,}. How does it split into "
        "head, blocks and tail, in the first batch item?",
        f"A head of {head}, {count(blocks, 'block')} and a tail of {tail}",
        f"The first multiple of {LANES} from {start:,} on is {start + head:,}, and the head fills "
        f"that gap. Blocks take {blocks * PER_GROUP} of the other {_ADDED - head}. The split "
        "depends on what comes before an input as much as on its own size.",
    )
