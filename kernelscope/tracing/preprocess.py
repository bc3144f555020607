"""Expands macros and includes with pcpp, remembering where each line came from."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import pcpp

from kernelscope.device.launch import Program
from kernelscope.errors import BuildError, InputError
from kernelscope.limits import MAX_EXPANSION

WATCH_CALL = "ks__watch"
_MOST_NESTED_INCLUDES = 32
_LITERAL = re.compile(r""""(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'""")
_KEPT_PRAGMA = re.compile(r"(?m)^ *# *pragma +OPENCL[\w :]*$")
_HINT = re.compile(r'\b_Pragma *\( *"(OPENCL|(no)?unroll|clang loop)[\w :()]*" *\)')
# With any of these left, a compiler could be made to open a file.
_OPENS_FILES = re.compile(r"#|%:|\\|/[*/]|[\"']|\b(_Pragma|_*asm_*|__has_\w+)\b")
_TRIGRAPH = re.compile(r"\?\?[=/'()!<>-]")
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

    def for_compiler(self) -> str:
        """The same program, with the user's own line numbers and nothing left to include."""
        lines = [f"#define {WATCH_CALL}(x)"]
        for (file, number), line in zip(self.origins, self.text.split("\n"), strict=False):
            name = re.sub(r"[^\w./ +-]", "_", file)
            lines += [f'#line {number} "{name}"', line]
        return "\n".join([*lines, ""])


def without_literals(text: str) -> str:
    return _LITERAL.sub(lambda literal: " " * len(literal[0]), text)


def _malformed(file: str, line: int, reason: str) -> BuildError:
    return BuildError.from_log(f"{file}:{line}: error: {reason}")


class _Preprocessor(pcpp.Preprocessor):  # type: ignore[misc]
    def __init__(self, program: Program) -> None:
        super().__init__()
        self._headers = program.headers
        self.rewrite_paths: list[str] = []
        self.auto_pragma_once_enabled = False
        self.place = program.file, 1  # of the last directive
        self._handled = 0

    def expand_macros(self, tokens: list[Any], *args: Any, **options: Any) -> list[Any]:
        expanded: list[Any] = super().expand_macros(tokens, *args, **options)
        self._spend(1 + sum(len(token.value) for token in expanded))
        return expanded

    def _spend(self, characters: int) -> None:
        self._handled += characters
        if self._handled > MAX_EXPANSION:
            raise InputError(
                f"Macros and includes expand to more than the limit of {MAX_EXPANSION:,} "
                "characters; use fewer levels of them."
            )

    def include(self, tokens: list[Any], original_line: object) -> Iterator[Any]:
        """Only supplied headers: a kernel never reads this computer's files."""
        if not tokens:
            raise _malformed(*self.place, "an #include names no header")
        where = f"{tokens[0].source} line {tokens[0].lineno}"
        if tokens[0].type == self.t_ID:
            tokens = self.expand_macros(tokens)
        name = "".join(token.value for token in tokens).strip().strip('"<>')
        if name not in self._headers:
            raise InputError(
                f"{where} includes {name!r}, which is not among the headers; supply it."
            )
        if self.include_depth > _MOST_NESTED_INCLUDES:
            raise InputError(f"{where} includes {name!r} without end; add an include guard.")
        if name not in self.include_once:
            self._spend(100 + len(self._headers[name]))
            yield from self.parsegen(self._headers[name], name, name)

    def on_error(self, file: str, line: int, message: str) -> None:
        raise _malformed(file, line, message[:1].lower() + message[1:])

    def on_directive_handle(self, directive: Any, tokens: list[Any], *_: object) -> bool:
        self.place = directive.source, directive.lineno
        name = tokens[0].value if tokens else ""
        if directive.value in ("define", "undef", "ifdef", "ifndef") and not name:
            raise _malformed(*self.place, "the macro name is missing")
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
        raise _malformed(*preprocessor.place, "this directive is malformed") from None
    except RecursionError:
        raise InputError("Macros are nested too deeply; use fewer levels of them.") from None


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
        elif _opens_comment(previous, token):
            raise _malformed(*origin, "unterminated /* comment")
        elif _would_fuse(previous, token):
            text.write(" ")
        text.write(token.value)
        previous = token
    expanded = Expanded(text.getvalue() + "\n", tuple(origins) or ((program.file, 1),))
    _refuse_file_access(expanded)
    return expanded


def _refuse_file_access(expanded: Expanded) -> None:
    """Compilers see only this text. A macro could have spelled a directive into it."""
    for number, line in enumerate(expanded.text.split("\n"), start=1):
        code = "" if _KEPT_PRAGMA.fullmatch(line) else without_literals(_HINT.sub("", line))
        if found := _TRIGRAPH.search(line) or _OPENS_FILES.search(code):
            file, at = expanded.origin(number)
            if "asm" in found[0]:
                raise InputError(
                    f"The recorder cannot follow inline assembly at {file} line {at}; "
                    "write it in OpenCL C."
                )
            raise _malformed(file, at, f"stray {found[0]} in the program")


def _opens_comment(left: Any, right: Any) -> bool:
    """pcpp has removed every comment that ends."""
    return bool((left.value, right.value[0], right.lexpos) == ("/", "*", left.lexpos + 1))


def _would_fuse(left: Any, right: Any) -> bool:
    """With N defined as -1, `-N` is not `--1`. Nor do two words from two macros make one."""
    operators = "+-*/%&|^<>=!"
    if left.value[-1] in operators and right.value[0] in operators:
        return bool(left.value + right.value != "^=")  # pcpp reads this one as two tokens
    return bool(left.value.isidentifier() and re.match(r"\w", right.value))
