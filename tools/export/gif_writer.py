"""Encodes a GIF a frame at a time, keeping only the pixels that change.

Pillow's `save_all` would hold every frame in memory, and cannot report progress.
"""

from collections.abc import Sequence

import numpy as np
from PIL import GifImagePlugin, Image, ImageColor

from kernelscope_engine.base.checks import Array

_UNCHANGED = 255  # the transparent index


class GifWriter:
    """Frames are RGBA bytes of one size."""

    def __init__(self, exact: Sequence[str], samples: Sequence[Array], comment: str) -> None:
        """The palette has the `exact` colours, and the rest suit the `samples`."""
        kept = list(dict.fromkeys(ImageColor.getrgb(colour) for colour in exact))
        seen = np.unique(np.concatenate([_packed(sample).ravel() for sample in samples]))
        blends = Image.fromarray(_channels(seen)[None]).quantize(_UNCHANGED - len(kept))
        found = np.reshape(blends.getpalette() or [], (-1, 3))[: _UNCHANGED - len(kept)]
        self._palette = np.vstack([kept, found]).astype(np.float32)
        self._shown: Array | None = None
        screen = Image.new("P", samples[0].shape[1::-1])
        screen.putpalette(self._palette.astype(np.uint8).tobytes().ljust(3 * 256, b"\0"))
        header, _ = GifImagePlugin.getheader(screen, info={"loop": 0, "comment": comment})
        self._parts = header

    def add(self, pixels: Array, milliseconds: int) -> None:
        frame = _packed(pixels)
        changed = np.ones(frame.shape, bool) if self._shown is None else frame != self._shown
        changed[0, 0] |= not changed.any()  # a frame has at least one pixel
        self._shown = frame
        rows, columns = (np.flatnonzero(changed.any(axis=axis)) for axis in (1, 0))
        box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        indices = np.full(changed[box].shape, _UNCHANGED, np.uint8)
        indices[changed[box]] = self._nearest(frame[box][changed[box]])
        self._parts += GifImagePlugin.getdata(
            Image.fromarray(indices).convert("P"),
            (int(columns[0]), int(rows[0])),
            duration=milliseconds,
            transparency=_UNCHANGED,
            disposal=1,
        )

    def finish(self) -> bytes:
        return b"".join([*self._parts, b";"])

    def _nearest(self, packed: Array) -> Array:
        colours = np.unique(packed)
        channels, palette = _channels(colours).astype(np.float32), self._palette
        # Not a matrix product, whose threads would spin on the cores that the class needs.
        distances = sum((channels[:, [c]] - palette[:, c]) ** 2 for c in range(3))
        return np.asarray(np.argmin(distances, axis=1)[np.searchsorted(colours, packed)])


def _packed(pixels: Array) -> Array:
    return pixels.view(np.uint32)[..., 0]


def _channels(packed: Array) -> Array:
    return packed[:, None].view(np.uint8)[:, :3]
