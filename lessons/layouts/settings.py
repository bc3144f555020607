"""What the user can set, and the presets."""

from dataclasses import dataclass
from functools import partial
from typing import Self

from kernelscope_engine.data import OwnData
from lessons._kit.common_controls import (
    GROUP_X,
    GROUP_Y,
    PITCH_AND_OFFSET,
    SUB_GROUP,
    data_and_seed,
    product_shape,
)
from lessons._kit.controls import Choice, Number, Section
from lessons._kit.fitting import Fitting
from lessons._kit.own_data import COUNTING, PICTURE, TakesData
from lessons._kit.samples import greys_in
from ops.elements import Element

INTERLEAVE, TRANSPOSE, WHY = STAGES = ("interleave A", "transpose B", "why bother?")
TYPES = {32: "f32", 16: "f16", 8: "qasymm8"}


@dataclass(frozen=True)
class Settings(TakesData):
    EXAMPLE = "A =\n1 2 3\n4 5 6\n7 8 9\n\nB =\n1 2 3 4 5\n6 7 8 9 10\n11 12 13 14 15"
    TAKES = "The matrices A (M×K) and B (K×N), or just one."

    m: int = 6
    n: int = 10
    k: int = 7
    bits: int = 32
    data: str = COUNTING
    tile: int = 0
    group_x: int = 2
    group_y: int = 2
    sub_group: int = 4
    extra_pitch: int = 0
    offset: int = 0
    stage: str = ""

    def fitted_to(self, own: OwnData) -> Self:
        dtype = Element(TYPES[self.bits]).dtype
        fitting = Fitting(self, own, SECTIONS, ["A", "B"], dtype)
        fitting.if_picture(("m", "k"), partial(greys_in, dtype))
        fitting.take("A", "m", "k")
        fitting.take("B", "k", "n")
        return fitting.finished()


PRESETS = {
    "One block": Settings(m=4, k=4, n=8, group_x=1, group_y=1),
    "Ragged": Settings(),
    "16 bit": Settings(bits=16, k=7, n=12, group_x=1),
    "8 bit": Settings(bits=8, m=4, k=14, n=18, group_x=1, group_y=1),
    "Wide B": Settings(m=8, k=8, n=32, stage=WHY),
}

SECTIONS = (
    Section(
        "Input",
        [
            data_and_seed(unseeded=(COUNTING, PICTURE)),
            *product_shape(40, least_rows=2),
            [Choice("bits", "Bits in an element", tuple(TYPES), "A vector is always 16 bytes.")],
        ],
        is_open=True,
    ),
    Section(
        "Launch and memory",
        [
            [GROUP_X, GROUP_Y],
            [
                SUB_GROUP,
                Number("tile", "Tile to follow", 0, 99, "The multiply work-item to follow."),
            ],
            PITCH_AND_OFFSET,
        ],
    ),
)
