"""Expands macros and includes with pcpp, remembering where each line came from."""

import io
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pcpp

from kernelscope_engine.base.errors import BuildError, InputError
from kernelscope_engine.base.limits import MAX_EXPANSION, MAX_NESTING
from kernelscope_engine.device.launch import Program
from kernelscope_engine.device.stages import Stage, during
from kernelscope_engine.tracing.parse.lexer import OPEN_COMMENT, Lexer, Token, tokens_of, would_fuse
from kernelscope_engine.tracing.parse.nesting import allow_deep_nesting
from kernelscope_engine.tracing.parse.translated import Declared

WATCH_CALL = "ks__watch"
_MOST_NESTED_INCLUDES = 32
_LITERAL = re.compile(r""""(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'""")
# Other pragmas are hints, such as `unroll`, which only slow the recorded build.
_MEANINGFUL = r"(?:OPENCL\b[\w :;]*|pack *\([\w ,]*\) *)"
_KEPT_PRAGMA = re.compile(rf" *# *pragma +{_MEANINGFUL}")
_KEPT_OPERATOR = re.compile(rf'\b_Pragma *\( *"{_MEANINGFUL}" *\)')
_HINT = re.compile(rf'\b_Pragma *\( *"(?!{_MEANINGFUL}")(\\.|[^"\\\n])*" *\)')
# With any of these left, a compiler could be made to open a file.
_OPENS_FILES = re.compile(r"#|%:|\\|/[*/]|[\"']|\b(_Pragma|__has_\w+)\b")
_ASSEMBLY = re.compile(r"\b_*asm_*\b")
_RAW_STRING = re.compile(r"\b(u8|[uUL])?R$")  # before a literal, which Clang would end elsewhere
_TRIGRAPH = re.compile(r"\?\?[=/'()!<>-]")
# A notebook's cell magic and Markdown's fences.
_AROUND_CUDA = re.compile(r"^[ \t]*(%%\w.*|```[\w+]*[ \t]*)$", re.MULTILINE)
_OPENCL_MACROS = {
    "__OPENCL_VERSION__": "120",
    "__OPENCL_C_VERSION__": "120",
    "__ENDIAN_LITTLE__": "1",
    "CL_VERSION_1_0": "100",
    "CL_VERSION_1_1": "110",
    "CL_VERSION_1_2": "120",
    "CL_VERSION_2_0": "200",
    "CL_VERSION_3_0": "300",
}
COMMON_MACROS = {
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
    # Of a translation: the user's own text for pieces of it, and the parameters that it added.
    wording: Mapping[str, str] = field(default_factory=dict)
    declared: Mapping[str, Declared] = field(default_factory=dict)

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
        self._is_cuda = program.language == "cuda"
        self.missing: list[str] = []  # the user's own headers that a CUDA file does without
        self.rewrite_paths: list[str] = []
        self.auto_pragma_once_enabled = False
        self.place = program.file, 1  # of the last directive
        self._handled = 0
        self._open_headers: list[str] = []
        self._unfinished: list[int] = []  # tokens, at each level of expansion
        self._uses: list[int] = []  # of arguments, by each macro that is being given them
        self.lexer = Lexer()

    def group_lines(self, text: str, file: str) -> Iterator[list[Token]]:
        line: list[Token] = []
        for token in tokens_of(text + "\n\n", file):  # the last line may be continued
            if token.type == OPEN_COMMENT:
                raise _malformed(file, token.lineno, "unterminated /* comment")
            line.append(token)
            if token.value != "\n":
                continue
            if line[line[0].value == " "].value == "#":
                for each in line:  # a kept pragma must stay on one line
                    each.lineno = line[0].lineno
            yield line
            line = []

    def define(self, tokens: str | list[Token]) -> None:
        """pcpp pastes only in macros with parameters, and wants a space after any other's name."""
        name, *rest = tokens_of(tokens) if isinstance(tokens, str) else tokens
        if rest and rest[0].value != "(":
            body = "".join(token.value for token in rest)
            if any(token.value == "##" for token in rest):
                body = re.sub(" ?## ?", "", body)
            rest = list(tokens_of(f" {body}"))
        super().define([name, *rest])

    def macro_expand_args(self, macro: Any, args: list[list[Token]]) -> Any:
        self._uses.append(len(macro.patch))
        self._check_room(max(map(len, args), default=0) * self._uses[-1])
        replacement = super().macro_expand_args(macro, args)
        self._uses.pop()
        return replacement

    def expand_macros(self, tokens: list[Any], within: Sequence[str] = ()) -> list[Any]:
        self._unfinished.append(len(tokens))
        self._check_room(sum(self._unfinished))  # nested arguments are read again at each level
        if len(self._unfinished) - 1 > MAX_NESTING:  # the first is the source itself
            raise InputError(
                f"Macros nest deeper than the limit of {MAX_NESTING:,} levels; use fewer of them."
            )
        expanded: list[Any] = super().expand_macros(tokens, list(within))
        self._unfinished.pop()
        if self._uses and not within:  # an argument, which is about to be repeated
            self._check_room(len(expanded) * self._uses[-1])
        self._spend(1 + sum(len(token.value) for token in expanded))
        return expanded

    def _spend(self, characters: int) -> None:
        self._handled += characters
        self._check_room(self._handled)

    def _check_room(self, characters: int) -> None:
        if characters > MAX_EXPANSION:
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
        asked = "".join(token.value for token in tokens).strip().strip('"<>')
        # An uploaded header has lost its folder.
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(self.place[0]), asked))
        known = [n for n in (beside, asked, posixpath.basename(asked)) if n in self._headers]
        if not known and self._is_cuda:  # most are for the host, and the prelude has the rest
            is_own = tokens[0].value.startswith('"') and not asked.startswith(("cuda", "device_"))
            self.missing += [asked] * is_own
            return
        if not known:
            raise InputError(
                f"{where} includes {asked!r}, which is not among the headers; supply it."
            )
        name = known[0]
        if name in self.include_once:
            return
        if len(self._open_headers) == _MOST_NESTED_INCLUDES:
            fix = "include it from a file further up"
            if name in self._open_headers:
                fix = "it includes itself, so add an include guard"
            raise InputError(
                f"{where} includes {name!r} past the limit of {_MOST_NESTED_INCLUDES} levels of "
                f"includes; {fix}."
            )
        self._spend(100 + len(self._headers[name]))
        self._open_headers.append(name)
        yield from self.parsegen(self._headers[name], name, name)
        self._open_headers.pop()

    def on_error(self, file: str, line: int, message: str) -> None:
        raise _malformed(file, line, message[:1].lower() + message[1:])

    def on_directive_handle(self, directive: Any, tokens: list[Any], *_: object) -> bool:
        self.place = directive.source, directive.lineno
        name = tokens[0].value if tokens else ""
        if directive.value in ("define", "undef", "ifdef", "ifndef") and not name:
            raise _malformed(*self.place, "the macro name is missing")
        is_idle = directive.value.isdigit() or (directive.value, name) == ("pragma", "")
        if is_idle or (directive.value in ("define", "undef") and name == "WATCH"):
            raise pcpp.OutputDirective(pcpp.Action.IgnoreAndRemove)
        return True

    def on_directive_unknown(self, directive: Any, tokens: list[Any], *_: object) -> bool | None:
        text = "".join(token.value for token in tokens).strip()
        if directive.value == "pragma" and re.fullmatch(_MEANINGFUL, text):
            return None  # kept
        if directive.value not in ("pragma", "warning", "line"):
            self.on_error(directive.source, directive.lineno, f"#{directive.value} {text}")
        return True


