"""Finds every memory access in a function body and replaces it with a recorded one."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from clang.cindex import CursorKind

from kernelscope_engine.tracing.parse.preprocess import WATCH_CALL
from kernelscope_engine.tracing.parse.syntax import (
    Cursor,
    Tree,
    ValueType,
    children,
    is_array,
    is_constant,
    is_fixed_number,
    pointee,
    pointee_space,
    space_of,
    target_alignment,
    value_type,
)
from kernelscope_engine.tracing.rewrite.builtins import BUILTINS, Call
from kernelscope_engine.tracing.rewrite.emit import Emitter, block
from kernelscope_engine.tracing.rewrite.hazards import divisor_type, jumps_back, private_length
from kernelscope_engine.tracing.trace import SiteKind, Space

_WIDEST_MOVE = 128  # bytes: a double16
_LARGEST_STRUCT = 4096  # that can be copied, in several moves
_LVALUES = (
    CursorKind.ARRAY_SUBSCRIPT_EXPR,
    CursorKind.MEMBER_REF_EXPR,
    CursorKind.DECL_REF_EXPR,
    CursorKind.UNARY_OPERATOR,
)
_LOOPS = (CursorKind.FOR_STMT, CursorKind.WHILE_STMT, CursorKind.DO_STMT)


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def apply_edits(text: str, start: int, end: int, edits: Iterable[Edit]) -> str:
    pieces = []
    for edit in sorted(edits):
        if edit.start >= start:  # Clang lists the `a` of `a ?: b` more than once
            pieces += [text[start : edit.start], edit.text]
            start = edit.end
    return "".join([*pieces, text[start:end]])


@dataclass(frozen=True)
class Place:
    """Something in memory that an expression reads or writes."""

    cursor: Cursor
    space: Space
    address: str
    value: ValueType
    alignment: int
    swizzle: str = ""
    lanes: tuple[int, ...] | None = None  # those that the swizzle names


class BodyRewriter:
    def __init__(self, tree: Tree, functions: set[str], variables: dict[int, int]) -> None:
        """`variables` maps where each __local or __constant one is declared to its buffer."""
        self._tree = tree
        self._functions = functions
        self._variables = variables
        self.emit = Emitter(tree)

    def edits(self, cursor: Cursor) -> list[Edit]:
        kind, parts = cursor.kind, children(cursor)
        if kind == CursorKind.CXX_UNARY_EXPR:  # sizeof and vec_step evaluate nothing
            return []
        if kind == CursorKind.CASE_STMT:
            return self.edits(parts[-1])
        if kind in _LOOPS:
            start, _ = self._tree.span(parts[0 if kind == CursorKind.DO_STMT else -1])
            return [Edit(start, start, " KS__TURN "), *self._edits_of(parts)]
        if kind == CursorKind.GOTO_STMT and jumps_back(cursor):
            start, _ = self._tree.span(cursor)
            return [Edit(start, start, " KS__JUMP ")]
        if kind == CursorKind.VAR_DECL:
            return self._declaration(cursor, parts)
        if kind == CursorKind.DECL_STMT:
            return self._edits_of(parts) + self._registrations(cursor, parts)
        if kind == CursorKind.CALL_EXPR:
            return self._call(cursor)
        if kind == CursorKind.STRING_LITERAL:
            raise self._tree.refusal(cursor, "a string outside printf", "use an array of numbers")
        if kind in (CursorKind.BINARY_OPERATOR, CursorKind.COMPOUND_ASSIGNMENT_OPERATOR):
            return self._binary(cursor, *parts)
        if kind == CursorKind.UNARY_OPERATOR:
            before, after = self._tree.around(cursor, parts[0])
            if before == "&":
                return self._address_edits(parts[0])
            if before + after in ("++", "--") and (place := self._place(parts[0])):
                return [self._replace(cursor, self._update(place, before, after))]
        if self._is_wrapper(cursor, parts):
            return self.edits(parts[0])
        if place := self._place(cursor):
            return [self._replace(cursor, self._load(place))]
        if self._is_in_memory(cursor):
            return self._address_edits(cursor)
        if kind == CursorKind.ARRAY_SUBSCRIPT_EXPR and (
            length := private_length(self._tree, *parts)
        ):
            index = f"KS__WITHIN({self._text(parts[1])}, {length})"
            return [*self.edits(parts[0]), self._replace(parts[1], index)]
        return self._edits_of(parts)

    def _operand_edits(self, operator: str, right: Cursor) -> list[Edit]:
        if type_ := divisor_type(operator, right):
            return [self._replace(right, f"KS__DIVISOR({type_}, {self._text(right)})")]
        return self.edits(right)

    def _edits_of(self, cursors: Iterable[Cursor]) -> list[Edit]:
        return [edit for cursor in cursors for edit in self.edits(cursor)]

    def _text(self, cursor: Cursor, edits: list[Edit] | None = None) -> str:
        edits = self.edits(cursor) if edits is None else edits
        return f"({apply_edits(self._tree.text, *self._tree.span(cursor), edits)})"

    def _replace(self, cursor: Cursor, text: str) -> Edit:
        return Edit(*self._tree.span(cursor), text)

    def _is_wrapper(self, cursor: Cursor, parts: list[Cursor]) -> bool:
        return len(parts) == 1 and self._tree.unwrapped(cursor) is not cursor

    # What is in memory

    def _is_in_memory(self, cursor: Cursor) -> bool:
        """Clang gives an lvalue the address space of what it names."""
        if cursor.kind == CursorKind.DECL_REF_EXPR:  # a parameter `a[]` only looks like an array
            return bool(cursor.referenced.kind == CursorKind.VAR_DECL and space_of(cursor.type))
        return cursor.kind in _LVALUES and space_of(cursor.type) is not None

    def _address_edits(self, cursor: Cursor) -> list[Edit]:
        """Edits for an lvalue that is named but not read."""
        cursor = self._tree.unwrapped(cursor)
        if not self._is_in_memory(cursor):
            return self.edits(cursor)
        parts = children(cursor)
        if cursor.kind == CursorKind.DECL_REF_EXPR:
            name, buffer = cursor.spelling, self._variables.get(cursor.referenced.location.offset)
            if buffer is None:
                construct = f"{name!r}, which is declared after the kernel"
                raise self._tree.refusal(cursor, construct, "declare it before the kernel")
            address = f"KS__ADDRESS(__{space_of(cursor.type)}, {buffer})"
            return [self._replace(cursor, f"(*(__typeof__(&{name})){address})")]
        if cursor.kind == CursorKind.MEMBER_REF_EXPR and pointee(parts[0].type) is None:
            return self._address_edits(parts[0])
        return self._edits_of(parts)

    def _place(self, cursor: Cursor) -> Place | None:
        cursor = self._tree.unwrapped(cursor)
        parts = children(cursor)
        if cursor.kind == CursorKind.UNEXPOSED_EXPR and len(parts) == 1:
            return self._swizzled_place(cursor, parts[0])
        if cursor.kind == CursorKind.ARRAY_SUBSCRIPT_EXPR:
            vector = value_type(parts[0].type)
            if vector and vector.lanes > 1:
                return self._lane_place(cursor, *parts)
        space = space_of(cursor.type) if self._is_in_memory(cursor) else None
        if space is None or is_array(cursor.type):
            return None
        value = value_type(cursor.type)
        if value is None:
            raise self._tree.refusal(cursor, f"a pointer kept in __{space} memory", "keep an index")
        if "(" in value.spelling:  # Clang describes it instead
            raise self._tree.refusal(cursor, "a copy of a struct with no name", "use a typedef")
        if value.size > _LARGEST_STRUCT:
            construct = f"a copy of a struct over {_LARGEST_STRUCT:,} bytes"
            raise self._tree.refusal(cursor, construct, "copy its fields")
        address = "&" + self._text(cursor, self._address_edits(cursor))
        return Place(cursor, space, address, value, self._tree.alignment(cursor))

    def _lane_place(self, cursor: Cursor, vector: Cursor, index: Cursor) -> Place | None:
        whole, lane = self._place(vector), value_type(cursor.type)
        if whole is None or lane is None:
            return None
        if whole.lanes is not None:
            raise self._tree.refusal(cursor, "a subscript on a swizzle in memory", "use .sN")
        address = f"((__{whole.space} {lane.spelling} *){whole.address} + {self._text(index)})"
        return Place(cursor, whole.space, address, lane, min(whole.alignment, lane.size))

    def _swizzled_place(self, cursor: Cursor, vector: Cursor) -> Place | None:
        swizzle = re.fullmatch(r"(\.|->)(\w+)", self._tree.around(cursor, vector)[1])
        if not swizzle:
            return None
        if swizzle[1] == ".":
            whole = self._place(vector)
        elif (space := pointee_space(vector.type)) and (value := value_type(pointee(vector.type))):
            whole = Place(cursor, space, self._text(vector), value, target_alignment(vector.type))
        else:
            whole = None
        if whole is None:
            return None
        lanes = _pick_lanes(whole.lanes or tuple(range(whole.value.lanes)), swizzle[2])
        return replace(whole, cursor=cursor, swizzle=f"{whole.swizzle}.{swizzle[2]}", lanes=lanes)

    # Loads and stores

    def _moves(self, kind: SiteKind, place: Place, address: str, copy: str) -> str:
        value = place.value
        if place.lanes is None:
            starts = range(0, value.size, _WIDEST_MOVE)
            pieces = [(skip, min(_WIDEST_MOVE, value.size - skip)) for skip in starts]
        else:  # only the named lanes are touched: a neighbour may own the others
            width = value.size // value.lanes
            pieces = [(first * width, length * width) for first, length in _runs(place.lanes)]
        moves = []
        for skip, size in pieces:
            site = self.emit.site(
                kind, place.cursor, size, value.element, "", place.alignment, skip
            )
            moves.append(
                self.emit.move(
                    site, place.space, f"{address} + {skip}", f"(uchar *)&{copy} + {skip}"
                )
            )
        return " ".join(moves)

    def _open(self, place: Place) -> tuple[str, str, str]:
        """Names for the address and a private copy, and the statements that declare them."""
        address, copy = self.emit.temporary(), self.emit.temporary()
        declare = f"const ulong {address} = (size_t){place.address}; {place.value.spelling} {copy};"
        return address, copy, declare

    def _load(self, place: Place) -> str:
        address, copy, declare = self._open(place)
        return block(declare, self._moves("load", place, address, copy), f"{copy}{place.swizzle};")

    def _update(self, place: Place, before: str, after: str, reads: bool = True) -> str:
        """Applies an assignment, `++` or `--` to a private copy, and stores that."""
        address, copy, declare = self._open(place)
        result = self.emit.temporary()
        changed = f"{before}{copy}{place.swizzle} {after}"
        return block(
            declare,
            self._moves("load", place, address, copy) if reads else "",
            f"__typeof__({copy}{place.swizzle}) {result} = ({changed});",
            self._moves("store", place, address, copy),
            f"{result};",
        )

    def _assignment(self, place: Place, operator: str, right: Cursor) -> str:
        if operator == "=":
            return self._update(place, "", f"= {self._text(right)}", reads=False)
        # As in a plain build, the right side runs first: it may change the place.
        operand, value = self.emit.temporary(), value_type(right.type)
        assert value, "only numbers are added to numbers"
        text = self._text(right, self._operand_edits(operator, right))
        return block(
            f"const {value.spelling} {operand} = {text};",
            f"{self._update(place, '', f'{operator} {operand}')};",
        )

    def _binary(self, cursor: Cursor, left: Cursor, right: Cursor) -> list[Edit]:
        operator = self._tree.between(left, right)
        if operator == "=" or cursor.kind == CursorKind.COMPOUND_ASSIGNMENT_OPERATOR:
            if place := self._place(left):
                return [self._replace(cursor, self._assignment(place, operator, right))]
            if operator == "=" and left.kind == CursorKind.DECL_REF_EXPR:
                self.emit.note_assignment(right, left.spelling)
        return self.edits(left) + self._operand_edits(operator, right)

    # Declarations and calls

    def _declaration(self, cursor: Cursor, parts: list[Cursor]) -> list[Edit]:
        """Array sizes and the values of constants stay constant expressions."""
        if space_of(cursor.type) or not parts or (is_fixed_number(cursor) and is_constant(cursor)):
            return []
        if "=" not in self._tree.text[cursor.location.offset : self._tree.span(parts[-1])[0]]:
            return []
        self.emit.note_assignment(parts[-1], cursor.spelling)
        return self.edits(parts[-1])

    def _registrations(self, statement: Cursor, declared: list[Cursor]) -> list[Edit]:
        end = self._tree.span(statement)[1]
        text = "".join(
            register(space, self._variables[cursor.location.offset], f"&{cursor.spelling}")
            for cursor in declared
            if cursor.kind == CursorKind.VAR_DECL and (space := space_of(cursor.type))
        )
        return [Edit(end, end, text)] if text else []

    def _call(self, cursor: Cursor) -> list[Edit]:
        name, args = cursor.spelling, list(cursor.get_arguments())
        if name == WATCH_CALL:
            comma = self._tree.unwrapped(args[0])
            return [self._replace(cursor, self._watch(self._tree.unwrapped(children(comma)[0])))]
        if name in self._functions:
            opening, _ = self._tree.brackets_after(self._tree.span(children(cursor)[0])[1])
            path = f"ks__path * 1000003u + {opening}"
            state = Edit(opening, opening + 1, f"(ks__, {path}{', ' if args else ''}")
            return [state, *self._edits_of(args)]
        for pattern, rewrite in BUILTINS.items():
            if match := re.fullmatch(pattern, name):
                call = Call(cursor, match, [self._text(arg) for arg in args], self.emit)
                return [self._replace(cursor, rewrite(call))]
        if name == "printf":
            args = [a for a in args if self._tree.unwrapped(a).kind != CursorKind.STRING_LITERAL]
        if any(pointee_space(arg.type) for arg in args):
            fix = "give it a string literal" if name == "printf" else "give it a private variable"
            raise self._tree.refusal(cursor, f"{name}() on a pointer to memory", fix)
        return self._edits_of(args)

    def _watch(self, watched: Cursor) -> str:
        value = value_type(watched.type)
        if value is None or value.element is None:
            raise self._tree.refusal(watched, "this WATCH", "watch a number or a vector")
        # A plain build drops the expression, so it must make no difference.
        text = self._text(watched)
        if re.search(r"\bks__|\+\+|--|<<=|>>=|(?<![=!<>])=(?!=)", text):
            construct = "a WATCH that reads memory, calls a helper or changes a variable"
            raise self._tree.refusal(watched, construct, "put the value in a variable first")
        copy = self.emit.temporary()
        site = self.emit.site("watch", watched, value.size, value.element)
        return block(f"{value.spelling} {copy} = {text};", self.emit.log(site, copy))


def register(space: Space, buffer: int, pointer: str) -> str:
    """The statement that tells runtime.cl where a buffer really is."""
    return f" ks__->base__{space}[{buffer}] = (__{space} uchar *){pointer};"


def _pick_lanes(lanes: tuple[int, ...], swizzle: str) -> tuple[int, ...]:
    half = (len(lanes) + 1) // 2
    parts = {"lo": lanes[:half], "hi": lanes[half:], "even": lanes[::2], "odd": lanes[1::2]}
    if swizzle in parts:
        return parts[swizzle]
    if swizzle[0] in "sS":
        return tuple(lanes[int(digit, 16)] for digit in swizzle[1:])
    return tuple(lanes["xyzwrgba".index(letter) % 4] for letter in swizzle)


def _runs(lanes: tuple[int, ...]) -> list[tuple[int, int]]:
    """Stretches of neighbouring lanes, as (first, length)."""
    runs: list[tuple[int, int]] = []
    for lane in sorted(set(lanes)):
        if runs and sum(runs[-1]) == lane:
            runs[-1] = (runs[-1][0], runs[-1][1] + 1)
        else:
            runs.append((lane, 1))
    return runs
