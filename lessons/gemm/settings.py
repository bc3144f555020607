"""What the user can set, and the presets."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.data import OwnData
from lessons._kit.common_controls import (
    GROUP_X,
    GROUP_Y,
    PITCH_AND_OFFSET,
    RECORDED_GROUPS,
    SUB_GROUP,
    data_and_seed,
    product_shape,
)
from lessons._kit.controls import Choice, Number, Section
from lessons._kit.fitting import Fitting
from lessons._kit.own_data import COUNTING, TakesData
from lessons._kit.samples import greys_as_digits
from ops.elements import MOST_FRAC_BITS, Element, element_of

MULTIPLY, BIAS, LOCAL = "multiply", "add bias", "locally connected"
ONES = "ones"


@dataclass(frozen=True)
class Settings(TakesData):
    EXAMPLE = "A =\n1 2 3\n4 5 6\n\nB =\n1 0 2 1\n0 1 1 3\n2 1 0 1"
    TAKES = (
        "The matrix A, and if you wish B and C. The other operations take A and bias, or A and W."
    )

    operation: str = MULTIPLY
    m: int = 6
    n: int = 8
    k: int = 5
    dtype: str = "f32"
    variant: str = "midgard"
    alpha: float = 1.0
    beta: float = 0.0
    accumulate: str = "f16"
    frac_bits: int = 4
    a_offset: int = -4
    b_offset: int = -4
    c_offset: int = 40
    multiplier: int = 1
    shift: int = 1
    group_x: int = 2
    group_y: int = 2
    sub_group: int = 4
    first_group: int = 0
    groups: int = 0
    extra_pitch: int = 0
    offset: int = 0
    stage: str = ""

    @property
    def type(self) -> str:
        return "f32" if self.operation == LOCAL else self.dtype

    @property
    def is_u8(self) -> bool:
        return self.operation == MULTIPLY and self.dtype == "u8"

    @property
    def scales(self) -> bool:
        """Whether alpha and beta count."""
        return self.operation == MULTIPLY and not self.is_u8

    @property
    def is_reshaped(self) -> bool:
        return self.operation == MULTIPLY and (self.m > 1 or self.is_u8)

    @property
    def element(self) -> Element:
        if self.type == "u8":
            return Element("uint8")
        return element_of(self.type, None, self.frac_bits if self.type in MOST_FRAC_BITS else None)

    @property
    def axes(self) -> dict[str, str]:
        """Of each operand. A letter is the setting that holds a length."""
        if self.operation == BIAS:
            return {"A": "mn", "bias": "n"}
        if self.operation == LOCAL:
            return {"A": "mk", "W": "mkn"}
        return {"A": "mk", "B": "kn"} | ({"C": "mn"} if self.scales and self.beta else {})

    def stored(self, small: Array) -> Array:
        """Small whole numbers as they suit the type: quarters in fixed point, shifted in u8."""
        element = self.element
        small = small << max(0, element.frac_bits - 2)
        return np.asarray(small + (4 if self.type == "u8" else 0), element.dtype)

    def fitted_to(self, own: OwnData) -> Self:
        fitting = Fitting(self, own, SECTIONS, list(self.axes), self.element.dtype, True)
        meaning = "It was reduced to eight greys, so that the sums stay small."
        fitting.if_picture(
            self.axes["A"], lambda greys: self.stored(greys_as_digits(greys) - 4), meaning
        )
        for name, axes in self.axes.items():
            fitting.take(name, *axes)
        return fitting.finished()


PRESETS = {
    "Midgard": Settings(),
    "Bifrost": Settings(variant="bifrost"),
    "One row": Settings(m=1, k=6, n=10, group_x=4, group_y=1),
    "α and β": Settings(m=4, k=3, alpha=2.0, beta=0.5, group_y=1, stage="matrix_add"),
    "u8": Settings(dtype="u8", m=4, k=3, n=16, group_x=1, group_y=1),
    "Bias": Settings(operation=BIAS, m=4, n=14, group_x=1),
    "Local": Settings(operation=LOCAL, m=3, k=3, n=6, group_y=3),
}


def _u8(key: str, label: str, low: int, high: int, about: str = "") -> Number:
    return Number(key, label, low, high, about, applies=lambda s: s.is_u8)


SECTIONS = (
    Section(
        "Input",
        [
            data_and_seed(ONES, unseeded=(COUNTING, ONES)),
            [Choice("operation", "Operation", (MULTIPLY, BIAS, LOCAL))],
            *product_shape(40),
        ],
        is_open=True,
    ),
    Section(
        "Kernel",
        [
            [
                Choice(
                    "dtype", "Type", ("f32", "f16", "qs8", "qs16", "u8"),
                    applies=lambda s: s.operation != LOCAL,
                ),
                Choice(
                    "variant", "Variant", ("midgard", "bifrost"), "f32 has two tile kernels.",
                    applies=lambda s: s.is_reshaped and s.dtype == "f32",
                ),
            ],
            [
                Number("alpha", "Alpha", -8, 8, "D = alpha·A·B + beta·C", lambda s: s.scales, 0.25),
                Number("beta", "Beta", -8, 8, applies=lambda s: s.scales, step=0.25),
            ],
        ],
        is_open=True,
    ),
    Section(
        "Number format",
        [
            [
                Choice(
                    "accumulate", "Sum f16 in", ("f16", "f32"),
                    applies=lambda s: s.scales and s.dtype == "f16",
                ),
                Number(
                    "frac_bits", "Fraction bits", 1, 14, applies=lambda s: s.type in MOST_FRAC_BITS
                ),
            ],
            [
                _u8("a_offset", "A offset", -255, 255, "Added to each byte."),
                _u8("b_offset", "B offset", -255, 255),
            ],
            [_u8("multiplier", "Multiplier", 1, 9999), _u8("shift", "Shift", 0, 31)],
            [_u8("c_offset", "Sum offset", -99_999, 99_999, "Added to each sum before scaling.")],
        ],
    ),
    Section(
        "Launch and memory", [[GROUP_X, GROUP_Y], [SUB_GROUP], PITCH_AND_OFFSET, RECORDED_GROUPS]
    ),
)  # fmt: skip
