"""The operations. Each runs real kernels on a device and returns a `kernelscope.Run`."""

# Imports inside `ops` are relative: once installed, it loads as `kernelscope.ops`.
from .convolution import conv2d
from .lanes.binarize import binarize
from .lanes.concat import concat
from .lanes.conv3x3 import conv3x3
from .matrices.gemm import gemm, gemm_u8
from .matrices.layers import add_bias, locally_connected
from .matrices.reshape import interleave, transpose
from .unfold.col2im import col2im
from .unfold.im2col import im2col

__all__ = [
    "add_bias",
    "binarize",
    "col2im",
    "concat",
    "conv2d",
    "conv3x3",
    "gemm",
    "gemm_u8",
    "im2col",
    "interleave",
    "locally_connected",
    "transpose",
]
