"""col2im: the launch plan, and the public function."""

from collections.abc import Sequence
from functools import partial
from math import prod

import numpy as np
from numpy.typing import ArrayLike

from kernelscope.checks import converted, switch
from kernelscope.device.discovery import DeviceChoice, choose_device
from kernelscope.device.launch import Argument, Buffer, Job, Launch, cover
from kernelscope.errors import InputError
from kernelscope.limits import MAX_ELEMENTS
from kernelscope.running import Run, run_job
from kernelscope.tracing.groups import Groups

from ..elements import Element, stored_type, tensor
from ..layout import lay_out
from ..sources import load_program
from .reference import col2im_reference
from .spec import pair

DEFAULT_LOCAL_SIZE = (4, 8, 1)


def col2im(
    m: ArrayLike,
    size: int | Sequence[int],
    dtype: str | None = None,
    *,
    pitch: int | None = None,
    offset: int = 0,
    device: DeviceChoice = None,
    trace: bool = False,
    groups: Groups = None,
    variant: None = None,
    local_size: int | Sequence[int] | None = None,
    portable: bool = False,
) -> Run:
    """Turns a product (N, OH*OW, F) back into images (N, F, OH, OW). `size` is (OH, OW)."""
    switch("portable", portable)  # the kernel uses no extension either way
    if variant is not None:
        raise InputError(f"col2im has one kernel and no variant {variant!r}; leave it out.")
    given = tensor("m", m, "N, OH*OW, F")
    batch, pixels, filters = given.shape
    image = pair("size", size, MAX_ELEMENTS)
    if prod(image) != pixels:
        raise InputError(
            f"size {image} has {prod(image):,} pixels but m has {pixels:,} rows; make them equal."
        )
    element = Element(stored_type(dtype, given))
    layout = lay_out(batch, pixels, filters, (0, 0, 0, 0), pitch, offset)
    values = converted("m", given, element.dtype)

    chosen = choose_device(device)
    first, row_bytes, plane_bytes = layout.byte_strides(element)
    numbers = {
        "first": first,
        "row_bytes": row_bytes,
        "plane_bytes": plane_bytes,
        "filters": filters,
        "pixels": pixels,
        "batch": batch,
    }
    args: dict[str, Argument] = {"src": Buffer("src"), "dst": Buffer("dst")}
    args |= {name: np.int32(number) for name, number in numbers.items()}
    sizes = cover(chosen, (filters, pixels, batch), local_size, DEFAULT_LOCAL_SIZE)
    launch = Launch(load_program("im2col", "col2im", element.copy_defines), "col2im", *sizes, args)
    buffers = {
        "src": layout.pack(values, element),
        "dst": element.poisoned((batch, filters, *image)),
    }
    job = Job(buffers, [launch], output="dst")
    return run_job(chosen, job, partial(col2im_reference, values, image), trace, groups)
