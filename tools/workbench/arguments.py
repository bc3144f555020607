"""A kernel's arguments, from the short texts that a form or a command line gives."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, Literal

import numpy as np

from kernelscope_engine.base.checks import Array, converted
from kernelscope_engine.base.errors import InputError
from kernelscope_engine.base.words import byte_size
from kernelscope_engine.data import read_text
from kernelscope_engine.tracing.parse.signature import Parameter
from kernelscope_engine.tracing.parse.translated import Declared
from tools.workbench.sizes import Scope

OUTPUT = "output"  # starts as junk, and every element must be written
TYPED = "typed"
NULL = "NULL"  # in place of a shape
FILLS = ("counting", "random", "zeros", "ones", TYPED, OUTPUT)
RAW_TYPES = ("uint8", "int8", "uint16", "int16", "uint32", "int32", "float16", "float32")


@dataclass(frozen=True)
class Slot:
    """One thing to fill in. A struct that is passed by value has one for each field."""

    name: str
    kind: Literal["buffer", "local", "value"]
    dtype: np.dtype[Any]
    is_untyped: bool = False
    is_read_only: bool = False
    declared: Declared | None = None  # if it is a variable of a CUDA file

    @property
    def type_name(self) -> str:
        lanes = f" × {prod(self.dtype.shape)}" if self.dtype.shape else ""
        return ("struct" if self.dtype.base.names else self.dtype.base.name) + lanes


@dataclass(frozen=True)
class Filling:
    text: str  # the shape, or the numbers if they are typed
    fill: str = FILLS[0]
    type_name: str = ""  # for a pointer that the kernel casts


Given = str | Filling | Array


def slots_of(parameters: Sequence[Parameter]) -> list[Slot]:
    def values(name: str, dtype: np.dtype[Any]) -> Iterator[Slot]:
        for field in dtype.names or ():
            yield from values(f"{name}.{field}", dtype[field])
        if not dtype.names:
            yield Slot(name, "value", dtype)

    slots: list[Slot] = []
    for each in parameters:
        if each.space is None:
            slots += values(each.name, each.dtype)
        else:
            kind: Any = "local" if each.space == "local" else "buffer"
            facts = each.untyped, each.is_read_only, each.declared
            slots.append(Slot(each.name, kind, each.dtype, *facts))
    return slots


def as_declared(variable: Declared) -> Filling:
    """A __device__ variable starts as its file says. A __constant__ one only has its shape."""
    if variable.start and any(variable.start):
        return Filling(" ".join(map(str, variable.start)), TYPED)
    return Filling(
        "x".join(map(str, variable.shape)), FILLS[0] if variable.start is None else "zeros"
    )


def usual_fill(is_checked: bool) -> str:
    """Counting is easy to follow, but is positive, sorted and the same in every buffer.

    Held against a reference, that would pass `a + a` for `a + b`, and a copy for a sort.
    """
    return "random" if is_checked else FILLS[0]


def read_sizes(what: str, text: str) -> tuple[int, ...]:
    return Scope({}).sizes(what, text)


def arguments(
    slots: Sequence[Slot], given: Mapping[str, Given], seed: int, scope: Scope, most_bytes: int
) -> dict[str, Any]:
    """As `record` takes them."""
    args: dict[str, Any] = {}
    random, borrowed, used = np.random.default_rng(seed), _borrowed(slots, given), 0

    def take_room(slot: Slot, nbytes: int) -> None:
        nonlocal used
        if (used := used + nbytes) > most_bytes:
            raise InputError(
                f"{slot.name} takes the buffers past the limit of {byte_size(most_bytes)}; use "
                "smaller shapes."
            )

    for slot in sorted(slots, key=lambda slot: slot.name in borrowed):
        value: Any = given[slot.name]
        if isinstance(value, str) and slot.kind == "buffer":
            value = Filling(value)
        if isinstance(value, Filling) and slot.kind != "buffer":
            raise InputError(f"{slot.name} is no buffer; give it a number, and no fill.")
        if slot.name in borrowed:
            value = _lent(slot, borrowed, slots, args)
        elif isinstance(value, Filling) and value.fill == TYPED:
            value = _typed(slot, value)
        elif isinstance(value, Filling):
            shape, dtype = scope.sizes(f"The shape of {slot.name}", value.text), _type(slot, value)
            take_room(slot, prod(shape) * dtype.itemsize)
            value = _filled(value.fill, np.zeros(shape, dtype), random)
        elif not isinstance(value, str):
            take_room(slot, value.size * slot.dtype.base.itemsize)
        elif slot.kind == "local":
            value = prod(scope.sizes(f"The number of bytes for {slot.name}", value))
        else:
            value = _numbers(slot, value, scope)
        *structs, field = slot.name.split(".")
        holder = args
        for name in structs:
            holder = holder.setdefault(name, {})
        holder[field] = value
    return args


def outputs_of(slots: Sequence[Slot], given: Mapping[str, Given]) -> list[str]:
    filled = {name: each for name, each in given.items() if name not in _borrowed(slots, given)}
    return [n for n, each in filled.items() if isinstance(each, Filling) and each.fill == OUTPUT]


def _borrowed(slots: Sequence[Slot], given: Mapping[str, Given]) -> dict[str, str]:
    """The buffers whose shape is NULL, or the name of another."""
    texts = {
        s.name: getattr(given[s.name], "text", given[s.name]) for s in slots if s.kind == "buffer"
    }
    words = {name: text.strip() for name, text in texts.items() if isinstance(text, str)}
    return {name: word for name, word in words.items() if word in texts or word.upper() == NULL}


def _lent(
    slot: Slot, borrowed: Mapping[str, str], slots: Sequence[Slot], args: Mapping[str, Any]
) -> Any:
    name = borrowed[slot.name]
    lender = next((each for each in slots if each.name == name), None)
    if lender and (name in borrowed or lender.dtype.base != slot.dtype.base):
        raise InputError(
            f"{slot.name} cannot be the same array as {name}; name a buffer of {slot.type_name} "
            "that has a shape of its own."
        )
    return args[name] if lender else None


def _type(slot: Slot, filling: Filling) -> np.dtype[Any]:
    if filling.fill not in FILLS:
        raise InputError(
            f"The fill of {slot.name} is {filling.fill!r}; choose from {', '.join(FILLS)}."
        )
    if filling.type_name and not slot.is_untyped:
        raise InputError(f"{slot.name} holds {slot.type_name}; give it no other type.")
    if filling.type_name not in ("", *RAW_TYPES):
        raise InputError(
            f"The type of {slot.name} is {filling.type_name!r}; choose from {', '.join(RAW_TYPES)}."
        )
    return np.dtype(filling.type_name) if filling.type_name else slot.dtype


def _typed(slot: Slot, filling: Filling) -> Array:
    try:
        numbers = next(iter(read_text(filling.text).values()))
    except InputError as error:
        raise InputError(f"{slot.name}: {error}") from None
    dtype = _type(slot, filling).base
    return numbers if dtype.names else converted(slot.name, np.atleast_1d(numbers), dtype)


def _filled(fill: str, array: Array, random: np.random.Generator) -> Array:
    if array.dtype.names:
        for field in array.dtype.names:
            _filled(fill, array[field], random)
        return array
    is_float = array.dtype.kind == "f"
    if fill == "counting":  # from 1, and round again where the type ends
        most = 2 ** (np.finfo(array.dtype).nmant + 1) if is_float else np.iinfo(array.dtype).max
        array[...] = np.arange(array.size).reshape(array.shape) % min(most, array.size) + 1
    elif fill == "random":
        digits = random.integers(-99 * is_float, 100, array.shape)
        array[...] = digits / 10 if is_float else digits
    elif fill == OUTPUT:
        array[...] = np.nan if is_float else np.iinfo(array.dtype).max // 3
    else:
        array[...] = fill == "ones"
    return array


def _numbers(slot: Slot, text: str, scope: Scope) -> list[int | float]:
    """One number stands for every lane of a vector."""
    words = re.split(r"\s*,\s*|\s+", text.replace("−", "-").strip().strip("()[]{}").strip())
    try:
        numbers = [_number(word) for word in words]
    except ValueError:
        numbers = [scope.number(slot.name, text, is_real=slot.dtype.base.kind == "f")]
    return numbers * prod(slot.dtype.shape) if len(numbers) == 1 else numbers


def _number(word: str) -> int | float:
    """As C writes it."""
    if whole := re.fullmatch(r"([-+]?(0x[0-9a-f]{1,16}|[0-9]{1,18}))u?l?", word, re.IGNORECASE):
        return int(whole[1], 16 if "x" in whole[1].lower() else 10)
    return float(re.sub(r"(?<=[\d.])[fh]$", "", word))
