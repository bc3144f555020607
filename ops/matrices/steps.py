"""Each function adds one stage to a chain."""

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.device.launch import Program, blocks

from ..elements import Element
from ..sources import load_program
from ..tuning import streaming, streaming_lanes
from .arithmetic import Arithmetic
from .chain import TILE_ROWS, Chain, Matrix


def interleaved(chain: Chain, a: Matrix, is_tuned: bool = False) -> Matrix:
    rows, depth = a.shape
    lanes = streaming_lanes(chain.device, a.element) if is_tuned else a.element.lanes
    shape = blocks(rows, TILE_ROWS), TILE_ROWS * depth
    result = chain.make_room("interleaved A", shape, a.element, (1, TILE_ROWS * lanes))
    matrices = {"src": ("A", a), "dst": ("D", result)}
    if is_tuned:
        run, group = streaming(chain.device)
        items = blocks(depth, run * lanes), shape[0]
        chain.launch(
            _copier("interleave_tuned", a.element, lanes), items, matrices, group, run=np.int32(run)
        )
    else:
        chain.launch(_copier("interleave", a.element), (blocks(depth, lanes), shape[0]), matrices)
    return result


def transposed(chain: Chain, b: Matrix, is_tuned: bool = False) -> Matrix:
    (depth, columns), lanes = b.shape, b.element.lanes
    strips = blocks(columns, lanes)
    result = chain.make_room("transposed B", (strips, lanes * depth), b.element, (1, 1))
    matrices = {"src": ("B", b), "dst": ("D", result)}
    if is_tuned:
        block, group = ((4096, 8), (1, 1)) if chain.device.kind == "CPU" else ((1, 4), (32, 8))
        items = blocks(depth, block[0]), blocks(strips, block[1])
        program = _copier("transpose_tuned", b.element)
        chain.launch(program, items, matrices, group, block=np.array(block, np.int32))
    else:
        chain.launch(_copier("transpose", b.element), (strips, depth), matrices)
    return result


def multiplied_in_tiles(
    chain: Chain, kernel: str, a: Matrix, b: Matrix, arithmetic: Arithmetic, format_: Array
) -> Matrix:
    """A * B by gemm_KERNEL, after the reshaping that it needs."""
    shape, element = (a.shape[0], b.shape[1]), a.element
    tile = (1 if kernel == "vector" else TILE_ROWS, element.lanes)
    if kernel in ("midgard", "bifrost"):
        a, b = interleaved(chain, a), transposed(chain, b)
    result = chain.make_room("the product", shape, element, tile)
    chain.launch(
        arithmetic.program(f"gemm_{kernel}"),
        (blocks(shape[1], tile[1]), blocks(shape[0], tile[0])),
        {"lhs": ("A", a), "rhs": ("B", b), "dst": ("D", result)},
        f=format_,
    )
    return result


def add_matrix(chain: Chain, c: Matrix, d: Matrix, arithmetic: Arithmetic, beta: float) -> None:
    items = blocks(d.shape[1], d.element.lanes), d.shape[0]
    matrices = {"src": ("C", c), "dst": ("D", d)}
    chain.launch(arithmetic.program("matrix_add"), items, matrices, f=arithmetic.scaling(beta))


def _copier(kernel: str, element: Element, lanes: int | None = None) -> Program:
    lanes = lanes or element.lanes
    widths = {"L": str(lanes), "HALF": str(lanes // 2)}
    return load_program("gemm", kernel, element.copy_defines | widths)
