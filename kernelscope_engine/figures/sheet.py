"""A surface that collects shapes, and has matplotlib draw all that look alike in one stroke.

It lays out no matplotlib text, so it needs none of drawing.py's lock. y runs downwards.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from PIL import Image

from kernelscope_engine.base.checks import Array
from kernelscope_engine.figures.still_letters import Face, advance, outline_of, width_of
from kernelscope_engine.scene.palette import Theme

Point = tuple[float, float]
_UNITS_PER_INCH = 100


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def middle(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2

    def grown(self, by: float) -> "Rect":
        return Rect(self.x - by, self.y - by, self.width + 2 * by, self.height + 2 * by)


class Layer(IntEnum):
    CARD = 0
    CELL = 1
    BIT = 2
    CUE = 3
    HALO = 4
    TEXT = 5
    MARK = 6


class Pen(NamedTuple):
    """It fills a shape, or with a `width` draws its edge."""

    layer: Layer
    colour: str
    width: float = 0
    opacity: float = 1
    dashes: tuple[float, ...] = ()


class Sheet:
    def __init__(self, width: int, height: int, theme: Theme) -> None:
        self.width, self.height, self.theme = width, height, theme
        self._shapes: dict[Pen, dict[Path, list[Point]]] = defaultdict(lambda: defaultdict(list))
        self._images: list[tuple[Rect, Array]] = []

    def stamp(self, pen: Pen, shape: Path, places: Iterable[Point] = ((0, 0),)) -> None:
        self._shapes[pen][shape].extend(places)

    def box(self, pen: Pen, rect: Rect, radius: float = 0) -> None:
        self.stamp(pen, rounded(rect.width, rect.height, radius), [(rect.x, rect.y)])

    def image(self, rect: Rect, pixels: Array) -> None:
        self._images.append((rect, pixels))

    def text(
        self,
        text: str,
        x: float,
        y: float,
        *,
        size: float = 11,
        colour: str = "",
        align: Literal["left", "centre", "right"] = "centre",
        face: Face = "plain",
    ) -> float:
        """Gives the x at which it ends."""
        if align != "left":
            x -= width_of(text, size, face) / (2 if align == "centre" else 1)
        letters = self._shapes[Pen(Layer.TEXT, colour or self.theme.muted)]
        for letter in text:
            letters[outline_of(letter, face, size)].append((x, y))
            x += size * advance(letter, face)
        return x

    def figure(self) -> Figure:
        inches = self.width / _UNITS_PER_INCH, self.height / _UNITS_PER_INCH
        figure = Figure(inches, facecolor=self.theme.page)
        figure.add_artist(_SheetArtist(self))
        return figure

    def pixels(self, width: int, over: Array | None = None) -> Array:
        """RGBA bytes, drawn on the page's colour or on a copy of `over`."""
        scale = width / self.width
        size = width, round(self.height * scale), _UNITS_PER_INCH * scale
        renderer: Any = RendererAgg(*size)  # type: ignore[no-untyped-call]
        pixels = np.asarray(renderer.buffer_rgba())
        if over is None:
            page = bytes(round(255 * channel) for channel in to_rgba(self.theme.page))
            pixels.view(np.uint32)[:] = np.frombuffer(page, np.uint32)
        else:
            pixels[:] = over
        self.draw(renderer)
        return pixels.copy()

    def draw(self, renderer: RendererBase) -> None:
        scale = renderer.get_canvas_width_height()[0] / self.width
        onto = Affine2D().translate(0, -self.height).scale(scale, -scale)
        for layer in Layer:
            for rect, pixels in self._images if layer == Layer.CELL else ():
                _draw_image(renderer, onto, rect, pixels)
            for pen, shapes in self._shapes.items():
                if pen.layer == layer:
                    _draw_shapes(renderer, onto, pen, shapes)


class _SheetArtist(Artist):
    def __init__(self, sheet: Sheet) -> None:
        super().__init__()
        self._sheet = sheet

    def draw(self, renderer: RendererBase) -> None:
        self._sheet.draw(renderer)


@lru_cache(maxsize=1024)
def rounded(width: float, height: float, radius: float = 0) -> Path:
    w, h, r = width, height, min(radius, width / 2, height / 2)
    if r <= 0:
        return polygon([(0, 0), (w, 0), (w, h), (0, h)])
    points = [(r, 0), (w - r, 0), (w, 0), (w, r), (w, h - r), (w, h), (w - r, h)]
    points += [(r, h), (0, h), (0, h - r), (0, r), (0, 0), (r, 0), (r, 0)]
    return Path(points, [Path.MOVETO, *[Path.LINETO, Path.CURVE3, Path.CURVE3] * 4, Path.CLOSEPOLY])


def polygon(corners: Sequence[Point]) -> Path:
    return Path([*corners, corners[0]], closed=True)


def strokes(*lines: Sequence[Point]) -> Path:
    codes = [Path.LINETO if index else Path.MOVETO for line in lines for index in range(len(line))]
    return Path([point for line in lines for point in line], codes)


def _draw_shapes(
    renderer: RendererBase, onto: Affine2D, pen: Pen, shapes: dict[Path, list[Point]]
) -> None:
    stamps = [(shape, np.array(at)) for shape, at in shapes.items() if len(shape) and at]
    if not stamps:
        return
    colour, points = to_rgba(pen.colour, pen.opacity), 72 / _UNITS_PER_INCH
    fill = None if pen.width else colour
    context = renderer.new_gc()
    context.set_foreground(colour)
    context.set_linewidth(pen.width * points)
    context.set_dashes(0, [length * points for length in pen.dashes] or None)
    context.set_snap(False)
    is_raster = isinstance(renderer, RendererAgg)
    if is_raster:  # markers would be moved to whole pixels
        vertices = [(at[:, None] + shape.vertices).reshape(-1, 2) for shape, at in stamps]
        codes = [np.tile(np.asarray(shape.codes), len(at)) for shape, at in stamps]
        renderer.draw_path(context, Path(np.vstack(vertices), np.hstack(codes)), onto, fill)
    else:  # as markers, an SVG file holds each shape once
        scaling = Affine2D().scale(*np.diag(onto.get_matrix())[:2])
        for shape, at in stamps:
            renderer.draw_markers(context, shape, scaling, Path(at), onto, fill)
    context.restore()


def _draw_image(renderer: RendererBase, onto: Affine2D, rect: Rect, pixels: Array) -> None:
    corners = onto.transform([(rect.x, rect.y + rect.height), (rect.x + rect.width, rect.y)])
    density = renderer.get_image_magnification()
    start, end = np.round(corners * density)
    width, height = np.maximum(end - start, 1).astype(int)
    resized = Image.fromarray(pixels).resize((width, height), Image.Resampling.BOX)
    left, bottom = start / density
    renderer.draw_image(renderer.new_gc(), left, bottom, np.array(resized)[::-1])
