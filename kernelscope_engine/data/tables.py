"""Rows of numbers, with whatever titles and labels surround them."""

import re
from collections.abc import Sequence

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.errors import InputError
from kernelscope_engine.base.words import count
from kernelscope_engine.data.cells import Row, rows_of
from kernelscope_engine.data.marks import values_of
from kernelscope_engine.data.written import (
    Cell,
    array_of,
    is_elision,
    is_named_number,
    quoted,
    value_of,
)

NO_NUMBERS = "The text is empty; give rows of numbers, such as 1 0 -1."
_INDEX_NAMES = ("", "index", "unnamed: 0")
_MISSING = re.compile(r"n/?a|null|none|#[a-z/0]+[!?]|#n/a|-+|\?", re.IGNORECASE)
# A number, or a slip in one: 1O, 5%, $5, 1+2j.
_LIKE_A_NUMBER = re.compile(r"[-+($€£]{0,2}\.?\d(?!.*[^\W\d]{2})(?!\d*([-/.])\d+\1\d{2}\b).*")


def read_table(lines: Sequence[Cell], is_file: bool, notes: list[str]) -> Array:
    """Always two axes. What is left out is added to `notes`."""
    rows = rows_of(lines, is_file, notes)
    if not rows:
        raise InputError(NO_NUMBERS)
    headings = _count_headings(rows)
    if headings == len(rows):
        value_of(next(cell for cell in rows[-1] if _is_word(cell)))  # raises, with the cause
    margin = min(_empty_at_start(row) for row in rows[headings:])
    headings += _numbers_the_columns(rows[headings:], margin, is_file, notes)
    above, body = rows[:headings], [row[margin:] for row in rows[headings:]]
    if above:
        first = quoted(" ".join(cell.text for cell in above[0]).strip())
        notes.append(f"Left out {count(len(above), 'heading line')}, from {first}.")
    if _has_an_index(above[-1][margin:] if above else [], body):
        notes.append("Left out the first column, which numbers the rows.")
        body = [row[1:] for row in body]
    if len(body) > 1 or above:
        body = _without_labels(body, notes)
    _check_is_full(body)
    has_semicolons = is_file and ";" in lines[-1].text
    values = values_of([cell for row in body for cell in row], has_semicolons, notes)
    return array_of(values, (len(body), len(body[0])))


def _is_word(cell: Cell) -> bool:
    text = cell.text
    return bool(text) and not (
        _LIKE_A_NUMBER.fullmatch(text) or is_named_number(text) or _MISSING.fullmatch(text)
    )


def _is_label(cell: Cell) -> bool:
    return _is_word(cell) and not is_elision(cell.text)


def _empty_at_start(row: Row) -> int:
    return next(index for index, cell in enumerate(row) if cell.text)


def _count_headings(rows: Sequence[Row]) -> int:
    """A heading is mostly words. "x 2" above two columns is more likely a slip, and is not one."""
    for index, row in enumerate(rows):
        if 0 < index < len(rows) - 1 and not any(cell.text.strip("-:") for cell in row):
            continue  # a rule, or no units
        filled = [cell for cell in row if cell.text and not _MISSING.fullmatch(cell.text)]
        words = sum(map(_is_label, filled))
        is_title = 2 * words == len(filled) and _is_label(row[0]) and len(row) != len(rows[-1])
        if 2 * words <= len(filled) and not is_title:
            return index
    return len(rows)


def _counts_from_zero(cells: Sequence[Cell]) -> bool:
    return [cell.text for cell in cells] == [str(n) for n in range(len(cells))]


def _numbers_the_columns(rows: Sequence[Row], margin: int, is_file: bool, notes: list[str]) -> bool:
    """Whether the first row is the 0, 1, 2 that pandas writes above unnamed columns."""
    first = rows[0][margin:]
    if len(rows) == 1 or len(first) == 1:
        return False
    if first[0].text.lower() in _INDEX_NAMES:
        return _counts_from_zero(first[1:])
    if not is_file or not _counts_from_zero(first):
        return False
    if all(re.search("[.,eE]", cell.text) for row in rows[1:] for cell in row[margin:]):
        return True
    notes.append(f"Line {first[0].line} was read as values; if it numbers the columns, delete it.")
    return False


def _has_an_index(heading: Row, body: Sequence[Row]) -> bool:
    if min(map(len, body)) < 2:
        return False
    if len(heading) == len(body[0]):
        return heading[0].text.lower() in _INDEX_NAMES
    is_one_short = len(body) > 1 and len(heading) == len(body[0]) - 1 > 1  # a printed DataFrame
    return is_one_short and _counts_from_zero([row[0] for row in body])


def _without_labels(body: Sequence[Row], notes: list[str]) -> list[Row]:
    columns = enumerate(zip(*body, strict=False))
    labels = {index for index, column in columns if all(map(_is_label, column))}
    if not labels or len(labels) == min(map(len, body)):
        return list(body)
    notes.append(f"Left out {count(len(labels), 'column')} of words.")
    return [[cell for index, cell in enumerate(row) if index not in labels] for row in body]


def _check_is_full(body: Sequence[Row]) -> None:
    for row in body:
        if len(row) != len(body[0]):
            for cell in (*body[0], *row):
                if _is_word(cell):
                    value_of(cell)  # the better explanation
            raise InputError(
                f"Line {row[0].line} has a row of {count(len(row), 'value')}, but the first row "
                f"has {len(body[0]):,}; give every row the same length."
            )
        for column, cell in enumerate(row, start=1):
            if not cell.text:
                raise InputError(
                    f"Line {cell.line} has nothing in column {column}; write a number, or nan."
                )
