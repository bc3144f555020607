"""Translates statements. A kind that is not listed here is refused."""

import re
from collections.abc import Callable

from kernelscope_engine.device.info import Device
from kernelscope_engine.device.warps import takes_ptx
from kernelscope_engine.tracing.cuda.calls import Calls
from kernelscope_engine.tracing.cuda.exits import GONE
from kernelscope_engine.tracing.cuda.nodes import Node, Type
from kernelscope_engine.tracing.cuda.spaces import PRIVATE, Levels
from kernelscope_engine.tracing.cuda.unit import Unit
from kernelscope_engine.tracing.cuda.values import Value, named

WIDE_ALIGNMENT = " __attribute__((aligned(16)))"  # kernels read arrays of floats as float4
_IF_CONSTEXPR = re.compile(r"if\s+constexpr\b")
_WITHOUT_CODE = (
    *("TYPEDEF_DECL", "TYPE_ALIAS_DECL", "STRUCT_DECL", "CLASS_DECL", "UNION_DECL", "ENUM_DECL"),
    *("STATIC_ASSERT", "USING_DIRECTIVE", "USING_DECLARATION", "NAMESPACE_ALIAS", "FUNCTION_DECL"),
)


class Statements(Calls):
    def __init__(self, unit: Unit, device: Device) -> None:
        super().__init__(unit, device)
        self._statements: dict[str, Callable[[Node], str]] = {
            **dict.fromkeys(_WITHOUT_CODE, lambda _: ""),
            "COMPOUND_STMT": lambda node: f"{{ {self._each(node.children)} }}",
            "DECL_STMT": lambda node: self._each(node.children),
            "VAR_DECL": self._variable,
            "IF_STMT": self._if,
            "SWITCH_STMT": self._switch,
            "CASE_STMT": self._case,
            "DEFAULT_STMT": lambda node: f"default:; {self._each(node.children)}",
            "FOR_STMT": self._for,
            "CXX_FOR_RANGE_STMT": self._for_each,
            "WHILE_STMT": self._while,
            "DO_STMT": self._do,
            "RETURN_STMT": self._return,
            "BREAK_STMT": lambda _: "break;",
            "CONTINUE_STMT": lambda _: "continue;",
            "NULL_STMT": lambda _: ";",
            "GOTO_STMT": lambda node: f"goto ks__label_{node.children[0].name};",
            "LABEL_STMT": lambda node: f"ks__label_{node.name}:; {self._each(node.children)}",
            "UNEXPOSED_STMT": self._attributed,
        }

    def statement(self, node: Node) -> str:
        if not self.plan or self.frame.skip_to or not self.plan.skips(node):
            return self._statement(node)
        outer, self.for_all = self.for_all, []
        self.frame.skip_to = label = self.new_name("skipped")
        line, text = self.at(node), self._statement(node)
        text = f"{' '.join(self.for_all)} {line}if ({GONE}) goto {label}; {text} {label}:;"
        self.for_all, self.frame.skip_to = outer, ""
        if node.kind == "RETURN_STMT":
            text += self.idle_return()
        return text if node.kind == "VAR_DECL" else f"{{ {text} }}"

    def idle_return(self) -> str:
        """How a stand-in leaves a function."""
        result, levels = self.frame.result, self.frame.levels
        return f" return {'' if result.kind == 'void' else self.temporary(result, levels)};"

    def _statement(self, node: Node) -> str:
        line = self.at(node)
        if node.is_expression:
            return f"{line}{self.expression(node).effect};"
        if node.kind == "ASM_STMT":
            raise self.refusal("inline PTX")
        if node.kind not in self._statements:
            self._refuse(node)
        return line + self._statements[node.kind](node)

    def _each(self, nodes: list[Node]) -> str:
        return " ".join(map(self.statement, nodes))

    def _block(self, node: Node) -> str:
        text = self.statement(node)
        return text if node.kind == "COMPOUND_STMT" else f"{{ {text} }}"

    def _attributed(self, node: Node) -> str:
        """`[[fallthrough]];`"""
        is_hint = self.unit.source(node).startswith(("[", "__attribute__"))
        return self._each(node.children) if is_hint else self._refuse(node).text

    def introduce(self, declared: Node, type_: Type, levels: Levels) -> str:
        """Makes a variable or a parameter known, and gives its name."""
        if declared.line:
            self.check_storable(type_)
        name = self.new_name(declared.name)
        value = self.frame.variables[declared.identity] = named(name, type_, levels, PRIVATE)
        if value.address:
            self.wording[value.text] = declared.name
        return name

    def _variable(self, node: Node) -> str:
        type_, start = node.type, node.initializer
        if node.has("SHARED") or node.is_static:
            return ""  # see `outside_variable`
        if type_.kind == "array" and start and start.unwrapped.kind == "DECL_REF_EXPR":
            type_ = type_.decayed  # `auto p = a`, of a parameter `a[]`
        if type_.kind == "other" and "[" in type_.name:
            raise self.refusal("an array whose length is no constant", "use a macro or a template")
        levels = self.spaces.fresh(type_.depth)
        if start and start.unwrapped.kind == "LAMBDA_EXPR":
            self._refuse(start.unwrapped)
        declaration = self.declare(type_, levels, self.introduce(node, type_, levels))
        value = self.initial(start, type_, levels)
        if type_.is_number and "const" in type_.qualifiers:
            declaration = f"const {declaration}"
        declaration += WIDE_ALIGNMENT * (type_.kind == "array" and type_.size >= 8)
        return f"{declaration} = {value};" if value else f"{declaration};"

    def _tested(self, node: Node) -> tuple[str, Node, list[Node]]:
        """Of an `if` or a `switch`: what it declares first, its condition, and the rest."""
        parts, rest = self.unit.header(node)
        *first, condition = (each for part in parts for each in part)
        return self._each(first), condition, rest

    def _if(self, node: Node) -> str:
        first, condition, arms = self._tested(node)
        is_constexpr = node.line and _IF_CONSTEXPR.match(self.unit.code, node.span[0])
        if is_constexpr or _is_settled(condition, arms):
            return f"{{ {first} {self._each(arms[:1] if condition.value else arms[1:])} }}"
        text = f"if ({self.expression(condition).text}) {self._block(arms[0])}"
        for other in arms[1:]:  # a long chain of `else if` must not nest
            text += (
                f" else {self.statement(other) if other.kind == 'IF_STMT' else self._block(other)}"
            )
        return f"{{ {first} {text} }}" if first else text

    def _switch(self, node: Node) -> str:
        first, condition, (body,) = self._tested(node)
        return f"{{ {first} switch ({self.expression(condition).text}) {self._block(body)} }}"

    def _case(self, node: Node) -> str:
        *values, body = node.children
        return (
            f"case {' ... '.join(self.constant(v).text for v in values)}:; {self.statement(body)}"
        )

    def _for(self, node: Node) -> str:
        (start, test, step), (body,) = self.unit.header(node)
        self._refuse_declaration(test)
        line, first = self.at(node), self._each(start)
        condition = "".join(self.expression(each).text for each in test)
        after = "".join(self.expression(each).effect for each in step)
        if start and start[0].is_expression:
            return f"for ({first} {condition}; {after}) {self._block(body)}"
        return f"{{ {first} {line}for (; {condition}; {after}) {self._block(body)} }}"

    def _for_each(self, node: Node) -> str:
        variable, over, body = node.children
        if over.type.kind != "array" or over.unwrapped.kind == "INIT_LIST_EXPR":
            raise self.refusal("a range-for over what is no array", "use an index")
        array = self.decayed(self.expression(over))
        first, index = self.new_name(""), self.new_name("")
        element = Value(f"{first}[{index}]", array.type.inner, array.levels[1:], array.levels[0])
        value = self.passed(element, variable.type)
        name = self.introduce(variable, variable.type, value.levels)
        return (
            f"{{ {self.declare(array.type, array.levels, first)} = {array.text};"
            f" for (int {index} = 0; {index} < {over.type.length}; {index}++) {{"
            f" {self.declare(variable.type, value.levels, name)} = {value.text};"
            f" {self.statement(body)} }} }}"
        )

    def _refuse_declaration(self, condition: list[Node]) -> None:
        if len(condition) > 1:
            raise self.refusal("a declaration as a loop's condition", "declare it before the loop")

    def _while(self, node: Node) -> str:
        *test, body = node.children
        self._refuse_declaration(test)
        return f"while ({self.expression(test[0]).text}) {self._block(body)}"

    def _do(self, node: Node) -> str:
        body, test = node.children
        return f"do {self._block(body)} while ({self.expression(test).text});"

    def _return(self, node: Node) -> str:
        frame = self.frame
        # An NVIDIA GPU needs no stand-ins, and its shuffles would wait for them.
        if frame.is_kernel and frame.skip_to and not takes_ptx(self.device):
            return f"{{ {self._each(node.children)} {GONE} = 1; goto {frame.skip_to}; }}"
        if frame.result.kind == "void" or frame.ending:
            return f"{{ {self._each(node.children)} return {frame.ending}; }}"
        if not node.children:
            raise self.refusal("a return with no value", "give it one")
        value = self.passed(self.expression(node.children[0]), frame.result)
        self.join(frame.levels, value.levels)
        return f"return {value.text};"


def _is_settled(condition: Node, arms: list[Node]) -> bool:
    """`if (BLOCK >= 512 && ...)` may be known now. Its dead arm is then no line that never ran."""
    if condition.value is None:
        return False
    changes = ("=", "++", "--", "x++", "x--")
    has_effect = any(
        each.kind in ("CALL_EXPR", "COMPOUND_ASSIGNMENT_OPERATOR")
        or (each.kind in ("UNARY_OPERATOR", "BINARY_OPERATOR") and each.operator in changes)
        for each in condition.walk()
    )
    entries = "LABEL_STMT", "CASE_STMT", "DEFAULT_STMT"
    return not has_effect and not any(n.kind in entries for arm in arms for n in arm.walk())
