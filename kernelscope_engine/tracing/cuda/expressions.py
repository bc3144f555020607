"""Translates expressions. A kind that is not listed here is refused."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from kernelscope_engine.device.info import Device
from kernelscope_engine.tracing.cuda.nodes import BOOL, FLOAT, FUNCTIONS, VOID, Node, Type
from kernelscope_engine.tracing.cuda.spaces import Levels
from kernelscope_engine.tracing.cuda.unit import Unit
from kernelscope_engine.tracing.cuda.values import (
    Converting,
    Value,
    is_small_count,
    named,
    target_of,
)

_CONSTANTS = (
    *("INTEGER_LITERAL", "FLOATING_LITERAL", "CHARACTER_LITERAL", "CXX_BOOL_LITERAL_EXPR"),
    *("CXX_UNARY_EXPR", "SIZE_OF_PACK_EXPR"),
)
_CASTS = "CXX_STATIC_CAST_EXPR", "CXX_FUNCTIONAL_CAST_EXPR", "CXX_CONST_CAST_EXPR"
_REINTERPRETING = "CSTYLE_CAST_EXPR", "CXX_REINTERPRET_CAST_EXPR"
_REFUSED = {
    "LAMBDA_EXPR": ("a lambda", "use a __device__ function"),
    "CXX_NEW_EXPR": ("new", "use an array"),
    "CXX_DELETE_EXPR": ("delete", "use an array"),
    "STRING_LITERAL": ("a string outside printf", "use an array of numbers"),
}


@dataclass
class Frame:
    """What is known inside one copy of a function."""

    result: Type = VOID
    levels: Levels = ()  # of the result
    this: Value | None = None  # the object, not a pointer to it
    ending: str = ""  # what a bare `return` gives back
    is_kernel: bool = False
    skip_to: str = ""  # the label after the statement that a stand-in leaves out; see exits.py
    variables: dict[int, Value] = field(default_factory=dict)
    functions: dict[int, Node] = field(default_factory=dict)  # that its parameters name
    needs: dict[int, None] = field(default_factory=dict)  # memory that the kernel hands down


class Expressions(Converting, ABC):
    def __init__(self, unit: Unit, device: Device) -> None:
        super().__init__(unit, device)
        self.frame = Frame(is_kernel=True)
        self._kinds: dict[str, Callable[[Node], Value]] = {
            **dict.fromkeys(_CONSTANTS, self.constant),
            **dict.fromkeys((*_CASTS, *_REINTERPRETING), self._cast),
            **dict.fromkeys(("CXX_NULL_PTR_LITERAL_EXPR", "GNU_NULL_EXPR"), _null),
            "UNEXPOSED_EXPR": self._unexposed,
            "PAREN_EXPR": self._brackets,
            "DECL_REF_EXPR": self._mention,
            "MEMBER_REF_EXPR": self._member,
            "CXX_THIS_EXPR": lambda _: self.pointer_to(self.this()),
            "ARRAY_SUBSCRIPT_EXPR": self._subscript,
            "UNARY_OPERATOR": self._unary,
            **dict.fromkeys(("BINARY_OPERATOR", "COMPOUND_ASSIGNMENT_OPERATOR"), self._infix),
            "CONDITIONAL_OPERATOR": self._conditional,
            "COMPOUND_LITERAL_EXPR": lambda node: self.expression(node.operands[-1]),
            "INIT_LIST_EXPR": self.listed,
            "CALL_EXPR": self.call,
        }

    @abstractmethod
    def call(self, node: Node) -> Value: ...

    @abstractmethod
    def listed(self, node: Node) -> Value: ...

    @abstractmethod
    def outside_variable(self, variable: Node) -> Value: ...

    @abstractmethod
    def note_view(self, pointer: Value, element: Type) -> None: ...

    def expression(self, node: Node) -> Value:
        line = self.at(node)
        value = self._kinds.get(node.kind, self._refuse)(node)
        self.at(node)
        return value if node.is_implicit else replace(value, text=line + value.text)

    def quotable(self, node: Node) -> Value:
        """One that a finding may quote."""
        value = self.expression(node)
        if node.line and not node.unwrapped.kind.endswith("LITERAL"):
            self.wording[value.text] = self.unit.source(node)
        return value

    def _refuse(self, node: Node) -> Value:
        quoted = f"`{self.unit.source(node)[:40]}`" if node.line else "this expression"
        raise self.refusal(*_REFUSED.get(node.kind, (quoted,)))

    def constant(self, node: Node) -> Value:
        if node.value is None or not node.type.is_number:
            return self._refuse(node)
        return Value(self.number(node.value, node.type), node.type)

    def this(self) -> Value:
        if self.frame.this is None:
            raise self.refusal("a member's default that uses another", "write a constructor")
        return self.frame.this

    def _unexposed(self, node: Node) -> Value:
        to = node.type
        if not node.is_implicit:
            if not node.operands and self.unit.source(node).replace(" ", "").endswith("()"):
                return self.converted(_null(node), to)  # `float()`
            is_trait = not node.operands and to.kind == "bool"
            return self.constant(node) if is_trait else self._refuse(node)
        if to.kind == "bool" and node.unwrapped.kind == "STRING_LITERAL":  # assert(x && "why")
            return Value("1", BOOL)
        value = self.expression(node.children[0])
        if value.type == to:
            return replace(value, is_read=not to.qualifiers and to.kind != "record")
        return value if to.kind == "array" else self.converted(value, to)

    def _brackets(self, node: Node) -> Value:
        inner = self.expression(node.children[0])
        return replace(inner, text=inner.tight)

    def _cast(self, node: Node) -> Value:
        value, to = self.expression(node.operands[-1]), node.type
        is_place = value.home is not None and not value.is_read and to.kind != "void"
        if node.kind in _REINTERPRETING and is_place and value.type != to:  # to a reference
            return target_of(self.converted(self.pointer_to(value), to.pointer))
        if to.kind == "pointer":
            self.note_view(value, to.inner)
        value = value if to.kind == "array" else self.converted(value, to)
        return replace(value, text=value.tight, is_read=False)

    def _mention(self, node: Node) -> Value:
        declared = node.referenced
        if declared is None or declared.kind == "ENUM_CONSTANT_DECL":  # or a template's argument
            return self.constant(node)
        if declared.identity in self.frame.variables:
            return self.frame.variables[declared.identity]
        if function := declared.meaning[1]:
            axes = ", ".join(f"{function}({axis})" for axis in range(3))
            return Value(f"(({self.declare(node.type)}){{{axes}}})", node.type)
        self.unit.check(declared)
        if node.type.is_number and "const" in node.type.qualifiers and node.value is not None:
            return self.constant(node)
        if declared.kind in FUNCTIONS:
            raise self.refusal("a pointer to a function", "call it, or pass it to a helper")
        return (
            self.outside_variable(declared) if declared.kind == "VAR_DECL" else self._refuse(node)
        )

    def _member(self, node: Node) -> Value:
        member = node.referenced
        if member is None or member.kind != "FIELD_DECL":
            return self._mention(node)
        base = node.operands[0].unwrapped if node.operands else None
        variable = base.referenced if base and base.kind == "DECL_REF_EXPR" else None
        if variable and (function := variable.meaning[1]):  # threadIdx.x
            return Value(f"((uint){function}({'xyz'.index(member.name)}))", node.type)
        return self.member_of(self.object_of(node), member)

    def object_of(self, member: Node) -> Value:
        """What stands before the `.` or the `->`."""
        if not member.operands:
            return self.this()
        base = self.decayed(self.expression(member.operands[0]))
        if base.type.kind != "pointer":
            return base
        target = target_of(base)
        self.wording[f"{target.text}."] = f"{self.unit.source(member.operands[0])}->"
        return target

    def member_of(self, whole: Value, member: Node) -> Value:
        name, levels = self.field(whole.type, member)
        if whole.arms and whole.arms[1].home == whole.arms[2].home:
            whole = target_of(self.pointer_to(whole))
        part = named(
            f"{whole.text}.{name}", member.type, levels, None if whole.arms else whole.home
        )
        return replace(part, is_stray=whole.is_stray or bool(whole.arms))

    def _subscript(self, node: Node) -> Value:
        array, index = sorted(node.operands, key=lambda part: part.type.is_number)
        base = self.decayed(self.expression(array))
        if base.type.kind != "pointer":
            return self._refuse(node)
        self.note_view(base, base.type.inner)
        text = (
            f"{base.text if array is node.operands[0] else base.tight}[{self.quotable(index).text}]"
        )
        return Value(text, base.type.inner, base.levels[1:], base.levels[0])

    def _unary(self, node: Node) -> Value:
        operator, value = node.operator, self.expression(node.children[0])
        if operator == "*":
            return target_of(self.decayed(value))
        if operator == "&":
            pointer = self.pointer_to(value)
            return replace(pointer, text=pointer.tight)
        if value.type.kind == "half" and operator in ("+", "-"):
            wide = self.converted(value, FLOAT)
            return self.converted(Value(operator + wide.tight, FLOAT), value.type)
        if operator in ("+", "-", "~", "!"):
            return Value(f"{operator}{value.tight}", node.type.decayed, value.levels)
        if operator.strip("x") not in ("++", "--") or value.type.kind == "half":
            return self._refuse(node)
        place = self.assignable(value).tight
        text = place + operator[1:] if operator.startswith("x") else f"({operator}{place})"
        return Value(text, value.type, value.levels, is_stray=True)

    def assignable(self, place: Value) -> Value:
        if place.arms or place.home is None:
            return target_of(self.pointer_to(place))
        return place

    def assignment(self, place: Value, value: Value) -> Value:
        place = self.assignable(place)
        value = self.converted(value, place.type)
        self.join(place.levels, value.levels)
        return Value(f"{place.text} = {value.text}", place.type, place.levels, is_stray=True)

    def _infix(self, node: Node) -> Value:
        second = self.quotable if node.operator[0] in "/%" else self.expression
        left, right = self.expression(node.children[0]), second(node.children[1])
        how = self._binary if node.kind == "BINARY_OPERATOR" else self._compound_assignment
        is_assignment = node.operator == "=" or node.kind != "BINARY_OPERATOR"
        if not is_assignment or not _order_matters(*node.children):
            return how(node, left, right)
        holder = Value(self.temporary(right.type, right.levels), right.type, right.levels)
        value = how(node, left, holder)  # C++17 works out the right side first
        return replace(value, text=f"({holder.text} = {right.tight}, {value.text})")

    def _binary(self, node: Node, left: Value, right: Value) -> Value:
        operator = node.operator
        if operator == "=":
            return self.assignment(left, right)
        if operator == ",":
            right = self.decayed(right)
            return Value(f"({left.effect}, {right.text})", right.type, right.levels, is_stray=True)
        if operator in (".*", "->*"):
            return self._refuse(node)
        return self.operation(self.decayed(left), operator, self.decayed(right), node.type.decayed)

    def _compound_assignment(self, node: Node, left: Value, right: Value) -> Value:
        operator = node.operator[:-1]
        left, kinds = self.assignable(left), (left.type.kind, right.type.kind)
        is_wide_shift = operator in ("<<", ">>") and not is_small_count(right)
        if "half" in kinds or kinds[0] == "bool" or kinds == ("integer", "real") or is_wide_shift:
            return replace(self.updated(left, operator, right), is_stray=True)
        return Value(f"{left.text} {operator}= {right.text}", left.type, left.levels, is_stray=True)

    def _conditional(self, node: Node) -> Value:
        condition, first, second = (self.expression(each) for each in node.children)
        first, second = (self.converted(arm, node.type.decayed) for arm in (first, second))
        self.join(first.levels, second.levels)
        text = f"({condition.text} ? {first.tight} : {second.tight})"
        is_place = all(arm.home is not None and not arm.is_read for arm in (first, second))
        if not is_place:
            return Value(text, first.type, first.levels, is_stray=first.is_stray or second.is_stray)
        return Value(
            text, first.type, first.levels, first.home, "", (condition.text, first, second)
        )


def _order_matters(place: Node, value: Node) -> bool:
    """As in `a[i] = i++`, where one side changes a variable that the other uses."""
    if place.kind == "DECL_REF_EXPR":
        return False
    for one, other in ((place, value), (value, place)):
        changed = {v.identity for v in one.changed() if v.type.kind in ("integer", "pointer")}
        if changed and other.mentions(changed):
            return True
    return False


def _null(_: Node) -> Value:
    return Value("0", Type("integer", "int", size=4))
