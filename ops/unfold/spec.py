"""A checked description of one im2col."""

from dataclasses import dataclass
from math import prod

from kernelscope_engine.base.checks import switch, whole_numbers, within_size_limit
from kernelscope_engine.base.errors import InputError
from kernelscope_engine.base.limits import MAX_EXTENT
from kernelscope_engine.base.words import times
from kernelscope_engine.device.launch import blocks

from ..elements import Element
from ..layout import Border

Pair = tuple[int, int]  # y, x


@dataclass(frozen=True)
class Im2colSpec:
    batch: int
    channels: int
    image: Pair
    window: Pair
    stride: Pair
    padding: Border
    dilation: Pair
    bias: bool
    element: Element

    @property
    def reach(self) -> Pair:
        return _reach(self.window, self.dilation)

    @property
    def padded(self) -> Pair:
        top, bottom, left, right = self.padding
        return top + self.image[0] + bottom, left + self.image[1] + right

    @property
    def out(self) -> Pair:
        """How many windows there are, down and across."""
        down, across = (
            (size - reach) // step + 1
            for size, reach, step in zip(self.padded, self.reach, self.stride, strict=True)
        )
        return down, across

    @property
    def input_shape(self) -> tuple[int, int, int, int]:
        return self.batch, self.channels, *self.image

    @property
    def matrix_shape(self) -> tuple[int, int, int]:
        return self.batch, prod(self.out), self.channels * prod(self.window) + self.bias


def checked_geometry(
    shape: tuple[int, ...],
    window: object,
    stride: object,
    padding: object,
    dilation: object,
    bias: object,
    element: Element,
) -> Im2colSpec:
    batch, channels, height, width = shape
    sizes, steps, gaps = pair("window", window), pair("stride", stride), pair("dilation", dilation)
    pads = _pads(padding, (height, width), _reach(sizes, gaps), steps)
    spec = Im2colSpec(
        batch, channels, (height, width), sizes, steps, pads, gaps, switch("bias", bias), element
    )
    if min(spec.out) < 1:
        dilated = f", dilated to {times(spec.reach)}," if spec.reach != sizes else ""
        padded = f", {times(spec.padded)} with its padding" if any(pads) else ""
        raise InputError(
            f"The {times(sizes)} window{dilated} does not fit the {height}×{width} image{padded}; "
            "use a smaller window, a larger image or more padding."
        )
    return spec


def checked_spec(
    shape: tuple[int, ...],
    window: object,
    stride: object,
    padding: object,
    dilation: object,
    bias: object,
    element: Element,
) -> Im2colSpec:
    """For a matrix that will really be made."""
    spec = checked_geometry(shape, window, stride, padding, dilation, bias, element)
    if spec.bias and element.name == "qasymm8":
        raise InputError("qasymm8 has no bias column; turn bias off or choose another type.")
    within_size_limit("The matrix", prod(spec.matrix_shape))
    return spec


def pair(name: str, value: object, most: int = MAX_EXTENT) -> Pair:
    y, x = whole_numbers(name, value, ("y", "x"), 1, most)
    return y, x


def _reach(window: Pair, dilation: Pair) -> Pair:
    """The rows and columns that a dilated window spans."""
    return dilation[0] * (window[0] - 1) + 1, dilation[1] * (window[1] - 1) + 1


def _pads(padding: object, image: Pair, reach: Pair, stride: Pair) -> Border:
    if not isinstance(padding, str):
        sides = ("top", "bottom", "left", "right")
        top, bottom, left, right = whole_numbers("padding", padding, sides, 0, MAX_EXTENT)
        return top, bottom, left, right
    if padding == "valid":
        return 0, 0, 0, 0
    if padding != "same":
        raise InputError(f"padding must be numbers, 'valid' or 'same', not {padding!r}.")
    down, across = (
        max(0, (blocks(size, step) - 1) * step + extent - size)
        for size, extent, step in zip(image, reach, stride, strict=True)
    )
    return down // 2, down - down // 2, across // 2, across - across // 2
