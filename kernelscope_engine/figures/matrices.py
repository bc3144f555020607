"""Static figures that stand beside the player."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.words import count, number
from kernelscope_engine.figures.drawing import new_figure, plain_axes, shading, write_in_cells
from kernelscope_engine.scene.cell_text import letters_for, short_number
from kernelscope_engine.scene.comparison import around
from kernelscope_engine.scene.model import Role, value_range
from kernelscope_engine.scene.palette import Ramp, Theme

WIDTH = 10.0  # inches
_TYPE, _ROW, _LETTER = 0.112, 0.15, 0.072  # inches; the type is 11.5 px on a 1366x768 screen
_MOST_CLOSE_ROWS, _MOST_STACKED_ROWS, _MOST_SAMPLED = 12, 8, 10_000
_EDGE_GAP = 0.05  # inches
_MOST_DRAWN = 600  # rows or columns; more are thinned


def side_by_side(
    matrices: Mapping[str, Array], theme: Theme, wrong: Array | None = None, picture: bool = False
) -> Figure:
    """Matrices on one scale of shading, then the cells that are `wrong`, or else the differences.

    The planes of a tensor are stacked. If their numbers do not fit, and some are wrong, the
    matrices show only the part around the first of those.
    """
    matrices = {title: _as_matrix(each) for title, each in matrices.items()}
    wrong = None if wrong is None else _as_matrix(wrong)
    rows, columns = np.max([matrix.shape for matrix in matrices.values()], axis=0)
    letters, panels = max(map(_letters, matrices.values())), len(matrices) + (wrong is not None)
    needed = columns * _cell_width(letters) / WIDTH + 0.06
    is_stacked = rows <= _MOST_STACKED_ROWS and 1 / panels < needed <= 1 and not picture
    down, share = (panels, 1.0) if is_stacked else (1, 1 / panels)
    height = float(np.clip(0.8 + 0.21 * rows, 1.0 if is_stacked else 1.7, 4.4))
    figure = new_figure(theme, WIDTH, height * down)

    def axes_at(position: int, title: str) -> Axes:
        left, below = (0, down - 1 - position) if is_stacked else (position * share, 0)
        bottom, tall = (below + 0.28 / height) / down, (1 - 0.62 / height) / down
        return plain_axes(figure, theme, (left + 0.045, bottom, share - 0.06, tall), title)

    scale = value_range(*matrices.values())
    ramp: Ramp = "picture" if picture else "shading"
    if scale[0] < 0 and not picture:
        reach = max(-scale[0], scale[1])
        ramp, scale = "signed", (-reach, reach)
    room, part = (WIDTH * (share - 0.06), height - 0.62), None
    if wrong is not None and wrong.any() and not picture and not _fits(wrong.shape, letters, room):
        most = _MOST_CLOSE_ROWS, int(room[0] / _cell_width(letters))
        part = [*map(around, divmod(int(wrong.argmax()), wrong.shape[1]), most, wrong.shape)]
    for position, (title, matrix) in enumerate(matrices.items()):
        axes = axes_at(position, f"{title} (part)" if part else title)
        shown = matrix[np.ix_(*part)] if part else matrix
        corner = (int(part[0][0]), int(part[1][0])) if part else (0, 0)
        draw_matrix(axes, shown, theme, shading(theme, ramp), scale, letters=letters, corner=corner)
    if wrong is not None:
        first, last = (list(matrices.values())[end] for end in (0, -1))
        with np.errstate(invalid="ignore"):
            signed = first.astype(float) - last
        gaps = np.nan_to_num(abs(signed), posinf=0)
        if gaps.any() and not wrong.any():
            axes = axes_at(len(matrices), f"Difference: up to {number(gaps.max(), 2)}, all allowed")
            draw_matrix(axes, gaps, theme, shading(theme), (0, gaps.max()))
            return figure
        total = int(np.count_nonzero(wrong))
        axes = axes_at(len(matrices), f"Difference: {total:,} of {count(wrong.size, 'cell')}")
        colours = ListedColormap([theme.card, theme.fills[Role.FAULT]])
        marks = _any_within(wrong).astype(int)
        draw_matrix(axes, marks, theme, colours, (0, 1), wrong.shape, np.where(wrong, signed, 0))
    return figure


def counts_and_sizes(
    title: str, counts: Array, sizes: Mapping[str, int], sizes_title: str, theme: Theme
) -> Figure:
    """A map of whole numbers with its key, beside labelled bars."""
    figure = new_figure(theme, WIDTH, 3.0)
    axes = plain_axes(figure, theme, (0.04, 0.09, 0.36, 0.79), title)
    draw_matrix(axes, counts, theme, shading(theme), (0, max(int(counts.max()), 1)))
    key = figure.colorbar(axes.images[0], cax=plain_axes(figure, theme, (0.41, 0.09, 0.012, 0.79)))
    key.set_ticks(MaxNLocator(integer=True, nbins=5))
    key.ax.spines["outline"].set_visible(False)

    bars = plain_axes(figure, theme, (0.53, 0.09, 0.45, 0.79), sizes_title)
    bars.barh(range(len(sizes)), list(sizes.values()), 0.4, color=theme.shading[1])
    for position, label in enumerate(sizes):
        bars.text(0, position - 0.26, label, color=theme.ink, fontsize=10, parse_math=False)
    bars.set_ylim(len(sizes) - 0.4, -0.8)
    bars.set_axis_off()
    return figure


def draw_matrix(
    axes: Axes,
    matrix: Array,
    theme: Theme,
    colours: Colormap,
    scale: tuple[float, float],
    shape: tuple[int, ...] | None = None,
    numbers: Array | None = None,
    letters: int = 0,
    corner: tuple[int, int] = (0, 0),
) -> None:
    """`shape` is that of the matrix which this one is a thinned copy of.

    `numbers` are written in place of its own: all, in cells of at least `letters`, or none.
    The edges count from `corner`.
    """
    rows, columns = shape or matrix.shape
    down, across = _thinning(matrix)
    shown = matrix[::down, ::across].astype(float)
    norm = Normalize(*scale)
    written = matrix if numbers is None else numbers
    room = axes.bbox.width / axes.figure.dpi, axes.bbox.height / axes.figure.dpi
    letters = max(letters, _letters(written))
    is_numbered = _fits((rows, columns), letters, room)
    square = min(room[1] / rows, room[0] / columns)
    tall, wide = (max(square, _ROW), max(square, _cell_width(letters))) if is_numbered else (1, 1)
    axes.imshow(
        shown,
        cmap=colours,
        norm=norm,
        extent=(-0.5, columns - 0.5, rows - 0.5, -0.5),
        aspect=tall / wide if is_numbered or 0.5 <= rows / columns <= 2 else "auto",
        interpolation="nearest",
    )
    _number_the_edges(axes, rows, columns, corner, theme)
    if is_numbered:
        axes.hlines(np.arange(rows - 1) + 0.5, -0.5, columns - 0.5, theme.page, linewidth=1)
        axes.vlines(np.arange(columns - 1) + 0.5, -0.5, rows - 0.5, theme.page, linewidth=1)
        centres = np.indices(shown.shape).reshape(2, -1)[::-1].T
        size = max(_TYPE, min(2 * _TYPE, 0.48 * tall, wide * _TYPE / _cell_width(max(letters, 3))))
        most = max(letters, min(5, int(wide * _TYPE / size / _LETTER - 0.8)))
        texts = [short_number(value, most) for value in written.flat]
        write_in_cells(axes, texts, centres, colours(norm(shown)), size / wide, size / tall)


def _letters(values: Array) -> int:
    values = values.flat[:: values.size // _MOST_SAMPLED + 1]  # so many could not be shown whole
    is_nan = np.isnan(values)
    return max(letters_for(values[~is_nan]), len("NaN") * bool(is_nan.any()))


def _cell_width(letters: int) -> float:
    return (letters + 0.8) * _LETTER


def _fits(shape: tuple[int, ...], letters: int, room: tuple[float, ...]) -> bool:
    return shape[0] * _ROW <= room[1] and shape[1] * _cell_width(letters) <= room[0]


def _as_matrix(tensor: Array) -> Array:
    """Planes of one cell, as concat's are, lie side by side."""
    is_a_run = tensor.ndim == 4 and tensor.shape[2:] == (1, 1)
    return tensor.reshape(-1, tensor.shape[1 if is_a_run else -1])