def _tokens(preprocessor: _Preprocessor, program: Program, macros: Mapping[str, str]) -> list[Any]:
    allow_deep_nesting()
    try:
        for name, value in {**macros, **program.defines}.items():
            preprocessor.define(f"{name} {value}")
        return list(preprocessor.parsegen(program.source, program.file, program.file))
    except (IndexError, AttributeError, AssertionError):  # pcpp's answer to a malformed directive
        raise _malformed(*preprocessor.place, "this directive is malformed") from None


@during(Stage.PARSING)
def expand(program: Program, extensions: Iterable[str]) -> Expanded:
    macros = {**dict.fromkeys(extensions, "1"), **_OPENCL_MACROS, **COMMON_MACROS}
    expanded = _joined(_tokens(_Preprocessor(program), program, macros), program.file)
    refuse_file_access(expanded)
    return expanded


def expand_cuda(program: Program, macros: Mapping[str, str]) -> tuple[Expanded, list[str]]:
    """Also gives the names of the headers that were left out."""
    # pcpp would take ??/ for a backslash, as C does, and join the next line to a comment.
    source = _AROUND_CUDA.sub("", program.source).replace("??/", "?? /")
    headers = {name: text.replace("??/", "?? /") for name, text in program.headers.items()}
    program = replace(program, source=source, headers=headers)
    preprocessor = _Preprocessor(program)
    expanded = _joined(_tokens(preprocessor, program, macros), program.file)
    refuse_file_access(expanded, is_only_parsed=True)
    return expanded, preprocessor.missing


def _joined(tokens: Iterable[Any], file: str) -> Expanded:
    text = io.StringIO()
    origins: list[tuple[str, int]] = []
    previous = " "
    for token in tokens:
        origin, value = (token.source, token.lineno), token.value.strip("\n") or " "
        if value != " " and (not origins or origin != origins[-1]):
            text.write("\n" if origins else "")
            origins.append(origin)
        elif " " not in (previous, value) and would_fuse(previous, value):
            text.write(" ")
        text.write(value)
        previous = value
    return Expanded(_HINT.sub(" ", text.getvalue()) + "\n", tuple(origins) or ((file, 1),))


def refuse_file_access(expanded: Expanded, is_only_parsed: bool = False) -> None:
    """Compilers see only this text. A macro could have spelled a directive into it.

    Parsing C++17 assembles nothing, and knows no trigraphs.
    """
    for number, line in enumerate(expanded.text.split("\n"), start=1):
        is_kept = _KEPT_PRAGMA.fullmatch(line)
        code = "" if is_kept else without_literals(_KEPT_OPERATOR.sub(" ", line))
        file, at = expanded.origin(number)
        if is_only_parsed:
            starts = (literal.start() for literal in _LITERAL.finditer(line))
            found = next(filter(None, (_RAW_STRING.search(line, n - 3, n) for n in starts)), None)
        elif _ASSEMBLY.search(code):
            raise InputError(
                f"The recorder cannot follow inline assembly at {file} line {at}; "
                "write it in OpenCL C."
            )
        else:
            found = _TRIGRAPH.search(line)
        if found := found or _OPENS_FILES.search(code):
            raise _malformed(file, at, f"stray {found[0]} in the program")
