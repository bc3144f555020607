"""Translates one kernel, with a copy of each helper for each way that it is called."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from kernelscope_engine.base.limits import MAX_COPIES
from kernelscope_engine.device.info import Device
from kernelscope_engine.device.launch import TRANSLATED_KERNEL
from kernelscope_engine.tracing.cuda.declaring import LINE_MARK
from kernelscope_engine.tracing.cuda.exits import GONE, plan_for
from kernelscope_engine.tracing.cuda.expressions import Frame
from kernelscope_engine.tracing.cuda.memory import Memory
from kernelscope_engine.tracing.cuda.nodes import VOID, Node, Type
from kernelscope_engine.tracing.cuda.spaces import GLOBAL, PRIVATE, SHARED, WORDS
from kernelscope_engine.tracing.cuda.unit import Unit
from kernelscope_engine.tracing.cuda.values import Value, named, target_of
from kernelscope_engine.tracing.parse.preprocess import Expanded, refuse_file_access
from kernelscope_engine.tracing.parse.translated import (
    ASSERT,
    BARRIER,
    BARRIER_OF_THE_REST,
    as_written,
)


class Helper(NamedTuple):
    name: str
    frame: Frame


class Translation(Memory):
    def __init__(self, unit: Unit, device: Device) -> None:
        super().__init__(unit, device)
        self._helpers: dict[object, Helper] = {}
        self._definitions: list[str] = []  # each after those that it calls
        self._under_way: list[int] = []

    def of(self, kernel: Node) -> Expanded:
        self.unit.check(kernel)
        line = self.at(kernel)
        try:
            self.plan = plan_for(self.unit, kernel, self.device)
            text = line + self._kernel(kernel)
        except RecursionError:
            raise self.refusal("code nested so deeply", "split it into statements") from None
        for at, space in self.atomics:
            if (found := self.spaces.settled(space)) not in (GLOBAL, SHARED):
                construct = f"an atomic on {WORDS[found]} memory"
                raise self.unit.refusal(at, construct, "use it on global or shared memory")
        support = [*self.structs.values(), self.library.text, f"static void {ASSERT}(int x) {{}}"]
        if self.plan:
            support.append(f"static void {BARRIER_OF_THE_REST}(int gone) {{ {BARRIER}; }}")
        parts = [line, *support, *self.constants, *self._definitions, text]
        return self._in_lines(self.spaces.filled("\n".join(parts)))

    def _in_lines(self, marked: str) -> Expanded:
        lines: list[str] = []
        numbers: list[int] = []
        pieces = LINE_MARK.split(marked)
        for number, piece in zip(map(int, pieces[1::2]), pieces[2::2], strict=True):
            first, *rest = piece.split("\n")
            if numbers and numbers[-1] == number:
                lines[-1] += first
            else:
                rest.insert(0, first)
            lines += rest
            numbers += [number] * len(rest)
        wording = {
            LINE_MARK.sub("", self.spaces.filled(text)): written
            for text, written in self.wording.items()
        }
        origins = tuple(map(self.unit.expanded.origin, numbers))
        expanded = Expanded("\n".join([*lines, ""]), origins, wording, self.declared_buffers())
        refuse_file_access(expanded)
        return expanded

    def _body(self, function: Node) -> Node:
        if function.body is None or function.is_invalid:
            construct = f"{function.name}(), which is declared but not defined,"
            raise self.refusal(construct, "supply its definition")
        return function.body

    def _kernel(self, kernel: Node) -> str:
        parameters: list[str] = []
        rebuilt = [self._kernel_parameter(n, p, parameters) for n, p in enumerate(kernel.arguments)]
        self.temporaries += [f"int {GONE} = 0;"] * bool(self.plan)
        body = self.statement(self._body(kernel))
        outside = sorted(self.outside.values(), key=lambda each: each.variable.span)
        parameters += [self.in_kernel(each) for each in outside if each.role != "declared"]
        shared = [self.in_kernel(each) for each in outside if each.role == "declared"]
        names = [as_written(re.findall(r"\bks__\d+_\w*", each)[-1]) for each in parameters]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise self.refusal(f"a kernel that is given two things called {twice}", "rename one")
        head = f"__kernel void {TRANSLATED_KERNEL}({', '.join(parameters) or 'void'})"
        return f"{head} {{ {' '.join([*shared, *self.temporaries, *rebuilt])} {body} }}"

    def _kernel_parameter(self, position: int, declared: Node, parameters: list[str]) -> str:
        """A struct that holds pointers is given field by field. Returns what puts it together."""
        line, type_ = self.at(declared), declared.type.decayed

        def given(type_: Type, name: str) -> str:
            if type_.kind == "reference" or self._holds_pointer(type_.target or VOID):
                construct = (
                    f"the parameter {declared.name!r}, of type {declared.cursor.type.spelling}"
                )
                raise self.refusal(f"{construct},", "use numbers, and pointers to numbers")
            is_restricted = type_.raw is not None and type_.raw.is_restrict_qualified()
            words = "restrict " * is_restricted
            parameters.append(line + self.declare(type_, (GLOBAL,) * type_.depth, words + name))
            return name

        def by_fields(type_: Type, path: str) -> str:
            if type_.kind != "record" or not self._holds_pointer(type_):
                if type_.kind == "array":
                    raise self.refusal(f"{path}, an array beside pointers,", "pass it by itself")
                return given(type_, self.new_name(path))
            for field in type_.fields:
                self.join(self.field(type_, field)[1], (GLOBAL,) * field.type.depth)
            values = (by_fields(field.type, f"{path}_{field.name}") for field in type_.fields)
            return f"{{{', '.join(values)}}}"

        name = self.introduce(declared, type_, (GLOBAL,) * type_.depth)
        if type_.kind == "record" and not type_.fields:
            return f"{self.declare(type_, (), name)} = {{0}};"
        if type_.kind == "record" and self._holds_pointer(type_):
            return f"{self.declare(type_, (), name)} = {by_fields(type_, declared.name)};"
        given(type_, name if declared.name else self.new_name(f"unnamed{position + 1}"))
        return ""

    def called(
        self, function: Node, this: Value | None, arguments: Sequence[Value], result: Type
    ) -> Value:
        given = [this, *arguments] if this else arguments
        spaces = tuple(self.spaces.find(each) for value in given for each in value.levels)
        functions = tuple(each.function.identity for each in arguments if each.function)
        key = function.identity, spaces, functions, 0 if function.line else self.line
        if key not in self._helpers:
            if function.identity in self._under_way:
                raise self.refusal("recursion", "use a loop")
            if len(self._helpers) > MAX_COPIES:
                construct = f"a kernel that needs over {MAX_COPIES:,} copies of its helpers"
                raise self.refusal(construct, "use fewer of them")
            outer = self.frame, self.line, self.temporaries
            self._under_way.append(function.identity)
            self._helpers[key] = self._helper(
                function.definition or function, this, arguments, result
            )
            self._under_way.pop()
            self.frame, self.line, self.temporaries = outer
        name, frame = self._helpers[key]
        handed = [self.handed_down(each) for each in frame.needs]
        if self.plan and self.plan.waits(function):
            empty = Value("", frame.result, frame.levels)
            return self.called_by_all(function.definition or function, name, given, handed, empty)
        text = f"{name}({', '.join([*(each.text for each in given), *handed])})"
        return named(text, frame.result, frame.levels, None)

    def _helper(
        self, function: Node, this: Value | None, arguments: Sequence[Value], result: Type
    ) -> Helper:
        self.unit.check(function)
        body = self._body(function)
        if (
            result.kind == "reference"
            and result.inner.is_number
            and result.inner.qualifiers == "const "
        ):
            result = result.inner if this is None else result  # max(a, b), of two spaces
        line, name = self.at(function), self.new_name(function.name)
        self.frame = frame = Frame(result, self.spaces.fresh(result.depth))
        parameters, start, self.temporaries = [], "", []
        if this:
            pointer = Value(self.new_name("this"), this.type, this.levels)
            parameters.append(self.declare(pointer.type, pointer.levels, pointer.text))
            frame.this = target_of(pointer)
            self.wording[f"{frame.this.text}."] = ""
        for declared, value in zip(function.arguments, arguments, strict=True):
            if value.function:
                frame.functions[declared.identity] = value.function
                parameters.append(f"int {self.new_name('')}")
                continue
            type_ = declared.type.decayed
            parameters.append(
                self.declare(type_, value.levels, self.introduce(declared, type_, value.levels))
            )
        if function.kind == "CONSTRUCTOR":
            frame.ending = self.new_name("this")
            frame.this = Value(frame.ending, result, (), PRIVATE)
            start = f"{self.declare(result, (), frame.ending)} = {self._members(function, result)};"
        text = f"{start} {self.statement(body)} {f'return {frame.ending};' * bool(start)}"
        needs = [self.outside[key].pointer for key in frame.needs]
        parameters += [self.declare(each.type, each.levels, each.text) for each in needs]
        if self.plan and self.plan.waits(function):
            parameters.append(f"int {GONE}")
            text += self.idle_return()
        head = self.declare(result, frame.levels, f"{name}({', '.join(parameters) or 'void'})")
        self._definitions.append(f"{line}static {head} {{ {' '.join(self.temporaries)} {text} }}")
        return Helper(name, frame)

    def _members(self, constructor: Node, type_: Type) -> str:
        given = {}
        for before, node in pairwise(constructor.children):
            if node.is_expression and before.kind == "MEMBER_REF" and before.referenced:
                given[before.referenced.identity] = node
            elif node.is_expression and node.type == type_:  # it hands over to another
                return self.expression(node).text
        return self.fields_given(type_, given) or "{0}"
