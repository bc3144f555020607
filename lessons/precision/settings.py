"""What the user can set, and the presets."""

from dataclasses import dataclass

from kernelscope.view.controls import Choice, Number, Section
from ops.elements import MOST_FRAC_BITS

ROWS, COLUMNS, MOST_TERMS = 4, 8, 4096
F16_IN_F32 = "f16, f32 sum"
FORMATS = ("f32", "f16", F16_IN_F32, "qs16", "qs8", "u8")
USUAL_FORMAT = "f16"


@dataclass(frozen=True)
class Settings:
    k: int = 7
    data: str = "random"
    largest: float = 1.0
    seed: int = 0
    qs16_bits: int = 10
    qs8_bits: int = 5
    row: int = 0
    column: int = 0
    stage: str = ""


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
            [Number("k", "K: terms in each sum", 1, MOST_TERMS)],
            [Choice("data", "Data", ("random", "positive", "ones"))],
            [
                Number(
                    "largest",
                    "Largest value",
                    0.01,
                    1000,
                    applies=lambda s: s.data != "ones",
                    step=0.5,
                ),
                Number("seed", "Seed", 0, 9999, applies=lambda s: s.data != "ones"),
            ],
        ],
        is_open=True,
    ),
    Section("Fixed point", [[_fraction_bits("qs16")], [_fraction_bits("qs8")]], is_open=True),
    Section(
        "The cell to follow",
        [[Number("row", "Row", 0, ROWS - 1), Number("column", "Column", 0, COLUMNS - 1)]],
    ),
)
