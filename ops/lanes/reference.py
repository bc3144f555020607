"""What the kernels should compute, in NumPy. Whole arrays; no lanes and no index arithmetic."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kernelscope_engine.base.checks import Array

from ..layout import Border


def concat_reference(xs: Sequence[Array], activation: str, slope: float) -> Array:
    joined = np.concatenate(xs, axis=1)
    if activation == "none":
        return joined
    with np.errstate(all="ignore"):
        leaked = (joined.astype(np.float32) * np.float32(slope)).astype(joined.dtype)
    return np.where(joined < 0, leaked if activation == "leaky_relu" else 0, joined)


def correlate(x: Array, w: Array, stride: int, padding: Border) -> Array:
    """In float64."""
    padded = np.pad(x.astype(float), ((0, 0), (0, 0), padding[:2], padding[2:]))
    windows = sliding_window_view(padded, (3, 3), axis=(2, 3))[:, :, ::stride, ::stride]
    taps = (np.tensordot(w[..., y, k], windows[..., y, k], (1, 1)) for y, k in np.ndindex(3, 3))
    return np.ascontiguousarray(np.swapaxes(sum(taps), 0, 1))


def conv3x3_reference(x: Array, w: Array, stride: int, padding: Border) -> Array:
    with np.errstate(all="ignore"):
        return correlate(x, w, stride, padding).astype(np.float16)


def binarize_reference(x: Array, thresholds: Array, switch_out: bool) -> Array:
    is_low = x <= thresholds[:, None, None]
    return np.where(is_low != switch_out, -1, 1).astype(np.float16)
