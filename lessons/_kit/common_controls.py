"""Controls that mean the same in every lesson."""

from dataclasses import replace

from lessons._kit.controls import Choice, Number, Toggle
from lessons._kit.own_data import RANDOM, SOURCES
from ops.lanes.halves import LOCAL_BYTES

GROUP_X = Number("group_x", "Group x", 1, 16, "The work-group's size (CUDA: block size).")
GROUP_Y = Number("group_y", "Group y", 1, 16)
SUB_GROUP = Choice(
    "sub_group",
    "Sub-group",
    (2, 4, 8, 16, 32),
    "How many work-items the lock-step view moves together (CUDA: a warp).",
)
SEED = Number("seed", "Seed", 0, 9999, applies=lambda s: s.data == RANDOM)
PITCH_AND_OFFSET = (
    Number("extra_pitch", "Extra pitch", 0, 64, "Unused elements after each row."),
    Number("offset", "Offset", 0, 64, "Unused elements before the first row."),
)
PORTABLE = Toggle("portable", "Portable form", "Use no extension, even if the device has it.")
LOCAL_MEMORY = Number(
    "local_bytes", "Local memory", 16, LOCAL_BYTES, "The bytes that a work-group may use.", step=64
)
RECORDED_GROUPS = (
    Number("first_group", "First group", 0, 999_999, "The first work-group to record."),
    Number("groups", "Groups", 0, 999_999, "How many work-groups to record; 0 is all that fit."),
)


def data_and_seed(*special: str, unseeded: tuple[str, ...] | None = None) -> list[Choice | Number]:
    """The seed counts for random data, or for all but `unseeded`."""
    about = "*typed* and *upload* take your own numbers, which then set the shape."
    seed = SEED if unseeded is None else replace(SEED, applies=lambda s: s.data not in unseeded)
    return [Choice("data", "Data", (*SOURCES, *special), about), seed]


def product_shape(most: int, least_rows: int = 1) -> list[list[Number]]:
    return [
        [Number("m", "M: rows of A", least_rows, most), Number("n", "N: columns of B", 1, most)],
        [Number("k", "K: terms in each sum", 1, most, "The columns of A, and the rows of B.")],
    ]
