"""Letters as outlines. They draw ten times as fast as matplotlib's text, and need no font later."""

import threading
from functools import lru_cache
from typing import Literal

import numpy as np
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.path import Path
from matplotlib.textpath import TextPath

Face = Literal["plain", "bold", "narrow", "mono", "mono bold"]

# DejaVu Sans is wider than the player's type. A narrow digit is half as wide as its size.
_NARROWING = {"plain": 0.9, "bold": 0.9, "narrow": 0.79}
_MIDDLE = 0.36  # of a digit, above the baseline
_reading_fonts = threading.Lock()


@lru_cache(maxsize=4096)
def outline_of(letter: str, face: Face, size: float) -> Path:
    """It starts at x = 0 and is centred on y = 0, with y downwards."""
    path, _ = _letter(letter, face)
    return Path((np.asarray(path.vertices) - (0, _MIDDLE)) * (size, -size), path.codes)


def advance(letter: str, face: Face) -> float:
    return _letter(letter, face)[1]


def width_of(text: str, size: float, face: Face = "plain") -> float:
    return size * sum(advance(letter, face) for letter in text)


def cut_to(text: str, room: float, size: float, face: Face = "plain") -> str:
    ends = size * np.cumsum([advance(letter, face) for letter in text])
    if not text or ends[-1] <= room:
        return text
    return text[: np.searchsorted(ends, room - width_of("…", size, face))] + "…"


@lru_cache(maxsize=2048)
def _letter(letter: str, face: Face) -> tuple[Path, float]:
    """At size 1. A letter that the font lacks is a box."""
    family = "DejaVu Sans Mono" if "mono" in face else "DejaVu Sans"
    narrowing = _NARROWING.get(face, 1)
    style = FontProperties(family=[family], weight="bold" if "bold" in face else "normal")
    with _reading_fonts:
        font = get_font(findfont(style))
        letter = " " if letter.isspace() else letter if font.get_char_index(ord(letter)) else "□"
        font.set_size(100, 72)
        width = font.load_char(ord(letter)).linearHoriAdvance / 2**16 / 100 * narrowing
        if letter == " " or not letter.isprintable():
            return Path(np.empty((0, 2)), np.empty(0, np.uint8)), width
        path = TextPath((0, 0), letter, size=1, prop=style)
    return Path(np.asarray(path.vertices) * (narrowing, 1), path.codes), width
