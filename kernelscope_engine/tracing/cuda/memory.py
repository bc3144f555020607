"""Variables that live outside a thread: __shared__, __constant__ and __device__ ones.

OpenCL lets only a kernel declare local memory, and has no variables that the host can set. So
the kernel declares or is given each of them, and hands it down to the helpers that need it.
"""

import re
from dataclasses import dataclass, replace
from typing import Literal

from kernelscope_engine.device.info import Device
from kernelscope_engine.tracing.cuda.declaring import LINE_MARK
from kernelscope_engine.tracing.cuda.nodes import Node, Type
from kernelscope_engine.tracing.cuda.spaces import CONSTANT, GLOBAL, PRIVATE, SHARED, Levels, mark
from kernelscope_engine.tracing.cuda.statements import WIDE_ALIGNMENT, Statements
from kernelscope_engine.tracing.cuda.unit import Unit
from kernelscope_engine.tracing.cuda.values import Value, target_of
from kernelscope_engine.tracing.parse.translated import Declared

_DYNAMIC = 0  # every `extern __shared__` array is the same memory
_BYTE = Type("integer", "uchar", size=1)


@dataclass
class Outside:
    variable: Node
    name: str
    space: int
    role: Literal["declared", "value", "pointer"]  # in the kernel; the last two are parameters
    element: Type
    viewed_as: Type | None = None  # the type that dynamic shared memory is first used as
    start: tuple[float, ...] | None = None

    @property
    def pointer(self) -> Value:
        """As a helper has it."""
        return Value(self.name, self.element.pointer, (self.space,))


class Memory(Statements):
    def __init__(self, unit: Unit, device: Device) -> None:
        super().__init__(unit, device)
        self.outside: dict[int, Outside] = {}
        self.constants: list[str] = []  # definitions
        self._constants: dict[int, Value] = {}
        self._views: set[str] = set()

    def outside_variable(self, variable: Node) -> Value:
        variable = variable.definition or variable
        type_ = variable.type
        if self._holds_pointer(type_):
            raise self.refusal(f"{variable.name}, a pointer kept in memory,", "keep an index")
        self.check_storable(type_)
        start = variable.initializer
        if start and start.kind == "CALL_EXPR" and not start.arguments:
            start = start if self.initial(start, type_, ()) not in ("", "{0}") else None
        if start and (variable.has("CONSTANT") or "const" in type_.qualifiers):
            return self._constant_variable(variable, start)
        is_dynamic = variable.has("SHARED") and type_.kind == "array" and not type_.length
        key = _DYNAMIC if is_dynamic else variable.identity
        if key not in self.outside:
            self.outside[key] = self._new_outside(variable, start, is_dynamic)
        outside = self.outside[key]
        self.frame.needs[key] = None
        if self.frame.is_kernel and outside.role != "pointer":
            return Value(outside.name, type_, (), outside.space)
        pointer = outside.pointer
        if is_dynamic or len(type_.shape) > 1:
            pointer = self.cast(pointer, type_.decayed, pointer.levels)
        value = (
            Value(pointer.tight, type_, (), outside.space) if type_.shape else target_of(pointer)
        )
        self.wording[value.text] = variable.name
        if is_dynamic:
            self._views.add(value.text)
        return value

    def _holds_pointer(self, type_: Type) -> bool:
        inner = type_.element
        fields = inner.fields if inner.kind == "record" else ()
        return bool(inner.depth) or any(self._holds_pointer(field.type) for field in fields)

    def _new_outside(self, variable: Node, start: Node | None, is_dynamic: bool) -> Outside:
        name, type_ = self.new_name(variable.name), variable.type
        if is_dynamic:
            return Outside(variable, name, SHARED, "pointer", _BYTE)
        if variable.has("SHARED"):
            return Outside(variable, name, SHARED, "declared", type_.element)
        if variable.has("CONSTANT"):
            if type_.kind == "array":
                return Outside(variable, name, CONSTANT, "pointer", type_.element)
            return Outside(variable, name, PRIVATE, "value", type_)
        is_local = variable.parent is not None and variable.parent.kind == "FUNCTION_DECL"
        if not variable.has("DEVICE") and not is_local:
            raise self.refusal(f"the host's variable {variable.name}", "pass it as an argument")
        numbers = self._numbers(start, type_) if start else ()
        return Outside(variable, name, GLOBAL, "pointer", type_.element, start=numbers)

    def _numbers(self, start: Node, type_: Type) -> tuple[float, ...]:
        """The first elements of a __device__ variable; the rest are zero."""
        items = start.unwrapped.operands if start.unwrapped.kind == "INIT_LIST_EXPR" else [start]
        values = tuple(each.value for each in items if each.value is not None)
        if not type_.element.is_number or len(values) < len(items):
            construct = "this initializer of a __device__ variable"
            raise self.unit.refusal(start.line, construct, "give its values as an argument")
        return values

    def _constant_variable(self, variable: Node, start: Node) -> Value:
        if variable.identity not in self._constants:
            type_, name, line = variable.type, self.new_name(variable.name), self.line
            declaration = self.at(variable) + self.declare(type_, (), name, "__constant ")
            value = self.initial(start, type_, (), self._constant_leaf)
            self.constants.append(f"{declaration}{WIDE_ALIGNMENT} = {value};")
            self._constants[variable.identity] = Value(name, type_, (), CONSTANT)
            self.line = line
        return self._constants[variable.identity]

    def _constant_leaf(self, node: Node, type_: Type, _: Levels) -> str:
        if node.value is None or not type_.is_number:
            self.at(node)
            raise self.refusal(
                "a constant that is not written out as numbers", "list them in braces"
            )
        whole = int(node.value != 0) if type_.kind == "bool" else node.value
        text = self.number(whole if type_.kind in ("real", "half") else int(whole), type_)
        return re.sub(r".*(\{\d+\}).*", r"\1", text)  # a half is its bits in braces

    def note_view(self, pointer: Value, element: Type) -> None:
        """Dynamic shared memory is drawn as what it is first used for."""
        if self._views and LINE_MARK.sub("", pointer.text) in self._views and element.size > 0:
            dynamic = self.outside[_DYNAMIC]
            dynamic.viewed_as = dynamic.viewed_as or element.element

    def handed_down(self, key: int) -> str:
        outside = self.outside[key]
        self.frame.needs[key] = None
        if not self.frame.is_kernel:
            return outside.name
        whole = replace(outside.pointer, text="&" * (outside.role != "pointer") + outside.name)
        return self.cast(whole, whole.type, whole.levels).text

    def in_kernel(self, outside: Outside) -> str:
        """Its declaration, as a variable or as a parameter."""
        variable = outside.variable
        line = self.at(variable)
        if outside.role == "declared":
            declaration = self.declare(variable.type, (), outside.name, f"{mark(SHARED)} ")
            return f"{line}{declaration}{WIDE_ALIGNMENT};"
        if outside.role == "value":
            return line + self.declare(variable.type, (), outside.name)
        element = (outside.viewed_as or variable.type).element
        return line + self.declare(element.pointer, (outside.space,), outside.name)

    def declared_buffers(self) -> dict[str, Declared]:
        return {
            each.name: Declared(each.variable.type.shape or (1,), each.start)
            for each in self.outside.values()
            if each.role == "pointer" and all(each.variable.type.shape)
        }
