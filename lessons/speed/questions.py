"""Questions to predict, answered from the run."""

import numpy as np

from kernelscope_engine.base.words import byte_size, number, times
from lessons._kit.asking import question
from lessons._kit.blocks import Question
from lessons._kit.lesson import Showing
from lessons._kit.measurements import LADDER_SIZE
from lessons.speed.rungs import Recording


def questions(showing: Showing[Recording]) -> list[Question]:
    recording = showing.experiment
    return [_loads_of_a(recording), _traffic(recording), _barriers(recording)]


def _how_often(amount: float) -> str:
    words: dict[float, str] = {0: "Never", 1: "Once", 2: "Twice"}
    return words.get(amount, f"{number(amount, 3)} times")


def _values_loaded(r: Recording, pointer: str) -> int:
    return int(r.trace.events["lanes"][r.trace.events["buffer"] == pointer].sum())


def _loads_of_a(r: Recording) -> Question:
    loaded, uses = _values_loaded(r, "A"), r.b.shape[1]
    each = loaded / r.a.size
    if r.rung.tile_widths:
        keeper = "Local memory keeps it for the whole work-group."
    elif each < uses:
        keeper = "A register keeps it, but only for one tile."
    else:
        keeper = "Nothing keeps it, so every use is a load."
    return question(
        f"Each value of A is used in {uses} multiply-adds here. How often does this rung's "
        "multiply load it from global memory?",
        _how_often(each),
        f"The recording has {loaded:,} values loaded for A's {r.a.size:,}. {keeper}",
    )


def _traffic(r: Recording) -> Question:
    reuse = len(r.a) * r.b.size / (_values_loaded(r, "A") + _values_loaded(r, "B"))
    operands = 2 * LADDER_SIZE**2 * r.a.itemsize
    asked_for = round(LADDER_SIZE**3 / reuse * r.a.itemsize)
    return question(
        f"Two {times([LADDER_SIZE] * 2)} operands take {byte_size(operands)}. At this rung's rate, "
        "how many times that much does their multiply load from global memory?",
        f"{asked_for / operands:,.0f} times",
        f"It makes {LADDER_SIZE}³ multiply-adds, at {number(reuse, 3)} for each value loaded: "
        f"{byte_size(asked_for)} in all. What the caches do not serve of that, memory must.",
    )


def _barriers(r: Recording) -> Question:
    passed = int(np.max(r.trace.events["phase"]))
    return question(
        f"With K = {len(r.b)}, how often must a work-item of this rung wait at a barrier?",
        _how_often(passed),
        "Work-items read tiles that others have stored. So none may read one before all have "
        "filled it, or fill it again before all have read it. Sharing saves loads, and costs waits."
        if passed
        else "No work-item reads what another has stored, so they may run in any order. Barriers "
        "come with the rungs that share local memory.",
    )
