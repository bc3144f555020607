"""Draws figures in a process of their own, where matplotlib holds up no page."""

import contextlib
import gc
import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from functools import cache

from matplotlib.figure import Figure

from kernelscope_engine.base.errors import DeviceError
from kernelscope_engine.base.sharing import OneAtATime, Report
from kernelscope_engine.device.drivers import Driver
from kernelscope_engine.device.pool import Pool
from kernelscope_engine.figures.drawing import as_png
from kernelscope_engine.scene.palette import Theme

_queue = OneAtATime(most_kept=200)  # of about 50 kB each
_pool = Pool(Driver(None), places=1)  # it ends with this process, when its pipe closes


def png_of(make: Callable[[Theme], Figure], theme: Theme, watch: Report) -> bytes:
    """`make` must pickle. `watch` is called while it waits, and may raise to leave."""
    order = pickle.dumps((make, theme), pickle.HIGHEST_PROTOCOL)

    def draw(report: Report) -> bytes:
        with contextlib.suppress(DeviceError):
            return _pool.call(_draw_in_worker, order)
        return _draw(order)  # the worker died, or the figure's own error should show

    key = hashlib.sha256(order).digest()
    return _queue.kept(key) or _queue.result(key, draw, watch)


def _draw(order: bytes) -> bytes:
    make, theme = pickle.loads(order)
    return as_png(lambda: make(theme))


def _draw_in_worker(order: bytes) -> bytes:
    _settle_in()
    return _draw(order)


@cache
def _settle_in() -> None:
    gc.freeze()  # or each collection would walk all of matplotlib
    gc.set_threshold(20_000)
    if sys.platform != "win32":
        os.nice(3)  # on a busy computer, a figure can wait and a player cannot