def _number_the_edges(
    axes: Axes, rows: int, columns: int, corner: tuple[int, int], theme: Theme
) -> None:
    """As plain text: matplotlib's ticks would take half of the figure's time."""
    for axis, size, align in ((axes.xaxis, columns, "center"), (axes.yaxis, rows, "right")):
        axis.set_visible(False)
        is_x = axis is axes.xaxis
        edge = axes.get_xaxis_transform() if is_x else axes.get_yaxis_transform()
        right, up = (0.0, -_EDGE_GAP) if is_x else (-_EDGE_GAP, 0.0)
        place = edge + ScaledTranslation(right, up, axes.figure.dpi_scale_trans)
        style: dict[str, Any] = {"ha": align, "va": "top" if is_x else "center_baseline", "size": 8}
        ticks = MaxNLocator(integer=True, nbins=4, min_n_ticks=1).tick_values(-0.5, size - 0.5)
        for tick in (int(each) for each in ticks if 0 <= each < size):
            x, y = (tick, 0) if is_x else (0, tick)
            axes.text(x, y, str(tick + corner[is_x]), transform=place, color=theme.muted, **style)


def _thinning(matrix: Array) -> tuple[int, int]:
    down, across = (-(-size // _MOST_DRAWN) for size in matrix.shape)
    return down, across


def _any_within(wrong: Array) -> Array:
    """Thins the map to blocks large enough to see, so that one wrong cell is never dropped."""
    for axis, size in enumerate(wrong.shape):
        wrong = np.logical_or.reduceat(wrong, np.arange(0, size, -(-size // 100)), axis)
    return wrong
