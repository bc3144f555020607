"""The words on a still: the kernel's source, the step's caption and the legend."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import to_hex, to_rgb

from kernelscope_engine.figures.sheet import Layer, Pen, Rect, Sheet
from kernelscope_engine.figures.still_cells import Painter
from kernelscope_engine.figures.still_letters import Face, cut_to, width_of
from kernelscope_engine.scene.model import Outline, Scene, Step
from kernelscope_engine.scene.palette import Theme
from kernelscope_engine.scene.playback import State

_CODE_SIZES, _LINE_HEIGHT = (7.8, 11.2), 14.8  # the smaller fits 80 columns
_TOKENS = re.compile(
    r"(?P<comment>//.*|WATCH\([^;]*\);)"
    r"|(?P<keyword>#\w+|\b(?:__\w+|const|if|else|for|while|do|return|static|typedef|struct|void"
    r"|(?:u?(?:char|short|int|long)|float|half|double|bool|[A-Z])\d*)\b)"
    r"|(?P<call>\b(?:v?(?:load|store)\w*|async_\w+|wait_group_events|get_\w+|select|barrier|fma"
    r"|shuffle2?)\b)|\w+|."
)


def draw_source(painter: Painter, box: Rect, scene: Scene, state: State) -> None:
    sheet, theme = painter.sheet, painter.theme
    file = state.actions[-1].file if state.actions else next(iter(scene.sources))
    lit = {action.line: action for action in state.actions if action.file == file}
    lines = scene.sources[file].rstrip().expandtabs(4).split("\n")
    widest = width_of("0", 1, "mono") * (3 + max(map(len, lines)))
    size = float(np.clip(np.floor(10 * (box.width - 8) / widest) / 10, *_CODE_SIZES))
    room = int((box.height - 32) // _LINE_HEIGHT)
    # It shows all the lines that ever run, or else turns by half pages, so a GIF's text stays put.
    running = {action.line for action in scene.actions if action.file == file} or {1}
    if max(running) - min(running) < room - 2:
        first = max(running) + 2 - room
    else:
        first = -(-(max(lit, default=1) + 2 - room) // (room // 2)) * (room // 2)
    first = max(0, min(first, min(lit, default=first + 1) - 1, len(lines) - room))
    painter.card(box, file)
    colours = {"comment": theme.muted, "keyword": theme.series[0]}
    for row, line in enumerate(lines[first : first + room]):
        number, y = first + row + 1, box.y + 35 + row * _LINE_HEIGHT
        if number in lit:
            outline = next((mark.outline for mark in lit[number].marks), Outline.CHANGE)
            colour = theme.outlines[min(outline, Outline.CHANGE)]
            band = Rect(box.x, y - _LINE_HEIGHT / 2, box.width, _LINE_HEIGHT)
            sheet.box(Pen(Layer.CELL, band_colour(colour, theme)), band)
            sheet.box(Pen(Layer.CUE, colour), band._replace(width=3))
        face: Face = "mono bold" if number in lit else "mono"
        x = 6 + sheet.text(f"{number:3}", box.x + 1, y, size=size, align="left", face=face)
        shown = cut_to(line, box.x + box.width - x, size, "mono")
        for token in _TOKENS.finditer(shown):
            face = "mono bold" if token.lastgroup == "call" else "mono"
            colour = colours.get(token.lastgroup or "", theme.ink)
            x = sheet.text(token[0], x, y, size=size, colour=colour, align="left", face=face)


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
        else:
            painter.outline(swatch.grown(-3.5), Outline(entry["outline"]))
        x = 12 + painter.sheet.text(entry["name"], x + 24, y, size=size, align="left")
