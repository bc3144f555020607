"""Rewrites a function's body so that it records its accesses, and the way it came to each."""

import re

from clang.cindex import CursorKind

from kernelscope_engine.tracing.parse.preprocess import WATCH_CALL
from kernelscope_engine.tracing.parse.syntax import (
    LOOPS,
    Cursor,
    children,
    is_constant,
    is_fixed_number,
    pointee_space,
    space_of,
    value_type,
)
from kernelscope_engine.tracing.rewrite.builtins import BUILTINS, Call
from kernelscope_engine.tracing.rewrite.emit import Edit, Emitter, block
from kernelscope_engine.tracing.rewrite.places import Place, Places
from kernelscope_engine.tracing.rewrite.privates import Privates
from kernelscope_engine.tracing.rewrite.uses import may_be_dropped
from kernelscope_engine.tracing.rewrite.warps import WARP_FUNCTIONS
from kernelscope_engine.tracing.sites import SiteKind, Space

_WIDEST_MOVE = 128  # bytes: a double16


class BodyRewriter(Places):
    def __init__(
        self, emit: Emitter, variables: dict[int, int], privates: Privates, helpers: set[str]
    ) -> None:
        super().__init__(emit, variables, privates)
        self._helpers = helpers

    def edits(self, cursor: Cursor) -> list[Edit]:
        kind, parts = cursor.kind, children(cursor)
        if kind == CursorKind.CXX_UNARY_EXPR:  # sizeof and vec_step evaluate nothing
            return []
        if kind == CursorKind.CASE_STMT:
            return self.edits(parts[-1])
        if kind in LOOPS:
            return self._loop(cursor, parts)
        if kind == CursorKind.UNEXPOSED_STMT and parts and parts[-1].kind in LOOPS:
            hint = Edit(self._tree.span(cursor)[0], self._tree.span(parts[-1])[0], "")
            return [hint, *self.edits(parts[-1])]  # which must stand right before a loop
        if kind == CursorKind.GOTO_STMT and _jumps_back(cursor):
            return [self._before(cursor, "KS__JUMP")]
        if kind == CursorKind.VAR_DECL:
            return self._declaration(cursor)
        if kind == CursorKind.DECL_STMT:
            return self._declarations(cursor, parts)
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
            if before + after in ("++", "--") and (place := self._place(parts[0], "store")):
                return [self._replace(cursor, self._update(place, before, after))]
        if kind == CursorKind.PAREN_EXPR and parts[0].kind == CursorKind.PAREN_EXPR:
            start, end = self._tree.span(cursor)  # compilers allow few levels, and we need some
            return [Edit(start, start + 1, ""), *self.edits(parts[0]), Edit(end - 1, end, "")]
        if self._tree.is_wrapper(cursor):
            return self.edits(parts[0])
        if place := self._place(cursor, "load"):
            return [self._replace(cursor, self._load(place))]
        if self._space(cursor):
            return self._address_edits(cursor)
        return self._edits_of(parts)

    def _before(self, statement: Cursor, text: str) -> Edit:
        start, _ = self._tree.span(statement)
        return Edit(start, start, f" {text} ")

    def _loop(self, loop: Cursor, parts: list[Cursor]) -> list[Edit]:
        """A turn is the body, the step and the test. Turn 0 is the start and the first test."""
        emit = self.emit
        body = parts.pop(0 if loop.kind == CursorKind.DO_STMT else -1)
        start = [parts.pop(0)] if parts and self._tree.is_start_of(loop, parts[0]) else []
        site, depth = emit.site("loop", loop), emit.depth
        with emit.inside_loop():
            inside = self._edits_of([*start, body, *reversed(parts)])
        may_wait = int(
            any(each.kind in ("barrier", "meeting", "call") for each in emit.sites[site:])
        )
        return [
            self._before(loop, f"KS__LOOP({site}, {depth})"),
            self._before(body, f"KS__TURN({site}, {depth}, {may_wait})"),
            *inside,
        ]

    # Loads and stores

    def _moves(self, kind: SiteKind, place: Place, address: str, copy: str) -> str:
        value = place.value
        pieces: list[tuple[int, int | str]] = [(0, f"sizeof({copy})")]
        if place.lanes is not None:  # only they are touched: a neighbour may own the others
            width = value.size // value.lanes
            pieces = [(first * width, length * width) for first, length in _runs(place.lanes)]
        elif value.size:
            starts = range(0, value.size, _WIDEST_MOVE)
            pieces = [(skip, min(_WIDEST_MOVE, value.size - skip)) for skip in starts]
        return " ".join(
            self.emit.move(
                kind,
                place.cursor,
                place.space,
                f"{address} + {skip}",
                f"(uchar *)&{copy} + {skip}",
                size,
                element=value.element,
                alignment=place.alignment,
                lead=skip,
            )
            for skip, size in pieces
        )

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

    def _binary(self, cursor: Cursor, left: Cursor, right: Cursor) -> list[Edit]:
        operator = self._tree.between(left, right)
        if cursor.kind == CursorKind.COMPOUND_ASSIGNMENT_OPERATOR:
            return self._compound_assignment(cursor, left, operator, right)
        if operator == "=":
            if left.kind == CursorKind.DECL_REF_EXPR and not space_of(left.type):
                self.emit.note_assignment(right, left.spelling)
            if place := self._place(left, "store"):
                stored = self._update(place, "", f"= {self._text(right)}", reads=False)
                return [self._replace(cursor, stored)]
        return self.edits(left) + self._operand_edits(cursor, operator, right)

    def _compound_assignment(
        self, cursor: Cursor, left: Cursor, operator: str, right: Cursor
    ) -> list[Edit]:
        """As in a plain build, the right side runs first: it may change the place."""
        edits = self._operand_edits(cursor, operator, right)
        if not (place := self._place(left, "store")):
            return edits + self.edits(left)
        operand, value = self.emit.temporary(), value_type(right.type)
        assert value, "only numbers are added to numbers"
        first = f"const {value.spelling} {operand} = {self._text(right, edits)};"
        update = self._update(place, "", f"{operator} {operand}")
        return [self._replace(cursor, block(first, f"{update};"))]

    def _operand_edits(self, whole: Cursor, operator: str, right: Cursor) -> list[Edit]:
        """A whole number is divided by 1 in place of 0, which would crash a CPU."""
        divides = self.emit.checks and operator in ("/", "%", "/=", "%=")
        value = value_type(right.type) if divides else None
        if value is None or "int" not in (value.element or "") or is_constant(whole):
            return self.edits(right)
        divisor, type_ = self.emit.temporary(), value.spelling
        statements = [f"const {type_} {divisor} = {self._text(right)};"]
        is_zero = f"{divisor} == ({type_})0"
        if not may_be_dropped(self._tree, whole):
            site = self.emit.site("divisor", whole, name=self._written(right))
            statements += [self.emit.failure(site, f"{'any' * (value.lanes > 1)}({is_zero})")]
        return [self._replace(right, block(*statements, f"{is_zero} ? ({type_})1 : {divisor};"))]

    # Declarations and calls

    def _declaration(self, variable: Cursor) -> list[Edit]:
        """Array sizes and the values of constants stay constant expressions."""
        value = self._tree.initializer(variable)
        if value is None or space_of(variable.type):
            return []
        if is_fixed_number(variable) and is_constant(variable):
            return []
        self.emit.note_assignment(value, variable.spelling)
        return self.edits(value)

    def _declarations(self, statement: Cursor, declared: list[Cursor]) -> list[Edit]:
        variables = [each for each in declared if each.kind == CursorKind.VAR_DECL]
        if statement.whole.kind == CursorKind.FOR_STMT:
            return self._edits_of(variables)
        end = self._tree.span(statement)[1]
        registrations = "".join(
            register(space, self._variables[each.location.offset], f"&{each.spelling}")
            for each in variables
            if (space := space_of(each.type))
        )
        forgetting = "".join(map(self._privates.forgetting, variables))
        return [
            self._before(statement, forgetting),
            *self._edits_of(variables),
            Edit(end, end, registrations),
        ]

    def _call(self, cursor: Cursor) -> list[Edit]:
        name, args = cursor.spelling, children(cursor)[1:]
        if name == WATCH_CALL:
            comma = self._tree.unwrapped(args[0])
            return [self._replace(cursor, self._watch(self._tree.unwrapped(children(comma)[0])))]
        if name in self._helpers:
            opening, _ = self._tree.brackets_after(self._tree.span(children(cursor)[0])[1])
            edits, site = self._edits_of(args), self.emit.site("call", cursor)
            state = f"(ks__, {site}, {self.emit.depth} + 1{', ' if args else ''}"
            return [Edit(opening, opening + 1, state), *edits]
        for pattern, rewrite in (BUILTINS | WARP_FUNCTIONS).items():
            if match := re.fullmatch(pattern, name):
                call = Call(cursor, match, [self._text(arg) for arg in args], self.emit)
                return [self._replace(cursor, rewrite(call))]
        if name == "printf":
            args = [a for a in args if self._tree.unwrapped(a).kind != CursorKind.STRING_LITERAL]
        if any(pointee_space(arg.type) for arg in args):
            fix = "give it a string literal" if name == "printf" else "give it a private variable"
            raise self._tree.refusal(cursor, f"{name}() on a pointer to memory", fix)
        return [edit for arg in args for edit in self._argument_edits(arg)]

    def _argument_edits(self, arg: Cursor) -> list[Edit]:
        """For a built-in that is not followed, which needs real addresses."""
        if not self.emit.target_space(arg.type):
            return self.edits(arg)
        text = self._text(arg)
        return [self._replace(arg, f"(__typeof__(&*{text}))ks__lend(ks__, (size_t){text})")]

    def _watch(self, watched: Cursor) -> str:
        value = value_type(watched.type)
        if value is None or value.element is None:
            raise self._tree.refusal(watched, "this WATCH", "watch a number or a vector")
        # A plain build drops the expression, so it must make no difference.
        known, text, name = len(self.emit.sites), self._text(watched), self._written(watched)
        only_looks = all(site.is_check for site in self.emit.sites[known:])
        if not only_looks or re.search(r"\+\+|--|<<=|>>=|(?<![=!<>])=(?!=)", name):
            construct = "a WATCH that reads memory, calls a helper or changes a variable"
            raise self._tree.refusal(watched, construct, "put the value in a variable first")
        copy = self.emit.temporary()
        site = self.emit.site("watch", watched, value.size, element=value.element, name=name)
        return block(f"{value.spelling} {copy} = {text};", self.emit.log(site, copy))

    def _written(self, cursor: Cursor) -> str:
        return self._tree.readable(self._tree.source(cursor))


def register(space: Space, buffer: int, pointer: str) -> str:
    """The statement that tells runtime.cl where a buffer really is."""
    return f" ks__->base__{space}[{buffer}] = (__{space} uchar *){pointer};"


def _jumps_back(goto: Cursor) -> bool:
    return bool(children(goto)[0].referenced.location.offset < goto.location.offset)


def _runs(lanes: tuple[int, ...]) -> list[tuple[int, int]]:
    """Stretches of neighbouring lanes, as (first, length)."""
    runs: list[tuple[int, int]] = []
    for lane in sorted(set(lanes)):
        if runs and sum(runs[-1]) == lane:
            runs[-1] = (runs[-1][0], runs[-1][1] + 1)
        else:
            runs.append((lane, 1))
    return runs
