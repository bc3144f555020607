"""Translates calls: of helpers, of methods and constructors, and of what prelude.cuh declares."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from kernelscope_engine.device.info import Device
from kernelscope_engine.tracing.cuda.exits import GONE, Plan
from kernelscope_engine.tracing.cuda.initializers import Initializers
from kernelscope_engine.tracing.cuda.nodes import FLOAT, INT, VARIABLES, VOID, Node, Type, type_of
from kernelscope_engine.tracing.cuda.spaces import mark
from kernelscope_engine.tracing.cuda.unit import Unit
from kernelscope_engine.tracing.cuda.values import Value, named
from kernelscope_engine.tracing.parse.preprocess import WATCH_CALL
from kernelscope_engine.tracing.parse.translated import BARRIER, BARRIER_OF_THE_REST

_NATIVE_ATOMICS = "add", "sub", "xchg", "min", "max", "and", "or", "xor", "cmpxchg"
_SIZE_IN_FORMAT = re.compile(r"(%%)|(%[-+ #\d.*]*)(?:(ll|z|t|j)|l(?=[fFeEgG]))")


class Calls(Initializers):
    def __init__(self, unit: Unit, device: Device) -> None:
        super().__init__(unit, device)
        self.atomics: list[tuple[int, int]] = []  # each one's line and address space
        self.plan: Plan | None = None
        self.for_all: list[str] = []  # what stand-ins too must run of the current statement

    @abstractmethod
    def called(
        self, function: Node, this: Value | None, arguments: Sequence[Value], result: Type
    ) -> Value: ...

    def call(self, node: Node) -> Value:
        function, arguments = node.callee or self._function(node.children[0]), node.arguments
        if function is None:
            raise self.refusal("a call through a pointer", "name the function")
        if function.has("GLOBAL"):
            raise self.refusal("a launch from a kernel", "launch each kernel by itself")
        if function.kind == "CONSTRUCTOR":
            return self.constructed(function, arguments, node.type)
        if _is_constant(node):
            return self.constant(node)
        how, text = function.meaning
        if how == "refused":
            raise self.refusal(text)
        if how == "barrier" and self.plan:
            self.for_all.append(f"{self.at(node)}{BARRIER_OF_THE_REST}({GONE});")
        if how == "barrier":
            return Value("(void)0" if self.plan else BARRIER, VOID)
        if text in ("printf", WATCH_CALL):
            return self._printf(node) if text == "printf" else self._watch(arguments[0])
        this, first = None, ""
        if function.kind in ("CXX_METHOD", "CONVERSION_FUNCTION"):
            if len(arguments) > len(function.arguments):  # an operator
                this, arguments = self.expression(arguments[0]), arguments[1:]
            elif not function.cursor.is_static_method():
                this = self.object_of(node.children[0].unwrapped)
            elif (callee := node.children[0].unwrapped).kind == "MEMBER_REF_EXPR":
                first = self.object_of(callee).effect if _calls_anything(callee) else ""
        if this and function.cursor.is_default_method():
            self._check_copies_plainly(this.type)
            assigned = self.assignment(this, self.expression(arguments[0]))
            return replace(assigned, text=assigned.tight)
        values = self._arguments(function, arguments)
        line, result = self.at(node), type_of(function.cursor.result_type)
        if how:
            value = self._built_in(function, values, result)
        else:
            this = this and self.passed(this, Type("reference", target=this.type))
            value = self.called(function, this, values, result)
        return replace(value, text=f"({first}, {line}{value.text})") if first else value

    def called_by_all(
        self, function: Node, name: str, given: Sequence[Value], rest: Sequence[str], result: Value
    ) -> Value:
        """A helper that waits is called ahead of its statement, and by stand-ins too."""
        assert self.plan
        line, texts = self.here, []
        skipped = [True, *map(self.plan.skips, function.arguments)][-len(given) :]
        for value, is_skipped in zip(given, skipped, strict=False):
            texts.append(self.temporary(value.type, value.levels) if is_skipped else value.text)
            self.for_all += [f"if (!{GONE}) {texts[-1]} = {value.text};"] * is_skipped
        call = f"{name}({', '.join([*texts, *rest, GONE])});"
        if result.type.kind == "void":
            self.for_all.append(line + call)
            return Value("(void)0", VOID)
        holder = self.temporary(result.type, result.levels)
        self.for_all.append(f"{line}{holder} = {call}")
        return named(holder, result.type, result.levels, None)

    def _function(self, node: Node) -> Node | None:
        named = node.named
        if named and named.kind == "FUNCTION_DECL":
            return named
        return self.frame.functions.get(named.identity) if named else None

    def _arguments(self, function: Node, given: Sequence[Node]) -> list[Value]:
        if len(given) != len(function.arguments):
            raise self.refusal(f"{function.name}(), which takes any number of arguments,")
        values = []
        for parameter, argument in zip(function.arguments, given, strict=True):
            is_left_out = argument.span[0] == argument.span[1] and not argument.children
            node = (parameter.initializer if is_left_out else None) or argument
            if handed := self._function(node):
                values.append(Value("0", INT, function=handed))
                continue
            value = self.quotable(node) if function.name == "ks__assert" else self.expression(node)
            values.append(self.passed(value, parameter.type.decayed))
        return values

    def constructed(self, constructor: Node, arguments: list[Node], type_: Type) -> Value:
        if not constructor.cursor.is_default_method():
            return self.called(constructor, None, self._arguments(constructor, arguments), type_)
        if arguments:
            self._check_copies_plainly(type_)
            return Value(self.expression(arguments[0]).text, type_)
        return Value(f"(({self.declare(type_)}){self.default(type_, constructor) or '{0}'})", type_)

    def _check_copies_plainly(self, record: Type) -> None:
        for inner in (field.type.element for field in record.fields):
            for member in inner.members if inner.kind == "record" else ():
                copies = member.cursor.is_copy_constructor() or member.name == "operator="
                if copies and not member.cursor.is_default_method():
                    raise self.refusal("a copy of a struct whose member has its own way to copy")
            if inner.kind == "record":
                self._check_copies_plainly(inner)

    def _built_in(self, function: Node, values: Sequence[Value], result: Type) -> Value:
        how, text = function.meaning
        listed, names = (
            ", ".join(each.text for each in values),
            [p.name for p in function.arguments],
        )
        if how == "inline":
            return Value(re.sub(r"\$(\d)", lambda at: values[int(at[1])].text, text), result)
        spelled = self.declare(result)
        if how == "as":
            parameters = [
                self.declare(each.type, (), name or f"_{n}")
                for n, (each, name) in enumerate(zip(values, names, strict=True))
            ]
            value = text.replace("$R", spelled)
            name = self.library.function(function.name.strip("_"), spelled, parameters, value)
            return Value(f"{name}({listed})", result)
        operation, _, after = text.partition(" ")
        space = values[0].levels[0]
        self.atomics.append((self.line, space))
        if result.size == 4 and operation in _NATIVE_ATOMICS:
            return Value(f"atomic_{operation}({listed})", result)
        name = self.library.atomic(operation, spelled, result.size, names[1:], after)
        return Value(f"{name}{mark(space)}({listed})", result)

    def _watch(self, argument: Node) -> Value:
        watched = self.quotable(argument.unwrapped.children[0].unwrapped)
        return Value(f"{WATCH_CALL}((({watched.text}), 0))", VOID)

    def _printf(self, node: Node) -> Value:
        texts = []
        for argument in node.arguments:
            if (literal := argument.unwrapped).kind == "STRING_LITERAL":
                texts.append(literal.name.replace("?", r"\?"))
            elif not texts or argument.type.decayed.kind == "pointer":
                raise self.refusal("printf() of a pointer", "give it literals and numbers")
            else:
                value = self.expression(argument)
                is_half = value.type.kind == "half"
                texts.append((self.converted(value, FLOAT) if is_half else value).text)
        texts[0] = _SIZE_IN_FORMAT.sub(lambda at: at[1] or at[2] + "l" * bool(at[3]), texts[0])
        return Value(f"printf({', '.join(texts)})", node.type)


def _calls_anything(node: Node) -> bool:
    return any(
        each.kind not in ("MEMBER_REF_EXPR", "DECL_REF_EXPR")
        and not each.is_implicit
        and each.is_expression
        for each in node.walk()
    )


def _is_constant(call: Node) -> bool:
    """A constexpr function may recurse, so Clang works it out if its arguments are constants."""
    if not call.type.is_number or call.value is None:
        return False
    mentions = (each.referenced for each in call.walk() if each.kind == "DECL_REF_EXPR")
    return all(
        "const" in each.type.qualifiers for each in mentions if each and each.kind in VARIABLES
    )
