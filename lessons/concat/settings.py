"""What the user can set, and the presets."""

from dataclasses import dataclass

from kernelscope.view.controls import Choice, Number, Section
from lessons.common_controls import PORTABLE, SEED
from ops.lanes.concat import ACTIVATIONS

LARGEST_INPUT = 1024


@dataclass(frozen=True)
class Settings:
    inputs: int = 3
    size_0: int = 5
    size_1: int = 150
    size_2: int = 20
    size_3: int = 12
    batch: int = 1
    dtype: str = "f32"
    activation: str = "none"
    slope: float = 0.5
    portable: bool = False
    data: str = "counting"
    seed: int = 0

    @property
    def sizes(self) -> list[int]:
        return [self.size_0, self.size_1, self.size_2, self.size_3][: self.inputs]


PRESETS = {
    "Aligned": Settings(inputs=2, size_0=16),
    "Three paths": Settings(),
    "Wide tail": Settings(inputs=2, size_1=267, portable=True),
    "Odd f16": Settings(inputs=2, size_0=1, size_1=160, dtype="f16"),
    "Batch": Settings(inputs=2, size_0=3, size_1=146, batch=2),
    "ReLU": Settings(activation="relu", data="random"),
}


def _size(index: int) -> Number:
    about = "Elements in one batch item: C·H·W." if index == 0 else ""
    return Number(
        f"size_{index}", f"Input {index}", 1, LARGEST_INPUT, about, lambda s: index < s.inputs
    )


SECTIONS = (
    Section(
        "Sizes",
        [
            [Number("inputs", "Inputs", 2, 4), Number("batch", "Batch", 1, 3)],
            [_size(0), _size(1)],
            [_size(2), _size(3)],
        ],
        is_open=True,
    ),
    Section(
        "Kernel",
        [
            [
                Choice("dtype", "Type", ("f32", "f16")),
                Choice("activation", "Activation", ACTIVATIONS),
            ],
            [
                Number(
                    "slope", "Slope", 0, 1, applies=lambda s: s.activation == "leaky_relu", step=0.1
                )
            ],
            [PORTABLE],
        ],
        is_open=True,
    ),
    Section("Data", [[Choice("data", "Data", ("counting", "random")), SEED]]),
)
