"""What the user can set, and the presets."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kernelscope_engine.base.checks import Array, converted
from kernelscope_engine.base.errors import InputError
from kernelscope_engine.base.words import count
from kernelscope_engine.data import OwnData
from lessons._kit.common_controls import GROUP_X, GROUP_Y, data_and_seed
from lessons._kit.controls import Number, Section
from lessons._kit.fitting import Fitting
from lessons._kit.own_data import COUNTING, TakesData
from lessons._kit.samples import ABOUT_ZERO, greys_about_zero
from ops.elements import MOST_FRAC_BITS

ROWS, COLUMNS, MOST_TERMS = 4, 8, 4096
F16_IN_F32 = "f16, f32 sum"
FORMATS = ("f32", "f16", F16_IN_F32, "qs16", "qs8", "u8")
USUAL_FORMAT = "f16"
POSITIVE, ONES = "positive", "ones"


@dataclass(frozen=True)
class Settings(TakesData):
    EXAMPLE = "A =\n1000 0.1 0.2 0.3 -1000\n\nB =\n1\n1\n1\n1\n1"
    TAKES = "The matrix A, of up to 4 rows, and if you wish B, of up to 8 columns."

    k: int = 7
    largest: float = 1.0
    qs16_bits: int = 10
    qs8_bits: int = 5
    row: int = 0
    column: int = 0
    group_x: int = 1
    group_y: int = 1
    stage: str = ""

    def fitted_to(self, own: OwnData) -> Self:
        fitting = Fitting(self, own, SECTIONS, ["A", "B"], np.float64, needs_finite=True)
        fitting.if_picture(["k"], greys_about_zero, ABOUT_ZERO, size=(ROWS, self.k))
        if (a := fitting.given.get("A")) is not None:
            fitting.given["A"] = _filled("A", np.atleast_2d(a), ROWS, "row", fitting.notes)
        if (b := fitting.given.get("B")) is not None:  # a plain list is one column
            fitting.given["B"] = _filled(
                "B", np.atleast_2d(b.T), COLUMNS, "column", fitting.notes
            ).T
        fitting.take("A", ROWS, "k")
        fitting.take("B", "k", COLUMNS)
        for name, array in fitting.given.items():
            converted(name, array, np.float16)  # every format runs, and f16 cannot saturate
        return fitting.finished()


def _filled(name: str, lines: Array, wanted: int, noun: str, notes: list[str]) -> Array:
    if lines.ndim > 2 or len(lines) == wanted:
        return lines
    has = f"Your {name} has {count(len(lines), noun)}"
    if len(lines) > wanted:
        raise InputError(f"{has}, but this page takes up to {wanted}; give a slice of it.")
    notes.append(f"{has}; the rest are zeros.")
    return np.pad(lines, ((0, wanted - len(lines)), (0, 0)))


PRESETS = {
    "Rounding": Settings(),
    "Coarse": Settings(qs8_bits=2, stage="qs8"),
    "Saturation": Settings(data="positive", qs8_bits=6, stage="qs8"),
    "Overflow": Settings(data="positive", largest=200.0),
    "4,096 ones": Settings(k=MOST_TERMS, data="ones", qs16_bits=2),
}


def _fraction_bits(name: str) -> Number:
    about = "More of them give finer steps, and a smaller range."
    label = f"Fraction bits of {name}"
    return Number(f"{name}_bits", label, 1, MOST_FRAC_BITS[name], about, is_slider=True)


SECTIONS = (
    Section(
        "The product",
        [
            data_and_seed(POSITIVE, ONES, unseeded=(COUNTING, ONES)),
            [Number("k", "K: terms in each sum", 1, MOST_TERMS)],
            [
                Number(
                    "largest",
                    "Largest value",
                    0.01,
                    1000,
                    applies=lambda s: s.data != ONES,
                    step=0.5,
                )
            ],
        ],
        is_open=True,
    ),
    Section("Fixed point", [[_fraction_bits("qs16")], [_fraction_bits("qs8")]], is_open=True),
    Section(
        "The cell to follow",
        [[Number("row", "Row", 0, ROWS - 1), Number("column", "Column", 0, COLUMNS - 1)]],
    ),
    Section("Launch", [[GROUP_X, GROUP_Y]]),
)
