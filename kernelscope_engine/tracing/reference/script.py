"""Runs the Python that says what a kernel should compute. It is foreign code: only workers do."""

import ast
import io
import keyword
import math
import tokenize
import traceback
import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from textwrap import dedent
from types import SimpleNamespace
from typing import Any

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.errors import InputError
from kernelscope_engine.base.words import listing
from kernelscope_engine.device.stages import Stage, during
from kernelscope_engine.tracing.parse.pasted import clean_text

FILE = "reference"  # its name in messages
_VALUES = ("True", "False", "None")


class Script:
    def __init__(self, text: str, values: Mapping[str, Any], writable: Collection[str]) -> None:
        """`values` are the scalars and sizes. Any other buffer than `writable` is only an input."""
        self._values, self._writable = values, writable
        with self._blamed(()):
            tree = ast.parse(_with_usable_names(dedent(clean_text(FILE, text))), FILE)
            self._code = compile(tree, FILE, "exec")
        self._stored = dict(_stores(tree))

    def line_of(self, name: str) -> str:
        """Where the buffer is last assigned, as a message starts."""
        line = self._stored.get(_usable(name))
        return f"{FILE} line {line}" if line else f"The {FILE}"

    def outputs(self, buffers: Mapping[str, Array]) -> dict[str, Any]:
        """What it assigns to them, or changes in place. They are left as they are."""
        copies = {name: array.copy() for name, array in buffers.items()}
        given = {**self._values, **copies}
        scope = {"np": np, "numpy": np, "math": math}
        scope |= {_usable(name): _as_python(value) for name, value in given.items()}
        with self._blamed(given), during(Stage.REFERENCE):
            exec(self._code, scope)
        found = {}
        for name in self._writable:
            value, copy = scope.get(_usable(name)), copies[name]
            is_renamed = _is_reshaped(value, copy) and not self._stored.get(f"{_usable(name)}[]")
            if not is_renamed or copy.tobytes() != buffers[name].tobytes():
                found[name] = value
        return found

    @contextmanager
    def _blamed(self, names: Collection[str]) -> Iterator[None]:
        try:
            with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
                yield
        except BaseException as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [each.lineno for each in frames if each.filename == FILE]
            cause, fix = f"{type(error).__name__}: {error}", "correct it"
            if isinstance(error, SyntaxError) and not lines:
                lines, cause = [error.lineno], f"this is not Python ({error.msg})"
            elif isinstance(error, NameError):
                cause, fix = str(error), f"it can use {listing(['np', *map(_usable, names)])}"
            where = f"{FILE} line {lines[-1]}" if lines else f"The {FILE}"
            raise InputError(f"{where}: {cause.strip().rstrip('.')[:400]}; {fix}.") from None


def _usable(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name


def _with_usable_names(text: str) -> str:
    """Kernels call their input `in`. Where Python's own `in` cannot stand, it is that buffer."""
    lines, places, wants_operand = text.split("\n"), [], True
    try:
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            if token.string == "in" and wants_operand:
                places.append(token.end)
                wants_operand = False
            elif token.type == tokenize.NAME and token.string != "not":
                wants_operand = keyword.iskeyword(token.string) and token.string not in _VALUES
            elif token.type in (tokenize.OP, tokenize.NUMBER, tokenize.STRING, tokenize.NEWLINE):
                is_operator = token.type == tokenize.OP and token.string not in ")]}"
                wants_operand = is_operator or token.type == tokenize.NEWLINE
    except tokenize.TokenError:
        pass  # the parser says it better
    for line, column in reversed(places):
        lines[line - 1] = f"{lines[line - 1][:column]}_{lines[line - 1][column:]}"
    return "\n".join(lines)


def _stores(tree: ast.AST) -> Iterator[tuple[str, int]]:
    """Each name that is assigned, with its line; and as `name[]` too if that is in place."""
    nodes = [n for n in ast.walk(tree) if isinstance(n, ast.Name | ast.Subscript | ast.AugAssign)]
    for node in sorted(nodes, key=lambda node: node.lineno):
        target: ast.expr = node.target if isinstance(node, ast.AugAssign) else node
        if isinstance(getattr(target, "ctx", None), ast.Store):
            while isinstance(target, ast.Subscript | ast.Attribute):
                target = target.value
            if isinstance(target, ast.Name):
                yield target.id, node.lineno
                if target is not node:
                    yield f"{target.id}[]", node.lineno


def _is_reshaped(value: object, array: Array) -> bool:
    """`a = a.reshape(m, k)` says nothing of what the kernel should leave in `a`."""
    return (
        isinstance(value, np.ndarray)
        and value.flags.c_contiguous
        and (value.ctypes.data, value.nbytes) == (array.ctypes.data, array.nbytes)
    )


def _as_python(value: Any) -> Any:
    """A struct that is passed by value has its fields as attributes."""
    if isinstance(value, Mapping):
        return SimpleNamespace(**{_usable(name): _as_python(each) for name, each in value.items()})
    return value
