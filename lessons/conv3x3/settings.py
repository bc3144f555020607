"""What the user can set, and the presets."""

from dataclasses import dataclass

from kernelscope.view.controls import Choice, Number, Section
from lessons.common_controls import LOCAL_MEMORY, PORTABLE, RECORDED_GROUPS, SEED, SUB_GROUP
from ops.lanes.halves import LOCAL_BYTES


@dataclass(frozen=True)
class Settings:
    height: int = 3
    width: int = 19
    channels: int = 1
    filters: int = 1
    stride: int = 1
    padding: int = 1
    batch: int = 1
    data: str = "random"
    seed: int = 0
    portable: bool = False
    group_size: int = 3
    sub_group: int = 4
    local_bytes: int = LOCAL_BYTES
    first_group: int = 0
    groups: int = 0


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
                Number("group_size", "Work-items", 1, 8, "In a work-group; each takes 8 columns."),
                SUB_GROUP,
            ],
            [LOCAL_MEMORY],
        ],
        is_open=True,
    ),
    Section(
        "Data and recording",
        [
            [Choice("data", "Data", ("random", "counting")), SEED],
            [Number("batch", "Batch", 1, 3)],
            RECORDED_GROUPS,
        ],
    ),
)
