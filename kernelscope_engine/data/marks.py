"""Decides whether a table writes one and a half as 1.5 or as 1,5."""

import re
from collections.abc import Sequence

from kernelscope_engine.base.errors import InputError
from kernelscope_engine.data.written import Cell, quoted, value_of

_MARKS = ".,"
_NAMES = {".": "point", ",": "comma"}
_OTHER = {".": ",", ",": "."}
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+") for mark in _MARKS}
SPACED_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(?:[\s'\u2019]\d{3})+(?:[.,]\d+)?")
_DIGITS_AND_MARKS = re.compile(r"[-+]?[\d.,]+(?:[eE][-+]?\d+)?")


def values_of(cells: Sequence[Cell], has_semicolons: bool, notes: list[str]) -> list[int | float]:
    texts = [
        re.sub(r"[\s'\u2019]", "", cell.text)
        if SPACED_THOUSANDS.fullmatch(cell.text)
        else cell.text
        for cell in cells
    ]
    if not any("," in text for text in texts):
        if has_semicolons:
            _check_points_are_decimal(cells)
        return list(map(value_of, cells, texts))
    decimal = _decimal_mark(cells, texts)
    grouping, plain, example = _OTHER[decimal], [], ""
    for text in texts:
        whole, mark, fraction = text.partition(decimal)
        if _GROUPED[grouping].fullmatch(whole):
            whole, example = whole.replace(grouping, ""), text
        plain.append(whole + "." * bool(mark) + fraction)
    if example:
        notes.append(f"The {_NAMES[grouping]} in {example} was read as grouping thousands.")
    return list(map(value_of, cells, plain))


def _check_points_are_decimal(cells: Sequence[Cell]) -> None:
    """Spreadsheets write semicolons where a point groups thousands."""
    pointed = [cell for cell in cells if "." in cell.text]
    if 0 < len(pointed) < len(cells) and all(_GROUPED["."].fullmatch(c.text) for c in pointed):
        raise _ambiguous(pointed[0], ".")


def _ambiguous(cell: Cell, mark: str) -> InputError:
    return cell.refused(
        f"whose {_NAMES[mark]} could mark decimals or thousands; write "
        f"{cell.text.replace(mark, '.')}0 or {cell.text.replace(mark, '')}"
    )


def _decimal_mark(cells: Sequence[Cell], texts: Sequence[str]) -> str:
    proofs: dict[str, Cell] = {}
    for cell, text in zip(cells, texts, strict=True):
        if mark := _proves(text):
            proofs.setdefault(mark, cell)
    if len(proofs) > 1:
        first, second = proofs.values()
        raise second.refused(
            f"but line {first.line} has {quoted(first.text)}; write every decimal with a point"
        )
    if proofs:
        return next(iter(proofs))
    for cell, text in zip(cells, texts, strict=True):
        if _GROUPED[","].fullmatch(text):
            raise _ambiguous(cell, ",")
    return "."


def _proves(text: str) -> str:
    """The decimal mark, if this number can be read in only one way."""
    marks = [each for each in text if each in _MARKS]
    if not marks or not _DIGITS_AND_MARKS.fullmatch(text):
        return ""
    if not _GROUPED[marks[-1]].fullmatch(text):
        return marks[-1]
    return _OTHER[marks[-1]] if len(marks) > 1 else ""
