"""The words on a still: the kernel's source, the step's caption and the legend."""

from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from matplotlib.colors import to_hex, to_rgb

from kernelscope_engine.base.dialect import Language
from kernelscope_engine.figures.sheet import Layer, Pen, Rect, Sheet
from kernelscope_engine.figures.still_cells import Painter
from kernelscope_engine.figures.still_letters import Face, width_of
from kernelscope_engine.scene.model import Outline, Scene, Step
from kernelscope_engine.scene.palette import Theme
from kernelscope_engine.scene.playback import State
from kernelscope_engine.scene.source_text import Line, Part, joined, lines_of

CODE_SIZE, _LINE_HEIGHT = 11.2, 14.8
_GUTTER = 27
_HANG, _DEEPEST_INDENT = 3, 16  # columns, as in player/browser/source.js


class Row(NamedTuple):
    number: int  # of its line
    tokens: Part


def draw_source(painter: Painter, box: Rect, scene: Scene, state: State) -> None:
    sheet, theme = painter.sheet, painter.theme
    file = state.actions[-1].file if state.actions else next(iter(scene.sources))
    lit = {action.line: action for action in state.actions if action.file == file}
    columns = int((box.width - _GUTTER) / width_of("0", CODE_SIZE, "mono"))
    rows = wrapped(scene.sources[file], columns, scene.language)
    room = int((box.height - 32) // _LINE_HEIGHT)
    running = {action.line for action in scene.actions if action.file == file}
    first = _first_row(rows, room, running, list(lit))
    painter.card(box, file)
    colours = dict.fromkeys(("comment", "watch"), theme.muted)
    colours |= dict.fromkeys(("keyword", "type"), theme.series[0])
    for index, (number, tokens) in enumerate(rows[first : first + room], first):
        x, y = box.x + _GUTTER, box.y + 35 + (index - first) * _LINE_HEIGHT
        if number in lit:
            outline = next((mark.outline for mark in lit[number].marks), Outline.CHANGE)
            colour = theme.outlines[min(outline, Outline.CHANGE)]
            band = Rect(box.x, y - _LINE_HEIGHT / 2, box.width, _LINE_HEIGHT)
            sheet.box(Pen(Layer.CELL, band_colour(colour, theme)), band)
            sheet.box(Pen(Layer.CUE, colour), band._replace(width=3))
        face: Face = "mono bold" if number in lit else "mono"
        if index == 0 or rows[index - 1].number != number:
            sheet.text(str(number), x - 6, y, size=CODE_SIZE, align="right", face=face)
        for kind, text in tokens:
            face, colour = "mono bold" if kind == "call" else "mono", colours.get(kind, theme.ink)
            x = sheet.text(text, x, y, size=CODE_SIZE, colour=colour, align="left", face=face)


@lru_cache(maxsize=16)
def wrapped(source: str, columns: int, language: Language = "opencl") -> list[Row]:
    lines = enumerate(lines_of(source.expandtabs(4), language), start=1)
    return [Row(number, row) for number, line in lines for row in _rows_of(line, columns)]


def _rows_of(line: Line, columns: int) -> Iterator[Part]:
    letters = [(kind, letter) for part in line for kind, text in part for letter in text]
    edges = list(accumulate(sum(len(token.text) for token in part) for part in line))
    hang = [("", " ")] * (min(edges[0], _DEEPEST_INDENT) + _HANG)
    text = "".join(letter for _, letter in letters).rstrip()
    phrase_ends = edges[1::2]
    start, indent = 0, hang[:0]
    while len(text) - start > columns - len(indent):
        limit = start + columns - len(indent)
        between_phrases = max((end for end in phrase_ends if end <= limit), default=0)
        between_words = text.rfind(" ", max(start, edges[0]), limit + 1)
        end = next(at for at in (between_phrases, between_words, limit) if at > start)
        yield joined(indent + letters[start:end])
        start, indent = len(text) - len(text[end:].lstrip()), hang
    yield joined(indent + letters[start : len(text)])


def _first_row(rows: Sequence[Row], room: int, running: set[int], lit: Sequence[int]) -> int:
    """Shows all the lines that ever run, or else turns by half pages, so a GIF's text stays put."""

    def span(numbers: Container[int]) -> tuple[int, int]:
        found = [index for index, row in enumerate(rows) if row.number in numbers] or [0]
        return found[0], found[-1] + 2

    top, bottom = span(running)
    first = bottom - room
    if first > top:
        top, bottom = span(lit)
        if bottom - top > room:
            top, bottom = span(lit[-1:])
        first = -(-(bottom - room) // (room // 2)) * (room // 2)
    return max(0, min(first, top, len(rows) - room))


def band_colour(outline: str, theme: Theme) -> str:
    """Behind a line that runs."""
    return to_hex(np.average([to_rgb(outline), to_rgb(theme.card)], 0, (1, 4)).tolist())


def draw_caption(sheet: Sheet, box: Rect, step: Step | None) -> None:
    """On one line if it can be; else smaller, on two."""
    who, caption = (step.who, step.caption) if step else ("Before the first step.", "")
    words: list[tuple[str, Face]] = [(word, "bold") for word in who.split()]
    words += [(word, "plain") for word in caption.split()]
    length = sum(width_of(f"{word} ", 1, face) for word, face in words)
    size = next((each for each in (17, 16, 15) if length * each <= box.width), 14)
    x, y = box.x, box.middle[1] - 8.5 * (length * size > box.width)
    for word, face in words:
        if x + width_of(word, size, face) > box.x + box.width:
            if y > box.middle[1]:
                sheet.text("…", x, y, size=size, align="left")
                break
            x, y = box.x, y + 17
        x = sheet.text(f"{word} ", x, y, size=size, colour=sheet.theme.ink, align="left", face=face)


def draw_legend(painter: Painter, box: Rect, entries: Sequence[dict[str, Any]]) -> None:
    length = sum(width_of(entry["name"], 1) for entry in entries) or 1
    size = round(min(12.5, (box.width - 36 * len(entries)) / length), 1)
    x, y = box.x, box.middle[1]
    for entry in entries:
        swatch = Rect(x, y - 10, 20, 20)
        if "role" in entry:
            painter.cell(swatch, np.nan, entry["role"])
        elif "sign" in entry:
            colour = painter.theme.signed[1 + entry["sign"]]
            painter.sheet.box(Pen(Layer.CELL, colour), swatch.grown(-1), 3)
        else:
            painter.outline(swatch.grown(-3.5), Outline(entry["outline"]))
        x = 12 + painter.sheet.text(entry["name"], x + 24, y, size=size, align="left")
