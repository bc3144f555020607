"""What all matplotlib figures share. Never pyplot: Streamlit closes its figures after any run."""

import io
import threading
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import Colormap, LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from kernelscope_engine.base.checks import Array
from kernelscope_engine.scene.palette import Ramp, Theme

_drawing = threading.Lock()  # matplotlib's font caches are not thread-safe
_DARK_INK, _BRIGHT_INK = (0.08, 0.125, 0.17), (0.96, 0.97, 0.98)


def as_png(make: Callable[[], Figure], dpi: int = 130) -> bytes:
    picture = io.BytesIO()
    with _drawing:
        make().savefig(picture, format="png", dpi=dpi, pil_kwargs={"compress_level": 1})
    return picture.getvalue()


def new_figure(theme: Theme, width: float, height: float) -> Figure:
    return Figure((width, height), facecolor=theme.page)


def plain_axes(
    figure: Figure, theme: Theme, box: tuple[float, float, float, float], title: str = ""
) -> Axes:
    axes = figure.add_axes(box, facecolor=theme.page)
    # Given no y, matplotlib lays out every tick once more to find room for the title.
    axes.set_title(title, y=1, color=theme.ink, fontsize=10, parse_math=False)
    axes.tick_params(colors=theme.muted, labelsize=8, length=0)
    for spine in axes.spines.values():
        spine.set_color(theme.line)
    return axes


def shading(theme: Theme, ramp: Ramp = "shading") -> Colormap:
    ends = getattr(theme, ramp)
    return LinearSegmentedColormap.from_list("shading", ends).with_extremes(bad=theme.fills[0])


def write_in_cells(
    axes: Axes, texts: list[str], centres: Array, fills: Array, across: float, down: float
) -> None:
    """Text whose size is `across` and `down` in data units, with y downwards.

    One collection of outlines, because a Text for each cell takes ten times as long.
    """
    paths = []
    for text, (x, y) in zip(texts, centres, strict=True):
        paths.append(_outline(text).transformed(Affine2D().scale(across, -down).translate(x, y)))
    is_bright = np.asarray(fills).reshape(-1, 4)[:, :3] @ (0.299, 0.587, 0.114) > 0.53
    inks = np.where(is_bright[:, None], _DARK_INK, _BRIGHT_INK)
    style: dict[str, Any] = {"facecolors": inks, "linewidths": 0, "zorder": 3}
    axes.add_collection(PathCollection(paths, transform=axes.transData, **style), autolim=False)


@lru_cache(maxsize=4096)
def _outline(text: str) -> Path:
    """The text at size 1, centred on the origin."""
    path = TextPath((0, 0), text, size=1, prop=FontProperties(family=["DejaVu Sans"]))
    xs = np.asarray(path.vertices)[np.asarray(path.codes) != Path.CLOSEPOLY, 0]
    shift = Affine2D().translate(-(xs.min() + xs.max()) / 2, -0.36)
    return Path(shift.transform(path.vertices), path.codes)
