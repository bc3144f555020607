"""Translates lists in braces, and the defaults of a struct's fields."""

from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from kernelscope_engine.tracing.cuda.expressions import Expressions
from kernelscope_engine.tracing.cuda.nodes import Node, Type
from kernelscope_engine.tracing.cuda.spaces import Levels
from kernelscope_engine.tracing.cuda.values import Value

Leaf = Callable[[Node, Type, Levels], str]  # translates what is no list


class Initializers(Expressions):
    @abstractmethod
    def constructed(self, constructor: Node, arguments: list[Node], type_: Type) -> Value: ...

    def listed(self, node: Node) -> Value:
        type_ = node.type
        if type_.kind == "array":
            return self._refuse(node)
        levels = self.spaces.fresh(type_.depth)
        text = self.initial(node, type_, levels) or "{0}"
        if text.startswith("{"):
            text = f"({self.declare(type_, levels)}){text}"
        return Value(f"({text})", type_, levels)

    def initial(
        self, node: Node | None, type_: Type, levels: Levels, leaf: Leaf | None = None
    ) -> str:
        """What follows the `=` of a declaration; empty if it starts with no value."""
        if node is None:
            return ""
        inner, leaf = node.unwrapped, leaf or self._held
        if inner.kind == "INIT_LIST_EXPR" and type_.kind != "reference":
            items = deque(inner.operands)
            if items and (type_.kind not in ("array", "record") or _is_one(items, type_)):
                return self.initial(items[0], type_, levels, leaf)
            return self._filled(type_, levels, items, leaf) or "{0}"
        made = inner.referenced if inner.kind == "CALL_EXPR" and not inner.arguments else None
        if made and made.kind == "CONSTRUCTOR" and type_.kind != "reference":
            is_zeroed = self.unit.source(inner).endswith((")", "}")) or not type_.element.fields
            text = self.default(type_.element, made) or "{0}" * is_zeroed
            for length in reversed(type_.shape):
                text = text if text in ("", "{0}") else _braced([text] * length)
            return text
        return leaf(node, type_, levels)

    def _held(self, node: Node, type_: Type, levels: Levels) -> str:
        if type_.kind == "array":
            return self._refuse(node.unwrapped).text
        value = self.passed(self.expression(node), type_)
        self.join(levels, value.levels)
        self.note_view(value, type_.target or type_)
        return value.text

    def _filled(self, type_: Type, levels: Levels, items: deque[Node], leaf: Leaf) -> str:
        """Takes as many items as it has room for, since inner braces may be left out."""
        if type_.kind == "array":
            parts: list[str] = []
            while items and len(parts) < type_.length:
                parts.append(self._next(type_.inner, levels, items, leaf))
            rest = self.default(type_.inner) if len(parts) < type_.length else ""
            return _braced([*parts, *[rest] * (type_.length - len(parts))] if rest else parts)
        if type_.kind != "record":
            return ""
        if any(each.kind == "CONSTRUCTOR" and each.body for each in type_.members):
            if items:
                raise self.refusal("braces that stand for a constructor here", "name its type")
            return self.default(type_)
        return _braced(
            self._next(field.type, self.field(type_, field)[1], items, leaf)
            if items
            else self._field_default(type_, field)
            for field in _initialized_fields(type_)
        )

    def _next(self, type_: Type, levels: Levels, items: deque[Node], leaf: Leaf) -> str:
        first = items[0].unwrapped
        is_whole = first.kind in ("INIT_LIST_EXPR", "STRING_LITERAL") or items[0].type == type_
        if type_.kind in ("array", "record") and not is_whole:
            return self._filled(type_, levels, items, leaf)
        return self.initial(items.popleft(), type_, levels, leaf)

    def default(self, type_: Type, constructor: Node | None = None) -> str:
        """What one starts as when it is given nothing; empty if that is no value."""
        if type_.kind == "array":
            each = self.default(type_.inner)
            return _braced([each] * type_.length) if each else ""
        if type_.kind != "record":
            return ""
        if constructor is None:
            own = (m for m in type_.members if m.kind == "CONSTRUCTOR")
            constructor = next((m for m in own if m.cursor.is_default_constructor()), None)
            if constructor and constructor.body and type_.declaration.template:
                raise self.refusal("a member that a template constructs unasked", "initialize it")
        if constructor and not constructor.cursor.is_default_method():
            defaults = [each.initializer for each in constructor.arguments if each.initializer]
            return self.constructed(constructor, defaults, type_).text
        outer, self.frame = self.frame, replace(self.frame, this=None)
        text = self.fields_given(type_, {})
        self.frame = outer
        return text

    def fields_given(self, type_: Type, given: Mapping[int, Node]) -> str:
        """`given` holds a constructor's initializers, by field."""
        fields = _initialized_fields(type_)
        for field in type_.fields[len(fields) :]:  # of a union
            if field.identity in given:
                name, levels = self.field(type_, field)
                return f"{{.{name} = {self.initial(given[field.identity], field.type, levels)}}}"
        if set(given) - {field.identity for field in fields}:
            raise self.refusal("an initializer inside a nameless union", "assign it in the body")
        return _braced(
            self.initial(given[field.identity], field.type, self.field(type_, field)[1])
            if field.identity in given
            else self._field_default(type_, field)
            for field in fields
        )

    def _field_default(self, owner: Type, field: Node) -> str:
        for node in field.operands[-1:] if field.line else ():  # or the length of an array
            before = self.unit.code[field.span[0] : node.span[0] + 1]
            if before[:-1].rstrip().endswith("=") or before.endswith("{"):
                return self.initial(node, field.type, self.field(owner, field)[1])
        return self.default(field.type)


def _is_one(items: deque[Node], type_: Type) -> bool:
    """`Point b{a}` is a copy."""
    return len(items) == 1 and items[0].type == type_ and type_.kind == "record"


def _initialized_fields(record: Type) -> list[Node]:
    return record.fields[:1] if record.declaration.kind == "UNION_DECL" else record.fields


def _braced(parts: Iterable[str]) -> str:
    """Empty if no part has a value."""
    texts = list(parts)
    return f"{{{', '.join(each or '{0}' for each in texts)}}}" if any(texts) else ""
