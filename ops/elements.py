"""The element types, and input arrays converted to them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kernelscope_engine.base.checks import Array, numeric_array, whole_number
from kernelscope_engine.base.errors import InputError

# A copy only moves bits, so f16 travels as ushort and needs no extension.
_TYPES = {
    "f32": (np.float32, "float"),
    "f16": (np.float16, "ushort"),
    "qasymm8": (np.uint8, "uchar"),
    "qs8": (np.int8, "char"),
    "qs16": (np.int16, "short"),
    "int8": (np.int8, "uchar"),
    "uint8": (np.uint8, "uchar"),
    "int16": (np.int16, "ushort"),
    "uint16": (np.uint16, "ushort"),
    "int32": (np.int32, "uint"),
    "uint32": (np.uint32, "uint"),
}
TYPE_NAMES = ("f32", "f16", "qasymm8", "qs8", "qs16")
INTEGER_NAMES = tuple(name for name in _TYPES if name not in TYPE_NAMES)
VECTOR_BYTES = 16
MOST_FRAC_BITS = {"qs8": 6, "qs16": 14}
_EXACT_IN_F32 = 2**24
_POISON_BITS = {"f32": 0x7FC0DEAD, "f16": 0x7EAD}


@dataclass(frozen=True)
class Element:
    name: str
    zero_point: int = 0
    frac_bits: int = 0

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(_TYPES[self.name][0])

    @property
    def lanes(self) -> int:
        return VECTOR_BYTES // self.dtype.itemsize

    @property
    def is_float(self) -> bool:
        return self.dtype.kind == "f"

    @property
    def is_fixed_point(self) -> bool:
        return self.name in MOST_FRAC_BITS

    @property
    def copy_defines(self) -> dict[str, str]:
        """For a kernel that does no arithmetic."""
        return {"Element": _TYPES[self.name][1]}

    @property
    def mask_type(self) -> str:
        """The signed integer of the same width, which `select` wants."""
        return {1: "char", 2: "short", 4: "int"}[self.dtype.itemsize]

    def vector_defines(self, lanes: int | None = None) -> dict[str, str]:
        """The same for a kernel that moves vectors: of 16 bytes, unless `lanes` is given."""
        width = str(lanes or self.lanes)
        return self.copy_defines | {
            "LANES": width,
            "Vector": _TYPES[self.name][1] + width,
            "vloadn": f"vload{width}",
            "vstoren": f"vstore{width}",
        }

    @property
    def zero(self) -> Array:
        return np.array([self.zero_point], self.dtype)

    @property
    def one(self) -> Array:
        return np.array([1 << self.frac_bits], self.dtype)

    def poisoned(self, shape: int | tuple[int, ...]) -> Array:
        """Memory that shows if it is read by mistake or never written: NaN, or 0xA5 bytes."""
        bits = _POISON_BITS.get(self.name, int("A5" * self.dtype.itemsize, 16))
        bits ^= bits == self.zero_point  # must not pass for padding
        return np.full(shape, bits, f"u{self.dtype.itemsize}").view(self.dtype)


def tensor(name: str, value: object, axes: str) -> Array:
    """`value` as an array with exactly these axes, such as "N, C, H, W"."""
    array = numeric_array(name, value)
    if array.ndim != axes.count(",") + 1:
        raise InputError(f"{name} must have the axes ({axes}), not shape {array.shape}.")
    return array


def stored_type(dtype: object, array: Array, names: Sequence[str] = tuple(_TYPES)) -> str:
    """`dtype` if it is given, else a type that stores `array`, whatever its values mean."""
    if dtype is None:
        matches = (name for name in names if Element(name).dtype.name == array.dtype.name)
        match = next(matches, None)
        if match is None and "int32" in names:
            _check_whole_numbers_survive(array)
        return match or "f32"
    if not isinstance(dtype, str) or dtype not in names:
        raise InputError(f"dtype must be one of {', '.join(names)}, not {dtype!r}.")
    return dtype


def _check_whole_numbers_survive(array: Array) -> None:
    """64-bit integers, as lists give, travel as f32; the reference would hide any rounding."""
    if array.dtype.kind in "iu" and max(-int(array.min()), int(array.max())) > _EXACT_IN_F32:
        raise InputError(
            f"{array.dtype.name} values are taken as f32, which rounds those past "
            f"{_EXACT_IN_F32:,}; pass dtype as int32, uint32 or f32."
        )


def type_name(dtype: object, name: str, array: Array, names: Sequence[str] = TYPE_NAMES) -> str:
    """For operations that must know what the values mean: only floats are inferred."""
    stored = stored_type(dtype, array, TYPE_NAMES if dtype is None else names)
    if dtype is None and not Element(stored).is_float:
        raise InputError(
            f"{name} holds {array.dtype.name}, whose meaning is not known; pass dtype as one of "
            f"{', '.join(names)}."
        )
    return stored


def check_none_narrowed(dtype: object, operands: Mapping[str, Array]) -> None:
    """The first operand's type is the default, but f32 is not rounded to it unasked."""
    (first, array), *others = operands.items()
    for name, other in others:
        if dtype is None and (array.dtype.name, other.dtype.name) == ("float16", "float32"):
            raise InputError(f"{first} is f16 but {name} is f32; convert one, or pass dtype.")


def element_of(name: str, zero_point: object = None, frac_bits: object = None) -> Element:
    zero = whole_number("zero_point", 0 if zero_point is None else zero_point, 0, 255)
    if zero and name != "qasymm8":
        raise InputError(f"zero_point belongs to qasymm8, not {name}; leave it out.")
    if name not in MOST_FRAC_BITS and frac_bits is not None:
        raise InputError(f"frac_bits belongs to qs8 and qs16, not {name}; leave it out.")
    if name in MOST_FRAC_BITS:
        if frac_bits is None:
            raise InputError(f"{name} needs frac_bits; give 1 to {MOST_FRAC_BITS[name]}.")
        return Element(name, 0, whole_number("frac_bits", frac_bits, 1, MOST_FRAC_BITS[name]))
    return Element(name, zero)
