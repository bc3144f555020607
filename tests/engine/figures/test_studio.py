"""Figures that are drawn in another process."""

from functools import partial

import numpy as np

from kernelscope import DeviceError
from kernelscope_engine.figures import studio
from kernelscope_engine.figures.drawing import as_png
from kernelscope_engine.figures.matrices import side_by_side
from kernelscope_engine.scene.palette import THEMES


def test_a_figure_is_the_same_from_the_worker_and_when_the_worker_fails(monkeypatch):
    theme, matrix = THEMES["dark"], np.random.default_rng(0).random((3, 5))
    one, other = (partial(side_by_side, {"A": each}) for each in (matrix, matrix[::-1]))
    assert studio.png_of(one, theme, lambda *_: None) == as_png(lambda: one(theme))

    def crash(*args):
        raise DeviceError("crashed")

    monkeypatch.setattr(studio._pool, "call", crash)
    assert studio.png_of(other, theme, lambda *_: None) == as_png(lambda: other(theme))
