"""The family's two smaller members: bias accumulation and the locally connected product."""

from functools import partial
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from kernelscope_engine.base.checks import converted
from kernelscope_engine.base.errors import InputError
from kernelscope_engine.base.words import count, times
from kernelscope_engine.device.launch import Buffer, blocks
from kernelscope_engine.run.result import Run

from ..bounds import product_bound
from ..elements import INTEGER_NAMES, Element, check_none_narrowed, element_of, stored_type, tensor
from ..layout import lay_out
from ..options import Keywords, checked_options
from ..sources import int_arguments, load_program
from . import arguments
from .arithmetic import arithmetic_for
from .chain import Chain, PerInput, placements
from .product import TYPES
from .reference import add_bias_reference, locally_connected_reference

BIAS_LANES = 16


def add_bias(
    a: ArrayLike,
    bias: ArrayLike,
    dtype: str | None = None,
    frac_bits: int | None = None,
    *,
    pitch: int | None = None,
    offset: int = 0,
    **keywords: Unpack[Keywords],
) -> Run:
    """Adds `bias` (N) to each row of `a` (M, N). Fixed point saturates; plain integers wrap."""
    options = checked_options("add_bias", keywords)
    given, vector = tensor("a", a, "M, N"), tensor("bias", bias, "N")
    rows, columns = given.shape
    if len(vector) != columns:
        raise InputError(
            f"bias has {count(len(vector), 'value')} but a has {count(columns, 'column')}; "
            "give it that length."
        )
    check_none_narrowed(dtype, {"a": given, "bias": vector})
    # int8 and int16 arrays are fixed point only if frac_bits says so.
    names = (*INTEGER_NAMES, *TYPES) if frac_bits is None else (*TYPES, *INTEGER_NAMES)
    element = element_of(stored_type(dtype, given, names), None, frac_bits)
    values, added = converted("a", given, element.dtype), converted("bias", vector, element.dtype)
    across = blocks(columns, BIAS_LANES)
    # The kernel stores whole vectors, so an overhang must not reach the next row.
    asked = lay_out(1, rows, columns, (0, 0, 0, 0), pitch, 0, "a")
    wide = max(asked.pitch, across * BIAS_LANES)

    chain = Chain(options)
    result = chain.put("a", values, element, (1, BIAS_LANES), (wide, offset))
    source = chain.put("bias", added[None], element, (1, BIAS_LANES))
    # One addition, rounded once: through float it gives a half the same bits on any device.
    program = arithmetic_for(element, "f32", chain.device, True).program("add_bias", BIAS_LANES)
    args = int_arguments(rows=rows, columns=columns) | {"src": Buffer(source.buffer)}
    chain.launch(program, (across, rows), args | arguments.given("dst", result))
    # Equal, but a device may choose another NaN.
    exactly = partial(np.zeros, given.shape) if element.is_float else None
    return chain.run(result, partial(add_bias_reference, values, added, element), exactly)


def locally_connected(
    a: ArrayLike,
    w: ArrayLike,
    *,
    pitch: PerInput = None,
    offset: PerInput = 0,
    **keywords: Unpack[Keywords],
) -> Run:
    """`out[m] = a[m] @ w[m]` in f32, for `a` (M, K) and `w` (M, K, N)."""
    options = checked_options("locally_connected", keywords)
    element = Element("f32")
    values = converted("a", tensor("a", a, "M, K"), element.dtype)
    weights = converted("w", tensor("w", w, "M, K, N"), element.dtype)
    if weights.shape[:2] != values.shape:
        raise InputError(
            f"a is {times(values.shape)} and w is {times(weights.shape)}, so their shapes do not "
            f"match; w must be {times(values.shape)}×N."
        )
    rows, depth, columns = weights.shape
    places, row = placements("aw", pitch, offset), (1, element.lanes)

    chain = Chain(options)
    lhs = chain.put("a", values, element, (1, 1), places[0])
    rhs = chain.put("w", weights.reshape(-1, columns), element, row, places[1])
    result = chain.make_room("the product", (rows, columns), element, row)
    chain.launch(
        load_program("gemm", "locally_connected"),
        (blocks(columns, element.lanes), rows),
        arguments.of_product(depth, lhs, rhs, result),
    )
    return chain.run(
        result,
        partial(locally_connected_reference, values, weights),
        lambda: product_bound(values[:, None], weights, element.dtype)[:, 0],
    )
