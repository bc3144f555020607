"""A progress bar for the command line."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

_BAR_WIDTH = 24


@contextmanager
def progress_bar(stream: TextIO) -> Iterator[Callable[[int, int, str], None]]:
    """Gives `draw(done, total, name)`. It draws only on a terminal, and leaves nothing behind."""
    width = shutil.get_terminal_size().columns - 1

    def show(line: str, end: str = "") -> None:
        if stream.isatty():
            print(f"\r{line[:width]:{width}}", end=end, file=stream, flush=True)

    def draw(done: int, total: int, name: str) -> None:
        show(f"[{'#' * (_BAR_WIDTH * done // total):.<{_BAR_WIDTH}}] {done}/{total} {name}")

    try:
        yield draw
    finally:
        show("", end="\r")
