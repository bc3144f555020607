"""Finds what parts a table's values, and cuts its lines into cells."""

import csv
import re
from collections.abc import Sequence

from kernelscope_engine.base.errors import InputError
from kernelscope_engine.data.marks import SPACED_THOUSANDS
from kernelscope_engine.data.written import Cell

Row = list[Cell]

_SPACE = " "
_ONLY_NUMBERS = re.compile(r"""[-+\d\s.,;|/eE"']*""")
_TWO_NUMBERS = re.compile(r"[\d.],?\s+[-+.\d]|,[^,]*,|\..*,.*\.")
_ONE_COMMA = re.compile(r"[-+]?\d+,\d+")
_LIKE_THOUSANDS = re.compile(r"[-+]?[1-9](?:\d{0,2},\d{3}|\d?(?:,\d{3})+)")
_IN_QUOTES = re.compile(r'"[^"]*"')


def rows_of(lines: Sequence[Cell], is_file: bool, notes: list[str]) -> list[Row]:
    """Each of `lines` is a whole line. Rows have no empty cells at their end."""
    # A title's punctuation says nothing about the table.
    filled = [line for line in lines if re.search(r"\d", line.text)] or list(lines)
    body = [line for line in filled if _ONLY_NUMBERS.fullmatch(line.text)] or filled[-1:]
    if _semicolons_end_rows(body, is_file):
        parts = [Cell(part, line.line) for line in lines for part in line.text.split(";")]
        return rows_of(parts, is_file, notes)
    delimiter = _delimiter([_IN_QUOTES.sub("0", line.text).strip(" ") for line in body])
    if delimiter == "," and not any(_is_two_names(line.text) for line in lines):
        _check_commas_part_values(body, notes)
    rows = [_cut(line, delimiter) for line in lines]
    return [row for row in rows if row]


def _semicolons_end_rows(body: Sequence[Cell], is_file: bool) -> bool:
    """As in "1 2; 3 4"."""
    lines = [line for line in body if ";" in line.text]
    if not lines or (is_file and len(body) > 1 and any(";" in c.text.strip("; ") for c in lines)):
        return False
    parts = [part.strip() for line in lines for part in line.text.split(";") if part.strip()]
    if any(_TWO_NUMBERS.search(part) and not _is_one_number(part) for part in parts):
        return True
    if not is_file and len(body) == 1 and len(parts) > 1 and all(map(_ONE_COMMA.fullmatch, parts)):
        raise body[0].refused(
            "which could be one row with decimal commas or several rows; write decimals with a "
            "point, or put a space after each comma"
        )
    return False


def _is_one_number(text: str) -> bool:
    return bool(SPACED_THOUSANDS.fullmatch(text)) and ("," in text or _SPACE not in text)


def _delimiter(body: Sequence[str]) -> str:
    text = "\n".join(body)
    if found := next((each for each in ";|" if each in text), None):
        return found
    if re.search(r",\s*[ \t]|[ \t],", text):
        return ","
    if "\t" in text:
        cells = (cell.strip() for line in body for cell in line.split("\t"))
        is_mixed = any(_SPACE in cell and not SPACED_THOUSANDS.fullmatch(cell) for cell in cells)
        return _SPACE if is_mixed else "\t"
    is_spaced = any(len(line.split()) > 1 for line in body)
    return "," if "," in text and not is_spaced else _SPACE


def _is_two_names(line: str) -> bool:
    return line.count(",") == 1 and all(re.match(r'\s*"?[^\W\d]', part) for part in line.split(","))


def _check_commas_part_values(body: Sequence[Cell], notes: list[str]) -> None:
    """A single column of 0,5 or of 1,234 looks just like a CSV file of whole numbers."""
    texts = [line.text.strip() for line in body]
    padded = (line for line in body if re.search(r"(?<![.\d])\d+,0\d+(?![.\d])", line.text))
    doubtful = body[0] if all(map(_LIKE_THOUSANDS.fullmatch, texts)) else next(padded, None)
    if doubtful and '"' not in doubtful.text:
        raise doubtful.refused(
            "whose comma could part two values, or mark decimals or thousands; put a space after "
            "it, or write one number with no comma"
        )
    if all(map(_ONE_COMMA.fullmatch, texts)):
        notes.append(f"{texts[0]} was read as two values; if it is one, write it with a point.")


def _cut(line: Cell, delimiter: str) -> Row:
    text = _SPACE.join(line.text.split()) if delimiter == _SPACE else line.text
    try:
        (texts,) = csv.reader([text], delimiter=delimiter, skipinitialspace=True)
    except csv.Error:
        raise InputError(f"Line {line.line} is not a row of numbers; check the file.") from None
    texts = [each.strip() for each in texts]
    while texts and not texts[-1]:
        texts.pop()
    return [Cell(each, line.line) for each in texts]
