"""Line and bar charts that stand beside the player."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
from numpy.typing import ArrayLike

from kernelscope_engine.base.words import number
from kernelscope_engine.figures.drawing import new_figure, plain_axes
from kernelscope_engine.figures.matrices import WIDTH
from kernelscope_engine.scene.palette import Theme

_MARKERS = "osD^vP"
_MOST_MARKED = 40


def line_chart(
    xs: Sequence[int],
    lines: Mapping[str, ArrayLike],
    titles: tuple[str, str],
    theme: Theme,
    *,
    logarithmic: bool = False,
    here: int | None = None,
) -> Figure:
    """`titles` are those of x and y. `here` is an x to point out."""
    figure = new_figure(theme, WIDTH, 3.4)
    axes = plain_axes(figure, theme, (0.06, 0.15, 0.74, 0.75), titles[1])
    axes.set_xlabel(titles[0], color=theme.muted, fontsize=9)
    for index, (name, values) in enumerate(lines.items()):
        ys = np.asarray(values, float)
        axes.plot(
            xs,
            np.where(ys > 0, ys, np.nan) if logarithmic else ys,
            color=theme.series[index],
            marker=_MARKERS[index] if len(xs) <= _MOST_MARKED else "",
            linestyle="--" if index % 2 else "-",
            markersize=4.5,
            label=name,
        )
    if logarithmic:
        axes.set_xscale("log", base=2)
        if any((np.asarray(values) > 0).any() for values in lines.values()):
            axes.set_yscale("log")
        axes.set_xticks(xs, [f"{x:,}" for x in xs])
        axes.yaxis.set_minor_locator(NullLocator())
    if here is not None:
        axes.axvline(here, color=theme.muted, linestyle=":", label="your setting")
    axes.grid(color=theme.line, linewidth=0.5)
    axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False, labelcolor=theme.ink)
    return figure


def bar_charts(charts: Mapping[str, Mapping[str, float]], theme: Theme) -> Figure:
    """Side by side, each with its title and its labelled bars."""
    height = 0.5 + 0.52 * max(map(len, charts.values()))
    figure, share = new_figure(theme, WIDTH, height), 1 / len(charts)
    for position, (title, bars) in enumerate(charts.items()):
        box = (position * share + 0.005, 0.02, share - 0.05, 1 - 0.4 / height)
        axes = plain_axes(figure, theme, box)
        axes.set_title(title, loc="left", y=1, color=theme.ink, fontsize=10, weight="bold")
        axes.barh(range(len(bars)), list(bars.values()), 0.36, color=theme.shading[1])
        for row, (label, value) in enumerate(bars.items()):
            text = f"{label}: {number(round(value, 2))}"
            axes.text(0, row - 0.26, text, color=theme.ink, fontsize=10, parse_math=False)
        axes.set_ylim(len(bars) - 0.6, -0.65)
        axes.set_axis_off()
    return figure
