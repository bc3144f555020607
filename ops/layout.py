"""Where a tensor's elements lie in its buffer: offset, pitch and a poisoned border."""

from dataclasses import dataclass

import numpy as np

from kernelscope_engine.base.checks import Array, whole_number, within_size_limit
from kernelscope_engine.base.errors import InputError
from kernelscope_engine.base.limits import MAX_ELEMENTS

from .elements import Element

Border = tuple[int, int, int, int]  # top, bottom, left, right


@dataclass(frozen=True)
class Layout:
    """Everything is counted in elements."""

    planes: int
    height: int
    width: int
    border: Border
    pitch: int
    offset: int

    @property
    def plane_rows(self) -> int:
        return self.border[0] + self.height + self.border[1]

    @property
    def plane_size(self) -> int:
        return self.plane_rows * self.pitch

    @property
    def first(self) -> int:
        return self.offset + self.border[0] * self.pitch + self.border[2]

    @property
    def size(self) -> int:
        # In a tight pitch, the last row's overhang runs past the last plane.
        overhang = max(0, self.border[2] + self.width + self.border[3] - self.pitch)
        return self.offset + self.planes * self.plane_size + overhang

    @property
    def strides(self) -> tuple[int, int, int]:
        """The first element's offset, and the steps between rows and between planes."""
        return self.first, self.pitch, self.plane_size

    def byte_strides(self, element: Element) -> tuple[int, int, int]:
        size = element.dtype.itemsize
        return self.first * size, self.pitch * size, self.plane_size * size

    def cells(self, buffer: Array) -> Array:
        """A (planes, height, width) view of the tensor inside its flat buffer."""
        steps = [step * buffer.itemsize for step in (self.plane_size, self.pitch, 1)]
        shape = (self.planes, self.height, self.width)
        return np.lib.stride_tricks.as_strided(buffer[self.first :], shape, steps)

    def pack(self, tensor: Array, element: Element) -> Array:
        buffer = element.poisoned(self.size)
        self.cells(buffer)[...] = tensor.reshape(self.planes, self.height, self.width)
        return buffer


def lay_out(
    planes: int,
    height: int,
    width: int,
    border: Border,
    pitch: object,
    offset: object,
    name: str = "The input",
) -> Layout:
    """A pitch that is given is kept exactly; an overhang then reads the neighbouring row."""
    if pitch is None:
        row = border[2] + width + border[3]
    elif (row := whole_number("pitch", pitch, 1, MAX_ELEMENTS)) < width:
        raise InputError(
            f"pitch {row} is narrower than a row of {name.lower()}; use {width} or more."
        )
    start = whole_number("offset", offset, 0, MAX_ELEMENTS)
    layout = Layout(planes, height, width, border, row, start)
    within_size_limit(f"{name} with its padding, pitch and offset", layout.size)
    return layout
