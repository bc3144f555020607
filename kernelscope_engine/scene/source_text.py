"""OpenCL C as both renderers show it: coloured by Pygments, and cut where a long line may wrap.

The editor takes these patterns too, so they keep to what JavaScript's expressions can say.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import groupby, islice
from operator import itemgetter
from typing import Any, NamedTuple

# What OpenCL adds to C, by kind.
WORDS = {
    "watch": r"WATCH\([^;\n]{0,200}\);",
    "keyword": r"(?:__\w+|kernel|global|local|constant|private)\b",
    "type": r"(?:u?(?:char|short|int|long)|float|half|double)(?:2|3|4|8|16)?\b|\w+_t\b",
    "call": r"(?:v(?:load|store)\w*|(?:get|async|atomic|atom|(?:intel_)?sub_group)_\w+"
    r"|wait_group_events|barrier|select|fma|shuffle2?)(?=\()",
}

_MOST_COLOURED = 50_000  # characters; more would keep the server busy for seconds
_SHORT_BRACKETS = r"\[[^\]]{0,32}\]|\([^()]{0,32}\)"
_AFTER_A_CLAUSE = r"(?<=[,;])\s|(?<=[^=!<>]=)\s[^;]{12}|(?<=\))\s\w"
_BEFORE_A_TERM = r"\s(?:\s|//|[-+?:|] |&& |\|\| )"
# A line wraps between its phrases, and inside one only if that is wider than a whole row.
PHRASE = rf"//.*|(?=\S)(?:{_SHORT_BRACKETS}|(?!{_AFTER_A_CLAUSE}|{_BEFORE_A_TERM}).)+"


class Token(NamedTuple):
    kind: str  # a key of WORDS, "comment", or "" for the rest
    text: str


Part = list[Token]
Line = list[Part]  # a gap, a phrase, a gap and so on; the first gap is the indentation


@lru_cache(maxsize=128)
def lines_of(source: str) -> list[Line]:
    text = source.rstrip() + "\n"
    if len(text) > _MOST_COLOURED:
        return [[[], [Token("", line)]] for line in text.split("\n")[:-1]]
    kinds = (kind for kind, piece in _tokens(text) for letter in piece if letter != "\n")
    return [
        [joined(zip(islice(kinds, len(part)), part, strict=True)) for part in parts]
        for parts in (re.split(f"({PHRASE})", line) for line in text.split("\n")[:-1])
    ]


def joined(letters: Iterable[tuple[str, str]]) -> Part:
    """Neighbours of one kind become one token."""
    runs = groupby(letters, itemgetter(0))
    return [Token(kind, "".join(letter for _, letter in run)) for kind, run in runs]


def _tokens(text: str) -> Iterator[Token]:
    lexer, kinds = _lexer()
    for _, found, piece in lexer.get_tokens_unprocessed(text):
        yield Token(next((kind for family, kind in kinds.items() if found in family), ""), piece)


@cache
def _lexer() -> tuple[Any, dict[Any, str]]:
    """Imported here, since checking or timing a device needs no Pygments."""
    from pygments.lexer import include, inherit
    from pygments.lexers.c_cpp import CLexer
    from pygments.token import Comment, Keyword, Name, Punctuation

    ours = {kind: getattr(Name, kind.title()) for kind in WORDS}

    class OpenCLLexer(CLexer):  # type: ignore[misc]
        tokens = {  # noqa: RUF012
            # C's own root looks for function headings, which takes quadratic time on some texts.
            "root": [include("whitespace"), include("statements"), (r"[{};]", Punctuation)],
            "statements": [*((WORDS[kind], ours[kind]) for kind in WORDS), inherit],
        }

    return OpenCLLexer(), {
        **{family: kind for kind, family in ours.items()},
        Keyword.Type: "type",
        Keyword: "keyword",
        Comment.Preproc: "keyword",
        Comment.PreprocFile: "keyword",
        Comment: "comment",
    }
