"""Expands macros and includes with pcpp, remembering where each line came from."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import pcpp

from kernelscope.device.launch import Program
from kernelscope.errors import InputError

WATCH_CALL = "ks__watch"
_MOST_NESTED_INCLUDES = 32
_PREDEFINED = {
    "__OPENCL_VERSION__": "120",
    "__OPENCL_C_VERSION__": "120",
    "__ENDIAN_LITTLE__": "1",
    "CL_VERSION_1_0": "100",
    "CL_VERSION_1_1": "110",
    "CL_VERSION_1_2": "120",
    "CL_VERSION_2_0": "200",
    "CHAR_BIT": "8",
    "UCHAR_MAX": "255",
    "USHRT_MAX": "65535",
    "UINT_MAX": "0xffffffff",
    "ULONG_MAX": "0xffffffffffffffffUL",
    **{
        f"{name}_{end}": value
        for name, top in [
            ("CHAR", "127"),
            ("SCHAR", "127"),
            ("SHRT", "32767"),
            ("INT", "2147483647"),
            ("LONG", "0x7fffffffffffffffL"),
        ]
        for end, value in [("MAX", top), ("MIN", f"(-{top} - 1)")]
    },
    # The comma lets one declared function take a value of any type.
    "WATCH(x)": f"{WATCH_CALL}(((x), 0))",
}


class UnreadableSourceError(Exception):
    """Our tools cannot read the source. The device's compiler knows whose fault that is."""


@dataclass(frozen=True)
class Expanded:
    text: str
    origins: tuple[tuple[str, int], ...]  # file and line, for each line of `text`

    def origin(self, line: int) -> tuple[str, int]:
        return self.origins[min(max(line, 1), len(self.origins)) - 1]


class _Preprocessor(pcpp.Preprocessor):  # type: ignore[misc]
    def __init__(self, program: Program) -> None:
        super().__init__()
        self._headers = program.headers
        self.rewrite_paths: list[str] = []
        self.auto_pragma_once_enabled = False

    def include(self, tokens: list[Any], original_line: object) -> Iterator[Any]:
        """Only supplied headers: a kernel never reads this computer's files."""
        if not tokens:
            raise UnreadableSourceError("an #include names no header")
        where = f"{tokens[0].source} line {tokens[0].lineno}"
        if tokens[0].type == self.t_ID:
            tokens = self.expand_macros(tokens)
        name = "".join(token.value for token in tokens).strip().strip('"<>')
        if name not in self._headers:
            raise InputError(f"{where} includes {name!r}, which is not in `headers`; supply it.")
        if self.include_depth > _MOST_NESTED_INCLUDES:
            raise InputError(f"{where} includes {name!r} without end; add an include guard.")
        if name not in self.include_once:
            yield from self.parsegen(self._headers[name], name, name)

    def on_error(self, file: str, line: int, message: str) -> None:
        raise UnreadableSourceError(f"{file} line {line}: {message}")

    def on_directive_handle(self, directive: Any, tokens: list[Any], *_: object) -> bool:
        name = tokens[0].value if tokens else ""
        if directive.value in ("define", "undef") and name == "WATCH":
            raise pcpp.OutputDirective(pcpp.Action.IgnoreAndRemove)
        return True

    def on_directive_unknown(self, directive: Any, tokens: list[Any], *_: object) -> bool | None:
        text = "".join(token.value for token in tokens).strip()
        if directive.value == "pragma" and text.startswith("OPENCL"):
            return None  # kept; hints such as `unroll` only slow the recorded build
        if directive.value not in ("pragma", "warning", "line"):
            self.on_error(directive.source, directive.lineno, f"#{directive.value} {text}")
        return True


def _tokens(program: Program, extensions: Iterable[str]) -> list[Any]:
    preprocessor = _Preprocessor(program)
    defines = {**dict.fromkeys(extensions, "1"), **_PREDEFINED, **program.defines}
    try:
        for name, value in defines.items():
            preprocessor.define(f"{name} {value}")
        return list(preprocessor.parsegen(program.source, program.file, program.file))
    except (IndexError, AttributeError, AssertionError):  # pcpp's answer to a malformed directive
        raise UnreadableSourceError("a directive is malformed") from None


def expand(program: Program, extensions: Iterable[str]) -> Expanded:
    text = io.StringIO()
    origins: list[tuple[str, int]] = []
    previous = None
    for token in _tokens(program, extensions):
        if not token.value.strip():
            text.write(" ")
            continue
        origin = (token.source, token.lineno)
        if not origins or origin != origins[-1]:
            text.write("\n" if origins else "")
            origins.append(origin)
        elif _would_fuse(previous, token):
            text.write(" ")
        text.write(token.value)
        previous = token
    return Expanded(text.getvalue() + "\n", tuple(origins) or ((program.file, 1),))


def _would_fuse(left: Any, right: Any) -> bool:
    """With N defined as -1, `-N` is not `--1`. Nor do two words from two macros make one."""
    operators = "+-*/%&|^<>=!"
    if left.value[-1] in operators and right.value[0] in operators:
        return bool(left.value + right.value != "^=")  # pcpp reads this one as two tokens
    return bool(left.value.isidentifier() and re.match(r"\w", right.value))
