"""What the whole translation shares, and how it spells names, types and numbers."""

import math
import re

import numpy as np

from kernelscope_engine.base.errors import InputError
from kernelscope_engine.device.info import Device
from kernelscope_engine.tracing.cuda.library import Library
from kernelscope_engine.tracing.cuda.nodes import Node, Type
from kernelscope_engine.tracing.cuda.spaces import WORDS, Levels, Spaces, mark
from kernelscope_engine.tracing.cuda.unit import Unit
from kernelscope_engine.tracing.parse.translated import lanes_struct, renamed

LINE_MARK = re.compile("\3(\\d+)\4")
_SUFFIXES = {"int": "", "uint": "u", "long": "L", "ulong": "UL"}


class Declaring:
    def __init__(self, unit: Unit, device: Device) -> None:
        self.unit, self.device, self.spaces, self.library = unit, device, Spaces(), Library()
        self.line = 1  # the user's, that is being translated
        self.structs: dict[str, str] = {}  # each one's definition, after those that it holds
        self.wording: dict[str, str] = {}  # what the user wrote, for text that a finding may quote
        self.temporaries: list[str] = []  # declarations, for the top of the current function
        self._count = 0
        self._struct_names: dict[Type, str] = {}
        self._fields: dict[int, tuple[str, Levels]] = {}

    def refusal(self, construct: str, *fix: str) -> InputError:
        return self.unit.refusal(self.line, construct, *fix)

    def at(self, node: Node) -> str:
        """A mark that puts what follows on its line."""
        self.line = node.line or self.line
        return self.here

    @property
    def here(self) -> str:
        return f"\3{self.line}\4"

    def temporary(self, type_: Type, levels: Levels) -> str:
        name = self.new_name("temporary")
        self.temporaries.append(f"{self.declare(type_, levels, name)} = {{0}};")
        return name

    def new_name(self, name: str) -> str:
        self._count += 1
        return renamed(self._count, re.sub(r"\W", "", name))

    def join(self, one: Levels, other: Levels) -> None:
        for pair in zip(one, other, strict=True):
            if not self.spaces.join(*pair):
                first, second = (WORDS[n] for n in sorted(map(self.spaces.find, pair)))
                raise self.refusal(
                    f"a pointer that may point into {first} or into {second} memory",
                    "use one pointer for each",
                )

    # Types

    def scalar(self, type_: Type) -> str:
        """A device with no doubles works out `x * 0.5` in floats, as it does for OpenCL C."""
        has_doubles = "cl_khr_fp64" in self.device.extensions
        return "float" if type_.name == "double" and not has_doubles else type_.name

    def check_storable(self, type_: Type) -> None:
        while type_.target:
            type_ = type_.target
        if type_.kind == "real" and self.scalar(type_) != type_.name:
            raise self.refusal("a double, which this device lacks,", "use float or another device")

    def declare(self, type_: Type, levels: Levels = (), name: str = "", home: str = "") -> str:
        """With no name, a type to cast to. A reference becomes a pointer."""
        if type_.kind == "array":
            name = f"({name})" if name.startswith("*") else name
            return self.declare(type_.inner, levels, f"{name}[{type_.length or ''}]", home)
        if type_.kind in ("pointer", "reference"):
            self.check_storable(type_)
            words = f"{mark(levels[0])} {type_.inner.qualifiers}"
            return self.declare(type_.inner, levels[1:], f"*{home}{name}", words)
        if type_.kind == "other":
            raise self.refusal(f"a value of type {type_.name}")
        is_struct = type_.kind in ("record", "half")
        return f"{home}{self._struct(type_) if is_struct else self.scalar(type_)} {name}".strip()

    def field(self, owner: Type, field: Node) -> tuple[str, Levels]:
        """Its name, and the spaces that it points into in every struct of the type."""
        self._struct(owner)
        if field.identity not in self._fields:
            raise self.refusal(f"{field.name}, a member of a base class,")
        return self._fields[field.identity]

    def _struct(self, type_: Type) -> str:
        if type_.kind == "half":
            name = lanes_struct("half", "")
            self.structs[name] = f"{name} {{ ushort bits; }} __attribute__((may_alias));"
            return name
        if type_ not in self._struct_names:
            declared = type_.declaration
            self.unit.check(declared)
            if type_.size < 0:
                raise self.refusal(f"{declared.name}, which is declared but not defined,")
            if declared.line or not type_.fields:
                name = f"{_keyword(type_)} {self.new_name(declared.name[:40])}"
            else:  # float4 and its kin
                name = lanes_struct(type_.fields[0].type.name, str(len(type_.fields)))
            self._struct_names[type_] = name
            attributes = f"may_alias, aligned({type_.raw.get_align()})"
            self.structs[name] = f"{name} {self._layout(type_)} __attribute__(({attributes}));"
        return self._struct_names[type_]

    def _layout(self, type_: Type) -> str:
        """Each field stays at the offset that nvcc gives it."""
        self._check_plain(type_)
        declarations, end = [], 0
        for field in type_.fields:
            own = field.type
            if field.cursor.is_bitfield():
                raise self.unit.refusal(field.line, "a bit-field", "use shifts and masks")
            self.check_storable(own)
            name = self.new_name(field.name) if field.line else field.name
            levels = self.spaces.fresh(own.depth)
            self._fields[field.identity] = name, levels
            offset = field.cursor.get_field_offsetof() // 8
            alignment = 8 if own.kind == "reference" else own.raw.get_align()
            if offset % alignment:
                raise self.unit.refusal(field.line, "a packed struct", "let its fields be aligned")
            if own.kind == "record" and own.declaration.is_anonymous:
                declaration = f"{_keyword(own)} {self._layout(own)}"
            else:
                declaration = self.declare(own, levels, name)
            if offset - end >= alignment:
                declaration += f" __attribute__((aligned({offset & -offset})))"
            declarations.append(f"{declaration};")
            end = offset + own.size
        return f"{{ {' '.join(declarations) or 'char empty;'} }}"

    def _check_plain(self, type_: Type) -> None:
        for member in type_.members:
            cursor = member.cursor
            if member.kind == "CXX_BASE_SPECIFIER":
                raise self.unit.refusal(member.line or self.line, "a base class", "use a member")
            if member.kind == "CXX_METHOD" and cursor.is_virtual_method():
                raise self.unit.refusal(member.line, "a virtual method", "use a template")
            is_idle = cursor.is_default_method() or (member.body and not member.body.children)
            if member.kind == "DESTRUCTOR" and member.has("DEVICE") and not is_idle:
                raise self.unit.refusal(member.line, "a destructor", "call a method")

    # Numbers

    def number(self, value: int | float, type_: Type) -> str:
        if type_.kind == "half":
            return f"(({self.declare(type_)}){{{np.float16(value).view(np.uint16)}}})"
        name = self.scalar(type_)
        if type_.kind == "real":
            if math.isfinite(value):
                text = float(value).hex() + "f" * (name == "float")
            else:
                text = f"({name}){'NAN' if math.isnan(value) else '-INFINITY'[value > 0 :]}"
            return text if text[0].isdigit() else f"({text})"
        if value < 0:  # the least has no positive twin
            return f"(({name})(-{-value - 1}{_SUFFIXES.get(name, '')} - 1))"
        return f"{value}{_SUFFIXES[name]}" if name in _SUFFIXES else f"(({name}){value})"


def _keyword(record: Type) -> str:
    return "union" if record.declaration.kind == "UNION_DECL" else "struct"
