"""CLBlast's SGEMM, as its package ships it. This runs in a device's worker."""

import ctypes
import ctypes.util
from typing import Any

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.device.info import Device
from kernelscope_engine.run.timing import median_seconds

_ROW_MAJOR, _NOT_TRANSPOSED = 101, 111


def library_name() -> str | None:
    return ctypes.util.find_library("clblast")


def time_sgemm(device: Device, a: Array, b: Array) -> tuple[float, Array]:
    """For square matrices. Also gives the product, to be checked."""
    import pyopencl as cl

    platform, number = device.position
    context = cl.Context([cl.get_platforms()[platform].get_devices()[number]])
    queue, product = cl.CommandQueue(context), np.zeros_like(a)
    buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=m) for m in (a, b, product)]
    size, zero = ctypes.c_size_t(len(a)), ctypes.c_size_t(0)
    lhs, rhs, out = ((ctypes.c_void_p(each.int_ptr), zero, size) for each in buffers)
    args: list[Any] = [_ROW_MAJOR, _NOT_TRANSPOSED, _NOT_TRANSPOSED, size, size, size]
    args += [ctypes.c_float(1), *lhs, *rhs, ctypes.c_float(0), *out]
    args += [ctypes.byref(ctypes.c_void_p(queue.int_ptr)), None]
    sgemm = ctypes.CDLL(library_name()).CLBlastSgemm

    def multiply() -> None:
        if status := sgemm(*args):
            raise RuntimeError(f"CLBlast returned {status}")
        queue.finish()

    seconds = median_seconds(multiply)
    cl.enqueue_copy(queue, product, buffers[2])
    return seconds, product
