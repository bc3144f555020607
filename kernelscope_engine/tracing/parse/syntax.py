"""A parsed OpenCL C file, and the questions the rewriter asks of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from math import gcd
from pathlib import Path
from typing import Any

from clang import cindex
from clang.cindex import CursorKind, TypeKind

from kernelscope_engine.base.errors import InputError
from kernelscope_engine.base.limits import MAX_NESTING
from kernelscope_engine.device.stages import Stage, during
from kernelscope_engine.tracing.parse.nesting import allow_deep_nesting, bracket_past
from kernelscope_engine.tracing.parse.prelude import prelude_for
from kernelscope_engine.tracing.parse.preprocess import (
    Expanded,
    UnreadableSourceError,
    without_literals,
)
from kernelscope_engine.tracing.parse.translated import LANES_STRUCT, as_written
from kernelscope_engine.tracing.sites import Space

Cursor = Any
Type = Any

# Neither file exists. Clang finds one only by an absolute path, which on Windows has a drive.
_MAIN, _PRELUDE = (str(Path("/kernelscope", name).absolute()) for name in ("main.cl", "prelude.h"))
_CLANG_OPTIONS = [
    *("-x", "cl", "-cl-std=CL1.2", "-target", "spir64", "-cl-no-stdinc", "-w"),
    *("-Xclang", "-fdeclare-opencl-builtins", "-include", _PRELUDE),
    f"-fbracket-depth={2 * MAX_NESTING}",
    "-D__opencl_c_named_address_space_builtins=1",  # without it, vload4 has no match
]
LOOPS = CursorKind.FOR_STMT, CursorKind.WHILE_STMT, CursorKind.DO_STMT
_NESTING = (
    *LOOPS,
    CursorKind.IF_STMT,
    CursorKind.SWITCH_STMT,
    CursorKind.CASE_STMT,
    CursorKind.LABEL_STMT,
)
_SPLIT = "split it into several statements"
_SPACES: dict[int, Space] = {1: "global", 2: "local", 3: "constant"}
_SCALARS = {
    TypeKind.BOOL: ("bool", "uint8"),
    TypeKind.CHAR_S: ("char", "int8"),
    TypeKind.SCHAR: ("char", "int8"),
    TypeKind.UCHAR: ("uchar", "uint8"),
    TypeKind.SHORT: ("short", "int16"),
    TypeKind.USHORT: ("ushort", "uint16"),
    TypeKind.INT: ("int", "int32"),
    TypeKind.ENUM: ("int", "int32"),
    TypeKind.UINT: ("uint", "uint32"),
    TypeKind.LONG: ("long", "int64"),
    TypeKind.ULONG: ("ulong", "uint64"),
    TypeKind.OCLEVENT: ("ulong", "uint64"),  # as runtime.cl has it
    TypeKind.HALF: ("half", "float16"),
    TypeKind.FLOAT: ("float", "float32"),
    TypeKind.DOUBLE: ("double", "float64"),
}


@dataclass(frozen=True)
class ValueType:
    spelling: str  # without address space or qualifiers
    element: str | None  # NumPy's name; None for a struct
    lanes: int
    size: int  # the bytes that hold data: 12 for a float3
    footprint: int  # the bytes that it takes in an array: 16 for a float3


def value_type(declared: Type) -> ValueType | None:
    """None for what is neither a number, a vector nor a struct."""
    type_ = declared.get_canonical()
    if type_.kind == TypeKind.RECORD:
        spelling = type_.get_declaration().type.spelling
        element, lanes = None, 0
        if cuda := LANES_STRUCT.fullmatch(spelling):
            element, lanes = dict(_SCALARS.values())[cuda[1]], int(cuda[2] or 1)
        return ValueType(spelling, element, lanes, type_.get_size(), type_.get_size())
    is_vector = type_.kind == TypeKind.EXTVECTOR
    scalar = type_.element_type.get_canonical() if is_vector else type_
    if scalar.kind not in _SCALARS:
        return None
    spelling, element = _SCALARS[scalar.kind]
    lanes = type_.element_count if is_vector else 1
    spelling += str(lanes) if is_vector else ""
    return ValueType(spelling, element, lanes, lanes * scalar.get_size(), type_.get_size())


def space_of(type_: Type) -> Space | None:
    """None for private memory and for plain values."""
    if type_.kind == TypeKind.INVALID:
        return None
    return _SPACES.get(type_.get_canonical().get_address_space())


def is_array(type_: Type) -> bool:
    return type_.get_canonical().kind in (TypeKind.CONSTANTARRAY, TypeKind.INCOMPLETEARRAY)


def pointee(type_: Type) -> Type | None:
    """libclang shows a parameter `a[]` as an array, though it is a pointer."""
    canonical = type_.get_canonical()
    if is_array(canonical):
        return canonical.element_type
    return canonical.get_pointee() if canonical.kind == TypeKind.POINTER else None


def pointee_space(type_: Type) -> Space | None:
    target = type_ if is_array(type_) else pointee(type_)
    return None if target is None else space_of(target)


def target_alignment(pointer: Type) -> int:
    """Of what it points at. A typedef may lower it, and the canonical type forgets that."""
    while pointer.kind in (TypeKind.ELABORATED, TypeKind.TYPEDEF):
        pointer = pointer.get_declaration().underlying_typedef_type
    if pointer.kind != TypeKind.POINTER:  # an array, or a __typeof__
        pointer = pointer if is_array(pointer) else pointer.get_canonical()
    return max(1, int((pointer if is_array(pointer) else pointer.get_pointee()).get_align()))


def children(cursor: Cursor) -> list[Cursor]:
    """Each remembers its parent, which libclang does not tell for an expression."""
    if "parts" not in vars(cursor):
        cursor.parts = list(cursor.get_children())
        for part in cursor.parts:
            part.whole = cursor
    return list(cursor.parts)


def outwards(cursor: Cursor) -> Iterator[Cursor]:
    """One that `children` gave, and then all that it is inside, up to its function."""
    while cursor is not None:
        yield cursor
        cursor = vars(cursor).get("whole")


def as_unicode(text: str) -> str:
    """A Tree's `text`, into which names may have been put."""
    return text.encode(errors="surrogateescape").decode()


