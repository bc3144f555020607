"""Arrays in brackets, as Python, NumPy, PyTorch, MATLAB and C write them. Nothing is evaluated."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.errors import InputError
from kernelscope_engine.base.words import count, times
from kernelscope_engine.data.sizes import MOST_AXES
from kernelscope_engine.data.written import Cell, array_of, value_of

_CLOSERS = {"[": "]", "(": ")", "{": "}"}
# Calls that only wrap their argument.
_WRAPPER = r"(?:(?:np|numpy|torch)\.)?(?:array|asarray|matrix|tensor|(?:float|u?int)\d\d?)\("
_KEYWORD = r"\b(?:dtype|shape|device|requires_grad|grad_fn)\s*=\s*(?:\([^()]*\)|[^,()]+)"
_TOKEN = re.compile(rf"{_WRAPPER}|[][(){{}},;]|[^][(){{}},;\s]+")
_NEW_LINE = "\n"
_WRAPPED_WIDTHS = range(58, 76)  # NumPy breaks a printed line before column 75
OPENING = re.compile(
    rf"\s*(?:(?:np|numpy|torch)\.\w+\(|{_WRAPPER}|[\[({{]\s*(?:[-+.\d\[\](){{}}]|$|np\.|array\("
    r"|(?i:nan|inf|true|false)\b))"
)


class _Part(NamedTuple):
    shape: tuple[int, ...]
    line: int


@dataclass
class _Bracket:
    opener: Cell
    rows: list[list[_Part]] = field(default_factory=lambda: [[]])
    has_semicolon: bool = False

    @property
    def is_wrapper(self) -> bool:
        return self.opener.text not in _CLOSERS


def read_literal(lines: Sequence[Cell]) -> Array:
    values: list[int | float] = []
    whole = _Bracket(Cell("", lines[0].line))
    stack, previous = [whole], ""
    for token in _tokens(lines):
        inner, text = stack[-1], token.text
        if text[-1] in _CLOSERS:
            stack.append(_Bracket(token))
            if len(stack) > MOST_AXES + 3:
                raise token.refused(f"inside too many others; use at most {MOST_AXES} axes")
        elif text in _CLOSERS.values():
            if inner is whole or text != _CLOSERS[inner.opener.text[-1]]:
                raise token.refused("which closes nothing; check the brackets")
            stack.pop()
            is_matlab = all(each is whole for each in stack)
            stack[-1].rows[-1].append(_Part(_shape(inner, is_matlab, lines), inner.opener.line))
        elif text == ";" or (text == _NEW_LINE and previous != ","):
            inner.rows.append([])
            inner.has_semicolon |= text == ";"
        elif text == "," == previous:
            raise token.refused("twice in a row; write a number between them")
        elif text not in (",", _NEW_LINE):
            values.append(value_of(token))
            if inner is whole:
                raise token.refused("outside the brackets; move it inside")
            inner.rows[-1].append(_Part((), token.line))
        previous = text
    if stack[-1] is not whole:
        raise stack[-1].opener.refused("which is never closed; the text may have been cut short")
    parts = [part for row in whole.rows for part in row]
    return array_of(values, parts[0].shape if len(parts) == 1 else _stacked(parts))


def _tokens(lines: Sequence[Cell]) -> Iterator[Cell]:
    for line in lines:
        text = re.sub(_KEYWORD, "", re.split("[#%] ", line.text)[0])
        text = re.sub(r",[\s,]*(?=\)|$)", ",", text)  # what the keywords left behind
        if re.search(r"\d,\d+\s+[-+.\d]|\d\s+[-+]?\d+,\d", text):
            raise line.refused(
                "where a comma could be a decimal point or part two values; write decimals with "
                "a point"
            )
        yield from (Cell(token, line.line) for token in [*_TOKEN.findall(text), _NEW_LINE])


def _shape(bracket: _Bracket, is_outermost: bool, lines: Sequence[Cell]) -> tuple[int, ...]:
    rows = [row for row in bracket.rows if row]
    parts = [part for row in rows for part in row]
    if not parts:
        raise bracket.opener.refused("with nothing inside, so the array is empty; add numbers")
    if bracket.is_wrapper:
        if len(parts) > 1:
            raise bracket.opener.refused("around more than one array; put them in brackets")
        return parts[0].shape
    is_flat = not any(part.shape for part in parts)
    has_rows = bracket.has_semicolon or (is_outermost and not _is_wrapped(rows, lines))
    if is_flat and len(rows) > 1 and has_rows:
        return _stacked([_Part((len(row),), row[0].line) for row in rows])
    return _stacked(parts)


def _is_wrapped(rows: Sequence[Sequence[_Part]], lines: Sequence[Cell]) -> bool:
    """A new line ends a row in MATLAB, but NumPy also prints one long row on several lines."""
    if len(rows) == 1 or rows[0][0].shape:
        return False
    first = next(line for line in lines if line.line == rows[0][0].line)
    if len(first.text.strip()) not in _WRAPPED_WIDTHS:
        return False
    if len(rows[-1]) == len(rows[0]):
        raise first.refused(
            "which could be a whole row or the start of a long one; end each row with a "
            "semicolon, or put all on one line"
        )
    return len({len(row) for row in rows[:-1]}) == 1 and len(rows[-1]) < len(rows[0])


def _stacked(parts: Sequence[_Part]) -> tuple[int, ...]:
    for part in parts:
        if part.shape != parts[0].shape:
            raise InputError(
                f"Line {part.line} has {_described(part)}, but the first is "
                f"{_described(parts[0])}; give every row the same length."
            )
    return len(parts), *parts[0].shape


def _described(part: _Part) -> str:
    if len(part.shape) == 1:
        return f"a row of {count(part.shape[0], 'value')}"
    return f"a block of {times(part.shape)}" if part.shape else "a single number"
