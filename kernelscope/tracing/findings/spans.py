"""The memory that events cover, cut into equal grains."""

from typing import NamedTuple

import numpy as np

from kernelscope.checks import Array


class Grains(NamedTuple):
    rows: Array  # the event that each belongs to
    offsets: Array  # bytes into the buffer
    within: Array  # bytes into the event's `raw` value


def coarsest_grain(events: Array) -> int:
    """The most bytes, up to 8, that no event splits."""
    lane_bytes = events["size"] // np.maximum(events["lanes"], 1)
    return int(np.gcd.reduce(np.concatenate([[8], events["offset"], events["stride"], lane_bytes])))


def grains_of(events: Array, grain: int) -> Grains:
    counts = events["size"] // grain
    rows = np.repeat(np.arange(len(events)), counts)
    within = (np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts)) * grain
    lane, rest = np.divmod(within, (events["size"] // np.maximum(events["lanes"], 1))[rows])
    return Grains(rows, events["offset"][rows] + lane * events["stride"][rows] + rest, within)


def byte_offsets(events: Array) -> Array:
    """The offset of every byte that the events touch, in the order of their `raw` values."""
    return grains_of(events, 1).offsets


def numbered(*columns: Array) -> Array:
    """A number for each row, from 0, that two rows share only if all their columns agree."""
    order = np.lexsort(columns[::-1])
    is_new = np.zeros(len(order), bool)
    for column in columns:
        in_order = column[order]
        is_new[1:] |= in_order[1:] != in_order[:-1]
    numbers = np.empty(len(order), np.intp)
    numbers[order] = np.cumsum(is_new)
    return numbers
