"""The operations. Each runs real kernels on a device and returns a `kernelscope.Run`."""

# Imports inside `ops` are relative: beside another project's `ops` it loads as `kernelscope.ops`.
from .unfold.col2im import col2im
from .unfold.im2col import im2col

__all__ = ["col2im", "im2col"]
