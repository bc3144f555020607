"""A matplotlib surface with the player's vocabulary: cards, cells, outlines and text."""

from typing import Literal, NamedTuple

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize, to_rgba_array
from matplotlib.patches import FancyBboxPatch

from kernelscope.checks import Array
from kernelscope.view.drawing import new_figure, shading, short_number, write_in_cells
from kernelscope.view.palette import Theme
from kernelscope.view.scene import Outline, Role

SMALLEST_WITH_TEXT = 13
_POINTS = 0.72  # in one unit, at 100 units an inch
# Lines across a cell, as shares of it, that tell a role apart without its colour.
_CUES: dict[Role, list[list[tuple[float, float]]]] = {
    Role.PADDING: [[(0.08, 0.3), (0.08, 0.08), (0.3, 0.08), (0.08, 0.3)]],
    Role.POISON: [[(0, 0.5), (0.5, 0)], [(0.5, 1), (1, 0.5)]],
    Role.CONSTANT: [[(0.76, 0.12), (0.88, 0.12), (0.88, 0.24), (0.76, 0.24), (0.76, 0.12)]],
    Role.IDLE: [[(0.3, 0.7), (0.7, 0.3)]],
    Role.DONE: [[(0.3, 0.52), (0.45, 0.67), (0.72, 0.35)]],
    Role.FAULT: [[(0.05, 0.06), (0.25, 0.34)], [(0.05, 0.34), (0.25, 0.06)]],
    Role.REFERENCE: [[(0.1, 0.88), (0.9, 0.88)]],
    Role.HEAD: [[(0.1, 0.15), (0.1, 0.85)]],
    Role.TAIL: [[(0.9, 0.15), (0.9, 0.85)]],
    Role.ROUNDED: [[(0.76, 0.2), (0.81, 0.12), (0.87, 0.2), (0.92, 0.12)]],
}
_OUTLINE_STYLES = {  # corner radius, line width, dashes
    Outline.LOAD: (6, 1.7, "-"),
    Outline.STORE: (0, 2.2, "-"),
    Outline.CHANGE: (3, 1.7, ":"),
    Outline.WINDOW: (3, 1.1, "--"),
    Outline.RUNNING: (3, 1.7, "-"),
}


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def middle(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2


class Sheet:
    def __init__(self, width: int, height: int, theme: Theme, is_picture: bool) -> None:
        self.theme = theme
        self._shading = shading(theme, is_picture)
        self.figure = new_figure(theme, width / 100, height / 100)
        self.axes = self.figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
        self.axes.set_axis_off()
        self.axes.set_autoscale_on(False)

    def text(
        self,
        text: str,
        x: float,
        y: float,
        *,
        size: float = 10.5,
        colour: str = "",
        align: Literal["left", "center", "right"] = "center",
        mono: bool = False,
        bold: bool = False,
    ) -> None:
        self.axes.text(
            x,
            y,
            text,
            color=colour or self.theme.muted,
            fontsize=size * _POINTS,
            family="DejaVu Sans Mono" if mono else "DejaVu Sans",
            weight="bold" if bold else "normal",
            ha=align,
            va="center",
            parse_math=False,
        )

    def card(self, box: Rect, title: str, note: str = "") -> None:
        style = "round,pad=0,rounding_size=8"
        self.axes.add_artist(
            FancyBboxPatch(box[:2], box.width, box.height, style, color=self.theme.card, zorder=-1)
        )
        ink = self.theme.ink
        self.text(title, box.x + 9, box.y + 14, size=12, colour=ink, align="left", bold=True)
        if 8 * len(title) + 6 * len(note) + 24 < box.width:
            self.text(note, box.x + box.width - 9, box.y + 14, align="right")

    def outline(self, rect: Rect, outline: Outline) -> None:
        radius, width, dashes = _OUTLINE_STYLES[outline]
        grow = 2.5 if outline == Outline.WINDOW else 0
        style = f"round,pad={grow},rounding_size={max(0.01, min(radius, rect.height / 3))}"
        patch = FancyBboxPatch(rect[:2], rect.width, rect.height, style, fill=False, zorder=5)
        patch.set(color=self.theme.outlines[outline], linewidth=width, linestyle=dashes)
        self.axes.add_artist(patch)

    def lines(self, lines: list[Array], colour: str, width: float) -> None:
        collection = LineCollection(lines, colors=colour, linewidths=width, zorder=2)
        self.axes.add_collection(collection, autolim=False)

    def rule(self, rect: Rect, downs: Array, acrosses: Array, colour: str, width: float) -> None:
        """Lines over `rect`, at these shares of its height and of its width."""
        x, y, w, h = rect
        lines = [np.array([(x, y + at * h), (x + w, y + at * h)]) for at in downs]
        lines += [np.array([(x + at * w, y), (x + at * w, y + h)]) for at in acrosses]
        self.lines(lines, colour, width)

    def cells(
        self, rect: Rect, values: Array, roles: Array, scale: tuple[float, float], bits: int = 0
    ) -> None:
        """Fills `rect` with a matrix of cells. With `bits`, values are written in binary."""
        rows, columns = values.shape
        size = np.array([rect.width / columns, rect.height / rows])
        fills = to_rgba_array(list(self.theme.fills))[roles]
        if not bits:
            is_data = roles == Role.DATA
            fills[is_data] = self._shading(Normalize(*scale)(values[is_data]))
        extent = (rect.x, rect.x + rect.width, rect.y + rect.height, rect.y)
        self.axes.imshow(fills, extent=extent, aspect="auto", interpolation="nearest")
        if size.min() < 6:
            return
        shares = np.arange(1, rows) / rows, np.arange(1, columns) / columns
        self.rule(rect, *shares, self.theme.card, 1.2)
        corners = np.indices(values.shape).transpose(1, 2, 0)[..., ::-1] * size + rect[:2]
        cues = [
            corner + np.array(line) * size
            for role, lines in _CUES.items()
            for corner in corners[roles == role]
            for line in lines
        ]
        self.lines(cues, self.theme.muted, 0.6)
        if size.min() >= SMALLEST_WITH_TEXT:
            written = (roles == Role.DATA) | (roles == Role.POISON) | ~np.isnan(values)
            texts = [
                "?" if role == Role.POISON else f"{int(v):0{bits}b}" if bits else short_number(v)
                for v, role in zip(values[written], roles[written], strict=True)
            ]
            centres, height = corners[written] + size / 2, min(15, size[1] * 0.5)
            write_in_cells(self.axes, texts, centres, fills[written], height, size[0] * 0.86)
