"""Translated expressions, and the conversions between them."""

import re
from dataclasses import dataclass, replace

from kernelscope_engine.tracing.cuda.declaring import LINE_MARK, Declaring
from kernelscope_engine.tracing.cuda.nodes import BOOL, FLOAT, INT, Node, Type
from kernelscope_engine.tracing.cuda.spaces import PRIVATE, Levels

_WORD = re.compile(rf"(?:{LINE_MARK.pattern}|[\w.])+")
COMPARISONS = "==", "!=", "<", ">", "<=", ">="


@dataclass(frozen=True)
class Value:
    text: str
    type: Type
    levels: Levels = ()
    home: int | None = None  # the address space that it is in, if it is anywhere
    address: str = ""  # if that is at hand
    arms: tuple[str, "Value", "Value"] | None = None  # of `c ? a : b`, whose homes may differ
    is_read: bool = False  # C++ has taken its value, and not its place
    is_stray: bool = False  # C++ gives it a place and C does not, as `++i`
    function: Node | None = None  # that it names. Each helper is copied for it, so it holds nothing

    @property
    def tight(self) -> str:
        return self.text if _WORD.fullmatch(self.text) else f"({self.text})"

    @property
    def effect(self) -> str:
        """For one that nobody wants. A reference that a call returns is not read."""
        return self.address or self.text


def target_of(pointer: Value) -> Value:
    levels = pointer.levels
    return Value(f"(*{pointer.tight})", pointer.type.inner, levels[1:], levels[0], pointer.text)


def named(text: str, type_: Type, levels: Levels, home: int | None) -> Value:
    """A variable, a field or a result. One that is a reference means its target."""
    value = Value(text, type_, levels, home)
    return target_of(value) if type_.kind == "reference" else value


class Converting(Declaring):
    def cast(self, value: Value, to: Type, levels: Levels = ()) -> Value:
        return Value(f"({self.declare(to, levels)}){value.tight}", to, levels)

    def pointer_to(self, value: Value) -> Value:
        pointer = value.type.pointer
        if value.arms:
            condition, *arms = value.arms
            first, second = (self.pointer_to(arm) for arm in arms)
            self.join(first.levels, second.levels)
            return Value(f"({condition} ? {first.text} : {second.text})", pointer, first.levels)
        if value.home is None:
            raise self.refusal("a reference to this value", "put it in a variable first")
        levels = value.home, *value.levels
        if value.type.kind == "array" and not value.address:  # its text may be a pointer already
            return self.cast(value, pointer, levels)
        return Value(value.address or f"&{value.tight}", pointer, levels)

    def decayed(self, value: Value) -> Value:
        if value.type.kind != "array":
            return value
        return Value(value.text, value.type.decayed, (value.home or PRIVATE, *value.levels))

    def passed(self, value: Value, to: Type) -> Value:
        """As a variable, a parameter or a result of that type holds it."""
        if to.kind != "reference":
            return self.converted(value, to)
        if value.type != to.inner and to.inner.kind != "array":
            value = self.converted(value, to.inner)
        if value.home is not None or (value.is_stray and "const" not in to.inner.qualifiers):
            return self.pointer_to(value)
        holder = self.temporary(to.inner, value.levels)
        text = f"({holder} = {value.tight}, &{holder})"
        return Value(text, to.inner.pointer, (PRIVATE, *value.levels))

    def converted(self, value: Value, to: Type) -> Value:
        value = self.decayed(value)
        source = value.type
        if source == to:
            return value
        if to.kind == "void":
            return Value(f"(void)({value.effect})", to)
        if to.kind == "pointer":
            return self._as_pointer(value, to)
        if not to.is_number or not (source.is_number or source.kind == "pointer"):
            raise self.refusal("this conversion", "name the constructor or the member")
        if source.kind == "half":
            widen = self.library.function(
                "widen", "float", [self.declare(source, (), "x")], "vload_half(0, (half *)&x)"
            )
            return self.converted(Value(f"{widen}({value.text})", FLOAT), to)
        if to.kind == "half":
            half, wide = self.declare(to), self.scalar(source if source.kind == "real" else FLOAT)
            store = f"({{ {half} h; vstore_half(x, 0, (half *)&h); h; }})"
            narrow = self.library.function("narrow", half, [f"{wide} x"], store)
            return Value(f"{narrow}({value.text})", to)
        if to.kind == "bool":
            return Value(f"({value.tight} != 0)", to)
        if source.kind == "pointer":
            return Value(f"({to.name})(size_t){value.tight}", to)
        if (source.kind, to.kind) == ("real", "integer"):  # a GPU saturates, and takes NaN for 0
            wide = to.name if to.size == 8 else "uint" if to.name.startswith("u") else "int"
            return Value(f"({to.name})convert_{wide}_sat({value.text})", to)
        return self.cast(value, to)

    def _as_pointer(self, value: Value, to: Type) -> Value:
        if LINE_MARK.sub("", value.text).strip("()uUL") == "0":
            return Value("0", to, self.spaces.fresh(to.depth))
        if value.type.kind != "pointer":
            raise self.refusal("a pointer made from a number", "add an offset to a pointer")
        if value.type.depth != to.depth:
            raise self.refusal("a cast that hides a pointer to a pointer", "keep its type")
        return self.cast(value, to, value.levels)

    def operation(self, left: Value, operator: str, right: Value, type_: Type) -> Value:
        """Its operands are converted already."""
        if "half" in (left.type.kind, right.type.kind):
            left, right = self.converted(left, FLOAT), self.converted(right, FLOAT)
            exact = BOOL if operator in COMPARISONS else FLOAT
            return self.converted(self.operation(left, operator, right, exact), type_)
        if operator in ("<<", ">>") and not is_small_count(right):
            # OpenCL wraps the count round. A GPU shifts every bit out.
            name, last = type_.name, 8 * type_.size - 1
            value = f"n > {last} ? x {operator} {last} {operator} 1 : x {operator} n"
            shift = self.library.function("shift", name, [f"{name} x", "uint n"], value)
            return Value(f"{shift}({left.text}, {right.text})", type_)
        if left.levels and right.levels:
            self.join(left.levels[:1], right.levels[:1])
        levels = (left.levels or right.levels) if type_.kind == "pointer" else ()
        return Value(f"{left.text} {operator} {right.text}", type_, levels)

    def updated(self, place: Value, operator: str, right: Value) -> Value:
        """`place += right` and its kin, where OpenCL's own would give something else."""
        is_shift = operator in ("<<", ">>")
        wide = (place.type if place.type.size >= INT.size else INT) if is_shift else right.type

        def assignment(to: Value, operand: Value) -> str:
            result = self.operation(self.converted(to, wide), operator, operand, wide)
            return f"{to.text} = {self.converted(result, place.type).text}"

        if _WORD.fullmatch(place.text):
            return Value(assignment(place, replace(right, text=right.tight)), place.type)
        pointer, names = self.pointer_to(place), (self.new_name(""), self.new_name(""))
        declarations = (
            f"{self.declare(each.type, each.levels, name)} = {each.text};"
            for each, name in zip((right, pointer), names, strict=True)
        )
        last = assignment(target_of(replace(pointer, text=names[1])), Value(names[0], right.type))
        return Value(f"({{ {' '.join(declarations)} {last}; }})", place.type)


def is_small_count(shift: Value) -> bool:
    digits = LINE_MARK.sub("", shift.text).strip("()uUL")
    return digits.isdigit() and int(digits) < 32