def is_constant(expression: Cursor) -> bool:
    """Such a one may size an array, so it must stay as it is."""
    waiting, seen = [expression], set()
    while waiting:
        cursor = waiting.pop()
        if cursor.kind in (CursorKind.CALL_EXPR, CursorKind.ARRAY_SUBSCRIPT_EXPR):
            return False
        if cursor.kind == CursorKind.DECL_REF_EXPR:
            name = cursor.referenced
            if name.kind != CursorKind.ENUM_CONSTANT_DECL and not is_fixed_number(name):
                return False
            if name.kind == CursorKind.VAR_DECL and name.location.offset not in seen:
                seen.add(name.location.offset)
                waiting.append(name)
        elif cursor.kind != CursorKind.CXX_UNARY_EXPR:  # sizeof
            waiting += children(cursor)
    return True


def is_fixed_number(variable: Cursor) -> bool:
    type_ = variable.type.get_canonical()
    is_fixed = type_.is_const_qualified() or space_of(type_) == "constant"
    return variable.kind == CursorKind.VAR_DECL and type_.kind in _SCALARS and is_fixed


class Tree:
    @during(Stage.PARSING)
    def __init__(self, expanded: Expanded) -> None:
        self.expanded = expanded
        self._contents: dict[int, list[Cursor]] = {}
        allow_deep_nesting()
        # libclang counts bytes; here one character is one byte.
        self.text = expanded.text.encode().decode("ascii", "surrogateescape")
        self._code = without_literals(self.text)
        self._refuse_deep_brackets()
        files = [(_MAIN, expanded.text), (_PRELUDE, prelude_for(self._code))]
        self._unit = cindex.Index.create().parse(_MAIN, _CLANG_OPTIONS, files)
        for diagnostic in self._unit.diagnostics:
            if diagnostic.severity >= cindex.Diagnostic.Error:
                file, line = expanded.origin(diagnostic.location.line)
                raise UnreadableSourceError(f"{file} line {line}: {diagnostic.spelling}")
        self.declarations = [
            cursor
            for cursor in self._unit.cursor.get_children()
            if cursor.location.file and cursor.location.file.name == _MAIN
        ]

    def _refuse_deep_brackets(self) -> None:
        """Before Clang runs out of stack on them."""
        if (at := bracket_past(self._code, MAX_NESTING)) is not None:
            construct = f"brackets nested past the limit of {MAX_NESTING:,} levels"
            raise self.refusal_at(self._code.count("\n", 0, at) + 1, construct, _SPLIT)

    def contents(self, function: Cursor) -> list[Cursor]:
        """Everything in it, in the order of the text."""
        if function.location.offset not in self._contents:
            found, waiting = [], [(function, 0)]
            while waiting:
                cursor, depth = waiting.pop()
                if depth > MAX_NESTING:
                    construct = f"code nested past the limit of {MAX_NESTING:,} levels"
                    raise self.refusal(cursor, construct, _SPLIT)
                found.append(cursor)
                waiting += [(p, _level(p, cursor, depth)) for p in reversed(children(cursor))]
            self._contents[function.location.offset] = found
        return self._contents[function.location.offset]

    def initializer(self, variable: Cursor) -> Cursor | None:
        last = next(reversed(children(variable)), None)
        before = last and self._code[variable.location.offset : self.span(last)[0]]
        return last if before and before.rstrip().endswith("=") else None

    def is_start_of(self, loop: Cursor, part: Cursor) -> bool:
        """Whether it is the first of a `for`'s three. libclang does not list those left out."""
        is_for = loop.kind == CursorKind.FOR_STMT
        return is_for and ";" not in self._code[loop.location.offset : self.span(part)[0]]

    def readable(self, source: str) -> str:
        """A piece of `text`, for a message."""
        return as_written(" ".join(as_unicode(source).split()), self.expanded.wording)

    def span(self, cursor: Cursor) -> tuple[int, int]:
        start, end = cursor.extent.start.offset, cursor.extent.end.offset
        # Clang ends `(float4)(x)` before its last bracket.
        for _ in range(self._code.count("(", start, end) - self._code.count(")", start, end)):
            end = self._code.index(")", end) + 1
        return start, end

    def source(self, cursor: Cursor) -> str:
        return self.text[slice(*self.span(cursor))]

    def between(self, left: Cursor, right: Cursor) -> str:
        return self.text[self.span(left)[1] : self.span(right)[0]].strip()

    def around(self, outer: Cursor, inner: Cursor) -> tuple[str, str]:
        """What `outer` has before and after `inner`: a unary operator, or a swizzle."""
        (start, end), (inner_start, inner_end) = self.span(outer), self.span(inner)
        return self.text[start:inner_start].strip(), "".join(self.text[inner_end:end].split())

    def brackets_after(self, offset: int) -> tuple[int, int]:
        """Where the next opening bracket and its partner are."""
        opening = self._code.index("(", offset)
        depth = 0
        for bracket in re.compile("[()]").finditer(self._code, opening):
            depth += 1 if bracket[0] == "(" else -1
            if depth == 0:
                break
        return opening, bracket.start()

    def is_wrapper(self, cursor: Cursor) -> bool:
        """Brackets, or an implicit conversion."""
        if cursor.kind != CursorKind.UNEXPOSED_EXPR:
            return bool(cursor.kind == CursorKind.PAREN_EXPR)
        inner = children(cursor)
        return len(inner) == 1 and self.span(inner[0]) == self.span(cursor)

    def unwrapped(self, cursor: Cursor) -> Cursor:
        while self.is_wrapper(cursor):
            cursor = children(cursor)[0]
        return cursor

    def alignment(self, lvalue: Cursor) -> int:
        """The bytes that its address must be a multiple of. A packed struct lowers it."""
        own, parts = max(1, int(lvalue.type.get_align())), children(lvalue)
        if lvalue.kind in (CursorKind.MEMBER_REF_EXPR, CursorKind.ARRAY_SUBSCRIPT_EXPR):
            whole = self.unwrapped(parts[0])
            if lvalue.kind == CursorKind.MEMBER_REF_EXPR:
                offset = lvalue.referenced.get_field_offsetof() // 8
                own = gcd(own, max(offset, 0))
            if is_array(whole.type) or pointee(whole.type) is None:
                return min(own, self.alignment(whole))
            return min(own, target_alignment(whole.type))
        return own

    def origin(self, cursor: Cursor) -> tuple[str, int]:
        return self.expanded.origin(cursor.extent.start.line)

    def refusal(self, cursor: Cursor, construct: str, fix: str) -> InputError:
        return self.refusal_at(cursor.extent.start.line, construct, fix)

    def refusal_at(self, line_of_text: int, construct: str, fix: str) -> InputError:
        file, line = self.expanded.origin(line_of_text)
        message = f"The recorder cannot follow {construct} at {file} line {line}; {fix}."
        return InputError(as_written(message))


def _level(part: Cursor, whole: Cursor, of_whole: int) -> int:
    """As one would count in the text: statements in statements, and operators in operators."""
    if not part.kind.is_expression():
        return of_whole + (part.kind in _NESTING)
    if not whole.kind.is_expression():
        return 1
    is_operator = part.kind not in (CursorKind.UNEXPOSED_EXPR, CursorKind.PAREN_EXPR)
    return of_whole + bool(is_operator and children(part))
