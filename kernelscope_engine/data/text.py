"""Typed, pasted or saved text: one array, or several that each follow a line such as "B ="."""

import re

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.errors import InputError
from kernelscope_engine.data.literals import OPENING, read_literal
from kernelscope_engine.data.own import UNNAMED, OwnData
from kernelscope_engine.data.sizes import (
    MOST_ARRAYS,
    MOST_CHARACTERS,
    MOST_LINES,
    MOST_WRITTEN_NUMBERS,
    check_amount,
)
from kernelscope_engine.data.tables import NO_NUMBERS, read_table
from kernelscope_engine.data.written import Cell

_PLAIN = str.maketrans("−–\u2010\u2011“”", '----""', "\ufeff\u200b\u200e\u200f\u2060\x1a")
_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
_COMMENT = re.compile(r"\s*(?:#(?![A-Z/0]+[!?]|N/A)|%|//|```)")  # but #DIV/0! is a value
_NUMBER = re.compile(r"\d[-+.\deE]*")
_NAME = re.compile(r"\s*([A-Za-z]\w{0,30})\s*=\s*")


def read_text(text: str) -> OwnData:
    """A table gives two axes, and brackets as many as they nest."""
    return read_saved_text("", text)


def read_saved_text(source: str, text: str) -> OwnData:
    check_amount(len(text), MOST_CHARACTERS, "characters of text")
    check_amount(max(map(text.count, "\r\n")), MOST_LINES, "lines")
    check_amount(_NUMBER.subn("", text)[1], MOST_WRITTEN_NUMBERS, "groups of digits")
    arrays: dict[str, Array] = {}
    notes: list[str] = []
    for name, lines in _by_name(text.translate(_PLAIN | _FULL_WIDTH)).items():
        is_literal = OPENING.match(lines[0].text)
        arrays[name] = read_literal(lines) if is_literal else read_table(lines, bool(source), notes)
    return OwnData(arrays, source, notes=notes, text="" if source else text)


def _by_name(text: str) -> dict[str, list[Cell]]:
    """The lines of each array, without comments and blank lines."""
    before: list[Cell] = []
    named: dict[str, list[Cell]] = {}
    lines = before
    for number, line in enumerate(re.split(r"\r*\n|[\r\u2028\u2029]", text), start=1):
        if _COMMENT.match(line):
            continue
        if (match := _NAME.match(line)) and _can_follow_a_name(rest := line[match.end() :]):
            if match[1] in named:
                raise Cell(match[1], number).refused("a name that is taken; choose another")
            lines, line = named.setdefault(match[1], []), rest
            check_amount(len(named), MOST_ARRAYS, "arrays")
        if line.strip():
            lines.append(Cell(re.sub(r"(?<=\d) ?/ ?(?=[.\d])", "/", line), number))
    if empty := next((name for name, lines in named.items() if not lines), None):
        raise InputError(f"{empty} is empty; give rows of numbers after “{empty} =”.")
    if named and (stray := next((c for c in before if re.match(r"\W*\d", c.text)), None)):
        raise stray.refused("before the first name; put a name such as “A =” above it")
    if not named and not before:
        raise InputError(NO_NUMBERS)
    return named or {UNNAMED: before}


def _can_follow_a_name(rest: str) -> bool:
    """Not a lone number: "n = 5" is a title."""
    return not rest or bool(OPENING.match(rest) or re.match(r"[-+.\d][^\s,;]*[\s,;]+[-+.\d]", rest))
