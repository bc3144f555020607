"""What the user can set, and the presets."""

from dataclasses import dataclass
from typing import Self

from kernelscope_engine.data import OwnData
from lessons._kit.common_controls import (
    LOCAL_MEMORY,
    PORTABLE,
    RECORDED_GROUPS,
    SUB_GROUP,
    data_and_seed,
)
from lessons._kit.controls import Number, Section
from lessons._kit.fitting import Fitting
from lessons._kit.own_data import TakesData
from lessons._kit.samples import AS_DIGITS, greys_as_digits
from ops.lanes.halves import F16, LOCAL_BYTES


@dataclass(frozen=True)
class Settings(TakesData):
    EXAMPLE = "x =\n1 2 3 4 5 6 7 8 9\n9 8 7 6 5 4 3 2 1\n\nw =\n0 1 0\n1 -4 1\n0 1 0"
    TAKES = "The input *x* (up to N×C×H×W), and if you wish the filters *w* (up to F×C×3×3)."

    height: int = 3
    width: int = 19
    channels: int = 1
    filters: int = 1
    stride: int = 1
    padding: int = 1
    batch: int = 1
    portable: bool = False
    group_size: int = 3
    sub_group: int = 4
    local_bytes: int = LOCAL_BYTES
    first_group: int = 0
    groups: int = 0

    def fitted_to(self, own: OwnData) -> Self:
        fitting = Fitting(self, own, SECTIONS, ["x", "w"], F16.dtype, needs_finite=True)
        fitting.if_picture(("height", "width"), greys_as_digits, AS_DIGITS, in_colour=True)
        fitting.take("x", "batch", "channels", "height", "width")
        fitting.take("w", "filters", "channels", 3, 3)
        return fitting.finished()


PRESETS = {
    "One vector": Settings(width=8, group_size=1),
    "With a tail": Settings(),
    "Stride 2": Settings(stride=2),
    "No padding": Settings(padding=0, width=18, group_size=2),
    "Chunks": Settings(width=8, channels=3, group_size=1, local_bytes=350),
}

SECTIONS = (
    Section(
        "Input and filters",
        [
            data_and_seed(unseeded=()),  # the filters are random with any input
            [Number("height", "Height", 1, 32), Number("width", "Width", 1, 96)],
            [Number("channels", "Channels", 1, 16), Number("filters", "Filters", 1, 4)],
            [Number("stride", "Stride", 1, 2), Number("padding", "Padding", 0, 3)],
        ],
        is_open=True,
    ),
    Section(
        "Kernel and launch",
        [
            [PORTABLE],
            [
                Number(
                    "group_size",
                    "Group size",
                    1,
                    8,
                    "Work-items in a work-group; each takes 8 columns.",
                ),
                SUB_GROUP,
            ],
            [LOCAL_MEMORY],
        ],
        is_open=True,
    ),
    Section("Batch and recording", [[Number("batch", "Batch", 1, 3)], RECORDED_GROUPS]),
)
