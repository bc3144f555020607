"""Source as both renderers show it: coloured by Pygments, and cut where a long line may wrap.

The editor takes these patterns too, so they keep to what JavaScript's expressions can say.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import groupby, islice
from operator import itemgetter
from typing import Any, NamedTuple

from kernelscope_engine.base.dialect import Language

# What OpenCL adds to C, by kind.
WORDS = {
    "watch": r"WATCH\([^;\n]{0,200}\);",
    "keyword": r"(?:__\w+|kernel|global|local|constant|private)\b",
    "type": r"(?:u?(?:char|short|int|long)|float|half|double)(?:2|3|4|8|16)?\b|\w+_t\b",
    "call": r"(?:v(?:load|store)\w*|(?:get|async|atomic|atom|(?:intel_)?sub_group)_\w+"
    r"|wait_group_events|barrier|select|fma|shuffle2?)(?=\()",
}
# And CUDA, with the part of C++ that kernels use.
CUDA_WORDS = {
    "watch": WORDS["watch"],
    "keyword": r"(?:__\w+__|(?:thread|block)Idx|(?:block|grid)Dim|warpSize|template|typename|class"
    r"|constexpr|namespace|using|operator|nullptr|true|false|static_assert|\w+_cast)\b",
    "type": r"(?:u?(?:char|short|int|long|longlong)|float|double|(?:__)?half)[1-4]?\b"
    r"|(?:dim3|bool|\w+_t)\b",
    "call": r"(?:__\w+|atomic[A-Z]\w*|make_\w+)(?=\()",
}
DIALECTS: dict[Language, dict[str, str]] = {"opencl": WORDS, "cuda": CUDA_WORDS}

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
def lines_of(source: str, language: Language = "opencl") -> list[Line]:
    text = source.rstrip() + "\n"
    if len(text) > _MOST_COLOURED:
        return [[[], [Token("", line)]] for line in text.split("\n")[:-1]]
    kinds = (kind for kind, piece in _tokens(text, language) for letter in piece if letter != "\n")
    return [
        [joined(zip(islice(kinds, len(part)), part, strict=True)) for part in parts]
        for parts in (re.split(f"({PHRASE})", line) for line in text.split("\n")[:-1])
    ]


def joined(letters: Iterable[tuple[str, str]]) -> Part:
    """Neighbours of one kind become one token."""
    runs = groupby(letters, itemgetter(0))
    return [Token(kind, "".join(letter for _, letter in run)) for kind, run in runs]


def _tokens(text: str, language: Language) -> Iterator[Token]:
    lexer, kinds = _lexer(language)
    for _, found, piece in lexer.get_tokens_unprocessed(text):
        yield Token(next((kind for family, kind in kinds.items() if found in family), ""), piece)


@cache
def _lexer(language: Language) -> tuple[Any, dict[Any, str]]:
    """Imported here, since checking or timing a device needs no Pygments."""
    from pygments.lexer import include, inherit
    from pygments.lexers.c_cpp import CLexer
    from pygments.token import Comment, Keyword, Name, Punctuation

    words = DIALECTS[language]
    ours = {kind: getattr(Name, kind.title()) for kind in words}

    class KernelLexer(CLexer):  # type: ignore[misc]
        tokens = {  # noqa: RUF012
            # C's own root looks for function headings, which takes quadratic time on some texts.
            "root": [include("whitespace"), include("statements"), (r"[{};]", Punctuation)],
            "statements": [*((words[kind], ours[kind]) for kind in words), inherit],
        }

    return KernelLexer(), {
        **{family: kind for kind, family in ours.items()},
        Keyword.Type: "type",
        Keyword: "keyword",
        Comment.Preproc: "keyword",
        Comment.PreprocFile: "keyword",
        Comment: "comment",
    }
