"""C's preprocessing tokens, in the form that pcpp takes.

pcpp's own lexer finds a macro `f` in `1.0f`, and joins continued lines only between tokens.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

OPEN_COMMENT = "OPEN_COMMENT"
_CONTINUATION = re.compile(r"\\[ \t]*\n")
_TOKEN = re.compile(
    r"""(?P<CPP_WS>\n|(?:[ \t]+|/\*(?s:.*?)\*/|//.*)+)
      | (?P<OPEN_COMMENT>/\*(?s:.*))
      | (?P<RAW_STRING>R"(?P<fence>\w{0,16})\((?s:.*?)(?:\)(?P=fence)"|\Z))
      | (?P<CPP_ID>[^\W\d]\w*)
      | (?P<CPP_INTEGER>(?:0[xX][\da-fA-F]+(?!(?<=[eE])[+-])|\d+)[uUlL]*(?![\w.]|'\w))
      | (?P<CPP_FLOAT>\.?\d(?:[eEpP][+-]|'?\w|\.)*)
      | (?P<CPP_STRING>"(?:\\.|[^"\\\n])*"?)
      | (?P<CPP_CHAR>'(?:\\.|[^'\\\n])*'?)
      | (?:<<|>>|[-+*/%&|^<>=!])= | -> | \+\+ | -- | << | >> | && | \|\| | \#\# | .""",
    re.VERBOSE,
)
# fmt: off
_OPERATORS = {  # those that pcpp knows by name
    "##": "DPOUND", "+": "PLUS", "-": "MINUS", "*": "STAR", "/": "FSLASH", "%": "PERCENT",
    "|": "BAR", "&": "AMPERSAND", "~": "TILDE", "^": "HAT", "<": "LESS", ">": "GREATER",
    "!": "EXCLAMATION", "?": "QUESTION", ":": "COLON", "(": "LPAREN", ")": "RPAREN", ",": "COMMA",
    "<<": "LSHIFT", ">>": "RSHIFT", "<=": "LESSEQUAL", ">=": "GREATEREQUAL", "==": "EQUALITY",
    "!=": "INEQUALITY", "&&": "LOGICALAND", "||": "LOGICALOR",
}
# fmt: on


class Token:
    def __init__(self, type_: str, value: str, source: str, lineno: int) -> None:
        self.type, self.value, self.source, self.lineno = type_, value, source, lineno

    def __copy__(self) -> "Token":
        """Far quicker than the default, and most of what expanding a macro does."""
        twin = object.__new__(Token)
        twin.__dict__ = self.__dict__.copy()
        return twin


def tokens_of(text: str, file: str = "") -> Iterator[Token]:
    """A run of spaces and comments is one space."""
    pieces = _CONTINUATION.split(text)
    joints, line = list(accumulate(map(len, pieces[:-1]))), 1
    for match in _TOKEN.finditer("".join(pieces)):
        kind = match.lastgroup or f"CPP_{_OPERATORS.get(match[0], 'OTHER')}"
        value = " " if kind == "CPP_WS" and match[0] != "\n" else match[0]
        if kind == "RAW_STRING":  # these two are C++'s; only host code has a use for the first
            kind, value = "CPP_STRING", '""_raw'
        elif kind == "CPP_FLOAT" and "'" in value:
            value = value.replace("'", "")
        yield Token(kind, value, file, line + bisect_right(joints, match.start()))
        line += match[0].count("\n")


def would_fuse(left: str, right: str) -> bool:
    """With N defined as -1, `-N` is not `--1`. Nor do two words from two macros make one."""
    first = _TOKEN.match(left + right)
    return first is None or first.end() != len(left)


class Lexer:
    """What pcpp reads a pasted token with."""

    def clone(self) -> "Lexer":
        return Lexer()

    def input(self, text: str) -> None:
        self._tokens = tokens_of(text)

    def token(self) -> Token | None:
        return next(self._tokens, None)
