"""The two layouts that the multiply kernels read."""

from functools import partial
from typing import Unpack

from numpy.typing import ArrayLike

from kernelscope_engine.base.checks import converted
from kernelscope_engine.run.result import Run

from ..elements import Element, stored_type, tensor
from ..options import Keywords, checked_options
from ..tuning import is_tuned, streaming_lanes
from .chain import TILE_ROWS, Chain
from .reference import interleave_reference, transpose_reference
from .steps import interleaved, transposed


def interleave(
    a: ArrayLike,
    dtype: str | None = None,
    *,
    pitch: int | None = None,
    offset: int = 0,
    **keywords: Unpack[Keywords],
) -> Run:
    """Weaves each four rows of `a` (M, K) into one: `out[m//4][4k + m%4] = a[m][k]`."""
    options = checked_options("interleave", keywords, ["tuned"])
    given = tensor("a", a, "M, K")
    element = Element(stored_type(dtype, given))
    values = converted("a", given, element.dtype)
    chain = Chain(options)
    lanes = streaming_lanes(chain.device, element) if is_tuned(options) else element.lanes
    matrix = chain.put("a", values, element, (TILE_ROWS, lanes), (pitch, offset))
    return chain.run(
        interleaved(chain, matrix, is_tuned(options)), partial(interleave_reference, values)
    )


def transpose(
    b: ArrayLike,
    dtype: str | None = None,
    *,
    pitch: int | None = None,
    offset: int = 0,
    **keywords: Unpack[Keywords],
) -> Run:
    """Lays each 16-byte strip of `b` (K, N) out as a row: `out[n//L][L*k + n%L] = b[k][n]`."""
    options = checked_options("transpose", keywords, ["tuned"])
    given = tensor("b", b, "K, N")
    element = Element(stored_type(dtype, given))
    values = converted("b", given, element.dtype)
    chain = Chain(options)
    matrix = chain.put("b", values, element, (1, element.lanes), (pitch, offset))
    return chain.run(
        transposed(chain, matrix, is_tuned(options)), partial(transpose_reference, values)
    )
