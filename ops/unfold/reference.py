"""What the kernels should compute, in NumPy. Views and transposes; no index arithmetic."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kernelscope_engine.base.checks import Array

from .spec import Im2colSpec, Pair


def im2col_reference(x: Array, spec: Im2colSpec) -> Array:
    top, bottom, left, right = spec.padding
    (stride_y, stride_x), (gap_y, gap_x) = spec.stride, spec.dilation
    borders = ((0, 0), (0, 0), (top, bottom), (left, right))
    padded = np.pad(x, borders, constant_values=spec.element.zero_point)

    # Axes: image, channel, window's y and x, then y and x inside the window.
    windows = sliding_window_view(padded, spec.reach, axis=(2, 3))
    windows = windows[:, :, ::stride_y, ::stride_x, ::gap_y, ::gap_x]

    images, _, down, across, _, _ = windows.shape
    matrix = windows.transpose(0, 2, 3, 1, 4, 5).reshape(images, down * across, -1)
    if spec.bias:
        ones = np.full((images, down * across, 1), 2**spec.element.frac_bits, x.dtype)
        matrix = np.concatenate([matrix, ones], axis=2)
    return np.array(matrix, order="C")


def col2im_reference(m: Array, size: Pair) -> Array:
    return np.array(m.transpose(0, 2, 1).reshape(len(m), -1, *size), order="C")
