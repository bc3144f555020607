"""What the user can set, and the presets."""

from dataclasses import dataclass
from functools import partial
from typing import Self

from kernelscope_engine.data import OwnData
from lessons._kit.common_controls import (
    GROUP_X,
    GROUP_Y,
    PITCH_AND_OFFSET,
    RECORDED_GROUPS,
    SUB_GROUP,
    data_and_seed,
)
from lessons._kit.controls import Choice, Number, Section, Toggle
from lessons._kit.fitting import Fitting
from lessons._kit.own_data import COUNTING, TakesData
from lessons._kit.samples import greys_in
from ops.elements import MOST_FRAC_BITS, TYPE_NAMES, Element
from ops.unfold.variants import VARIANTS

AUTOMATIC = "automatic"


@dataclass(frozen=True)
class Settings(TakesData):
    EXAMPLE = "3 1 4 1 5\n9 2 6 5 3\n5 8 9 7 9"
    TAKES = "A table is one plane. More axes are channels, then the batch: N×C×H×W."

    height: int = 4
    width: int = 4
    channels: int = 1
    batch: int = 1
    window_y: int = 3
    window_x: int = 3
    stride_y: int = 1
    stride_x: int = 1
    dilation_y: int = 1
    dilation_x: int = 1
    pad_top: int = 1
    pad_bottom: int = 1
    pad_left: int = 1
    pad_right: int = 1
    dtype: str = "f32"
    zero_point: int = 128
    frac_bits: int = 4
    bias: bool = False
    data: str = COUNTING
    variant: str = AUTOMATIC
    group_x: int = 4
    group_y: int = 2
    group_z: int = 1
    sub_group: int = 4
    first_group: int = 0
    groups: int = 0
    extra_pitch: int = 0
    offset: int = 0

    def fitted_to(self, own: OwnData) -> Self:
        dtype = Element(self.dtype).dtype
        fitting = Fitting(self, own, SECTIONS, ["x"], dtype)
        fitting.if_picture(("height", "width"), partial(greys_in, dtype), in_colour=True)
        fitting.take("x", "batch", "channels", "height", "width")
        return fitting.finished()


def _unpadded(**changes: object) -> Settings:
    return Settings(pad_top=0, pad_bottom=0, pad_left=0, pad_right=0, **changes)  # type: ignore[arg-type]


PRESETS = {
    "Basic": _unpadded(group_x=2),
    "Padding": Settings(),
    "Stride 2": _unpadded(height=7, width=7, channels=2, stride_y=2, stride_x=2, bias=True),
    "Quantised": Settings(height=3, width=5, dtype="qasymm8", data="random"),
    "AlexNet conv1": _unpadded(
        height=227, width=227, channels=3, window_y=11, window_x=11, stride_y=4, stride_x=4,
        data="picture", group_z=3, first_group=158,
    ),
}  # fmt: skip


def _pair(key: str, label: str, most: int, about: str = "") -> list[Number]:
    return [
        Number(f"{key}_y", f"{label} y", 1, most, about),
        Number(f"{key}_x", f"{label} x", 1, most),
    ]


SECTIONS = (
    Section(
        "Input",
        [
            data_and_seed(),
            [Number("height", "Height", 1, 256), Number("width", "Width", 1, 256)],
            [Number("channels", "Channels", 1, 64), Number("batch", "Batch", 1, 8)],
        ],
        is_open=True,
    ),
    Section(
        "Window",
        [
            _pair("window", "Size", 16),
            _pair("stride", "Stride", 16, "How far the window moves between outputs."),
            _pair("dilation", "Dilation", 8, "The step between the cells of one window."),
        ],
        is_open=True,
    ),
    Section(
        "Padding",
        [
            [Number("pad_top", "Top", 0, 16), Number("pad_bottom", "Bottom", 0, 16)],
            [Number("pad_left", "Left", 0, 16), Number("pad_right", "Right", 0, 16)],
        ],
    ),
    Section(
        "Type and bias",
        [
            [Choice("dtype", "Type", TYPE_NAMES)],
            [
                Number(
                    "zero_point", "Zero point", 0, 255, "The byte that stands for 0 in qasymm8.",
                    applies=lambda s: s.dtype == "qasymm8",
                ),
                Number(
                    "frac_bits", "Fraction bits", 1, 14, "In qs8 and qs16, 1 is 2 to this power.",
                    applies=lambda s: s.dtype in MOST_FRAC_BITS,
                ),
            ],
            [Toggle("bias", "Bias column", "A column of ones, so that the product adds a bias.")],
        ],
    ),
    Section(
        "Kernel and launch",
        [
            [Choice("variant", "Variant", (AUTOMATIC, *VARIANTS))],
            [GROUP_X, GROUP_Y],
            [Number("group_z", "Group z", 1, 4), SUB_GROUP],
        ],
    ),
    Section("Memory and recording", [PITCH_AND_OFFSET, RECORDED_GROUPS]),
)  # fmt: skip
