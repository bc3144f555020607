"""Which number.h a kernel is built with, and the `Format` that goes with it."""

import math
import reprlib
from dataclasses import dataclass

import numpy as np

from kernelscope_engine.base.checks import Array, converted, real_number
from kernelscope_engine.base.errors import InputError
from kernelscope_engine.device.info import Device
from kernelscope_engine.device.launch import Program

from ..elements import Element
from ..sources import load_program

EMULATED = "half arithmetic emulated: each step is done in float and rounded to half"
_WIDE = {"qs8": "short", "qs16": "int"}


@dataclass(frozen=True)
class Arithmetic:
    element: Element
    header: str  # in kernels/gemm/numbers

    @property
    def notes(self) -> list[str]:
        return [EMULATED] if self.header == "f16_emulated" else []

    def program(self, kernel: str, lanes: int | None = None) -> Program:
        defines = self.element.copy_defines | {"L": str(lanes or self.element.lanes)}
        if self.element.is_fixed_point:
            defines["WIDE"] = _WIDE[self.element.name]
        return load_program("gemm", kernel, defines, {"number.h": f"numbers/{self.header}.h"})

    def scaling(self, factor: float) -> Array:
        """The `Format` for alpha or for beta."""
        if self.element.is_fixed_point:
            return np.array([fixed_factor(factor, self.element), self.element.frac_bits], np.int32)
        return np.array([factor], np.float32)


def arithmetic_for(
    element: Element, accumulator: str, device: Device, portable: bool
) -> Arithmetic:
    if element.name != "f16":
        header = "fixed" if element.is_fixed_point else "f32" if element.is_float else "integer"
    elif accumulator == "f32":
        header = "f16_in_f32"
    else:
        header = "f16" if "cl_khr_fp16" in device.extensions and not portable else "f16_emulated"
    return Arithmetic(element, header)


def checked_accumulator(accumulate: object, element: Element) -> str:
    if accumulate is None:
        return element.name
    if not element.is_float:
        raise InputError(f"accumulate belongs to f16, not {element.name}; leave it out.")
    allowed = sorted({element.name, "f32"})
    if not isinstance(accumulate, str) or accumulate not in allowed:
        raise InputError(
            f"accumulate must be {' or '.join(allowed)} for {element.name}, "
            f"not {reprlib.repr(accumulate)}."
        )
    return accumulate


def checked_factor(name: str, value: object) -> float:
    number = real_number(name, value)
    converted(name, np.array(number), np.float32)
    return number


def fixed_factor(factor: float, element: Element) -> int:
    """Rounded half away from zero, and clamped to the type."""
    fraction, whole = math.modf(factor * 2**element.frac_bits)
    limits = np.iinfo(element.dtype)
    return max(limits.min, min(int(whole) + int(2 * fraction), limits.max))
