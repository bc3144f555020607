"""Measurements as bars against NumPy, and as a roofline."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

from kernelscope_engine.base.words import number
from kernelscope_engine.figures.drawing import new_figure, plain_axes
from kernelscope_engine.figures.matrices import WIDTH
from kernelscope_engine.scene.palette import Theme
from lessons._kit.measurements import CONVOLUTION, GEMM, LADDER_SIZE, Report

Shown = Sequence[tuple[str, Report]]  # each with its label


def against_numpy(shown: Shown, family: str, theme: Theme) -> Figure:
    """On a logarithmic axis, so a bar to the left of 1 is slower than NumPy."""
    names = list(dict.fromkeys(each.name for _, report in shown for each in report.timed(family)))
    height = 0.8 + 0.3 * len(names)
    figure, share = new_figure(theme, WIDTH, height), 0.81 / len(shown)
    for position, (label, report) in enumerate(shown):
        box = (0.18 + position * share, 0.3 / height, share - 0.03, 1 - 0.65 / height)
        axes = plain_axes(figure, theme, box, f"{label}: times as fast as NumPy")
        speedups = {names.index(each.name): each.speedup for each in report.timed(family)}
        values = np.array([*speedups.values()])
        axes.set_xscale("log")
        axes.barh(
            [*speedups], values - 1, 0.6, left=1, color=theme.series[2 * position], alpha=0.75
        )
        for row, value in speedups.items():
            text = f" {value:,.0f}×" if value >= 100 else f" {number(value, 3)}×"
            axes.text(max(value, 1), row, text, va="center", color=theme.ink, fontsize=9)
        axes.axvline(1, color=theme.muted, linewidth=1)
        low, high = values.min(initial=1) * 0.8, values.max(initial=1)
        axes.set(xlim=(low, high * (2 * high / low) ** 0.2), ylim=(len(names) - 0.4, -0.6))
        labels = [name.removeprefix(f"{family}-") * (position == 0) for name in names]
        axes.set_yticks(range(len(names)), labels, fontsize=9, color=theme.ink)
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))
        axes.xaxis.set_minor_locator(NullLocator())
    return figure


def roofline(shown: Shown, reuse: dict[str, float], theme: Theme) -> Figure:
    """`reuse` has, by variant, the recorded multiply-adds for each float from global memory."""
    figure, share = new_figure(theme, WIDTH, 4.6), 1 / len(shown)
    for position, (label, report) in enumerate(shown):
        box = (position * share + 0.07, 0.25, share - 0.09, 0.67)
        axes = plain_axes(figure, theme, box, f"{label}: GFLOP/s")
        xs = np.geomspace(0.1, 500, 200)
        roof = np.minimum(report.peak_flops, xs * report.copy_bandwidth) / 1e9
        ceilings = (
            f"{report.copy_bandwidth / 1e9:,.0f} GB/s and {report.peak_flops / 1e9:,.0f} GFLOP/s"
        )
        axes.loglog(xs, roof, color=theme.muted, label=f"roofs: {ceilings}")
        tuned = "tuned_cpu" if "(CPU" in report.device else "tuned_gpu"
        rungs = {}
        for each in report.timed(GEMM):
            _, variant, size = each.name.split("-")
            if int(size) == LADDER_SIZE and (
                per_float := reuse.get(variant.replace("tuned", tuned))
            ):
                rungs[variant] = (2 * per_float / 4, each.per_second(each.flops) / 1e9)
        layers = [
            (e.flops / e.bytes, e.per_second(e.flops) / 1e9) for e in report.timed(CONVOLUTION)
        ]
        for points, marker, colour, name in (
            ([*rungs.values()], "o", theme.series[0], "rungs, by the bytes that they load"),
            (layers, "^", theme.series[1], "layers, by their tensors' bytes"),
        ):
            axes.plot(*np.reshape(points, (-1, 2)).T, marker, color=colour, label=name)
        for variant, point in rungs.items():
            axes.annotate(
                variant,
                point,
                (5, 3 if variant == "tuned" else -11),
                textcoords="offset points",
                color=theme.ink,
                fontsize=9,
            )
        axes.set_xlabel("Operations for each byte", color=theme.muted, fontsize=9)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
            axis.set_minor_locator(NullLocator())
        axes.legend(
            loc="upper left",
            bbox_to_anchor=(0, -0.15),
            frameon=False,
            labelcolor=theme.ink,
            fontsize=8,
        )
    return figure
