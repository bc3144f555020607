"""What the user can set, and the presets."""

from dataclasses import dataclass

from kernelscope.view.controls import Choice, Number, Section
from lessons.common_controls import (
    GROUP_X,
    GROUP_Y,
    PITCH_AND_OFFSET,
    SEED,
    SUB_GROUP,
    product_shape,
)

INTERLEAVE, TRANSPOSE, WHY = STAGES = ("interleave A", "transpose B", "why bother?")
TYPES = {32: "f32", 16: "f16", 8: "qasymm8"}


@dataclass(frozen=True)
class Settings:
    m: int = 6
    n: int = 10
    k: int = 7
    bits: int = 32
    data: str = "counting"
    seed: int = 0
    tile: int = 0
    group_x: int = 2
    group_y: int = 2
    sub_group: int = 4
    extra_pitch: int = 0
    offset: int = 0
    stage: str = ""


PRESETS = {
    "One block": Settings(m=4, k=4, n=8, group_x=1, group_y=1),
    "Ragged": Settings(),
    "16 bit": Settings(bits=16, k=7, n=12, group_x=1),
    "8 bit": Settings(bits=8, m=4, k=14, n=18, group_x=1, group_y=1),
    "Wide B": Settings(m=8, k=8, n=32, stage=WHY),
}

SECTIONS = (
    Section(
        "Shape and element",
        [
            *product_shape(40, least_rows=2),
            [Choice("bits", "Bits in an element", tuple(TYPES), "A vector is always 16 bytes.")],
        ],
        is_open=True,
    ),
    Section("Data", [[Choice("data", "Data", ("counting", "random")), SEED]]),
    Section(
        "Launch and memory",
        [
            [GROUP_X, GROUP_Y],
            [SUB_GROUP, Number("tile", "Tile", 0, 99, "The multiply work-item to follow.")],
            PITCH_AND_OFFSET,
        ],
    ),
)
