"""What the user can set, and the presets."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.data import OwnData
from kernelscope_engine.device.launch import blocks
from lessons._kit.common_controls import PORTABLE, data_and_seed
from lessons._kit.controls import Choice, Number, Section
from lessons._kit.fitting import Fitting
from lessons._kit.own_data import COUNTING, PICTURE, TakesData
from ops.elements import Element
from ops.lanes.concat import ACTIVATIONS, LANES

LARGEST_INPUT = 1024
INPUT_NAMES = [f"xs_{index}" for index in range(4)]


@dataclass(frozen=True)
class Settings(TakesData):
    EXAMPLE = "3 1 4 1 5 9 2"
    TAKES = "Up to four arrays, each one run of elements. Of four axes, the first is the batch."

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
    data: str = COUNTING

    @property
    def sizes(self) -> list[int]:
        return [self.size_0, self.size_1, self.size_2, self.size_3][: self.inputs]

    def fitted_to(self, own: OwnData) -> Self:
        is_named = any(name in own for name in INPUT_NAMES)
        given = (
            [n for n, name in enumerate(INPUT_NAMES, 1) if name in own] if is_named else [len(own)]
        )
        inputs = min(max(given), len(INPUT_NAMES)) if max(given) > 1 else self.inputs
        fitting = Fitting(self, own, SECTIONS, INPUT_NAMES[:inputs], Element(self.dtype).dtype)
        fitting.if_picture(
            ["size_0"],
            partial(greys_in_a_run, size=self.size_0),
            "Black is 0 and white is 99.",
            size=in_rows(self.size_0),
        )
        for index, name in enumerate(INPUT_NAMES):
            if (x := fitting.given.get(name)) is not None:
                fitting.given[name] = x.reshape(len(x), -1) if x.ndim >= 4 else x.ravel()
                fitting.take(name, "batch", f"size_{index}")
        if max(given) > 1:
            fitting.lengths["inputs"] = inputs
        return fitting.finished()


def in_rows(size: int) -> tuple[int, int]:
    """The shape in which the page draws an input."""
    return blocks(size, LANES), LANES


def greys_in_a_run(greys: Array, size: int) -> Array:
    return np.asarray(greys.ravel()[:size].astype(int) * 100 // 256)


PRESETS = {
    "Aligned": Settings(inputs=2, size_0=16),
    "Three paths": Settings(),
    "Wide tail": Settings(inputs=2, size_1=267, portable=True),
    "Odd f16": Settings(inputs=2, size_0=1, size_1=160, dtype="f16"),
    "Batch": Settings(inputs=2, size_0=3, size_1=146, batch=2),
    "ReLU": Settings(activation="relu", data="random"),
}


def _size(index: int) -> Number:
    about = "Elements in one batch item: channels × height × width." if index == 0 else ""
    return Number(
        f"size_{index}", f"Input {index}", 1, LARGEST_INPUT, about, lambda s: index < s.inputs
    )


SECTIONS = (
    Section(
        "Inputs",
        [
            data_and_seed(unseeded=(COUNTING, PICTURE)),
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
)
