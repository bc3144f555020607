import numpy as np

from kernelscope_engine.tracing.trace import Trace
from tools.exercises.samples import Trials, concat_trial, sizes

LANES = 16


def blocks_are_aligned(trace: Trace) -> str | None:
    if trace.buffers["src"][0].size < 128 + LANES:  # it may be too short to align
        return None
    stores = trace.events[trace.events["is_store"] & (trace.events["buffer"] == "dst")]
    # In a block, a lane's stores are 16 elements apart.
    own = stores[stores["lane"] == 0]
    places = own["offset"] // 4
    starts = np.flatnonzero((np.diff(places) == LANES) & (np.diff(own["item"]) == 0))
    if not len(starts):
        return "No work-group takes the block path, though this input has room for a block."
    for row in starts:
        if places[row] % LANES:
            return (
                f"concat.cl line {own['line'][row]}: work-group {own['group'][row]} starts a block "
                f"at dst[{places[row]}], which is {places[row] % LANES} past a multiple of {LANES}."
            )
    return None


def trials(rng: np.random.Generator) -> Trials:
    for lengths, batch in (
        ((1, 144), 1),
        ((16, 150), 1),
        ((3, 7), 2),
        ((5, 150), 2),
        (sizes(rng, (1, 40), (260, 300), (100, 140)), 2),
    ):
        yield concat_trial(rng, lengths, batch) | {"check": blocks_are_aligned}
