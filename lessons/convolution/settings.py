"""What the user can set, and the presets."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kernelscope_engine.data import OwnData
from lessons._kit.common_controls import GROUP_X, GROUP_Y, data_and_seed
from lessons._kit.controls import Choice, Number, Section, Text
from lessons._kit.fitting import Fitting
from lessons._kit.own_data import PICTURE, TakesData
from lessons.convolution.filters import FILTERS

ALL, TYPED = "all three", "typed"


@dataclass(frozen=True)
class Settings(TakesData):
    EXAMPLE = "9 9 9 9 9 0\n9 0 0 0 0 0\n9 0 0 5 5 5\n9 0 0 5 9 9\n0 0 0 5 9 9"
    TAKES = "One plane: a table, or a picture, which becomes grey."

    filter: str = "edges"
    weights: str = "-2 -1 0\n-1  1 1\n 0  1 2"
    y: int = 17
    x: int = 9
    height: int = 32
    width: int = 32
    stride: int = 1
    padding: int = 1
    dilation: int = 1
    bias: float = 0.0
    data: str = PICTURE
    group_x: int = 4
    group_y: int = 4

    def fitted_to(self, own: OwnData) -> Self:
        fitting = Fitting(self, own, SECTIONS, ["x"], np.float32, needs_finite=True)
        fitting.if_picture(("height", "width"), np.asarray)
        fitting.take("x", "height", "width")
        return fitting.finished()


PRESETS = {
    "Edges": Settings(),
    "Blur": Settings(filter="blur"),
    "Sharpen": Settings(filter="sharpen"),
    "All three": Settings(filter=ALL),
    "Your own": Settings(filter=TYPED),
    "Tiny": Settings(height=6, width=6, y=0, x=2),
}

SECTIONS = (
    Section(
        "Input",
        [data_and_seed(), [Number("height", "Height", 1, 64), Number("width", "Width", 1, 64)]],
        is_open=True,
    ),
    Section(
        "Filter",
        [
            [Choice("filter", "Filter", (*FILTERS, ALL, TYPED))],
            [
                Text(
                    "weights", "Your weights", "A row to a line, up to 7×7. 1/9 is a number too.",
                    applies=lambda s: s.filter == TYPED,
                )
            ],
        ],
        is_open=True,
    ),
    Section(
        "The output pixel to follow",
        [[Number("y", "y", 0, 99), Number("x", "x", 0, 99)]],
        is_open=True,
    ),
    Section(
        "Window and launch",
        [
            [Number("stride", "Stride", 1, 4), Number("padding", "Padding", 0, 3)],
            [Number("dilation", "Dilation", 1, 4), Number("bias", "Bias", -255, 255, step=16)],
            [GROUP_X, GROUP_Y],
        ],
    ),
)  # fmt: skip
