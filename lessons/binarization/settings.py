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
from lessons._kit.controls import Number, Section, Toggle
from lessons._kit.fitting import Fitting
from lessons._kit.own_data import TakesData
from lessons._kit.samples import ABOUT_ZERO, greys_about_zero
from ops.lanes.binarize import MIXED_UP
from ops.lanes.halves import F16, LOCAL_BYTES

EDGE_CASES = "edge cases"
COMPARISONS = {"eight scalars": "scalar", "one vector": "vector", "mixed up": MIXED_UP}
USUAL_COMPARISON = "eight scalars"


@dataclass(frozen=True)
class Settings(TakesData):
    EXAMPLE = "-2 -1 0 .5 1 nan inf 3 -3"
    TAKES = (
        "A table is one plane, and a third axis is channels: C×H×W. *nan* and *inf* are welcome."
    )

    height: int = 2
    width: int = 11
    channels: int = 1
    threshold: float = 0.0
    per_channel: bool = False
    threshold_step: float = 0.5
    switch_out: bool = False
    portable: bool = False
    group_size: int = 2
    sub_group: int = 4
    local_bytes: int = LOCAL_BYTES
    first_group: int = 0
    groups: int = 0
    stage: str = ""

    def fitted_to(self, own: OwnData) -> Self:
        fitting = Fitting(self, own, SECTIONS, ["x"], F16.dtype)
        fitting.if_picture(("height", "width"), greys_about_zero, ABOUT_ZERO, in_colour=True)
        fitting.take("x", "channels", "height", "width")
        return fitting.finished()


PRESETS = {
    "Basic": Settings(),
    "Ties and NaN": Settings(data=EDGE_CASES, height=1, width=8, threshold=0.5),
    "Per channel": Settings(height=1, width=9, channels=3, per_channel=True, threshold=-0.5),
    "Switched": Settings(switch_out=True),
    "Picture": Settings(data="picture", height=36, width=36, group_size=8),
}

SECTIONS = (
    Section(
        "Input",
        [
            data_and_seed(EDGE_CASES),
            [Number("height", "Height", 1, 48), Number("width", "Width", 1, 48)],
            [Number("channels", "Channels", 1, 4)],
        ],
        is_open=True,
    ),
    Section(
        "Threshold",
        [
            [Toggle("per_channel", "One for each channel")],
            [
                Number("threshold", "Threshold", -4, 4, step=0.1),
                Number(
                    "threshold_step", "Step", -4, 4, "From one channel's threshold to the next.",
                    applies=lambda s: s.per_channel, step=0.1,
                ),
            ],
            [Toggle("switch_out", "Switch the outputs", "Gives +1 for low values.")],
        ],
        is_open=True,
    ),
    Section(
        "Kernel and launch",
        [
            [PORTABLE],
            [Number("group_size", "Group size", 1, 16, "Work-items in a work-group."), SUB_GROUP],
            [LOCAL_MEMORY],
            RECORDED_GROUPS,
        ],
    ),
)  # fmt: skip
