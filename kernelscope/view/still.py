"""Draws one step of any scene with matplotlib. The unit is a pixel of the player, y downwards."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch, PathPatch
from matplotlib.path import Path

from kernelscope.view.encode import legend
from kernelscope.view.palette import Theme
from kernelscope.view.playback import State, state_after
from kernelscope.view.scene import NO_CELL, Box, Outline, Role, Scene, Track
from kernelscope.view.sheet import Rect, Sheet
from kernelscope.view.still_panels import GridPlace, StripPlace

WIDTH, HEIGHT = 1100, 620
_FIGURE = Rect(6, 6, 664, 540)
_SOURCE = Rect(673, 9, 418, 534)
_LINE_HEIGHT = 14.5
_MOST_TRAILS = 24


def still(scene: Scene, track: Track, done: int, theme: Theme) -> Figure:
    """The scene after `done` steps of `track`, with its source, caption and legend."""
    state = state_after(scene, track, done)
    sheet = Sheet(WIDTH, HEIGHT, theme, scene.is_picture)
    owners = list(dict.fromkeys(action.owner for action in state.actions)) or [0]
    grids = [GridPlace(panel, _placed(scene.boxes[panel]), owners) for panel in scene.panels]
    strips = [StripPlace(strip, _placed(scene.boxes[strip]), state.marks) for strip in scene.strips]
    places: list[GridPlace | StripPlace] = [*grids, *strips]
    for place in places:
        place.draw(sheet, state)
        for mark in state.marks:
            if rect := place.rect_of_mark(mark):
                sheet.outline(rect, mark.outline)
    _draw_trails(sheet, grids, state)
    _draw_source(sheet, scene, state)
    caption = f"{state.step.who} {state.step.caption}" if state.step else "Before the launch."
    sheet.text(textwrap.fill(caption, 140), 12, 568, size=14, colour=theme.ink, align="left")
    _draw_legend(sheet, legend(scene))
    sheet.text(f"{track.name} {done} / {len(track.steps)}", WIDTH - 12, 601, align="right")
    return sheet.figure


def _placed(box: Box) -> Rect:
    x, y, width, height = box
    _, _, full_width, full_height = _FIGURE
    left, top = _FIGURE.x + x * full_width, _FIGURE.y + y * full_height
    return Rect(left + 3, top + 3, width * full_width - 6, height * full_height - 6)


def _draw_trails(sheet: Sheet, grids: Sequence[GridPlace], state: State) -> None:
    writes = [w for action in state.actions for w in action.writes if w.source != NO_CELL]
    for write in writes if len(writes) <= _MOST_TRAILS else ():
        ends = [
            rect.middle
            for cell in (write.source, write.cell)
            for grid in grids
            if (rect := grid.rect_of(cell))
        ]
        if len(ends) == 2 and write.source != write.cell:
            (x0, y0), (x1, y1) = ends
            bend = ((x0 + x1) / 2, (y0 + y1) / 2 - min(36, abs(x1 - x0) * 0.22))
            path = Path([ends[0], bend, ends[1]], [Path.MOVETO, Path.CURVE3, Path.CURVE3])
            sheet.axes.add_artist(
                PathPatch(path, fill=False, color=sheet.theme.muted, alpha=0.35, zorder=4)
            )


def _draw_source(sheet: Sheet, scene: Scene, state: State) -> None:
    file = state.actions[-1].file if state.actions else next(iter(scene.sources))
    lit = {action.line: action for action in state.actions if action.file == file}
    lines = scene.sources[file].rstrip().split("\n")
    room = int((_SOURCE.height - 32) // _LINE_HEIGHT)
    first = int(np.clip(min(lit, default=1) - room // 2, 0, max(0, len(lines) - room)))
    sheet.card(_SOURCE, file)
    for row, line in enumerate(lines[first : first + room]):
        number, y = first + row + 1, _SOURCE.y + 34 + row * _LINE_HEIGHT
        if number in lit:
            first_outline = next((mark.outline for mark in lit[number].marks), Outline.CHANGE)
            colour = sheet.theme.outlines[min(first_outline, Outline.CHANGE)]
            corner = (_SOURCE.x, y - _LINE_HEIGHT / 2)
            band = FancyBboxPatch(corner, _SOURCE.width, _LINE_HEIGHT, "square,pad=0")
            band.set(color=colour, alpha=0.2, linewidth=0)
            sheet.axes.add_artist(band)
        colour = sheet.theme.muted if line.lstrip().startswith("//") else sheet.theme.ink
        text = f"{number:3} {line[:60]}"
        sheet.text(text, _SOURCE.x + 2, y, size=10.5, colour=colour, align="left", mono=True)


def _draw_legend(sheet: Sheet, entries: Sequence[dict[str, Any]]) -> None:
    x = 14.0
    for entry in entries:
        swatch = Rect(x, 593, 16, 16)
        if "role" in entry:
            sheet.cells(swatch, np.array([[np.nan]]), np.array([[Role(entry["role"])]]), (0, 1))
        else:
            sheet.outline(swatch, Outline(entry["outline"]))
        sheet.text(entry["name"], x + 23, 601, align="left")
        x += 40 + 6.2 * len(entry["name"])
